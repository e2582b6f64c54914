#pragma once

// Most rewrites replace a few nodes that each have one use, and that nothing comes between, by a fixed expression over
// their inputs. No check can refuse that, so there is nothing to stage. Must do exactly what Attempt and Committer
// would.

#include <graft/pattern/match.hpp>
#include <graft/tree/edit.hpp>

namespace graft {

/// A class that derives from a tree may keep facts of its own by id, and so must hear of each new node.
template <class T>
concept IgnoresNewNodes = !Inherits<T> || std::same_as<T, typename T::Underived>;

/// A model has no say in such a rewrite, and `To` uses the inputs of the match, all of them and nothing else.
template <class T, class To, class Names>
concept CanShortcut = !HasOwnCommit<T> && !HasVeto<T> && IgnoresNewNodes<T> && To::template is_plain<Names> &&
                      Names::template inputs_within<typename To::Bound> && (!MayWrite<T> || To::is_fresh);

/// The builder of such a rewrite, which puts nodes straight into the tree.
template <Tree T>
class Shortcut {
    using Node = typename T::Node;

public:
    using Operand = typename T::Value;

    explicit Shortcut(const Matcher<T>& matcher)
        : tree_(matcher.tree()), matched_(matcher.nodes()), root_(matched_[0]), one_root_(matcher.more_roots.empty()) {}

    [[nodiscard]] bool applies() const {
        if (!one_root_ || tree_.result_count(root_) != 1 || !is_simple(root_) ||
            !is_used(tree_, tree_.result(root_, 0)))
            return false;
        if constexpr (requires { tree_.has_notes(); }) {
            if (tree_.has_notes()) return false;
        }
        for (const Node node : matched_.subspan(1)) {
            if (!only_user(tree_, tree_.result(node, 0)) || tree_.block_of(node) != tree_.block_of(root_)) return false;
            if ((T::Dialect::has_many_results && tree_.result_count(node) != 1) || !is_simple(node) ||
                has(tree_.effects(node), Effects::pinned) || next_writer(tree_, node, root_))
                return false;
        }
        return true;
    }

    /// Returns where a sweep goes on: at the first new node, or else after the root.
    template <class To, class M>
    Node commit(const To& replacement, const M& match) {
        unbuilt_ = To::new_nodes;
        return finish(replacement.build(match, *this));
    }

    template <NodeKind K, std::size_t Count>
    [[gnu::noinline, gnu::flatten]] Operand add(K fields, const std::array<Operand, Count>& operands) {
        if constexpr (requires { unchecked(tree_).recast(root_, fields, operands); })
            recast_ = --unbuilt_ == 0 && unchecked(tree_).recast(root_, fields, operands);
        const Node node = recast_ ? root_ : insert(std::move(fields), operands);
        first_ = first_ ? first_ : node;
        return tree_.result(node, 0);
    }

private:
    template <NodeKind K>
    [[gnu::noinline]] Node insert(K fields, std::span<const Operand> operands) {
        return unchecked(tree_).insert(root_, std::move(fields), operands);
    }

    [[gnu::noinline, gnu::flatten]] Node finish(Operand result) {
        const Node resume = first_ ? first_ : skip(tree_, root_);
        if (!recast_) unchecked(tree_).replace_uses(tree_.result(root_, 0), result);
        for (const Node node : matched_.subspan(recast_ ? 1 : 0)) unchecked(tree_).erase(node);
        return resume;
    }

    [[nodiscard]] bool is_simple(Node node) const {
        return !first_block(tree_, node) && !is_merge(tree_, node) &&
               (!MayWrite<T> || !has(tree_.effects(node), Effects::writes | Effects::aliases));
    }

    T& tree_;
    std::span<const Node> matched_;
    Node root_;
    bool one_root_;
    Node first_{};
    std::size_t unbuilt_ = 0;
    bool recast_ = false;
};

}  // namespace graft
