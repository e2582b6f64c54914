#pragma once

#include <graft/support/flat_map.hpp>
#include <graft/tree/queries.hpp>

namespace graft {

/// Nodes to visit again. It only makes the fixpoint come sooner, so it may leave out what is costly to find.
template <Tree T>
class Worklist {
    using Node = typename T::Node;

public:
    [[nodiscard]] bool empty() const { return count_ == 0; }
    void clear() { *this = {}; }

    void push(Node node) {
        if (std::exchange(waiting_.at(node), true)) return;
        order_.push_back(node);
        ++count_;
    }

    /// Returns whether it was waiting.
    bool forget(Node node) {
        if (!waiting_[node]) return false;
        waiting_.at(node) = false;
        --count_;
        return true;
    }

    /// Adds the nodes whose match could contain `value`, as far as `depth` users away.
    void push_users(const T& tree, typename T::Value value, std::size_t depth) {
        std::size_t budget = 32;
        push_users(tree, value, depth, budget);
    }

    /// Only while not empty.
    Node pop() {
        while (!forget(order_.back())) order_.pop_back();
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

    FlatMap<Node, bool> waiting_;
    std::size_t count_ = 0;
    Buffer<Node> order_;
};

}  // namespace graft
