#pragma once

#include <graft/anf/emit/text.hpp>
#include <graft/io/dot_emitter.hpp>

namespace graft::anf {

/// For the emitters of any tree: a node's fields, and the variable that holds it.
struct Labels {
    std::string operator()(const Module& module, NodeId node) const {
        std::string label = details(module, node);
        if (const Symbol name = module.origins[node].name; name && !is<Function, Parameter, Bound>(module, node))
            label += concat(label.empty() ? "" : " ", "as ", module.symbols[name]);
        return label;
    }
};

inline Result<std::string> to_dot(const Module& module) { return DotEmitter<Labels>{}.emit(module); }

}  // namespace graft::anf
