#pragma once

// The guarantees of a rewrite. Each check gives the first obstacle that it finds.

#include <graft/pattern/matcher.hpp>
#include <graft/tree/edit.hpp>

namespace graft {

template <class Node>
struct Obstacle {
    Reason reason = Reason::shape;
    Node node{};
    std::string_view message{};

    explicit operator bool() const { return reason != Reason::shape; }
};

template <Tree T>
class Legality {
    using Node = typename T::Node;
    using Value = typename T::Value;
    using Found = Obstacle<Node>;

public:
    explicit Legality(Edit<T>& edit) : tree_(edit.tree()), edit_(edit) {}

    /// Decides which of the matched nodes go, and whether they can.
    Found check_match(const Buffer<Node>& matched, bool takes_effects) {
        edit_.removed.clear();
        for (const Node node : matched) {
            if (!edit_.removes(node)) edit_.removed.push_back(node);
        }
        if (const Found found = check_escape()) return found;
        if constexpr (MayWrite<T>) {
            for (const Node node : edit_.removed) {
                if (const Found found = check_effects(node, takes_effects)) return found;
            }
        }
        return {};
    }

    /// Whether the staged nodes can stand for the root.
    [[nodiscard]] Found check_replacement() const {
        const Node root = edit_.root();
        if (!edit_.declined().empty()) return {Reason::declined, root, edit_.declined()};
        for (const auto operand : edit_.operands()) {
            if (const Found found = check_operand(operand)) return found;
        }
        if (const std::size_t results = tree_.result_count(root); results > 0) {
            if (const Found found = check_operand(edit_.result)) return found;
            const std::size_t given =
                edit_.result.staged ? edit_.producer(edit_.result).result_count - edit_.result.result : 1;
            if (given < results) return {Reason::declined, root, "the replacement has fewer results than the match"};
            if constexpr (MayWrite<T>) {
                if (const Found found = check_aliasing()) return found;
            }
        }
        if constexpr (requires { tree_.veto(edit_); }) {
            if (const std::string_view why = tree_.veto(edit_); !why.empty()) return {Reason::spelling, root, why};
        }
        return {};
    }

private:
    Found check_escape() {
        const auto block = tree_.block_of(edit_.root());
        for (std::size_t index = 1; index < edit_.removed.size(); ++index) {
            const Node node = edit_.removed[index];
            const Node outsider = outside_user(node);
            if (!outsider && tree_.block_of(node) == block) continue;
            if (!is_constant(node)) {
                if (outsider) return {Reason::escape, outsider, "a value of the match is also used outside it"};
                return {Reason::place, node, "a part of the match is in another block"};
            }
            edit_.removed[index] = edit_.removed.back();
            edit_.removed.pop_back();
            index = 0;
        }
        return {};
    }

    [[nodiscard]] Node outside_user(Node node) const {
        for (std::size_t index = 0; index < tree_.result_count(node); ++index) {
            for (const Node user : tree_.users(tree_.result(node, index))) {
                if (!edit_.removes(user)) return user;
            }
        }
        return {};
    }

    /// A matched constant that others use too just stays.
    [[nodiscard]] bool is_constant(Node node) const {
        if (is_copy(tree_, node)) node = tree_.producer(original(tree_, tree_.operand(node, 0)));
        return node && tree_.operand_count(node) == 0 && !has(tree_.effects(node), Effects::reads | Effects::writes);
    }

    /// Whether a write can change what the node computes.
    [[nodiscard]] bool observes(Node node) const {
        if constexpr (requires { tree_.is_inert(node); }) {
            if (tree_.is_inert(node)) return false;
        }
        if (has(tree_.effects(node), Effects::reads | Effects::writes)) return true;
        return !ImmutableValues<T> && tree_.operand_count(node) > 0 && !is_copy(tree_, node);
    }

    /// A write to a fresh value that nothing outside the match can see is no effect.
    [[nodiscard]] bool writes(Node node) const {
        if (!has(tree_.effects(node), Effects::writes)) return false;
        if constexpr (requires { tree_.writes_privately(node, edit_); }) {
            return !tree_.writes_privately(node, edit_);
        } else {
            return true;
        }
    }

