#pragma once

#include <graft/tree/edit.hpp>

namespace graft {

/// Applies checked edits to a tree.
template <Tree T>
class Committer {
    using Node = typename T::Node;
    using Value = typename T::Value;

public:
    explicit Committer(const Edit<T>& edit) : tree_(edit.tree()), edit_(edit) {}

    /// Returns the first new node.
    Node commit() {
        if constexpr (HasOwnCommit<T>) {
            return tree_.commit(edit_);
        } else {
            if constexpr (CanMove<T>) {
                for (const Node node : edit_.hoisted) unchecked(tree_).move(node, edit_.position);
            }
            create();
            edit_.any_substitution([&](Node /*root*/, Value old, Draft<Value> substitute) {
                unchecked(tree_).replace_uses(old, value(substitute));
                return false;
            });
            if (!edit_.removes(edit_.root())) [[unlikely]]
                restore_operands();
            edit_.dispose != nullptr ? edit_.dispose(edit_, created_[edit_.result.staged - 1]) : edit_.erase_removed();
            return created_.empty() ? Node{} : created_[0];
        }
    }

private:
    [[nodiscard]] Value value(Draft<Value> operand) const {
        return operand.staged == 0 ? operand.value : tree_.result(created_[operand.staged - 1], operand.result);
    }

    void create() {
        created_.clear();
        for (const auto& node : edit_.staged()) {
            values_.clear();
            Value* next = values_.extend(node.operand_count);
            for (const auto operand : edit_.operands(node)) *next++ = value(operand);
            created_.push_back(node.insert(tree_, edit_, node, values_));
            if constexpr (Inherits<T>) {
                // A root that is wrapped stays, and keeps its name.
                const bool wraps = !edit_.removes(edit_.root());
                tree_.inherit(created_.back(), wraps ? edit_.roots.from(0) : edit_.removed, edit_.rule,
                              !wraps && created_.size() == edit_.result.staged);
            }
        }
    }

    /// New nodes that wrap the root keep their use of it.
    void restore_operands() {
        if constexpr (CanSetOperand<T>) {
            for (std::size_t node = 0; node < created_.size(); ++node) {
                std::size_t index = 0;
                for (const auto operand : edit_.operands(edit_.staged()[node]))
                    unchecked(tree_).set_operand(created_[node], index++, value(operand));
            }
        }
    }

    T& tree_;
    const Edit<T>& edit_;
    Buffer<Node> created_;
    Buffer<Value> values_;
};

}  // namespace graft
