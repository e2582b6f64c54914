#pragma once

#include <graft/python/adapter/program.hpp>

namespace graft::anf {

/// The `def` or `lambda` that a code object with this name and first line was compiled from.
inline Result<NodeId> find_function(const py::Program& source, std::string_view name, std::uint32_t first_line) {
    const Lines lines = source.lines();
    NodeId found;
    for (const NodeId node : all_nodes(source)) {
        if (!is<py::Function, py::Lambda>(source, node)) continue;
        const py::AstId syntax = source.origins[node].syntax;
        const std::string_view own =
            is<py::Lambda>(source, node) ? "<lambda>" : source.source.name_of(source.source.ast.child(syntax, 1));
        if (own != name || lines.locate(whole_span(source.source.ast, syntax).begin).line != first_line) continue;
        if (std::exchange(found, node)) return fail(concat("line ", first_line, " has more than one '", name, "'"));
    }
    if (!found) return fail(concat("line ", first_line, " has no '", name, "'"));
    return found;
}

}  // namespace graft::anf
