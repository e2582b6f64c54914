#pragma once

// The replacement computes at one place what the matched nodes computed at several. No write may come between.

#include <graft/rewrite/reason.hpp>
#include <graft/tree/edit.hpp>

namespace graft {

/// Whether a write can change what the node computes.
template <Tree T>
bool observes(const T& tree, typename T::Node node) {
    if constexpr (requires { tree.is_inert(node); }) {
        if (tree.is_inert(node)) return false;
    }
    if (has(tree.effects(node), Effects::reads | Effects::writes)) return true;
    return !ImmutableValues<T> && (tree.operand_count(node) > 0 || first_block(tree, node)) && !is_copy(tree, node);
}

/// A write to a fresh value that nothing outside the match can see is no effect.
template <Tree T>
bool has_effect(const Edit<T>& edit, typename T::Node node) {
    if (!has(edit.tree().effects(node), Effects::writes)) return false;
    if constexpr (requires { edit.tree().writes_privately(node, edit); }) {
        return !edit.tree().writes_privately(node, edit);
    } else {
        return true;
    }
}

/// For one matched node, which in effect moves to `target`, either way.
template <Tree T>
Obstacle<typename T::Node> check_move(const Edit<T>& edit, typename T::Node node, typename T::Node target,
                                      bool forwards, bool takes_effects) {
    using Node = typename T::Node;
    const T& tree = edit.tree();
    const bool writes = edit.removes(node) && has_effect(edit, node);
    if (writes && !takes_effects)
        return {Reason::effect, node, "the match has an effect that the rule does not take over"};
    if (node == target || !observes(tree, node) || edit.goes_with_owner(node)) return {};
    if (tree.block_of(node) != tree.block_of(target))
        return {Reason::place, node, "a part of the match is in another block"};

    const auto [from, to] = forwards ? std::pair{node, target} : std::pair{target, node};
    if (writes) {
        for (Node passed = from; passed != to; passed = tree.next(passed)) {
            const bool notices = observes(tree, passed) || has(tree.effects(passed), Effects::raises);
            if (notices && !edit.removes(passed))
                return {Reason::effect, passed, "an effect would move past a node that may see it"};
        }
        return {};
    }
    Node writer = !forwards && has(tree.effects(from), Effects::writes) ? from : next_writer(tree, from, to);
    while (writer && edit.removes(writer)) writer = next_writer(tree, writer, to);
    if (writer) return {Reason::effect, writer, "a node between the parts of the match may write"};
    return {};
}

}  // namespace graft
