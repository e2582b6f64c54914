#pragma once

#include <graft/anf/module.hpp>
#include <graft/support/flat_map.hpp>

namespace graft::anf {

namespace detail {

inline bool is_only_jumped_to(const Module& module, NodeId function) {
    const auto users = module.users(value_of(function));
    return module.has_role(function, Role::block) &&
           std::all_of(users.begin(), users.end(), [&](NodeId user) { return is<Jump>(module, user); });
}

/// The one value, other than itself, that the jumps to a block pass to this parameter; or none.
inline ValueId only_argument(const Module& module, NodeId block, NodeId parameter, std::size_t index) {
    ValueId only;
    for (const NodeId jump : module.users(value_of(block))) {
        const ValueId passed = module.operand(jump, index + 1);
        if (passed == value_of(parameter) || passed == only) continue;
        if (only) return {};
        only = passed;
    }
    return only;
}

/// Always so after lowering; inlining can put a value after a block that it is passed to.
inline bool is_seen_by(const Module& module, NodeId value, NodeId block) {
    while (block && module.block_of(block) != module.block_of(value)) block = module.owner(module.block_of(block));
    if (!block) return false;
    // Blocks come last in a function, so few nodes follow one.
    while (block && block != value) block = module.next(block);
    return !block;
}

/// Of these blocks, and then of those that this affects. They are taken in order, so that a use moves only once.
inline std::size_t remove_trivial_parameters(Module& module, Buffer<NodeId> blocks, bool is_as_lowered) {
    FlatMap<NodeId, bool> is_done;
    std::size_t removed = 0;
    Buffer<NodeId> jumps;
    Buffer<std::size_t> kept;
    Buffer<ValueId> operands;
    for (std::size_t next = 0; next < blocks.size(); ++next) {
        const NodeId block = blocks[next];
        is_done.at(block) = true;
        if (!is_only_jumped_to(module, block)) continue;
        kept.clear();
        std::size_t count = 0;
        for (NodeId node = module.first(module.first_block(block)); is<Parameter>(module, node); ++count) {
            const NodeId parameter = std::exchange(node, module.next(node));
            const ValueId only = only_argument(module, block, parameter, count);
            if (!only || !(is_as_lowered || is_seen_by(module, module.producer(only), block))) {
                kept.push_back(count);
                continue;
            }
            for (const NodeId user : module.users(value_of(parameter))) {
                if (is<Jump>(module, user) && std::exchange(is_done.at(module.source_of(user, 0)), false))
                    blocks.push_back(module.source_of(user, 0));
            }
            module.replace_uses(value_of(parameter), only);
            module.erase(parameter);
        }
        if (kept.size() == count) continue;
        removed += count - kept.size();
        jumps.clear();
        for (const NodeId jump : module.users(value_of(block))) jumps.push_back(jump);
        for (const NodeId jump : jumps) {
            operands.clear();
            operands.push_back(value_of(block));
            for (const std::size_t index : kept) operands.push_back(module.operand(jump, index + 1));
            module.set_operands(jump, operands);
        }
    }
    return removed;
}

}  // namespace detail

/// Removes the parameters of blocks that only ever receive one value. Lowering leaves none, but folding a branch can.
inline std::size_t remove_trivial_parameters(Module& module) {
    Buffer<NodeId> blocks;
    for (const NodeId node : all_nodes(module)) {
        if (module.has_role(node, Role::block)) blocks.push_back(node);
    }
    return detail::remove_trivial_parameters(module, std::move(blocks), false);
}

/// Calls `wrap(place, parameter)` for each parameter of a function. It may put nodes at `place`, such as a cast, and
/// gives the value that the body is to use: the parameter's own, to leave it alone.
template <class Wrap>
void wrap_parameters(Module& module, NodeId function, Wrap wrap) {
    const std::vector<NodeId> parameters = module.parameters(function);
    if (parameters.empty()) return;
    const Place place = module.place_after(parameters.back());
    std::vector<std::vector<NodeId>> users;
    for (const NodeId parameter : parameters) {
        const auto all = module.users(value_of(parameter));
        users.emplace_back(all.begin(), all.end());
    }
    for (std::size_t each = 0; each < parameters.size(); ++each) {
        const ValueId wrapped = wrap(place, parameters[each]);
        for (const NodeId user : users[each]) {
            for (std::size_t index = 0; index < module.operand_count(user); ++index) {
                if (module.source_of(user, index) == parameters[each]) module.set_operand(user, index, wrapped);
            }
        }
    }
}

/// For `wrap_parameters`: applies the function of this name to a parameter.
inline ValueId apply_named(Module& module, Place place, std::string_view name, NodeId parameter,
                           Space space = Space::global) {
    const Origin origin = module.origins[parameter];
    const NodeId callee =
        module.put(place, Resolve{{}, space, module.symbols.intern(name)}, {}, {origin.span, {}, origin.scope});
    return value_of(module.put(place, Apply{}, std::array{value_of(callee), value_of(parameter)}, origin));
}

}  // namespace graft::anf
