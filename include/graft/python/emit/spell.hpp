#pragma once

// The text of one node, given that of its operands.

#include <graft/python/adapter/program.hpp>

namespace graft::py {

/// What the place of an operand asks of its text.
struct Slot {
    Precedence loosest = Precedence::atom;
    /// Within brackets, a line break is harmless.
    bool enclosed = false;
};

inline Precedence precedence_of(const Ast& ast, AstId syntax) {
    switch (ast.kind(syntax)) {
        case Syntax::BinOp:
        case Syntax::UnaryOp:
        case Syntax::BoolOp: return about(ast[syntax].op()).precedence;
        case Syntax::Compare: return Precedence::comparison;
        case Syntax::IfExp: return Precedence::conditional;
        case Syntax::Lambda: return Precedence::lambda;
        case Syntax::Await: return Precedence::await;
        case Syntax::Tuple: {
            const auto elements = ast.children(syntax);
            return elements.empty() ||
                           ast[elements[0]].span.begin >
                               ast[syntax].span.begin + (ast[elements[0]].has(AstNode::parenthesised) ? 1 : 0)
                       ? Precedence::atom
                       : Precedence::none;
        }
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
    if (is<Keyword, Tuple, List>(program, user) || (is<Call, Subscript>(program, user) && index > 0))
        return {Precedence::lambda, true};
    const bool is_whole_value =
        is<SetAttribute, SetSubscript>(program, user) ? index == 0 : is<InPlace>(program, user) && index == 1;
    return is_whole_value || is<Bind, Store, Discard, Return, If, While>(program, user) ? Slot{Precedence::lambda}
                                                                                        : Slot{};
}

/// Puts `text`, which binds as tightly as `level`, in parentheses if its slot needs that.
inline std::string fitted(std::string text, Precedence level, Slot slot) {
    const bool breaks_line = !slot.enclosed && text.find_first_of("\r\n") != std::string::npos;
    return level < slot.loosest || breaks_line ? concat('(', text, ')') : text;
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
            // `1.real` would be read as the number `1.`.
            const std::string object = operand(0);
            const bool is_number =
                is<Constant>(program, program.source_of(node, 0)) && object[0] >= '0' && object[0] <= '9';
            return concat(is_number ? concat('(', object, ')') : object, '.',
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
        case Python::id<Tuple>: return concat('(', list(0), program.operand_count(node) == 1 ? ",)" : ")");
        case Python::id<List>: return concat('[', list(0), ']');
        case Python::id<Discard>: return operand(0);
        case Python::id<Bind>:
        case Python::id<Store>: {
            const std::string_view name = program.name_of(program.variable_of(node));
            if (!is<Import>(program, program.source_of(node, 0))) return concat(name, " = ", operand(0));
            const std::string_view module = symbols[program.fields<Import>(program.source_of(node, 0)).module];
            return module == name ? concat("import ", name) : concat("import ", module, " as ", name);
        }
        default: return fail(concat("cannot write a new '", info_of(program, node).name, "' node"), program.span(node));
    }
}

}  // namespace graft::py
