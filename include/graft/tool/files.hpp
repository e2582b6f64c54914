#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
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

/// After a failed read or write: waits, if the reason is that another process has made a shared pipe non-blocking.
inline bool becomes_ready(int file, short events) {
    pollfd wanted{file, events, 0};
    return errno == EAGAIN && (::poll(&wanted, 1, -1) > 0 || errno == EINTR);
}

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
        if (got < 0 && errno != EINTR && !becomes_ready(file, POLLIN)) return system_failure("read");
        size += static_cast<std::size_t>(std::max<ssize_t>(got, 0));
        const bool is_whole = S_ISREG(status.st_mode) && size > 0 && size == static_cast<std::size_t>(status.st_size);
        if (got != 0 && !is_whole) continue;
        bytes.resize(size);
        return bytes;
    }
}

inline bool write_all(int file, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t put = ::write(file, bytes.data(), bytes.size());
        if (put < 0 && errno != EINTR && !becomes_ready(file, POLLOUT)) return false;
        bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(put, 0)));
    }
    return true;
}

}  // namespace graft::tool
