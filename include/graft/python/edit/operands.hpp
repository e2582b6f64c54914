#pragma once

// New text for the operands of a record.

#include <graft/python/edit/fragments.hpp>

namespace graft::py::edit {

inline std::size_t outside_comments(std::string_view text, char wanted, std::size_t at = 0) {
    for (; at < text.size() && text[at] != wanted; ++at) {
        if (text[at] == '#') at = std::min(text.find_first_of("\r\n", at), text.size());
    }
    return at < text.size() ? at : std::string::npos;
}

/// Where in its tail a call closes: after the parentheses that are open around its last argument.
inline std::size_t closing_of(const Record& call) {
    const auto count = [](std::string_view text, char wanted) {
        int found = 0;
        for (std::size_t at = 0; (at = outside_comments(text, wanted, at)) != std::string::npos; ++at) ++found;
        return found;
    };
    if (call.operands.size() == 1) return outside_comments(call.tail, ')', outside_comments(call.tail, '('));
    std::size_t close = outside_comments(call.tail, ')');
    for (int open = count(call.operands.back().before, '(') - (call.operands.size() == 2 ? 1 : 0); open > 0; --open)
        close = outside_comments(call.tail, ')', close + 1);
    return close;
}

/// Gives a call its own parentheses, where a generator shared them.
inline void enclose(Record& call, Operand& operand) {
    if (!std::exchange(operand.bare, false)) return;
    operand.before += '(';
    call.tail.insert(0, ")");
}

inline void replace_operand(Record& record, std::size_t index, Operand operand) {
    Operand& old = record.operands[index];
    enclose(record, old);
    std::tie(operand.role, operand.keyword, operand.before) = std::tie(old.role, old.keyword, old.before);
    old = std::move(operand);
}

inline void append_keyword(Record& record, std::string_view keyword, Operand operand) {
    enclose(record, record.operands.back());
    // It goes just before the call's closing parenthesis, which parentheses around the call may follow.
    const std::size_t close = closing_of(record);
    std::string passed = record.tail.substr(0, close);
    record.tail.erase(0, close);
    const bool separated = record.operands.size() == 1 || outside_comments(passed, ',') != std::string::npos;
    operand.role = Operand::Role::keyword;
    operand.keyword = keyword;
    operand.before = concat(passed, separated ? "" : ", ", keyword, '=');
    record.operands.push_back(std::move(operand));
}

/// The text before a record's value, with another target at `index`.
inline Result<std::string> with_target(const Record& record, std::size_t index, std::string_view target) {
    GRAFT_LET(old, parse(concat(record.assignment, '0')));
    std::size_t seen = 0;
    Span place;
    for (AstId id{1}; id <= old.ast.root() && seen <= index; ++id.index) {
        const Span span = old.ast[id].span;
        if (span.begin >= place.end && old.text_of(id) == record.targets[seen])
            std::tie(place, seen) = std::pair{span, seen + 1};
    }
    return std::string{record.assignment}.replace(place.begin, place.end - place.begin, target);
}

}  // namespace graft::py::edit
