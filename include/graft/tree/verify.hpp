#pragma once

#include <graft/support/flat_map.hpp>
#include <graft/support/result.hpp>
#include <graft/tree/queries.hpp>

namespace graft {

/// Whether a node in `block` can see the values of `definer`, leaving order aside.
template <Tree T>
bool is_in_scope(const T& tree, typename T::Node definer, typename T::Block block) {
    auto home = tree.block_of(definer);
    for (auto outer = owner(tree, home); outer && info_of(tree, outer).open_blocks; outer = owner(tree, home)) {
        home = tree.block_of(outer);
    }
    if (!owner(tree, home)) return true;
    while (block != home && owner(tree, block)) block = tree.block_of(owner(tree, block));
    return block == home;
}

/// Checks operand counts, that each value is defined before its uses and in their scope, and the use lists.
template <Tree T>
[[gnu::cold]] Result<> verify(const T& tree) {
    using Node = typename T::Node;
    const auto broken = [&](Node node, const auto&... what) {
        return fail(concat("invalid tree: '", info_of(tree, node).name, "' ", what...), span_of(tree, node));
    };
    struct Seen {
        /// Counted from 1.
        std::size_t position = 0;
        std::size_t uses = 0;
    };
    FlatMap<Node, Seen> seen;
    std::size_t count = 0;
    for (const Node node : all_nodes(tree)) seen.at(node).position = ++count;

    for (const Node node : all_nodes(tree)) {
        const KindInfo& info = info_of(tree, node);
        if (info.operands != variadic && info.operands != tree.operand_count(node)) {
            return broken(node, "takes ", info.operands, " operands but has ", tree.operand_count(node));
        }
        for (std::size_t index = 0; index < tree.operand_count(node); ++index) {
            const Node definer = tree.producer(tree.operand(node, index));
            if (!definer) continue;
            if (seen[definer].position == 0) return broken(node, "uses an erased node as operand ", index);
            ++seen.at(definer).uses;
            // The order of top-level blocks says nothing of which runs first.
            const bool across = tree.block_of(definer) != tree.block_of(node) && next_block(tree, tree.body());
            if (info.merges || across) continue;
            if (seen[definer].position >= seen[node].position) return broken(node, "comes before its operand ", index);
            if (!is_in_scope(tree, definer, tree.block_of(node)))
                return broken(node, "is outside the block of its operand ", index);
        }
    }

    for (const Node node : all_nodes(tree)) {
        std::size_t listed = 0;
        for (std::size_t index = 0; index < tree.result_count(node); ++index) {
            for (const Node user : tree.users(tree.result(node, index))) listed += seen[user].position > 0 ? 1 : count;
        }
        if (listed != seen[node].uses) return broken(node, "has a wrong list of users");
    }
    return {};
}

}  // namespace graft
