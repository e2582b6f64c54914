#pragma once

#include <array>
#include <graft/support/buffer.hpp>
#include <graft/support/chain.hpp>
#include <graft/tree/ids.hpp>

namespace graft {

/// The operands of all nodes. A node's lie side by side, and each is a link in its value's list of uses.
class Uses {
    struct Use {
        ValueId value;
        NodeId user;
        UseId previous;
        UseId next;
    };
    struct Links {
        const Uses* uses = nullptr;
        [[nodiscard]] UseId next(UseId use) const { return uses->rows_[use].next; }
        [[nodiscard]] NodeId get(UseId use) const { return uses->rows_[use].user; }
    };

public:
    [[nodiscard]] ValueId value(UseId use) const { return rows_[use].value; }
    [[nodiscard]] NodeId user(UseId use) const { return rows_[use].user; }
    [[nodiscard]] Chain<UseId, Links> users(UseId head) const { return {head, {this}}; }
    void reserve(std::size_t count) { rows_.reserve(count); }

    UseId allocate(std::size_t count) {
        if (count >= spare_.size() || !spare_[count]) return rows_.extend(count);
        return std::exchange(spare_[count], rows_[spare_[count]].next);
    }
    void release(UseId first, std::size_t count) {
        if (count > 0 && count < spare_.size()) rows_[first].next = std::exchange(spare_[count], first);
    }

    // Row 0 takes the writes to a neighbour that is not there, which spares a branch.
    void link(UseId use, NodeId user, ValueId value, UseId& head) {
        rows_[use] = {value, user, {}, head};
        rows_[head].previous = use;
        head = use;
    }
    void unlink(UseId use, UseId& head) {
        const Use old = rows_[use];
        (old.previous ? rows_[old.previous].next : head) = old.next;
        rows_[old.next].previous = old.previous;
    }

private:
    Table<UseId, Use> rows_;
    /// Released runs, by length.
    std::array<UseId, 9> spare_{};
};

}  // namespace graft
