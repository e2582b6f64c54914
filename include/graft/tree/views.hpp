#pragma once

// Lazy range-v3 views of any Tree. They are apart from graft.hpp because range-v3 is slow to compile.

#include <graft/tree/queries.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/indices.hpp>
#include <range/v3/view/subrange.hpp>
#include <range/v3/view/transform.hpp>

namespace graft::views {

/// Every node in program order, nested ones too.
template <Tree T>
auto nodes(const T& tree) {
    const auto all = all_nodes(tree);
    return ranges::make_subrange(all.begin(), all.end());
}

template <Tree T>
auto nodes(const T& tree, typename T::Block block) {
    const auto all = nodes_in(tree, block);
    return ranges::make_subrange(all.begin(), all.end());
}

template <NodeKind... Kinds, Tree T>
auto nodes_of(const T& tree) {
    return nodes(tree) | ranges::views::filter([&tree](typename T::Node node) { return is<Kinds...>(tree, node); });
}

template <Tree T>
auto operands(const T& tree, typename T::Node node) {
    return ranges::views::indices(tree.operand_count(node)) |
           ranges::views::transform([&tree, node](std::size_t index) { return tree.operand(node, index); });
}

template <Tree T>
auto users(const T& tree, typename T::Value value) {
    const auto all = tree.users(value);
    return ranges::make_subrange(all.begin(), all.end());
}

}  // namespace graft::views
