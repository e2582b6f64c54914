#pragma once

// Every framework and every rule that graft comes with.

#include <graft/frameworks/mindspore_rules.hpp>
#include <graft/frameworks/torch_rules.hpp>

namespace graft {

using ShippedResolver = py::StaticResolver<Torch, MindSpore>;

/// The packs `torch` and `mindspore`. A template, so that only a file that calls it compiles the rules.
template <std::same_as<py::Module> M = py::Module>
Rulebook<M> shipped_rules() {
    return torch::pack + mindspore::pack;
}

}  // namespace graft
