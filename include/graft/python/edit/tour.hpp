#pragma once

#include <graft/tree/order.hpp>

namespace graft::py::edit {

/// The start and the end of every node in one list, so that nodes compare in constant time however deep they lie.
class Tour {
public:
    explicit Tour(NodeId root) : first_(start(root)) {
        links_.at(start(root)).next = end(root);
        links_.at(end(root)).previous = start(root);
    }

    /// Puts a node with no children before `next`, or else at the end of `owner`.
    void add(NodeId node, NodeId owner, NodeId next) {
        const NodeId following = next ? start(next) : end(owner);
        for (const NodeId mark : {start(node), end(node)}) {
            const NodeId preceding = std::exchange(links_.at(following).previous, mark);
            links_.at(preceding).next = mark;
            links_.at(mark) = {preceding, following};
            order_.add(*this, mark);
        }
    }
    /// For a node with no children.
    void remove(NodeId node) {
        const NodeId preceding = previous(start(node));
        const NodeId following = next(end(node));
        links_.at(preceding).next = following;
        links_.at(following).previous = preceding;
    }

    static NodeId start(NodeId node) { return NodeId{std::size_t{node.index} * 2}; }
    static NodeId end(NodeId node) { return NodeId{start(node).index + 1}; }
    static NodeId node_of(NodeId mark) { return NodeId{mark.index / 2}; }
    [[nodiscard]] bool before(NodeId mark, NodeId other) const { return order_.before(*this, mark, other); }

    // What Order asks of a graph.
    static constexpr bool may_write = false;
    [[nodiscard]] static BlockId block_of(NodeId /*mark*/) { return BlockId{1}; }
    [[nodiscard]] NodeId first(BlockId /*block*/) const { return first_; }
    [[nodiscard]] NodeId next(NodeId mark) const { return links_[mark].next; }
    [[nodiscard]] NodeId previous(NodeId mark) const { return links_[mark].previous; }

private:
    struct Links {
        NodeId previous;
        NodeId next;
    };

    NodeId first_;
    SideTable<NodeId, Links> links_;
    mutable Order order_;
};

}  // namespace graft::py::edit
