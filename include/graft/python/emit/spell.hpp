#pragma once

// The text of one node, given that of its operands.

#include <graft/python/adapter/program.hpp>
#include <graft/python/syntax/characters.hpp>

namespace graft::py {

/// What the place of an operand asks of its text.
struct Slot {
    Precedence loosest = Precedence::atom;
    /// Within brackets, a line break is harmless.
    bool enclosed = false;
};

/// Whether a tuple has parentheses of its own, and not only those of its first element as in `((a)), b`.
inline bool is_enclosed(const Source& source, AstId tuple) {
    const auto elements = source.ast.children(tuple);
    if (elements.empty()) return true;
    const std::string& text = *source.text;
    const Span first = source.ast[elements[0]].span;
    int depth = 0;
    for (std::size_t at = source.ast[tuple].span.begin; at < source.ast[tuple].span.end; ++at) {
        if (at == first.begin) at = first.end;
        if (text[at] == ',') break;
        if (text[at] == '#') at = text.find_first_of("\r\n", at);
        depth += text[at] == '(' ? 1 : (text[at] == ')' ? -1 : 0);
    }
    return depth > 0;
}

inline Precedence precedence_of(const Source& source, AstId syntax) {
    const Ast& ast = source.ast;
    switch (ast.kind(syntax)) {
        case Syntax::BinOp:
        case Syntax::UnaryOp:
        case Syntax::BoolOp: return about(ast[syntax].op()).precedence;
        case Syntax::Compare: return Precedence::comparison;
        case Syntax::IfExp: return Precedence::conditional;
        case Syntax::Lambda: return Precedence::lambda;
        case Syntax::Await: return Precedence::await;
        case Syntax::Tuple: return is_enclosed(source, syntax) ? Precedence::atom : Precedence::none;
        case Syntax::NamedExpr:
        case Syntax::Yield:
        case Syntax::YieldFrom: return Precedence::none;
        default: return Precedence::atom;
    }
}

/// Of the text that `spell` gives.
inline Precedence precedence_of(const Program& program, NodeId node) {
    if (is<Binary>(program, node)) return about(program.fields<Binary>(node).op).precedence;
    if (is<Unary>(program, node)) return about(program.fields<Unary>(node).op).precedence;
    if (is<Conditional>(program, node)) return Precedence::conditional;
    if (is<Constant>(program, node) && program.text_of(node).starts_with('-')) return Precedence::unary;
    return Precedence::atom;
}

/// For a kind that is not listed, the strictest.
inline Slot slot_of(const Program& program, NodeId user, std::size_t index) {
    if (is<Binary>(program, user)) {
        const Precedence level = precedence_of(program, user);
        if (level == Precedence::power) return {index == 0 ? Precedence::await : Precedence::unary};
        return {index == 0 && level != Precedence::comparison ? level : tighter(level)};
    }
    if (is<Unary>(program, user)) return {precedence_of(program, user)};
    if (is<Slice>(program, user)) return {Precedence::conditional, true};
    if (is<Keyword, Tuple, List>(program, user) || (is<Call, Subscript>(program, user) && index > 0))
        return {Precedence::lambda, true};
    const bool is_whole_value =
        is<SetAttribute, SetSubscript>(program, user) ? index == 0 : is<InPlace>(program, user) && index == 1;
    return is_whole_value || is<Bind, Store, Discard, Return, If, While>(program, user) ? Slot{Precedence::lambda}
                                                                                        : Slot{};
}

/// It needs parentheses before an attribute: `1.real` would be read as the number `1.`.
inline bool is_number(const Program& program, NodeId node) {
    return is<Constant>(program, node) && is_digit(program.text_of(node)[0]);
}

/// A tuple that an edit made as an index. It needs no parentheses, and cannot have them around a slice.
inline bool is_new_index(const Program& program, NodeId tuple) {
    const NodeId user = program.origins[tuple].syntax ? NodeId{} : only_user(program, value_of(tuple));
    return is<Subscript>(program, user) && program.source_of(user, 1) == tuple && program.operand_count(tuple) > 0;
}

/// An expression with no blocks, or a simple statement. `operand(index)` gives the text of one, fitted to its slot.
template <class Operand>
Result<std::string> spell(const Program& program, NodeId node, Operand operand) {
    const Symbols& symbols = program.source.symbols;
    const auto list = [&](std::size_t first) {
        std::string text;
        for (std::size_t index = first; index < program.operand_count(node); ++index)
            text += concat(index > first ? ", " : "", operand(index));
        return text;
    };
    switch (program.kind(node)) {
        case Python::id<Constant>: return std::string{program.text_of(node)};
        case Python::id<Read>:
        case Python::id<Load>: return std::string{program.name_of(program.variable_of(node))};
        case Python::id<Attribute>: {
            const std::string object = operand(0);
            return concat(is_number(program, program.source_of(node, 0)) ? concat('(', object, ')') : object, '.',
                          symbols[program.fields<Attribute>(node).name]);
        }
        case Python::id<Subscript>: return concat(operand(0), '[', operand(1), ']');
        case Python::id<Binary>:
            return concat(operand(0), ' ', about(program.fields<Binary>(node).op).text, ' ', operand(1));
        case Python::id<Unary>: {
            const Operator op = program.fields<Unary>(node).op;
            return concat(about(op).text, op == Operator::logical_not ? " " : "", operand(0));
        }
        case Python::id<Call>: return concat(operand(0), '(', list(1), ')');
        case Python::id<Keyword>: return concat(symbols[program.fields<Keyword>(node).name], '=', operand(0));
        case Python::id<Tuple>: {
            const std::string elements = list(0) + (program.operand_count(node) == 1 ? "," : "");
            return is_new_index(program, node) ? elements : concat('(', elements, ')');
        }
        case Python::id<Slice>: {
            const Slice slice = program.fields<Slice>(node);
            std::size_t index = 0;
            std::string text = slice.has_lower ? operand(index++) + ':' : ":";
            if (slice.has_upper) text += operand(index++);
            return slice.has_step ? concat(text, ':', operand(index)) : text;
        }
        case Python::id<List>: return concat('[', list(0), ']');
        case Python::id<Discard>: return operand(0);
        case Python::id<Bind>:
        case Python::id<Store>: {
            const std::string_view name = program.name_of(program.variable_of(node));
            if (!is<Import>(program, program.source_of(node, 0))) return concat(name, " = ", operand(0));
            const Import fields = program.fields<Import>(program.source_of(node, 0));
            const std::string_view imported = symbols[fields.name ? fields.name : fields.module];
            return concat(fields.name ? concat("from ", symbols[fields.module], ' ') : "", "import ", imported,
                          imported == name ? "" : concat(" as ", name));
        }
        default: return fail(concat("cannot write a new '", info_of(program, node).name, "' node"), program.span(node));
    }
}

}  // namespace graft::py
