#pragma once

// Replacing a file so that it is wholly old or wholly new, whatever happens.

#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <csignal>
#include <graft/tool/files.hpp>

namespace graft::tool {

/// While it lives, requests to stop wait, in this thread and in those that it starts, so that no draft is left behind.
class Uninterrupted {
public:
    Uninterrupted() {
        sigset_t stops;
        sigemptyset(&stops);
        for (const int each : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&stops, each);
        ::pthread_sigmask(SIG_BLOCK, &stops, &before_);
    }
    Uninterrupted(const Uninterrupted&) = delete;
    Uninterrupted& operator=(const Uninterrupted&) = delete;
    ~Uninterrupted() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_{};
};

/// Access control lists are among them. Those that only the system may set are left to it.
inline bool copy_extended_attributes([[maybe_unused]] const char* from, [[maybe_unused]] int to) {
#ifdef __linux__
    constexpr std::size_t kernel_limit = 65536;
    // A new file takes its folder's default list, which the old one may not have.
    ::fremovexattr(to, "system.posix_acl_access");
    if (::listxattr(from, nullptr, 0) <= 0) return true;
    std::string names(kernel_limit, '\0');
    std::string value(kernel_limit, '\0');
    const ssize_t listed = ::listxattr(from, names.data(), names.size());
    for (const char* name = names.data(); name < names.data() + listed; name += std::string_view{name}.size() + 1) {
        const ssize_t size = ::getxattr(from, name, value.data(), value.size());
        if (size >= 0 && ::fsetxattr(to, name, value.data(), static_cast<std::size_t>(size), 0) != 0 &&
            errno != EPERM && errno != EACCES && errno != ENOTSUP) {
            return false;
        }
    }
#endif
    return true;
}

/// A new file in a folder. Where the file system allows it, it has no name until it is whole, so a kill leaves nothing.
class NewFile {
public:
    explicit NewFile(const std::filesystem::path& folder) : folder_(folder), file_(create()) {}
    NewFile(const NewFile&) = delete;
    NewFile& operator=(const NewFile&) = delete;
    ~NewFile() {
        if (!name_.empty()) ::unlink(name_.c_str());
    }

    operator int() const { return file_; }

    bool take_place_of(const std::filesystem::path& target) {
        if ((name_.empty() && !link()) || ::rename(name_.c_str(), target.c_str()) != 0) return false;
        name_.clear();
        return true;
    }

private:
    static constexpr const char* open_files = "/proc/self/fd/";

    int create() {
#ifdef O_TMPFILE
        if (::access(open_files, X_OK) == 0) {
            if (const int file = ::open(folder_.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600); file >= 0)
                return file;
        }
#endif
        std::string name = folder_ / ".graft-XXXXXX";
        const int file = ::mkstemp(name.data());
        if (file >= 0) name_ = std::move(name);
        return file;
    }

    bool link() {
        const std::string unnamed = concat(open_files, int{file_});
        struct stat status{};
        if (::fstat(file_, &status) != 0) return false;
        std::string name = folder_ / concat(".graft-", status.st_ino);
        if (::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) return false;
        name_ = std::move(name);
        return true;
    }

    std::filesystem::path folder_;
    std::string name_;
    Descriptor file_;
};

/// Replaces a file if it still holds `old`. Its mode, its owner, its extended attributes and symbolic links to it are
/// kept.
inline Result<> replace_file(const std::string& path, std::string_view old, std::string_view bytes) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) return system_failure("write");
    if (!S_ISREG(status.st_mode)) return fail("cannot write: it is not a regular file");
    if ((status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0) return fail("cannot write: the file is read-only");
    if (::access(path.c_str(), W_OK) != 0) return system_failure("write");
    std::error_code error;
    const std::filesystem::path target = std::filesystem::canonical(path, error);
    if (error) return fail(concat("cannot write: ", error.message()));

    NewFile draft{target.parent_path()};
    if (draft < 0) return system_failure("write in its folder");
    // Only the superuser can give a file away; for anyone else the new file is their own, as after any editor.
    [[maybe_unused]] const bool owned = ::fchown(draft, status.st_uid, status.st_gid) == 0 ||
                                        ::fchown(draft, static_cast<uid_t>(-1), status.st_gid) == 0;
    if (!write_all(draft, bytes) || !copy_extended_attributes(target.c_str(), draft) ||
        ::fchmod(draft, status.st_mode & 07777) != 0 || ::fsync(draft) != 0) {
        return system_failure("write");
    }
    // Asked last, since syncing takes long enough for an editor to save meanwhile.
    GRAFT_LET(current, read_file(target));
    if (current != old) return fail("not written: the file changed while it was being rewritten");
    if (!draft.take_place_of(target)) return system_failure("write");
    return {};
}

}  // namespace graft::tool
