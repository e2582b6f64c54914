#pragma once

// String literals. A formatted one keeps the quotes that it had, so whatever Python read it still does.

#include <graft/python/adapter/program.hpp>

namespace graft::py {

/// `"""` for `rf"""`.
inline std::string_view closing_of(std::string_view opening) { return opening.substr(opening.find_first_of("\"'")); }

/// Source text that may have relied on brackets around it for its line breaks.
inline std::string self_contained(std::string_view text) {
    if (text.find_first_of("\r\n") == std::string_view::npos) return std::string{text};
    const bool is_one_literal =
        (text.starts_with("\"\"\"") || text.starts_with("'''")) && text.find(text.substr(0, 3), 3) == text.size() - 3;
    return is_one_literal ? std::string{text} : concat('(', text, ')');
}

/// Whether the very text of a field is part of the string's value, as in `f"{x=}"` and in every t-string.
inline bool shows_its_text(const Program& program, NodeId field) {
    return program.origins[program.source_of(field, 0)].quoting == Origin::Quoting::shown;
}

/// How the literal around a Text or a Field opens.
inline std::string_view opening_of(const Program& program, NodeId piece) {
    return program.source
        .symbols[is<Text>(program, piece) ? program.fields<Text>(piece).opening : program.fields<Field>(piece).opening];
}

/// A Format, as adjacent literals. `text(piece)` spells one of its operands.
template <class Spell>
std::string formatted_string(const Program& program, NodeId format, Spell text) {
    std::string whole;
    std::string_view open;
    const auto start = [&](std::string_view opening) {
        if (!open.empty()) whole += closing_of(open);
        whole += concat(whole.empty() ? "" : " ", open = opening);
    };
    bool is_formatted = false;
    NodeId previous;
    for (std::size_t index = 0; index < program.operand_count(format); ++index) {
        const NodeId piece = program.source_of(format, index);
        if (is<Constant>(program, piece)) {
            start({});
            whole += program.text_of(piece);
            continue;
        }
        const std::string_view opening = opening_of(program, piece);
        if (opening.empty()) continue;
        // Two texts stay apart, since the first could end in an escape that the second would continue.
        if (opening != open || (is<Text>(program, previous) && is<Text>(program, piece))) start(opening);
        whole += text(previous = piece);
        is_formatted = true;
    }
    // Without a prefix it could become a docstring.
    if (!is_formatted) start("f'");
    return self_contained(open.empty() ? whole : whole += closing_of(open));
}

}  // namespace graft::py
