#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <graft/support/buffer.hpp>
#include <graft/tree/fields.hpp>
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
};

/// A replacement that is staged and checked before the tree is touched. A rule's function gets it as its builder.
///
/// A model may have `std::string_view veto(const Edit&)`, which gives a reason to refuse or nothing,
/// and `Node commit(const Edit&)` in place of Edit::commit.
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
        typename FieldStore<typename T::Dialect>::Cell cell;
    };

    explicit Edit(T& tree) : tree_(tree) {}

    /// The nodes that go, the root first. New nodes take the root's place.
    Buffer<Node> removed;
    /// What stands for the root's first result. Further results follow it in the same staged node.
    Operand result;
    std::string_view rule;

    [[nodiscard]] T& tree() const { return tree_; }
    [[nodiscard]] Node root() const { return removed[0]; }
    [[nodiscard]] bool removes(Node node) const {
        for (const Node gone : removed) {
            if (gone == node) return true;
        }
        return false;
    }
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
    /// Why the builder gave up, or nothing.
    [[nodiscard]] std::string_view declined() const { return declined_; }

    template <NodeKind K>
    Operand add(K fields, std::span<const Operand> inputs) {
        if (!takes_operands<K>(inputs.size())) return decline("a new node has the wrong number of operands");
        Staged& node = *staged_.extend(1);
        node.insert = [](T& tree, const Edit& edit, const Staged& self, std::span<const Value> values) {
            return tree.insert(edit.root(), edit.template fields<K>(self), values);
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

    /// Gives up on this match. Return what it returns.
    Operand decline(std::string_view reason) {
        if (declined_.empty()) declined_ = reason;
        return {};
    }

    void clear_staged() {
        staged_.clear();
        operands_.clear();
        fields_.clear();
        declined_.clear();
    }

    /// Applies the edit, and returns the first new node.
    Node commit() {
        created_.clear();
        for (const Staged& node : staged_) {
            values_.clear();
            for (const Operand operand : operands(node)) values_.push_back(value(operand));
            created_.push_back(node.insert(tree_, *this, node, values_));
            if constexpr (requires { tree_.inherit(root(), removed, rule, true); }) {
                tree_.inherit(created_.back(), removed, rule, created_.size() == result.staged);
            }
        }
        Operand substitute = result;
        for (std::size_t index = 0, count = tree_.result_count(root()); index < count; ++index, ++substitute.result) {
            tree_.replace_uses(tree_.result(root(), index), value(substitute));
        }
        erase_removed();
        return created_.empty() ? Node{} : created_[0];
    }

    /// Erases users before what they use, which a shared node makes more than one pass.
    void erase_removed() const {
        Buffer<Node> waiting;
        for (const Node node : removed) has_users(tree_, node) ? waiting.push_back(node) : tree_.erase(node);
        while (!waiting.empty()) {
            Node* unused =
                std::find_if(waiting.begin(), waiting.end(), [&](Node node) { return !has_users(tree_, node); });
            tree_.erase(*unused);
            *unused = waiting.back();
            waiting.pop_back();
        }
    }

private:
    [[nodiscard]] Value value(Operand operand) const {
        return operand.staged == 0 ? operand.value : tree_.result(created_[operand.staged - 1], operand.result);
    }

    T& tree_;
    Buffer<Staged> staged_;
    Buffer<Operand> operands_;
    FieldStore<typename T::Dialect> fields_;
    std::string declined_;
    Buffer<Node> created_;
    Buffer<Value> values_;
};

}  // namespace graft
