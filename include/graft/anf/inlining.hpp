#pragma once

#include <graft/anf/module.hpp>

namespace graft::anf {

/// Why the body of its callee cannot take the place of a call; or nothing.
inline std::string_view inlining_obstacle(const Module& module, NodeId call) {
    if (!is<Jump, Apply>(module, call)) return "only a jump or an application can be replaced by a body";
    const NodeId function = module.source_of(call, 0);
    if (!module.has_role(function, is<Jump>(module, call) ? Role::block : Role::function))
        return "the callee is not a known function";
    if (module.block_of(function) == module.body()) return "the function is an outermost one";
    std::size_t uses = 0;
    for (const NodeId user : module.users(value_of(function))) {
        if (user != call || ++uses > 1) return "the function has other uses";
    }
    for (NodeId outer = call; outer && module.block_of(outer) != module.block_of(function);) {
        outer = module.owner(module.block_of(outer));
        if (outer == function) return "the function calls itself";
    }
    const std::vector<NodeId> parameters = module.parameters(function);
    if (parameters.size() + 1 != module.operand_count(call)) return "the call does not pass each parameter by position";
    for (std::size_t index = 0; index < parameters.size(); ++index) {
        if (module.fields<Parameter>(parameters[index]).kind > ParameterKind::positional ||
            is<Keyword, Starred, DoubleStarred>(module, module.source_of(call, index + 1)))
            return "the call does not pass each parameter by position";
    }
    return {};
}

namespace detail {

/// Makes what follows `call` a block that takes its result, and has the function jump there where it returned.
inline void return_by_jumping(Module& module, NodeId call, std::span<const NodeId> pieces) {
    const Origin origin = module.origins[call];
    const NodeId rest = module.put(module.place_before(call), Function{}, {},
                                   {origin.span, module.symbols.borrow("after"), origin.scope});
    const Place inside{module.add_block(rest)};
    module.replace_uses(value_of(call), value_of(module.put(inside, Parameter{}, {}, origin)));
    while (const NodeId node = module.next(call)) module.move(node, inside);
    for (const NodeId piece : pieces) {
        const NodeId end = module.last(module.first_block(piece));
        if (!is<Return>(module, end)) continue;
        module.put(module.place_before(end), Jump{}, std::array{value_of(rest), module.operand(end, 0)},
                   module.origins[end]);
        module.erase(end);
    }
}

}  // namespace detail

/// Replaces a call that has no obstacle by the body of its callee.
inline void inline_call(Module& module, NodeId call) {
    const NodeId function = module.source_of(call, 0);
    const BlockId body = module.first_block(function);
    for (std::size_t index = 1; index < module.operand_count(call); ++index) {
        module.replace_uses(value_of(module.first(body)), module.operand(call, index));
        module.erase(module.first(body));
    }
    if (const NodeId end = module.last(body); is<Apply>(module, call) && is<Return>(module, end)) {
        module.replace_uses(value_of(call), module.operand(end, 0));
        module.erase(end);
    } else if (is<Apply>(module, call)) {
        detail::return_by_jumping(module, call, module.pieces(function));
    }
    while (const NodeId node = module.first(body)) module.move(node, module.place_before(call));
    module.erase(call);
    module.erase(function);
}

/// A replacement, for a rule that matches just a Jump or an Apply: the body of the callee, if this is its only use.
inline constexpr auto callee_body = [](const auto& match, Edit<Module>& edit) {
    if (match.nodes().size() > 1) return edit.decline("only a call by itself can be replaced by a body");
    if (const std::string_view obstacle = inlining_obstacle(edit.tree(), edit.root()); !obstacle.empty())
        return edit.decline(obstacle);
    // The staged node stays behind, unused, as the place from which the driver goes on.
    edit.dispose = [](const Edit<Module>& done, NodeId staged) {
        done.tree().replace_uses(value_of(staged), value_of(done.root()));
        inline_call(done.tree(), done.root());
    };
    return edit.add<Nothing>();
};

}  // namespace graft::anf
