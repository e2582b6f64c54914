#pragma once

// The spelling of numbers and of escapes. Each function reads a NUL-terminated text.

#include <algorithm>
#include <charconv>
#include <graft/python/syntax/characters.hpp>
#include <graft/python/syntax/token.hpp>
#include <optional>

namespace graft::py {

struct ScannedNumber {
    Tok kind = Tok::invalid;
    const char* end = nullptr;
};

namespace detail {
template <class IsDigit>
const char* skip_digits(const char* at, IsDigit fits) {
    while (fits(*at) || (*at == '_' && fits(at[1]))) ++at;
    return at;
}
constexpr int base_of(char prefix) {
    switch (prefix | 0x20) {
        case 'x': return 16;
        case 'o': return 8;
        case 'b': return 2;
        default: return 10;
    }
}
}  // namespace detail

inline ScannedNumber scan_number(const char* const begin) {
    const char* at = begin;
    Tok kind = Tok::integer;
    if (const int base = *at == '0' ? detail::base_of(at[1]) : 10; base != 10) {
        at = detail::skip_digits(at + 2,
                                 [base](char c) { return base == 16 ? is_hex_digit(c) : c >= '0' && c < '0' + base; });
        if (at == begin + 2) return {};
    } else {
        at = detail::skip_digits(at, is_digit);
        if (*at == '.') {
            kind = Tok::real;
            if (is_digit(*++at)) at = detail::skip_digits(at, is_digit);
        }
        if ((*at | 0x20) == 'e') {
            if (const char* digits = at + (at[1] == '+' || at[1] == '-' ? 2 : 1); is_digit(*digits)) {
                kind = Tok::real;
                at = detail::skip_digits(digits, is_digit);
            }
        }
        if ((*at | 0x20) == 'j') {
            kind = Tok::imaginary;
            ++at;
        }
        if (kind == Tok::integer && *begin == '0' &&
            std::any_of(begin, at, [](char c) { return c != '0' && c != '_'; }))
            return {};
    }
    if (!is_name_byte(*at)) return {kind, at};
    // `1if x else 2` is valid.
    for (const std::string_view keyword : {"and", "else", "for", "if", "in", "is", "not", "or"}) {
        if (std::strncmp(at, keyword.data(), keyword.size()) == 0) return {kind, at};
    }
    return {};
}

/// The value of an integer or a real literal; nothing if a double cannot hold it.
inline std::optional<double> number_value(std::string_view literal) {
    std::string digits{literal};
    std::erase(digits, '_');
    const char* const end = digits.data() + digits.size();
    const int base = digits.size() > 2 && digits[0] == '0' ? detail::base_of(digits[1]) : 10;
    if (base == 10 && digits.find_first_of(".eE") != std::string::npos) {
        double real = 0;
        return std::from_chars(digits.data(), end, real).ec == std::errc{} ? std::optional{real} : std::nullopt;
    }
    std::int64_t integer = 0;
    const bool fits = std::from_chars(digits.data() + (base == 10 ? 0 : 2), end, integer, base).ec == std::errc{};
    return fits && std::abs(integer) <= (std::int64_t{1} << 53) ? std::optional{static_cast<double>(integer)}
                                                                : std::nullopt;
}

/// The length of the escape at `at`, as far as a lexer needs it; 0 if it is malformed.
inline std::size_t escape_length(const char* at, bool in_bytes) {
    const char letter = at[1];
    if (letter == 'N' && !in_bytes) {
        const std::size_t name = at[2] == '{' ? std::strcspn(at + 3, "}\"'\r\n") : 0;
        return name > 0 && at[3 + name] == '}' ? name + 4 : 0;
    }
    if (letter != 'x' && (in_bytes || (letter | 0x20) != 'u')) return letter == '\r' && at[2] == '\n' ? 3 : 2;
    const std::size_t digits = letter == 'x' ? 2 : (letter == 'u' ? 4 : 8);
    if (!std::all_of(at + 2, at + 2 + digits, is_hex_digit)) return 0;
    std::uint32_t code = 0;
    std::from_chars(at + 2, at + 2 + digits, code, 16);
    return code <= 0x10FFFF ? digits + 2 : 0;
}

}  // namespace graft::py
