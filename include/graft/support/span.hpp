#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace graft {

/// Bytes [begin, end) of an input.
struct Span {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    [[nodiscard]] constexpr bool contains(Span inner) const { return begin <= inner.begin && inner.end <= end; }
    [[nodiscard]] constexpr std::string_view in(std::string_view text) const { return text.substr(begin, end - begin); }
    friend constexpr bool operator==(Span, Span) = default;
};

/// Counted from 1, columns in characters. Line 0 means that the input has no lines.
struct Position {
    std::uint32_t line = 0;
    std::uint32_t column = 0;

    friend constexpr bool operator==(Position, Position) = default;
};

/// Turns offsets of a UTF-8 text into positions. A line ends in LF, CRLF or CR.
class Lines {
public:
    explicit Lines(std::string_view text) : text_(text), starts_{text.starts_with("\xEF\xBB\xBF") ? 3U : 0U} {
        const bool has_returns = text.find('\r') != std::string_view::npos;
        const auto next_end = [&](std::size_t at) {
            return has_returns ? text.find_first_of("\r\n", at) : text.find('\n', at);
        };
        for (std::size_t at = next_end(0); at != std::string_view::npos; at = next_end(at + 1)) {
            if (text.substr(at, 2) != "\r\n") starts_.push_back(static_cast<std::uint32_t>(at + 1));
        }
        for (std::uint32_t at = 0; at < text.size(); ++at) {
            while (at + 8 < text.size() && are_eight_ascii(&text[at])) at += 8;
            if ((text[at] & 0xC0) == 0x80) continuations_.push_back(at);
        }
    }

    [[nodiscard]] Position locate(std::uint32_t offset) const {
        const auto after = std::upper_bound(starts_.begin() + 1, starts_.end(), offset);
        const std::uint32_t start = after[-1];
        const auto end = static_cast<std::uint32_t>(std::clamp<std::size_t>(offset, start, text_.size()));
        const auto first = std::lower_bound(continuations_.begin(), continuations_.end(), start);
        const auto characters = end - start - (std::lower_bound(first, continuations_.end(), end) - first);
        return {static_cast<std::uint32_t>(after - starts_.begin()), static_cast<std::uint32_t>(characters + 1)};
    }

    /// The text of a line, without its end; empty if there is no such line.
    [[nodiscard]] std::string_view line(std::uint32_t number) const {
        if (number == 0 || number > starts_.size()) return {};
        const std::string_view rest = text_.substr(starts_[number - 1]);
        return rest.substr(0, rest.find_first_of("\r\n"));
    }

private:
    static bool are_eight_ascii(const char* bytes) {
        std::uint64_t word = 0;
        std::memcpy(&word, bytes, sizeof word);
        return (word & 0x8080808080808080) == 0;
    }

    std::string_view text_;
    std::vector<std::uint32_t> starts_;
    /// The bytes that start no character.
    std::vector<std::uint32_t> continuations_;
};

}  // namespace graft
