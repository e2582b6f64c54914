#pragma once

#include <chrono>
#include <cstdlib>
#include <graft/tool/files.hpp>
#include <graft/tool/settings.hpp>
#include <mutex>

namespace graft::tool {

inline std::string_view environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

inline bool is_terminal(int stream) { return ::isatty(stream) != 0 && environment("TERM") != "dumb"; }

/// The values are those of ANSI.
enum class Style : std::uint8_t { bold = 1, red = 31, green = 32, yellow = 33, cyan = 36 };

/// Colours text for one stream, if it is to have colour.
class Painter {
public:
    Painter(const Settings& settings, int stream)
        : on_(settings.colour == "auto" ? is_terminal(stream) && environment("NO_COLOR").empty()
                                        : settings.colour == "always") {}

    std::string operator()(Style style, std::string_view text) const {
        return on_ ? concat("\x1B[", static_cast<int>(style), 'm', text, "\x1B[0m") : std::string{text};
    }

    /// The unified diff of one file.
    [[nodiscard]] std::string diff(std::string_view text) const {
        if (!on_) return std::string{text};
        std::string painted;
        for (std::size_t number = 0; !text.empty(); ++number) {
            const std::string_view line = text.substr(0, text.find('\n'));
            text.remove_prefix(std::min(line.size() + 1, text.size()));
            if (number < 2) {
                painted += (*this)(Style::bold, line);
            } else if (line.starts_with('+') || line.starts_with('-')) {
                painted += (*this)(line.starts_with('+') ? Style::green : Style::red, line);
            } else {
                painted += line.starts_with('@') ? (*this)(Style::cyan, line) : std::string{line};
            }
            painted += '\n';
        }
        return painted;
    }

private:
    bool on_;
};

/// One line on a terminal that counts files. It appears only once a run has been going for a while.
class Progress {
    using Clock = std::chrono::steady_clock;

public:
    explicit Progress(const Settings& settings) : on_(!settings.quiet && is_terminal(STDERR_FILENO)) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() {
        if (drawn_) write_all(STDERR_FILENO, erase_line);
    }

    void begin(std::string_view stage, std::size_t total) {
        stage_ = stage;
        total_ = total;
        done_ = 0;
    }

    /// Any thread may call it.
    void advance() {
        if (!on_) return;
        const std::scoped_lock lock{mutex_};
        ++done_;
        if (Clock::now() < due_) return;
        due_ = Clock::now() + std::chrono::milliseconds{100};
        drawn_ = true;
        write_all(STDERR_FILENO, concat(erase_line, stage_, ' ', done_, '/', total_, " files"));
    }

private:
    static constexpr std::string_view erase_line = "\r\x1B[K";

    bool on_;
    bool drawn_ = false;
    std::string_view stage_;
    std::size_t total_ = 0;
    std::size_t done_ = 0;
    Clock::time_point due_ = Clock::now() + std::chrono::milliseconds{500};
    std::mutex mutex_;
};

}  // namespace graft::tool
