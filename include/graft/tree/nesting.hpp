#pragma once

// Answers in O(log depth) what a walk from a block to those around it would. Each block points to the one around it,
// and to one further out, at skew-binary distances (Myers, 1983).

#include <cstdint>
#include <graft/support/buffer.hpp>
#include <graft/tree/ids.hpp>
#include <graft/tree/kind.hpp>
#include <utility>

namespace graft {

/// The blocks of a Graph, and how they lie within each other.
class Nesting {
public:
    struct Row {
        NodeId first{};
        NodeId last{};
        /// None for the body, and for a block that was erased.
        NodeId owner{};
        BlockId next{};
        std::uint32_t depth = 0;
        BlockId around{};
        BlockId leap = body;
        /// The block in which its values are seen: itself, unless its owner leaves it open.
        BlockId scope = body;
        /// Whether it or a block around it runs at some other time.
        bool is_deferred = false;
    };
    static constexpr BlockId body{1};

    Nesting() { rows_.add({}); }

    Row& operator[](BlockId block) { return rows_[block]; }
    const Row& operator[](BlockId block) const { return rows_[block]; }
    [[nodiscard]] bool holds(BlockId block) const {
        return block == body || (block.index < rows_.size() && rows_[block].owner);
    }

    BlockId add(NodeId owner) { return rows_.add({.owner = owner}); }

    /// Call when a block is new, and again when its owner or a node around that has moved, from the outside in.
    void place(BlockId block, BlockId around, const KindInfo& owner) {
        const Row& outer = rows_[around];
        const Row& leapt = rows_[outer.leap];
        Row& row = rows_[block];
        row.depth = outer.depth + 1;
        row.around = around;
        row.leap = outer.depth - leapt.depth == leapt.depth - rows_[leapt.leap].depth ? leapt.leap : around;
        row.scope = owner.open_blocks ? outer.scope : block;
        row.is_deferred = outer.is_deferred || owner.deferred_blocks;
    }

    /// The block around it at this depth; itself if it is no deeper.
    [[nodiscard]] BlockId at_depth(BlockId block, std::uint32_t depth) const {
        while (rows_[block].depth > depth)
            block = rows_[rows_[block].leap].depth >= depth ? rows_[block].leap : rows_[block].around;
        return block;
    }

    /// For different blocks of one depth: the blocks around each, or themselves, that lie in the same block.
    [[nodiscard]] std::pair<BlockId, BlockId> fork(BlockId a, BlockId b) const {
        while (rows_[a].around != rows_[b].around) {
            const auto step = rows_[a].leap != rows_[b].leap ? &Row::leap : &Row::around;
            a = rows_[a].*step;
            b = rows_[b].*step;
        }
        return {a, b};
    }

    /// Whether a node in `block` can see the values of `home`, leaving order aside.
    [[nodiscard]] bool sees(BlockId block, BlockId home) const {
        const BlockId scope = rows_[home].scope;
        return at_depth(block, rows_[scope].depth) == scope;
    }

    /// Never gives out the ids that a later state of these blocks added.
    void retire_ids_of(const Nesting& later) {
        while (rows_.size() < later.rows_.size()) rows_.add({});
    }

private:
    Table<BlockId, Row> rows_;
};

}  // namespace graft
