#pragma once

// Answers in O(log n) what a walk along a block would: which of two nodes is first, and which node writes next.

#include <cstdint>
#include <graft/support/buffer.hpp>
#include <graft/tree/effects.hpp>
#include <graft/tree/ids.hpp>
#include <set>

namespace graft {

/// An index over the blocks that were asked about; the others cost nothing. A copy starts empty.
class Order {
public:
    Order() = default;
    Order(const Order& /*other*/) noexcept {}
    Order& operator=(const Order& other) noexcept {
        if (this != &other) clear();
        return *this;
    }
    ~Order() = default;

    [[nodiscard]] bool empty() const { return indexed_.empty(); }
    void clear() {
        indexed_.clear();
        writers_.clear();
    }

    template <class Graph>
    bool before(const Graph& graph, NodeId a, NodeId b) {
        index(graph, graph.block_of(a));
        return labels_[a].label < labels_[b].label;
    }

    template <class Graph>
    NodeId next_writer(const Graph& graph, NodeId from) {
        index(graph, graph.block_of(from));
        const auto found = writers_.upper_bound(from);
        return found != writers_.end() && labels_[*found].block == labels_[from].block ? *found : NodeId{};
    }

    /// Call after a node is linked into its block.
    template <class Graph>
    [[gnu::noinline]] void add(const Graph& graph, NodeId node) {
        if (!indexed_[graph.block_of(node)]) return;
        label(graph, node);
        add_writer(graph, node);
    }

    /// Call before a node leaves its block, or its effects change.
    template <class Graph>
    [[gnu::noinline]] void remove(const Graph& graph, NodeId node) {
        if constexpr (Graph::may_write) {
            if (indexed_[graph.block_of(node)] && has(graph.effects(node), Effects::writes)) writers_.erase(node);
        }
    }

private:
    struct Label {
        BlockId block;
        std::uint64_t label;
    };
    struct ByLabel {
        const SideTable<NodeId, Label>* labels;

        bool operator()(NodeId a, NodeId b) const {
            const Label first = (*labels)[a];
            const Label second = (*labels)[b];
            return first.block != second.block ? first.block < second.block : first.label < second.label;
        }
    };
    static constexpr std::uint64_t gap = std::uint64_t{1} << 30;

    template <class Graph>
    [[gnu::noinline]] void index(const Graph& graph, BlockId block) {
        if (std::exchange(indexed_.at(block), true)) return;
        std::uint64_t label = 0;
        for (NodeId node = graph.first(block); node; node = graph.next(node)) {
            labels_.at(node) = {block, label += gap};
            add_writer(graph, node);
        }
    }

    template <class Graph>
    void add_writer([[maybe_unused]] const Graph& graph, [[maybe_unused]] NodeId node) {
        if constexpr (Graph::may_write) {
            if (has(graph.effects(node), Effects::writes)) writers_.insert(writers_.end(), node);
        }
    }

    // Dietz and Sleator, 1987: spread out the shortest run of k nodes that has more than k * k labels to share.
    template <class Graph>
    void label(const Graph& graph, NodeId node) {
        const std::uint64_t base = labels_[graph.previous(node)].label;
        std::uint64_t count = 2;
        NodeId end = graph.next(node);
        for (; end && labels_[end].label - base <= count * count; end = graph.next(end)) ++count;
        const std::uint64_t step = end ? (labels_[end].label - base) / count : gap;
        for (std::uint64_t label = base; node != end; node = graph.next(node))
            labels_.at(node) = {graph.block_of(node), label += step};
    }

    SideTable<BlockId, bool> indexed_;
    SideTable<NodeId, Label> labels_;
    std::set<NodeId, ByLabel> writers_{ByLabel{&labels_}};
};

}  // namespace graft
