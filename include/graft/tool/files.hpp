#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <graft/support/result.hpp>
#include <string>
#include <system_error>
#include <unordered_set>
#include <vector>

namespace graft::tool {

inline constexpr std::string_view standard_input = "-";

inline tl::unexpected<Error> system_failure(std::string_view action) {
    return fail(concat("cannot ", action, ": ", std::generic_category().message(errno)));
}

/// Closes its file.
class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number_ >= 0) ::close(number_);
    }
    operator int() const { return number_; }

private:
    int number_;
};

inline Result<std::string> read_file(const std::string& path) {
    const Descriptor file{path == standard_input ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    struct stat status{};
    if (file < 0 || ::fstat(file, &status) != 0) return system_failure("read");
    std::string bytes(static_cast<std::size_t>(status.st_size) + 1, '\0');
    for (std::size_t size = 0;;) {
        if (size == bytes.size()) bytes.resize((size * 2) + 4096);
        const ssize_t got = ::read(file, bytes.data() + size, bytes.size() - size);
        if (got < 0 && errno != EINTR) return system_failure("read");
        size += static_cast<std::size_t>(std::max<ssize_t>(got, 0));
        if (got != 0) continue;
        bytes.resize(size);
        return bytes;
    }
}

inline bool write_all(int file, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t put = ::write(file, bytes.data(), bytes.size());
        if (put < 0 && errno != EINTR) return false;
        bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(put, 0)));
    }
    return true;
}

/// Leaves the file wholly old or wholly new, whatever happens. Its mode, its owner and symbolic links to it are kept.
inline Result<> replace_file(const std::string& path, std::string_view bytes) {
    std::error_code ignored;
    const std::filesystem::path target = std::filesystem::canonical(path, ignored);
    struct stat status{};
    if (::stat(target.c_str(), &status) != 0 || ::access(target.c_str(), W_OK) != 0) return system_failure("write");
    if (!S_ISREG(status.st_mode) || (status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0)
        return fail("cannot write: the file is read-only");

    std::string draft = target.parent_path() / ".graft-XXXXXX";
    const Descriptor file{::mkstemp(draft.data())};
    if (file < 0) return system_failure("write");
    // Only the superuser can give a file away; for anyone else the new file is their own, as after any editor.
    [[maybe_unused]] const int owned = ::fchown(file, status.st_uid, status.st_gid);
    if (write_all(file, bytes) && ::fchmod(file, status.st_mode & 07777) == 0 && ::fsync(file) == 0 &&
        ::rename(draft.c_str(), target.c_str()) == 0) {
        return {};
    }
    Result<> failure = system_failure("write");
    ::unlink(draft.c_str());
    return failure;
}

struct Found {
    std::string path;
    /// Set for a folder that could not be listed.
    Result<> listed{};
};

/// The files with this extension under a folder, in order, but for hidden folders and virtual environments.
inline void add_folder(const std::filesystem::path& folder, std::string_view extension, std::vector<Found>& found) {
    namespace fs = std::filesystem;
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator each{folder, error}; !error && each != fs::directory_iterator{}; each.increment(error))
        entries.push_back(*each);
    if (error) found.push_back({folder, fail(concat("cannot list: ", error.message()))});
    std::sort(entries.begin(), entries.end(),
              [](const auto& a, const auto& b) { return a.path().native() < b.path().native(); });
    for (const fs::directory_entry& entry : entries) {
        if (!entry.is_directory(error)) {
            if (entry.path().native().ends_with(extension) && entry.is_regular_file(error))
                found.push_back({entry.path()});
        } else if (!entry.is_symlink(error) && !entry.path().filename().native().starts_with('.') &&
                   !fs::exists(entry.path() / "pyvenv.cfg", error)) {
            add_folder(entry.path(), extension, found);
        }
    }
}

/// Each file once, however often and under whatever name it is given.
inline std::vector<Found> find_files(const std::vector<std::string>& paths, std::string_view extension) {
    std::vector<Found> found;
    for (const std::string& path : paths) {
        std::error_code ignored;
        path != standard_input&& std::filesystem::is_directory(path, ignored) ? add_folder(path, extension, found)
                                                                              : found.push_back({path});
    }
    std::unordered_set<std::string> seen;
    std::erase_if(found, [&](const Found& file) {
        struct stat status{};
        const bool exists = file.path != standard_input && ::stat(file.path.c_str(), &status) == 0;
        // Hard links are replaced one by one, so they count apart.
        std::error_code ignored;
        const std::string name =
            exists && status.st_nlink > 1 ? std::filesystem::canonical(file.path, ignored).string() : "";
        return !seen.insert(exists ? concat(status.st_dev, ':', status.st_ino, name) : file.path).second;
    });
    return found;
}

}  // namespace graft::tool
