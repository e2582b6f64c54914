#pragma once

#include <graft/rewrite/aliasing.hpp>
#include <graft/rewrite/escape.hpp>
#include <graft/rewrite/visibility.hpp>
#include <string>

namespace graft {

/// One rule tried at one node: the match, the staged replacement, and the checks that they must pass.
template <Tree T>
class Attempt {
public:
    using Node = typename T::Node;
    using Value = typename T::Value;

    explicit Attempt(T& tree) : matcher(tree), edit(tree) {}

    Matcher<T> matcher;
    Edit<T> edit;
    /// Whether a rule may commit a Shortcut itself. If it did, `resume` is where the sweep goes on.
    bool allows_shortcut = false;
    bool took_shortcut = false;
    Node resume{};
    /// Set by a rule that may have several roots, so that others do not compile the search for their place.
    Obstacle<Node> (*place)(Edit<T>&) = nullptr;

    /// The first that a way to match met.
    [[nodiscard]] const Obstacle<Node>& obstacle() const { return obstacle_; }

    void reset() {
        matcher.reset();
        obstacle_.reason = Reason::shape;
    }

    /// Always false.
    [[gnu::noinline]] bool refuse(const Obstacle<Node>& found) {
        // A guard that fails says less than a check that a later way to match fails.
        if (obstacle_.reason > Reason::guard) return false;
        obstacle_ = found;
        if (found.reason == Reason::declined) obstacle_.message = declined_ = found.message;
        return false;
    }

    /// Call once the pattern has matched. If true, stage the replacement and call `finish`.
    [[gnu::noinline]] bool begin() {
        edit.clear();
        edit.roots.push_back(edit.position = matcher.nodes()[0]);
        edit.roots.append(matcher.more_roots);
        for (const Node node : matcher.nodes()) {
            edit.removed.add(node);
            edit.removes_blocks |= static_cast<bool>(first_block(edit.tree(), node));
        }
        return passes(check_merges(matcher, edit)) && passes(EscapeCheck<T>{matcher, edit}.match());
    }

    [[gnu::noinline]] bool finish(Draft<Value> result, bool takes_effects) {
        edit.result = result;
        if (!edit.declined().empty()) return refuse({Reason::declined, edit.root(), edit.declined()});
        if (edit.any_substitution([&](Node, Value, Draft<Value> substitute) { return !edit.can_use(substitute); }))
            return refuse({Reason::declined, edit.root(), edit.missing_value});
        EscapeCheck<T> escape{matcher, edit};
        for (const Draft<Value> operand : edit.operands()) {
            if (!passes(escape.operand(operand))) return false;
        }
        if (edit.any_substitution(
                [&](Node, Value, Draft<Value> substitute) { return !passes(escape.operand(substitute)); }))
            return false;
        if (edit.roots.size() > 1) [[unlikely]] {
            if (HasOwnCommit<T>)
                return refuse({Reason::spelling, edit.root(), "this tree cannot replace several roots at once"});
            if (!passes(place(edit))) return false;
        }
        if constexpr (!HasOwnCommit<T>) {
            if (!passes(VisibilityCheck<T>{matcher, edit}.run())) return false;
        }
        if constexpr (MayWrite<T>) {
            if (!keeps_effects(takes_effects)) return false;
        }
        if constexpr (HasVeto<T>) {
            if (const std::string_view why = edit.tree().veto(edit); !why.empty())
                return refuse({Reason::spelling, edit.root(), why});
        }
        return true;
    }

private:
    bool passes(const Obstacle<Node>& found) { return !found || refuse(found); }

    bool keeps_effects(bool takes_effects) {
        const bool one_root = edit.roots.size() == 1;
        const Node target = one_root ? edit.root() : edit.position;
        for (const Node node : matcher.nodes()) {
            const bool forwards = one_root || node == target || edit.tree().before(node, target);
            if (!passes(check_move(edit, node, target, forwards, takes_effects))) return false;
        }
        return ImmutableValues<T> || !edit.any_substitution([&](Node root, Value old, Draft<Value> substitute) {
            return !passes(AliasCheck<T>{edit}.result(root, old, substitute));
        });
    }

    Obstacle<Node> obstacle_;
    std::string declined_;
};

}  // namespace graft
