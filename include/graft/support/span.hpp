#pragma once

#include <algorithm>
#include <cstdint>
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
        for (std::uint32_t at = 0; at < text.size(); ++at) {
            if (text[at] == '\n' || (text[at] == '\r' && text.substr(at + 1, 1) != "\n")) starts_.push_back(at + 1);
        }
    }

    [[nodiscard]] Position locate(std::uint32_t offset) const {
        const auto after = std::upper_bound(starts_.begin() + 1, starts_.end(), offset);
        const std::string_view before = Span{after[-1], std::max(offset, after[-1])}.in(text_);
        const auto characters =
            std::count_if(before.begin(), before.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
        return {static_cast<std::uint32_t>(after - starts_.begin()), static_cast<std::uint32_t>(characters + 1)};
    }

    /// The text of a line, without its end; empty if there is no such line.
    [[nodiscard]] std::string_view line(std::uint32_t number) const {
        if (number == 0 || number > starts_.size()) return {};
        const std::string_view rest = text_.substr(starts_[number - 1]);
        return rest.substr(0, rest.find_first_of("\r\n"));
    }

private:
    std::string_view text_;
    std::vector<std::uint32_t> starts_;
};

}  // namespace graft
