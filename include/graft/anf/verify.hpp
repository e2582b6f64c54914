#pragma once

#include <graft/anf/module.hpp>
#include <optional>

namespace graft::anf {

namespace detail {

/// How many arguments a node passes to the block that is this operand; nothing if it cannot be a block.
inline std::optional<std::size_t> arguments_for(const Module& module, NodeId node, std::size_t index) {
    switch (module.kind(node)) {
        case id<Jump>: return index == 0 ? std::optional{module.operand_count(node) - 1} : std::nullopt;
        case id<Leave>:
        case id<Yield>: return index == 0 ? std::optional<std::size_t>{0} : std::nullopt;
        case id<Switch>: return index > 0 ? std::optional<std::size_t>{0} : std::nullopt;
        case id<With>: return index > 0 ? std::optional<std::size_t>{2 - index} : std::nullopt;
        default: return {};
    }
}

inline std::string_view flaw_of(const Module& module, NodeId node) {
    const bool outermost = module.block_of(node) == module.body();
    if (outermost && !module.is_closure(node)) return "is outside any function";
    if (!outermost && module.is_end(node) == static_cast<bool>(module.next(node)))
        return module.is_end(node) ? "is not last in its function" : "is last in its function, but does not end it";
    if (is<Parameter>(module, node) && module.previous(node) && !is<Parameter>(module, module.previous(node)))
        return "is not at the start of its function";
    if (is<Function>(module, node) && !module.first(module.first_block(node))) return "has no body";
    if (is<Jump, Apply>(module, node) && module.operand_count(node) == 0) return "has no callee";
    for (std::size_t index = 0; index < module.operand_count(node); ++index) {
        const NodeId operand = module.source_of(node, index);
        const bool is_block = module.has_role(operand, Role::block);
        const std::optional<std::size_t> passed = arguments_for(module, node, index);
        if (passed.has_value() != (is_block || is<Switch, With>(module, operand)))
            return passed ? "needs a block" : "uses a block as a value";
        if (passed && *passed != (is_block ? module.parameters(operand).size() : 0))
            return "passes a block the wrong number of arguments";
    }
    return {};
}

}  // namespace detail

/// What `graft::verify` checks of any tree, and that each function is well formed and each jump fits its block.
inline Result<> verify(const Module& module) {
    GRAFT_TRY(graft::verify(module));
    for (const NodeId node : all_nodes(module)) {
        if (const std::string_view flaw = detail::flaw_of(module, node); !flaw.empty())
            return fail(concat("invalid tree: '", info_of(module, node).name, "' ", flaw), module.span(node));
    }
    return {};
}

}  // namespace graft::anf
