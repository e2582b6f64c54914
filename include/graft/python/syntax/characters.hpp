#pragma once

#include <array>
#include <cstdlib>
#include <graft/python/syntax/encoding.hpp>
#include <string>

namespace graft::py {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_hex_digit(char c) { return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f'); }
/// As the name of a class is.
constexpr bool is_capitalised(std::string_view name) { return !name.empty() && name[0] >= 'A' && name[0] <= 'Z'; }
constexpr bool is_private(std::string_view name) { return name.starts_with("__") && !name.ends_with("__"); }
constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// Whether a byte can be part of a name. Those beyond ASCII are checked by `normal_name`.
inline bool is_name_byte(char c) {
    static constexpr auto table = [] {
        std::array<bool, 256> bytes{};
        for (int byte = 0; byte < 256; ++byte) {
            bytes[byte] = byte >= 0x80 || byte == '_' || is_digit(static_cast<char>(byte)) ||
                          ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
        }
        return bytes;
    }();
    return table[static_cast<unsigned char>(c)];
}

/// In a class `C`, the private name `__x` stands for `_C__x`.
inline std::string mangle(std::string_view class_name, std::string_view name) {
    const std::size_t start = class_name.find_first_not_of('_');
    return is_private(name) && start != std::string_view::npos ? concat('_', class_name.substr(start), name)
                                                               : std::string{name};
}

namespace detail {

// ID_Start and ID_Continue of Unicode's annex 31: some categories, and a few characters besides.
inline bool fits_name(std::int32_t c, bool first) {
    const auto category = utf8proc_category(c);
    const bool letter =
        (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) || category == UTF8PROC_CATEGORY_NL;
    if ((letter && c != 0x2E2F) || c == '_' || c == 0x1885 || c == 0x1886 || c == 0x2118 || c == 0x212E) return true;
    return !first &&
           (category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC || category == UTF8PROC_CATEGORY_ND ||
            category == UTF8PROC_CATEGORY_PC || c == 0xB7 || c == 0x387 || (c >= 0x1369 && c <= 0x1371) ||
            c == 0x19DA || c == 0x200C || c == 0x200D || c == 0x30FB || c == 0xFF65);
}

inline bool is_name(std::string_view text) {
    for (std::size_t at = 0; at < text.size();) {
        std::int32_t character = 0;
        const std::ptrdiff_t length = decode_character(text.substr(at), character);
        if (length < 0 || !fits_name(character, at == 0)) return false;
        at += static_cast<std::size_t>(length);
    }
    return true;
}

}  // namespace detail

/// The NFKC form, in which Python compares names; empty if `text` is no name.
inline std::string normal_name(std::string_view text) {
    if (!detail::is_name(text)) return {};
    std::uint8_t* mapped = utf8proc_NFKC(reinterpret_cast<const std::uint8_t*>(std::string{text}.c_str()));
    std::string name = mapped != nullptr ? reinterpret_cast<const char*>(mapped) : "";
    std::free(mapped);
    return detail::is_name(name) ? name : std::string{};
}

}  // namespace graft::py
