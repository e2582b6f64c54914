#pragma once

#include <graft/python/adapter/program.hpp>
#include <graft/python/syntax/lexer.hpp>

namespace graft::py::flat {

/// `[T]` of a generic function or class. Like annotations, they stay in the syntax.
inline std::string_view type_parameters(const Program& program, NodeId definition) {
    const AstId syntax = program.origins[definition].syntax;
    const AstId list = syntax ? program.source.ast.child(syntax, 2) : AstId{};
    return list && program.source.ast[list].child_count > 0 ? program.source.text_of(list) : std::string_view{};
}

/// Why a function, whose body is indented `indents` times, must keep its expressions nested; empty if it need not.
inline std::string_view obstacle(const Program& program, NodeId function, std::size_t indents) {
    if (program.scopes[program.fields<Function>(function).scope].exposed)
        return "the function looks at its own variables, and would see the temporaries";
    std::vector<std::pair<BlockId, std::size_t>> blocks{{program.first_block(function), indents}};
    while (!blocks.empty()) {
        const auto [block, depth] = blocks.back();
        blocks.pop_back();
        if (depth >= Lexer::max_indents) return "its blocks would be nested deeper than Python allows";
        for (const NodeId node : nodes_in(program, block)) {
            if (is<Class>(program, node) && !type_parameters(program, node).empty())
                return "the bases of a generic class in it can only be evaluated in place";
            if (is<Function, Class, Lambda, Comprehension>(program, node)) continue;
            // No block is written more than three levels below its owner.
            for (const BlockId inner : blocks_of(program, node)) blocks.emplace_back(inner, depth + 3);
        }
    }
    return {};
}

}  // namespace graft::py::flat
