#pragma once

#include <graft/support/buffer.hpp>
#include <graft/tree/queries.hpp>
#include <unordered_set>

namespace graft {

/// Nodes to visit again. It only makes the fixpoint come sooner, so it may leave out what is costly to find.
template <Tree T>
class Worklist {
    using Node = typename T::Node;

public:
    [[nodiscard]] bool empty() const { return waiting_.empty(); }
    void forget(Node node) { waiting_.erase(node); }
    void clear() { waiting_.clear(); }

    void push(Node node) {
        if (waiting_.insert(node).second) order_.push_back(node);
    }

    /// Adds the nodes whose match could contain `value`, as far as `depth` users away.
    void push_users(const T& tree, typename T::Value value, std::size_t depth) {
        std::size_t budget = 32;
        push_users(tree, value, depth, budget);
    }

    /// Only while not empty.
    Node pop() {
        while (waiting_.erase(order_.back()) == 0) order_.pop_back();
        return order_.pop_back();
    }

private:
    void push_users(const T& tree, typename T::Value value, std::size_t depth, std::size_t& budget) {
        for (const Node user : tree.users(value)) {
            if (budget == 0) return;
            --budget;
            if (depth > 1 && tree.result_count(user) > 0) push_users(tree, tree.result(user, 0), depth - 1, budget);
            push(user);
        }
    }

    std::unordered_set<Node> waiting_;
    Buffer<Node> order_;
};

}  // namespace graft
