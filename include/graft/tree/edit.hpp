#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <graft/support/buffer.hpp>
#include <graft/tree/fields.hpp>
#include <graft/tree/node_set.hpp>
#include <graft/tree/queries.hpp>
#include <span>
#include <string>

namespace graft {

/// An operand of a staged node: a value of the tree, or a result of an earlier staged node.
template <class Value>
struct Draft {
    Value value{};
    /// Counted from 1.
    std::uint32_t staged = 0;
    std::uint32_t result = 0;

    Draft() = default;
    Draft(Value existing) : value(existing) {}
    Draft(std::size_t node, std::size_t index)
        : staged(static_cast<std::uint32_t>(node)), result(static_cast<std::uint32_t>(index)) {}

    explicit operator bool() const { return staged != 0 || static_cast<bool>(value); }
    /// A later result of the same staged node.
    Draft operator[](std::size_t index) const { return index == 0 ? *this : Draft{staged, result + index}; }
};

/// A replacement that is staged and checked before the tree is touched. A rule's function gets it as its builder.
///
/// A model may have `std::string_view veto(const Edit&)`, which gives a reason to refuse or nothing,
/// and `Node commit(const Edit&)` in place of the one in commit.hpp.
template <class T>
class Edit {
public:
    using Node = typename T::Node;
    using Value = typename T::Value;
    using Operand = Draft<Value>;

    struct Staged {
        Node (*insert)(T&, const Edit&, const Staged&, std::span<const Value>);
        std::uint32_t first_operand;
        std::uint32_t operand_count;
        std::uint32_t result_count;
        KindId kind;
        Effects effects;
        typename FieldStore<typename T::Dialect::Kinds>::Cell cell;
    };

    explicit Edit(T& tree) : tree_(tree) {}

    /// The nodes whose results are replaced.
    Buffer<Node> roots;
    /// The nodes that go, the roots among them unless the replacement uses one.
    NodeSet<Node> removed;
    bool removes_blocks = false;
    /// What stands for the first result of the first root. Unless `results` was called, further results of the same
    /// staged node stand for the rest.
    Operand result;
    /// New nodes go before this one, and so do the `hoisted` ones, which they need.
    Node position{};
    Buffer<Node> hoisted;
    /// If set, it is given the node that makes `result`, and does away with the removed nodes instead of
    /// `erase_removed`.
    void (*dispose)(const Edit&, Node) = nullptr;
    std::string_view rule;

    [[nodiscard]] T& tree() const { return tree_; }
    [[nodiscard]] Node root() const { return roots[0]; }
    [[nodiscard]] bool removes(Node node) const { return removed.contains(node); }
    [[nodiscard]] std::span<const Staged> staged() const { return staged_; }
    [[nodiscard]] const Staged& producer(Operand operand) const { return staged_[operand.staged - 1]; }
    [[nodiscard]] std::span<const Operand> operands() const { return operands_; }
    [[nodiscard]] std::span<const Operand> operands(const Staged& node) const {
        return {operands_.data() + node.first_operand, node.operand_count};
    }
    template <NodeKind K>
    [[nodiscard]] const K& fields(const Staged& node) const {
        return fields_.template get<K>(node.cell);
    }
    /// Whether it is a value of the tree, or a result of a node that is staged already.
    [[nodiscard]] bool can_use(Operand operand) const {
        if (operand.staged == 0) return holds(tree_, operand.value);
        return operand.staged <= staged_.size() && operand.result < producer(operand).result_count;
    }
    static constexpr std::string_view missing_value = "the replacement lacks a value, or uses one that does not exist";

    /// Why the builder gave up, or nothing.
    [[nodiscard]] std::string_view declined() const { return declined_; }

    /// Calls `visit(root, its result, what stands for that)` until it returns true.
    template <class Visit>
    bool any_substitution(Visit visit) const {
        std::size_t count = 0;
        for (const Node each : roots) {
            for (std::size_t index = 0, end = tree_.result_count(each); index < end; ++index, ++count) {
                const Operand substitute =
                    results_.empty() ? result[count] : (count < results_.size() ? results_[count] : Operand{});
                if (visit(each, tree_.result(each, index), substitute)) return true;
            }
        }
        return false;
    }

