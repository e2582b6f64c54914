#pragma once

#include <graft/support/id.hpp>

namespace graft {

using NodeId = Id<struct NodeTag>;
using ValueId = Id<struct ValueTag>;
using BlockId = Id<struct BlockTag>;
using UseId = Id<struct UseTag>;

/// A node and its first result share an index.
constexpr ValueId value_of(NodeId node) { return ValueId{node.index}; }

}  // namespace graft
