#pragma once

// A source file is UTF-8 unless it declares otherwise (PEP 263). Nothing is guessed.

#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <graft/support/result.hpp>
#include <string>

namespace graft::py {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

namespace detail {

inline std::string_view coding_in(std::string_view comment) {
    for (std::size_t at = comment.find("coding"); at != std::string_view::npos; at = comment.find("coding", at + 1)) {
        std::string_view rest = comment.substr(at + 6);
        if (!rest.starts_with(':') && !rest.starts_with('=')) continue;
        rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t", 1)));
        const auto* const end = std::find_if(rest.begin(), rest.end(), [](unsigned char c) {
            return std::isalnum(c) == 0 && c != '-' && c != '_' && c != '.';
        });
        if (end != rest.begin()) return {rest.begin(), end};
    }
    return {};
}

/// Python's name for a codec as iconv knows it; empty for UTF-8.
inline std::string iconv_name(std::string_view declared) {
    std::string name;
    for (const unsigned char c : declared) name += c == '_' ? '-' : static_cast<char>(std::tolower(c));
    constexpr auto families = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"utf-8", ""},
        {"utf8", ""},
        {"u8", ""},
        {"utf", ""},
        {"cp65001", ""},
        {"latin-1", "latin1"},
        {"latin", "latin1"},
        {"iso-8859-1", "latin1"},
        {"iso-latin-1", "latin1"},
        {"mac-roman", "macintosh"},
        {"macroman", "macintosh"},
        {"shiftjis", "cp932"},
        {"shift-jis", "cp932"},
        {"sjis", "cp932"},
    });
    for (const auto& [python, known] : families) {
        const bool takes_suffix = python == "utf-8" || python.ends_with("-1");
        if (name == python || (takes_suffix && name.starts_with(concat(python, '-')))) return std::string{known};
    }
    return name;
}

}  // namespace detail

/// The encoding that the first two lines declare; empty for UTF-8.
inline std::string declared_encoding(std::string_view bytes) {
    if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
    for (int line = 0; line < 2; ++line) {
        const std::string_view text = bytes.substr(0, bytes.find_first_of("\r\n"));
        const std::size_t first = text.find_first_not_of(" \t\f");
        if (first != std::string_view::npos && text[first] != '#') break;
        if (const std::string_view name = detail::coding_in(text); !name.empty()) return detail::iconv_name(name);
        bytes.remove_prefix(std::min(bytes.size(), text.size() + (bytes.substr(text.size(), 2) == "\r\n" ? 2 : 1)));
    }
    return {};
}

/// An error's span is the byte of `text` that could not be converted.
inline Result<std::string> transcode(std::string text, const std::string& from, const std::string& to) {
    iconv_t converter = iconv_open(to.c_str(), from.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) return fail(concat("unknown encoding: ", from));
    std::string converted((text.size() * 4) + 16, '\0');
    char* in = text.data();
    char* out = converted.data();
    std::size_t unread = text.size();
    std::size_t room = converted.size();
    const bool whole =
        iconv(converter, &in, &unread, &out, &room) == 0 && iconv(converter, nullptr, nullptr, &out, &room) == 0;
    iconv_close(converter);
    const auto at = static_cast<std::uint32_t>(text.size() - unread);
    if (!whole) return fail(concat("cannot convert this text from ", from, " to ", to), {at, at});
    converted.resize(converted.size() - room);
    return converted;
}

/// Decodes the character at the start of `text`. Returns its length, or a negative number if it is malformed.
inline std::ptrdiff_t decode_character(std::string_view text, std::int32_t& character) {
    return utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()),
                            static_cast<std::ptrdiff_t>(text.size()), &character);
}

/// Checks that a text is UTF-8 and has no NUL, which lets the lexer use that as its end.
inline Result<> check_text(std::string_view text) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    for (std::uint32_t at = 0; at < text.size();) {
        if (std::array<std::uint64_t, 4> words{}; at + sizeof words <= text.size()) {
            std::memcpy(words.data(), text.data() + at, sizeof words);
            std::uint64_t unusual = 0;
            for (const std::uint64_t word : words) unusual |= word | (word - ones);
            if ((unusual & (ones * 0x80)) == 0) {
                at += sizeof words;
                continue;
            }
        }
        std::int32_t character = 0;
        const std::ptrdiff_t length = decode_character(text.substr(at), character);
        if (length < 0) return fail("invalid UTF-8, and no other encoding is declared", {at, at});
        if (character == 0) return fail("source code cannot contain null bytes", {at, at});
        at += static_cast<std::uint32_t>(length);
    }
    return {};
}

}  // namespace graft::py
