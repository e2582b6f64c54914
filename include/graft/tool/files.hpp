#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <graft/support/result.hpp>
#include <string>
#include <system_error>

namespace graft::tool {

inline constexpr std::string_view standard_input = "-";

/// What messages call a file.
inline std::string_view shown(std::string_view path) { return path == standard_input ? "<stdin>" : path; }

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
    constexpr std::size_t max_file_size = std::size_t{1} << 29;
    const auto too_large = [] { return fail("the file is larger than 512 MiB"); };
    const Descriptor file{path == standard_input ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    struct stat status{};
    if (file < 0 || ::fstat(file, &status) != 0) return system_failure("read");
    if (static_cast<std::size_t>(status.st_size) > max_file_size) return too_large();
    std::string bytes(static_cast<std::size_t>(status.st_size) + 1, '\0');
    for (std::size_t size = 0;;) {
        if (size > max_file_size) return too_large();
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

/// Access control lists are among them. Those that only the system may set are left to it.
inline void copy_extended_attributes([[maybe_unused]] const char* from, [[maybe_unused]] int to) {
#ifdef __linux__
    constexpr std::size_t kernel_limit = 65536;
    if (::listxattr(from, nullptr, 0) <= 0) return;
    std::string names(kernel_limit, '\0');
    std::string value(kernel_limit, '\0');
    names.resize(static_cast<std::size_t>(std::max<ssize_t>(::listxattr(from, names.data(), names.size()), 0)));
    for (const std::string_view name : split(names, '\0')) {
        const std::string key{name};
        const ssize_t size = ::getxattr(from, key.c_str(), value.data(), value.size());
        if (size >= 0) ::fsetxattr(to, key.c_str(), value.data(), static_cast<std::size_t>(size), 0);
    }
#endif
}

/// While it lives, requests to stop wait, in this thread and in those that it starts, so that no draft is left behind.
class Uninterrupted {
public:
    Uninterrupted() : on_size_limit_(std::signal(SIGXFSZ, SIG_IGN)) {
        sigset_t stops;
        sigemptyset(&stops);
        for (const int each : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&stops, each);
        ::pthread_sigmask(SIG_BLOCK, &stops, &before_);
    }
    Uninterrupted(const Uninterrupted&) = delete;
    Uninterrupted& operator=(const Uninterrupted&) = delete;
    ~Uninterrupted() {
        std::signal(SIGXFSZ, on_size_limit_);
        ::pthread_sigmask(SIG_SETMASK, &before_, nullptr);
    }

private:
    void (*on_size_limit_)(int);
    sigset_t before_{};
};

/// Leaves the file wholly old or wholly new, whatever happens. Its mode, its owner, its extended attributes and
/// symbolic links to it are kept.
inline Result<> replace_file(const std::string& path, std::string_view bytes) {
    std::error_code ignored;
    const std::filesystem::path target = std::filesystem::canonical(path, ignored);
    struct stat status{};
    if (::stat(target.c_str(), &status) != 0 || ::access(target.c_str(), W_OK) != 0) return system_failure("write");
    if (!S_ISREG(status.st_mode)) return fail("cannot write: it is not a regular file");
    if ((status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0) return fail("cannot write: the file is read-only");

    std::string draft = target.parent_path() / ".graft-XXXXXX";
    const Descriptor file{::mkstemp(draft.data())};
    if (file < 0) return system_failure("write");
    // Only the superuser can give a file away; for anyone else the new file is their own, as after any editor.
    [[maybe_unused]] const bool owned =
        ::fchown(file, status.st_uid, status.st_gid) == 0 || ::fchown(file, static_cast<uid_t>(-1), status.st_gid) == 0;
    copy_extended_attributes(target.c_str(), file);
    if (write_all(file, bytes) && ::fchmod(file, status.st_mode & 07777) == 0 && ::fsync(file) == 0 &&
        ::rename(draft.c_str(), target.c_str()) == 0) {
        return {};
    }
    Result<> failure = system_failure("write");
    ::unlink(draft.c_str());
    return failure;
}

}  // namespace graft::tool
