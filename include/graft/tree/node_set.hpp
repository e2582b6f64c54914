#pragma once

#include <graft/support/flat_map.hpp>

namespace graft {

/// Distinct nodes, in the order that they were added. It is nearly always a handful, and then it is just an array.
template <class Node>
class NodeSet {
public:
    [[nodiscard]] std::size_t size() const { return nodes_.size(); }
    [[nodiscard]] bool empty() const { return nodes_.empty(); }
    [[nodiscard]] const Node* data() const { return nodes_.data(); }
    [[nodiscard]] const Node* begin() const { return nodes_.begin(); }
    [[nodiscard]] const Node* end() const { return nodes_.end(); }
    Node operator[](std::size_t index) const { return nodes_[index]; }

    [[nodiscard]] bool contains(Node node) const {
        if (size() > few) [[unlikely]]
            return is_indexed(node);
        for (const Node each : nodes_) {
            if (each == node) return true;
        }
        return false;
    }

    /// Returns whether it is new.
    bool add(Node node) {
        if (contains(node)) return false;
        nodes_.push_back(node);
        if (size() > few) [[unlikely]]
            index(node);
        return true;
    }

    template <class Predicate>
    void remove_if(Predicate unwanted) {
        const Buffer<Node> old = std::exchange(nodes_, {});
        for (const Node node : old) {
            if (!unwanted(node)) add(node);
        }
    }

    void clear() { nodes_.clear(); }

private:
    static constexpr std::size_t few = 32;

    [[nodiscard, gnu::noinline]] bool is_indexed(Node node) const { return index_[node]; }
    [[gnu::noinline]] void index(Node node) {
        if (size() == few + 1) {
            index_.clear();
            for (const Node each : nodes_) index_.at(each) = true;
        }
        index_.at(node) = true;
    }

    Buffer<Node> nodes_;
    FlatMap<Node, bool> index_;
};

}  // namespace graft
