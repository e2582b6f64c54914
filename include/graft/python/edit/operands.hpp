#pragma once

// New text for the operands of a record.

#include <graft/python/edit/mentions.hpp>
#include <graft/python/syntax/parse.hpp>

namespace graft::py::edit {

/// Checks an expression, and puts it in parentheses unless it fits in the place of any operand.
inline Result<Operand> operand_of(std::string_view expression, bool enclosed, Symbols& symbols) {
    GRAFT_LET(source, parse(concat('(', expression, ')')));
    const Ast& ast = source.ast;
    const AstId statement = ast.child(ast.root(), 0);
    if (ast.children(ast.root()).size() != 1 || ast.kind(statement) != Syntax::Expr || expression.empty())
        return fail(concat("'", expression, "' is not an expression"));
    const AstId value = ast.child(statement, 0);
    Mentions names{source, value, symbols};
    if (names.assigns_within) return fail("an argument cannot assign a variable");
    const Syntax kind = ast.kind(value);
    const bool is_own_tuple = kind == Syntax::Tuple && ast[value].span.begin > 0;
    const bool is_atom = kind == Syntax::Name || kind == Syntax::Attribute || kind == Syntax::Call ||
                         kind == Syntax::Constant || kind == Syntax::Subscript || kind == Syntax::List ||
                         kind == Syntax::Dict || is_own_tuple;
    const bool fits = (is_atom || (enclosed && (kind == Syntax::UnaryOp || kind == Syntax::BinOp))) &&
                      expression.find_first_of("\r\n") == std::string_view::npos;
    return Operand{.text = fits ? std::string{expression} : concat('(', expression, ')'),
                   .reads = std::move(names.reads),
                   .stable = kind == Syntax::Name || kind == Syntax::Constant};
}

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

inline void append_keyword(Record& record, std::string_view keyword, Operand operand) {
    Operand& last = record.operands.back();
    if (std::exchange(last.bare, false)) {
        last.before += '(';
        record.tail.insert(0, ")");
    }
    // The new one goes just before the call's closing parenthesis, which parentheses around the call may
    // follow.
    const std::size_t close = closing_of(record);
    std::string passed = record.tail.substr(0, close);
    record.tail.erase(0, close);
    const bool separated = record.operands.size() == 1 || outside_comments(passed, ',') != std::string::npos;
    operand.role = Operand::Role::keyword;
    operand.keyword = keyword;
    operand.before = concat(passed, separated ? "" : ", ", keyword, '=');
    record.operands.push_back(std::move(operand));
}

}  // namespace graft::py::edit
