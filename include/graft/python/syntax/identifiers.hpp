#pragma once

// Which identifiers a file has, when a reading has skipped some of it.

#include <graft/python/syntax/lexer.hpp>

namespace graft::py {

/// Whether `word` stands somewhere in a text where it is no part of a longer name.
inline bool has_word(std::string_view text, std::string_view word) {
    // A number can run into a keyword, but not into a name. Only ASCII is sure to continue one.
    const auto continues = [&](std::size_t at) {
        return at < text.size() && is_name_byte(text[at]) && (text[at] & 0x80) == 0;
    };
    for (std::size_t start = 0; !word.empty() && start < text.size(); start += Window::size) {
        const std::size_t last = start + word.size() - 1;
        if (last + Window::size <= text.size() &&
            !Window{&text[start]}.pairs(word.front(), Window{&text[last]}, word.back()))
            continue;
        for (std::size_t at = start; at < std::min(start + Window::size, text.size()); ++at) {
            if (text[at] == word.front() && text.substr(at).starts_with(word) && !continues(at - 1) &&
                !continues(at + word.size()))
                return true;
        }
    }
    return false;
}

/// Whether searching its bytes finds every identifier of a file, and is cheap. Only then may definitions be skipped.
inline bool can_be_searched(const Source& source) {
    constexpr std::size_t max_size = std::size_t{1} << 20;
    return source.encoding.empty() && !source.has_unicode_names && source.text->size() <= max_size;
}

/// Whether the file has this identifier anywhere, even in a definition that was skipped.
inline bool has_identifier(const Source& source, std::string_view name) {
    if (source.symbols.find(name)) return true;
    if (source.skipped.empty()) return false;
    if (!source.all_symbols) {
        if (!has_word(*source.text, name)) return false;
        Source whole;
        whole.text = source.text;
        const Lexer lexer{whole};
        source.all_symbols = std::make_shared<const Symbols>(std::move(whole.symbols));
    }
    return static_cast<bool>(source.all_symbols->find(name));
}

}  // namespace graft::py
