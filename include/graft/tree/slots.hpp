#pragma once

#include <algorithm>
#include <cstdint>
#include <graft/support/buffer.hpp>
#include <graft/tree/fields.hpp>
#include <graft/tree/ids.hpp>

namespace graft {

/// The array that holds the nodes of a Graph. It gives out their ids, and takes them back.
template <class D>
class Slots {
public:
    /// A node and its first result. Further results take the slots after it, which are foreign and point back to it.
    struct Slot {
        KindId kind = D::foreign;
        Effects effects = Effects::none;
        /// How often its node was erased or replaced. A store to an `unsigned char` could alias anything.
        char8_t generation = 0;
        NodeId previous{};
        NodeId next{};
        BlockId block{};
        UseId first_use{};
        UseId operands{};
        std::uint32_t operand_count = 0;
        typename FieldStore<typename D::Kinds>::Cell cell{};
    };

    /// False during a transaction, whose nodes must get ids that none had before.
    bool reuses_ids = true;

    Slot& operator[](NodeId node) { return rows_[node]; }
    const Slot& operator[](NodeId node) const { return rows_[node]; }
    [[nodiscard]] bool has_row(NodeId node) const { return node.index < rows_.size(); }
    [[nodiscard]] bool holds(NodeId node) const { return has_row(node) && rows_[node].kind != D::foreign; }

    [[nodiscard]] std::size_t result_count(NodeId node) const {
        const std::size_t stated = D::infos[rows_[node].kind].results;
        return D::has_many_results && stated == variadic ? rows_[NodeId{node.index + 1}].operand_count : stated;
    }
    [[nodiscard]] NodeId producer(ValueId value) const {
        const NodeId slot{value.index};
        return D::has_many_results && rows_[slot].kind == D::foreign ? rows_[slot].previous : slot;
    }

    void reserve(std::size_t count) { rows_.reserve(count); }

    /// For a node with at most one result. The caller fills it in.
    NodeId allocate() {
        if (spare_ && reuses_ids) return std::exchange(spare_, rows_[spare_].next);
        const NodeId node = rows_.extend(1);
        rows_[node].generation = 0;
        rows_[node].first_use = {};
        return node;
    }

    /// There is always a second slot: it holds the count.
    NodeId allocate_with_results(std::size_t count) {
        const NodeId node = rows_.add({});
        for (std::size_t index = 1; index < std::max<std::size_t>(count, 2); ++index)
            rows_.add({.previous = node, .operand_count = static_cast<std::uint32_t>(count)});
        return node;
    }

    /// Whether another node can take over this one's slot.
    [[nodiscard]] bool can_renew(NodeId node) const { return reuses_ids && rows_[node].generation + 1 != retired; }

    void release(NodeId node) {
        const bool many = D::has_many_results && D::infos[rows_[node].kind].results > 1;
        const std::size_t count = many ? std::max<std::size_t>(result_count(node), 2) : 1;
        for (NodeId id = node; id.index < node.index + count; ++id.index) {
            Slot& slot = rows_[id];
            GRAFT_ASSERT(!slot.first_use, "an erased node is still used");
            slot.kind = D::foreign;
            if (++slot.generation != retired) slot.next = std::exchange(spare_, id);
        }
    }

    /// Never gives out the ids that a later state of these slots added.
    void retire_ids_of(const Slots& later) {
        while (rows_.size() < later.rows_.size()) rows_.add({.generation = retired});
    }

private:
    // A slot retires before its generation wraps, so that no stale handle can look fresh.
    static constexpr char8_t retired = UINT8_MAX;

    Table<NodeId, Slot> rows_;
    NodeId spare_;
};

}  // namespace graft