    // Each matched node moves to the root's place.
    [[nodiscard]] Found check_effects(Node node, bool takes_effects) const {
        const Node root = edit_.root();
        if (writes(node)) {
            if (!takes_effects)
                return {Reason::effect, node, "the match has an effect that the rule does not take over"};
            for (Node passed = node; passed != root; passed = tree_.next(passed)) {
                const bool notices = observes(passed) || has(tree_.effects(passed), Effects::raises);
                if (notices && !edit_.removes(passed))
                    return {Reason::effect, passed, "an effect would move past a node that may see it"};
            }
        } else if (node != root && observes(node)) {
            for (Node writer = next_writer(tree_, node, root); writer; writer = next_writer(tree_, writer, root)) {
                if (!edit_.removes(writer))
                    return {Reason::effect, writer, "a node between the parts of the match may write"};
            }
        }
        return {};
    }

    [[nodiscard]] Found check_operand(Draft<Value> operand) const {
        if (!operand) return {Reason::declined, edit_.root(), "the replacement lacks a value"};
        if (operand.staged) {
            if (operand.result < edit_.producer(operand).result_count) return {};
            return {Reason::declined, edit_.root(), "the replacement uses a result that its node does not have"};
        }
        const Node producer = tree_.producer(operand.value);
        if (producer && edit_.removes(producer))
            return {Reason::escape, producer, "the replacement uses a value that the match removes"};
        return {};
    }

    /// The value outside the match that the root's result may share storage with; the root's own if that is unknown.
    [[nodiscard]] Value old_alias() const {
        Value value = tree_.result(edit_.root(), 0);
        for (Node node = edit_.root(); node && edit_.removes(node); node = tree_.producer(value)) {
            const Effects effects = tree_.effects(node);
            const bool privately = has(effects, Effects::writes) && !writes(node);
            if (privately || !(has(effects, Effects::aliases) || is_copy(tree_, node))) return {};
            if (tree_.operand_count(node) == 0) return value;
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
    [[nodiscard]] Draft<Value> new_alias() const {
        Draft<Value> alias = edit_.result;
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

    [[nodiscard]] Found check_aliasing() const {
        const Draft<Value> alias = new_alias();
        const Value before = old_alias();
        const bool fresh = alias.staged && !has(edit_.producer(alias).effects, Effects::aliases);
        const bool unchanged = before ? alias.value && same_value(tree_, before, alias.value) : fresh;
        if (ImmutableValues<T> || unchanged || !writer_after(edit_.root())) return {};
        const Node witness = sees_alias(edit_.root());
        if (!witness) return {};
        return {Reason::aliasing, witness,
                "the result would share other storage than before, and a write could show it"};
    }

    /// Whether a write can follow `node`. Its block's owner may be a loop, so there any write counts.
    [[nodiscard]] bool writer_after(Node node) const {
        const auto block = tree_.block_of(node);
        if (next_writer(tree_, node, {}) || (!owner(tree_, block) && next_block(tree_, tree_.body()))) return true;
        const Node outer = owner(tree_, block);
        return outer && (has(tree_.effects(outer), Effects::writes) || info_of(tree_, outer).deferred_blocks ||
                         writer_after(outer));
    }

    /// A user of the root that may write to it, pass it on, or read it after a write.
    [[nodiscard]] Node sees_alias(Node root) const {
        Buffer<Node> names;
        for (names.push_back(root); !names.empty();) {
            for (const Node user : tree_.users(tree_.result(names.pop_back(), 0))) {
                if (is_copy(tree_, user)) {
                    names.push_back(user);
                } else if (has(tree_.effects(user), Effects::writes | Effects::aliases) ||
                           info_of(tree_, user).merges || tree_.block_of(user) != tree_.block_of(root) ||
                           next_writer(tree_, root, user)) {
                    return user;
                }
            }
        }
        return {};
    }

    T& tree_;
    Edit<T>& edit_;
};

}  // namespace graft
