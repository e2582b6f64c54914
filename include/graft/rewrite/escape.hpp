#pragma once

// No value that a rewrite removes is used outside the match, and a match stays in one block.

#include <graft/pattern/matcher.hpp>
#include <graft/rewrite/reason.hpp>
#include <graft/tree/edit.hpp>

namespace graft {

template <Tree T>
class EscapeCheck {
    using Node = typename T::Node;
    using Found = Obstacle<Node>;

public:
    EscapeCheck(const Matcher<T>& matcher, Edit<T>& edit) : tree_(edit.tree()), matcher_(matcher), edit_(edit) {}

    /// Leaves in the tree what must and may stay.
    Found match() {
        const auto block = tree_.block_of(edit_.root());
        for (std::size_t index = 0; index < edit_.removed.size();) {
            const Node node = edit_.removed[index++];
            if (!T::Dialect::has_blocks && node == edit_.root()) continue;
            if (is_interface(node)) [[unlikely]] {
                spare(node);
                --index;
                continue;
            }
            const Node outsider = outsider_of(node);
            if (!outsider && (tree_.block_of(node) == block || edit_.goes_with_owner(node))) [[likely]]
                continue;
            if (is_root(node) || !may_stay(node)) {
                if (outsider) return {Reason::escape, outsider, "a value of the match is also used outside it"};
                return {Reason::place, node, "a part of the match is in another block"};
            }
            spare(node);
            index = 0;
        }
        return {};
    }

    /// The same for a value that the replacement uses.
    Found operand(Draft<typename T::Value> used) {
        if (used.staged) return {};
        const Node node = tree_.producer(used.value);
        if (!HasOwnCommit<T> && node && edit_.goes_with_owner(node)) return {Reason::escape, node, uses_removed};
        if (!node || !edit_.removes(node)) [[likely]]
            return {};
        const bool can_wrap = CanSetOperand<T> && !HasOwnCommit<T> && edit_.roots.size() == 1 &&
                              has_users(tree_, node) && tree_.next(node);
        if (!may_stay(node) || (is_root(node) && !can_wrap)) return {Reason::escape, node, uses_removed};
        if (is_root(node)) edit_.position = tree_.next(node);
        spare(node);
        return match();
    }

private:
    static constexpr std::string_view uses_removed = "the replacement uses a value that the match removes";

    [[nodiscard]] bool is_root(Node node) const {
        return std::find(edit_.roots.begin(), edit_.roots.end(), node) != edit_.roots.end();
    }

    /// A parameter stays though nothing uses it any more. A tree that commits for itself decides that itself.
    [[nodiscard]] bool is_interface(Node node) const {
        return !HasOwnCommit<T> && tree_.operand_count(node) == 0 && has(tree_.effects(node), Effects::pinned) &&
               !has(tree_.effects(node), Effects::writes) && !first_block(tree_, node) && !is_root(node) &&
               !edit_.goes_with_owner(node);
    }

    [[gnu::noinline]] void spare(Node node) {
        edit_.removed.remove_if([&](Node each) { return each == node; });
    }

    [[nodiscard]] Node outsider_of(Node node) const {
        // A merge that comes first would have to go both before and after the node.
        const auto goes_too = [&](Node user) {
            return edit_.removes(user) ||
                   (edit_.goes_with_owner(user) && !(is_merge(tree_, user) && tree_.before(user, node)));
        };
        if (const Node user = user_outside(tree_, node, goes_too)) return user;
        if (is_root(node)) return {};
        for (std::size_t index = 0, count = tree_.result_count(node); index < count; ++index) {
            for (const Node user : tree_.users(tree_.result(node, index))) {
                if (!goes_too(user)) return user;
            }
        }
        return {};
    }

    /// A constant may, and what the pattern says to keep, unless staying would repeat its effect.
    [[nodiscard]] bool may_stay(Node node) const {
        if (has(tree_.effects(node), Effects::writes) && node != edit_.root()) return false;
        if (std::find(matcher_.kept.begin(), matcher_.kept.end(), node) != matcher_.kept.end()) return true;
        if (is_copy(tree_, node)) node = tree_.producer(original(tree_, tree_.operand(node, 0)));
        return node && !is_root(node) && tree_.operand_count(node) == 0 && !first_block(tree_, node) &&
               !has(tree_.effects(node), Effects::reads);
    }

    const T& tree_;
    const Matcher<T>& matcher_;
    Edit<T>& edit_;
};

}  // namespace graft
