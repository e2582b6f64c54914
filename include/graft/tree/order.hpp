#pragma once

// Answers in O(log n) what a walk along a block would: which of two nodes is first, and which node writes next.

#include <cstdint>
#include <graft/support/buffer.hpp>
#include <graft/tree/effects.hpp>
#include <graft/tree/ids.hpp>
#include <set>
#include <unordered_map>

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

    [[nodiscard]] bool empty() const { return writers_.empty(); }
    void clear() { writers_.clear(); }
    void forget(BlockId block) { writers_.erase(block); }

    template <class Graph>
    bool before(const Graph& graph, NodeId a, NodeId b) {
        writers_of(graph, graph.block_of(a));
        return labels_[a] < labels_[b];
    }

    template <class Graph>
    NodeId next_writer(const Graph& graph, NodeId from) {
        const Writers& writers = writers_of(graph, graph.block_of(from));
        const auto found = writers.upper_bound(from);
        return found == writers.end() ? NodeId{} : *found;
    }

    /// Call after a node is linked into its block.
    template <class Graph>
    void add(const Graph& graph, NodeId node) {
        const auto indexed = writers_.find(graph.block_of(node));
        if (indexed == writers_.end()) return;
        label(graph, node);
        if (has(graph.effects(node), Effects::writes)) indexed->second.insert(node);
    }

    /// Call before a node leaves its block, or its effects change.
    template <class Graph>
    void remove(const Graph& graph, NodeId node) {
        if (!has(graph.effects(node), Effects::writes)) return;
        if (const auto indexed = writers_.find(graph.block_of(node)); indexed != writers_.end())
            indexed->second.erase(node);
    }

private:
    using Labels = SideTable<NodeId, std::uint64_t>;
    struct ByLabel {
        const Labels* labels;
        bool operator()(NodeId a, NodeId b) const { return (*labels)[a] < (*labels)[b]; }
    };
    using Writers = std::set<NodeId, ByLabel>;
    static constexpr std::uint64_t gap = std::uint64_t{1} << 30;

    template <class Graph>
    const Writers& writers_of(const Graph& graph, BlockId block) {
        const auto [entry, is_new] = writers_.try_emplace(block, ByLabel{&labels_});
        std::uint64_t label = 0;
        for (NodeId node = is_new ? graph.first(block) : NodeId{}; node; node = graph.next(node)) {
            labels_.at(node) = label += gap;
            if (has(graph.effects(node), Effects::writes)) entry->second.insert(entry->second.end(), node);
        }
        return entry->second;
    }

    // Dietz and Sleator, 1987: spread out the shortest run of k nodes that has more than k * k labels to share.
    template <class Graph>
    void label(const Graph& graph, NodeId node) {
        const std::uint64_t base = labels_[graph.previous(node)];
        std::uint64_t count = 2;
        NodeId end = graph.next(node);
        for (; end && labels_[end] - base <= count * count; end = graph.next(end)) ++count;
        const std::uint64_t step = end ? (labels_[end] - base) / count : gap;
        for (std::uint64_t label = base; node != end; node = graph.next(node)) labels_.at(node) = label += step;
    }

    Labels labels_;
    std::unordered_map<BlockId, Writers> writers_;
};

}  // namespace graft
