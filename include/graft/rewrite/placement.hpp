#pragma once

// With one root, new nodes go in its place. With several they must come after all of their operands and before every
// user of any root, so they go before the last root or the first such user, and operands that come later move up.

#include <graft/rewrite/effects.hpp>

namespace graft {

template <Tree T>
class Placement {
    using Node = typename T::Node;
    using Found = Obstacle<Node>;

public:
    explicit Placement(Edit<T>& edit) : tree_(edit.tree()), edit_(edit), block_(tree_.block_of(edit.root())) {}

    [[gnu::noinline]] Found choose() {
        Node& position = edit_.position;
        for (const Node root : edit_.roots) {
            if (precedes(position, root)) position = root;
        }
        for (const Node root : edit_.roots) {
            for (std::size_t index = 0; index < tree_.result_count(root); ++index) {
                for (const Node user : tree_.users(tree_.result(root, index))) {
                    if (edit_.removes(user) || info_of(tree_, user).merges) continue;
                    if (const Node outer = in_block(user); outer && precedes(outer, position)) position = outer;
                }
            }
        }
        return hoist_operands();
    }

private:
    [[nodiscard]] bool precedes(Node a, Node b) const { return a != b && tree_.before(a, b); }

    /// The node itself, or its owner in the roots' block.
    [[nodiscard]] Node in_block(Node node) const {
        while (node && tree_.block_of(node) != block_) node = owner(tree_, tree_.block_of(node));
        return node;
    }

    void need(typename T::Value value) {
        const Node node = value ? in_block(tree_.producer(value)) : Node{};
        if (node && !precedes(node, edit_.position)) late_.add(node);
    }

    Found hoist_operands() {
        for (const auto operand : edit_.operands()) need(operand.value);
        edit_.any_substitution([&](Node, auto, auto substitute) { return need(substitute.value), false; });
        for (std::size_t next = 0; next < late_.size(); ++next) {
            const Node node = late_[next];
            for (std::size_t index = 0; index < tree_.operand_count(node); ++index) {
                if (edit_.removes(tree_.producer(tree_.operand(node, index)))) {
                    return {Reason::cycle, node, "an operand of the replacement is computed from one of its results"};
                }
                need(tree_.operand(node, index));
            }
        }
        for (const Node node : late_) {
            const bool is_fixed = has(tree_.effects(node), Effects::writes | Effects::pinned) ||
                                  first_block(tree_, node) || node == edit_.position;
            if (!CanMove<T> || is_fixed || check_move(edit_, node, edit_.position, false, false)) {
                return {Reason::place, node, "an operand of the replacement comes after a user of it, and cannot move"};
            }
            edit_.hoisted.push_back(node);
        }
        std::sort(edit_.hoisted.begin(), edit_.hoisted.end(), [&](Node a, Node b) { return precedes(a, b); });
        return {};
    }

    const T& tree_;
    Edit<T>& edit_;
    typename T::Block block_;
    NodeSet<Node> late_;
};

}  // namespace graft
