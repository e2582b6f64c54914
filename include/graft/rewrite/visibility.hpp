#pragma once

// A replacement uses only values that are defined before it, in a block that it can see. What a pattern captures is
// such a value, unless the match has a merge, whose operands may be anywhere.

#include <graft/pattern/matcher.hpp>
#include <graft/rewrite/reason.hpp>
#include <graft/tree/edit.hpp>

namespace graft {

/// A match does not follow a merge to a later node, whose value is from an earlier round of a loop.
template <Tree T>
Obstacle<typename T::Node> check_merges(const Matcher<T>& matcher, const Edit<T>& edit) {
    const T& tree = edit.tree();
    for (const auto node : matcher.nodes()) {
        for (std::size_t index = 0; is_merge(tree, node) && index < tree.operand_count(node); ++index) {
            const auto source = tree.producer(tree.operand(node, index));
            if (source && edit.removes(source) && (source == node || !tree.before(source, node)))
                return {Reason::place, source, "the match goes round a loop"};
        }
    }
    return {};
}

template <Tree T>
class VisibilityCheck {
    using Node = typename T::Node;
    using Operand = Draft<typename T::Value>;

public:
    VisibilityCheck(const Matcher<T>& matcher, const Edit<T>& edit)
        : tree_(edit.tree()),
          matcher_(matcher),
          edit_(edit),
          has_merge_(std::any_of(matcher.nodes().begin(), matcher.nodes().end(),
                                 [&](Node node) { return is_merge(tree_, node); })) {}

    [[nodiscard]] Obstacle<Node> run() const {
        Node hidden{};
        const auto is_hidden = [&](Operand operand) { return static_cast<bool>(hidden = hidden_definer(operand)); };
        const auto uses_hidden = [&](const typename Edit<T>::Staged& node) {
            const auto operands = edit_.operands(node);
            return !T::Dialect::infos[node.kind].merges && std::any_of(operands.begin(), operands.end(), is_hidden);
        };
        if (std::none_of(edit_.staged().begin(), edit_.staged().end(), uses_hidden) &&
            !edit_.any_substitution([&](Node, auto, Operand substitute) { return is_hidden(substitute); })) {
            return {};
        }
        return {Reason::place, hidden, "the replacement uses a value that is defined later, or in another block"};
    }

private:
    [[nodiscard]] Node hidden_definer(Operand operand) const {
        if (operand.staged != 0 || (!has_merge_ && matcher_.has_captured(operand.value))) return {};
        const Node definer = tree_.producer(operand.value);
        return !definer || is_visible(definer) ? Node{} : definer;
    }

    [[nodiscard, gnu::noinline]] bool is_visible(Node definer) const {
        const Node place = edit_.position;
        if (crosses_top_level(tree_, definer, place)) return !has_merge_;
        if (!is_in_scope(tree_, definer, tree_.block_of(place))) return false;
        // With several roots, Placement has moved up what was late in their block.
        if (edit_.roots.size() > 1 && tree_.block_of(definer) == tree_.block_of(place)) return true;
        if (definer == place || !tree_.before(definer, place)) return false;
        return !first_block(tree_, definer) || info_of(tree_, definer).deferred_blocks ||
               !is_within(tree_, place, definer);
    }

    const T& tree_;
    const Matcher<T>& matcher_;
    const Edit<T>& edit_;
    bool has_merge_;
};

}  // namespace graft
