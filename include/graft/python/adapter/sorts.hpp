#pragma once

#include <graft/python/adapter/arguments.hpp>

namespace graft::py {

/// What a parameter's annotation says that it may be.
inline Sort annotated_sort(const Program& program, NodeId parameter) {
    const AstId syntax = program.origins[parameter].syntax;
    const AstId annotation =
        program.source.ast.children(syntax).size() > 1 ? program.source.ast.child(syntax, 1) : AstId{};
    const std::string_view text = annotation ? program.source.text_of(annotation) : "";
    if (text.find("Tensor") != std::string_view::npos) return Sort::tensor;
    if (text.find("ndarray") != std::string_view::npos) return Sort::other;
    return text == "float" || text == "int" ? Sort::number : Sort::unknown;
}

/// Looks at no more than `budget` nodes.
inline Sort sort_of(const Program& program, ValueId value, int& budget) {
    while (budget-- > 0 && is_copy(program, program.producer(value)))
        value = program.operand(program.producer(value), 0);
    if (budget < 0) return Sort::unknown;
    const NodeId node = program.producer(value);
    if (const Meaning* meaning = program.origins[node].meaning) return meaning->sort;
    if (is<Constant>(program, node)) {
        const Literal literal = program.fields<Constant>(node).literal;
        return literal == Literal::integer || literal == Literal::real || literal == Literal::imaginary ? Sort::number
                                                                                                        : Sort::other;
    }
    if (is<Tuple, List, Set, Dict, Format, Comprehension, Lambda, Function, Class>(program, node)) return Sort::other;
    if (is<Parameter>(program, node)) return annotated_sort(program, node);
    if (is<Subscript>(program, node))
        return sort_of(program, program.operand(node, 0), budget) == Sort::tensor ? Sort::tensor : Sort::unknown;
    if (is<Call>(program, node)) {
        const SpellingId spelling = program.fields<Call>(node).spelling;
        return spelling ? program.names->spellings()[spelling].operation->result : Sort::unknown;
    }
    Sort sort = Sort::unknown;
    if (is<Merge, Unary>(program, node)) {
        for (std::size_t index = 0; index < program.operand_count(node) && budget > 0; ++index) {
            sort = sort | sort_of(program, program.operand(node, index), budget);
        }
    } else if (is<Conditional>(program, node)) {
        for (const BlockId arm : blocks_of(program, node))
            sort = sort | sort_of(program, program.operand(program.last(arm), 0), budget);
    } else if (is<Binary, InPlace>(program, node)) {
        const Sort right = sort_of(program, program.operand(node, 1), budget);
        const Sort left = sort_of(program, program.operand(node, 0), budget);
        if (!fits(left | right, Sort::number | Sort::other)) return Sort::tensor;
        sort = left == right ? left : Sort::unknown;
    }
    return sort;
}

inline Sort sort_of(const Program& program, ValueId value) {
    int budget = 16;
    return sort_of(program, value, budget);
}

}  // namespace graft::py
