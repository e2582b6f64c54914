#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace graft {

/// A string literal as a template argument.
template <std::size_t Size>
struct FixedString {
    char characters[Size]{};

    constexpr FixedString(const char (&text)[Size]) { std::copy_n(text, Size, characters); }
    [[nodiscard]] constexpr std::string_view view() const { return {characters, Size - 1}; }
};

namespace detail {
// Not inlined: a message is made rarely, but in very many places.
[[gnu::noinline]] inline void append(std::string& text, std::string_view part) { text += part; }
[[gnu::noinline]] inline void append(std::string& text, char part) { text += part; }
template <std::integral Number>
[[gnu::noinline]] void append(std::string& text, Number part) {
    text += std::to_string(part);
}
}  // namespace detail

/// Joins strings, characters and integers.
template <class... Parts>
std::string concat(const Parts&... parts) {
    std::string text;
    (detail::append(text, parts), ...);
    return text;
}

/// The non-empty pieces between separators, without the spaces around them.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    while (!text.empty()) {
        const std::string_view piece = text.substr(0, text.find(separator));
        text.remove_prefix(std::min(text.size(), piece.size() + 1));
        const std::size_t first = piece.find_first_not_of(' ');
        if (first != std::string_view::npos)
            pieces.push_back(piece.substr(first, piece.find_last_not_of(' ') - first + 1));
    }
    return pieces;
}

/// `a` and `c` of the dotted name `a.b.c`.
constexpr std::string_view first_part(std::string_view dotted) { return dotted.substr(0, dotted.find('.')); }
constexpr std::string_view last_part(std::string_view dotted) { return dotted.substr(dotted.rfind('.') + 1); }

/// Whether `dotted` is `prefix` or lies under it.
constexpr bool is_under(std::string_view dotted, std::string_view prefix) {
    return dotted.starts_with(prefix) && (dotted.size() == prefix.size() || dotted[prefix.size()] == '.');
}

}  // namespace graft
