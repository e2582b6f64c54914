#pragma once

// Checks the text that an edit is given, so that a name stays one name and an expression one expression.

#include <graft/python/edit/mentions.hpp>
#include <graft/python/syntax/parse.hpp>

namespace graft::py::edit {

inline Result<Source> statements_of(std::string code) {
    if (!declared_encoding(code).empty()) return fail("new code cannot declare an encoding");
    GRAFT_LET(source, parse(std::move(code)));
    if (source.ast.children(source.ast.root()).empty()) return fail("the code has no statement");
    return std::move(source);
}

/// For a variable, an attribute or a keyword argument.
inline Result<> check_name(std::string_view text) {
    if (normal_name(text).empty() || !parse(concat("f(", text, "=0)"))) return fail(concat("'", text, "' is no name"));
    return {};
}

/// Checks an expression, and puts it in parentheses unless it fits in the place of any operand.
inline Result<Operand> operand_of(std::string_view expression, bool enclosed, Symbols& symbols) {
    // Text such as `a) + (b` can break out of one kind of bracket, but not of both.
    const Result<Source> source = parse(concat('(', expression, ')'));
    const bool is_blank = expression.find_first_not_of(" \t\r\n") == std::string_view::npos;
    const bool has_brackets = expression.find(')') != std::string_view::npos;
    if (!source || is_blank || (has_brackets && !parse(concat('[', expression, ']'))))
        return fail(concat("'", expression, "' is not an expression"));
    const Ast& ast = source->ast;
    const AstId value = ast.child(ast.child(ast.root(), 0), 0);
    Mentions names{*source, value, symbols};
    if (names.assigns_within) return fail("an argument cannot assign a variable");
    const Syntax kind = ast.kind(value);
    const bool is_own_tuple = kind == Syntax::Tuple && ast[value].span.begin > 0;
    const bool is_constant = kind == Syntax::Constant;
    const bool is_atom = kind == Syntax::Name || kind == Syntax::Attribute || kind == Syntax::Call || is_constant ||
                         kind == Syntax::Subscript || kind == Syntax::List || kind == Syntax::Dict || is_own_tuple;
    const bool is_arithmetic =
        kind == Syntax::BinOp || (kind == Syntax::UnaryOp && ast[value].op() != Operator::logical_not);
    const bool fits =
        (is_atom || (enclosed && is_arithmetic)) && expression.find_first_of("\r\n") == std::string_view::npos;
    return Operand{.text = fits ? std::string{expression} : concat('(', expression, ')'),
                   .reads = std::move(names.reads),
                   .stable = kind == Syntax::Name || is_constant};
}

/// One variable, attribute or subscript, to be assigned.
inline Result<> check_target(std::string_view text) {
    Symbols unused;
    if (const Result<Source> source = parse(concat(text, "=0")); source && operand_of(text, false, unused)) {
        const Ast& ast = source->ast;
        const AstId statement = ast.child(ast.root(), 0);
        const AstId target = ast.kind(statement) == Syntax::Assign ? ast.child(statement, 0) : statement;
        const Syntax kind = ast.kind(target);
        if (source->text_of(target) == text &&
            (kind == Syntax::Name || kind == Syntax::Attribute || kind == Syntax::Subscript))
            return {};
    }
    return fail(concat("'", text, "' cannot be assigned"));
}

}  // namespace graft::py::edit
