#pragma once

// A result shares storage with what it shared before, or else no write can tell the difference.

#include <graft/rewrite/effects.hpp>

namespace graft {

/// Whether a write can follow `node`. Its block's owner may be a loop, so there any write counts.
template <Tree T>
bool may_be_written_after(const T& tree, typename T::Node node) {
    if constexpr (requires { tree.at_depth(node, 0); }) {
        // The outermost node has the effects of all within it, so the steps between can be left out.
        const auto outermost = tree.at_depth(node, 0);
        if (tree.is_deferred(node) || (outermost != node && has(tree.effects(outermost), Effects::writes))) return true;
        node = outermost;
    }
    for (;;) {
        if (next_writer(tree, node, {})) return true;
        node = owner(tree, tree.block_of(node));
        if (!node) return static_cast<bool>(next_block(tree, tree.body()));
        if (has(tree.effects(node), Effects::writes) || info_of(tree, node).deferred_blocks) return true;
    }
}

template <Tree T>
class AliasCheck {
    using Node = typename T::Node;
    using Value = typename T::Value;

public:
    explicit AliasCheck(const Edit<T>& edit) : tree_(edit.tree()), edit_(edit) {}

    [[nodiscard]] Obstacle<Node> result(Node root, Value old, Draft<Value> substitute) const {
        const Value before = old_alias(old);
        const Draft<Value> after = new_alias(substitute);
        const bool fresh = after.staged && !has(edit_.producer(after).effects, Effects::aliases);
        const bool unchanged = before ? after.value && same_value(tree_, before, after.value) : fresh;
        // Wrapping a value in a new one is the rule's very purpose.
        if (unchanged || !edit_.removes(root) || !may_be_written_after(tree_, root)) return {};
        const Node witness = sees_alias(root, old);
        if (!witness) return {};
        return {Reason::aliasing, witness,
                "the result would share other storage than before, and a write could show it"};
    }

private:
    /// The value outside the match that this one may share storage with; none if it is fresh.
    [[nodiscard]] Value old_alias(Value value) const {
        for (Node node = tree_.producer(value); node && edit_.removes(node); node = tree_.producer(value)) {
            const Effects effects = tree_.effects(node);
            const bool privately = has(effects, Effects::writes) && !has_effect(edit_, node);
            if (privately || !(has(effects, Effects::aliases) || is_copy(tree_, node))) return {};
            if (tree_.operand_count(node) == 0 || info_of(tree_, node).merges) return value;
            value = viewed(node);
        }
        return value;
    }

    [[nodiscard]] Value viewed(Node view) const {
        if constexpr (requires { tree_.viewed(view); }) {
            return tree_.viewed(view);
        } else {
            return tree_.operand(view, 0);
        }
    }

    /// The same for the replacement. A new view shows its first operand that is not a new constant or callee.
    [[nodiscard]] Draft<Value> new_alias(Draft<Value> alias) const {
        while (alias.staged && has(edit_.producer(alias).effects, Effects::aliases)) {
            const auto operands = edit_.operands(edit_.producer(alias));
            const auto shown = std::find_if(operands.begin(), operands.end(), [&](Draft<Value> operand) {
                return !operand.staged || edit_.producer(operand).operand_count > 0;
            });
            if (shown == operands.end()) break;
            alias = *shown;
        }
        return alias;
    }

    /// A user that may write to the value, pass it on, or read it after a write.
    [[nodiscard]] Node sees_alias(Node root, Value value) const {
        Buffer<Value> names;
        for (names.push_back(value); !names.empty();) {
            for (const Node user : tree_.users(names.pop_back())) {
                if (is_copy(tree_, user)) {
                    names.push_back(tree_.result(user, 0));
                } else if (has(tree_.effects(user), Effects::writes | Effects::aliases) ||
                           info_of(tree_, user).merges || tree_.block_of(user) != tree_.block_of(root) ||
                           next_writer(tree_, root, user)) {
                    return user;
                }
            }
        }
        return {};
    }

    const T& tree_;
    const Edit<T>& edit_;
};

}  // namespace graft
