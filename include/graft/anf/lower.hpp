#pragma once

#include <graft/anf/lowering/functions.hpp>
#include <graft/anf/verify.hpp>

namespace graft::anf {

/// Lowers these Functions or Lambdas of a Python graph. Each node's scope is `layer`; with none, the name of its class
/// or function. One that cannot be lowered is among the module's refusals.
inline Module lower(const py::Program& source, std::span<const NodeId> functions, std::string_view layer = {}) {
    Module module;
    module.text = source.source.text;
    module.symbols = source.source.symbols;
    if (functions.size() > 1) {
        module.reserve(source.size());
        module.origins.reserve(source.size());
    }
    lowering::Functions lowering{source, module};
    for (const NodeId function : functions) lowering.outermost(function, layer);
    return module;
}

/// Lowers every `def` that is in no other: functions and methods.
inline Module lower(const py::Program& source) {
    std::vector<NodeId> functions;
    for (NodeId node = first_from(source, source.body()); node;) {
        if (is<py::Function>(source, node)) functions.push_back(node);
        node = is<py::Function>(source, node) ? skip(source, node) : successor(source, node);
    }
    // The graph has the `else` of a `try` before its handlers.
    std::sort(functions.begin(), functions.end(),
              [&](NodeId a, NodeId b) { return source.span(a).begin < source.span(b).begin; });
    return lower(source, functions);
}

}  // namespace graft::anf
