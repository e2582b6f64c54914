#pragma once

#include <graft/support/id.hpp>

namespace graft {

using NodeId = Id<struct NodeTag>;
using ValueId = Id<struct ValueTag>;
using BlockId = Id<struct BlockTag>;
using UseId = Id<struct UseTag>;

/// Where a node goes: before `next`, or at the end of `block`.
struct Place {
    BlockId block;
    NodeId next{};
};

/// A node and its first result share an index.
constexpr ValueId value_of(NodeId node) { return ValueId{node.index}; }

}  // namespace graft