    template <NodeKind K>
    Operand add(K fields, std::span<const Operand> inputs) {
        if (!takes_operands<K>(inputs.size())) return decline("a new node has the wrong number of operands");
        if (!std::all_of(inputs.begin(), inputs.end(), [&](Operand input) { return can_use(input); }))
            return decline(missing_value);
        Staged& node = *staged_.extend(1);
        node.insert = [](T& tree, const Edit& edit, const Staged& self, std::span<const Value> values) {
            return unchecked(tree).insert(edit.position, edit.template fields<K>(self), values);
        };
        node.first_operand = static_cast<std::uint32_t>(operands_.size());
        node.operand_count = static_cast<std::uint32_t>(inputs.size());
        node.result_count = static_cast<std::uint32_t>(result_count_of(fields));
        node.kind = T::Dialect::template id<K>;
        node.effects = effects_of(fields);
        fields_.put(node.cell, std::move(fields));
        operands_.append(inputs);
        return {staged_.size(), 0};
    }
    template <NodeKind K, std::convertible_to<Operand>... Inputs>
    Operand add(K fields, Inputs... inputs) {
        static_assert(takes_operands<K>(sizeof...(Inputs)), "graft: wrong number of operands for this kind");
        const std::array<Operand, sizeof...(Inputs)> all{Operand{inputs}...};
        return add(std::move(fields), std::span<const Operand>{all});
    }
    template <NodeKind K, std::convertible_to<Operand>... Inputs>
    Operand add(Inputs... inputs) {
        return add(K{}, inputs...);
    }

    /// States what stands for each result of each root, in order. Return what it returns.
    Operand results(std::initializer_list<Operand> each) {
        results_.clear();
        results_.append(each);
        return each.size() > 0 ? *each.begin() : Operand{};
    }

    /// Gives up on this match. Return what it returns.
    Operand decline(std::string_view reason = unexplained) {
        if (declined_.empty()) declined_ = reason.empty() ? unexplained : reason;
        return {};
    }

    void clear() {
        roots.clear();
        removed.clear();
        removes_blocks = false;
        hoisted.clear();
        dispose = nullptr;
        staged_.clear();
        operands_.clear();
        results_.clear();
        fields_.clear();
        declined_.clear();
    }

    /// Whether the node lies in a block of one that is removed, and so goes with that.
    [[nodiscard]] bool goes_with_owner(Node node) const {
        if (!T::Dialect::has_blocks || !removes_blocks) return false;
        for (node = owner(tree_, tree_.block_of(node)); node; node = owner(tree_, tree_.block_of(node))) {
            if (removes(node)) return true;
        }
        return false;
    }

    /// Erases users before what they use.
    void erase_removed() const {
        Buffer<Node> waiting;
        if constexpr (T::Dialect::has_blocks) {
            for (const Node node : removed) {
                if (!goes_with_owner(node)) waiting.push_back(node);
            }
        } else {
            for (const Node node : removed)
                has_users(tree_, node) ? waiting.push_back(node) : unchecked(tree_).erase(node);
        }
        while (!waiting.empty()) {
            std::size_t left = 0;
            for (const Node node : waiting)
                outside_user(tree_, node) ? (void)(waiting[left++] = node) : unchecked(tree_).erase(node);
            GRAFT_ASSERT(left < waiting.size(), "the removed nodes are still used");
            waiting.truncate(left);
        }
    }

private:
    static constexpr std::string_view unexplained = "the rule declined";

    T& tree_;
    Buffer<Staged> staged_;
    Buffer<Operand> operands_;
    Buffer<Operand> results_;
    FieldStore<typename T::Dialect::Kinds> fields_;
    std::string declined_;
};

template <class T>
concept HasOwnCommit = requires(T& tree, const Edit<T>& edit) { tree.commit(edit); };

template <class T>
concept HasVeto = requires(T& tree, const Edit<T>& edit) { tree.veto(edit); };

template <class T>
concept Inherits = requires(T& tree, const Edit<T>& edit) { tree.inherit(edit.root(), edit.removed, edit.rule, true); };

}  // namespace graft
