#pragma once

// Lazy range-v3 views of any Tree. They are apart from graft.hpp because range-v3 is slow to compile.
// A SymbolTree cannot be edited while a view of it exists. The view of what a tree does not hold is empty.

#include <graft/tree/queries.hpp>
#include <optional>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/indices.hpp>
#include <range/v3/view/subrange.hpp>
#include <range/v3/view/transform.hpp>

namespace graft::views {

namespace detail {

/// Walks a range of a frozen tree, and comes to its end at once if the tree goes.
template <class Frozen, class Iterator>
class Cursor {
public:
    using value_type = std::remove_cvref_t<decltype(*std::declval<Iterator>())>;
    using difference_type = std::ptrdiff_t;
    using iterator_category = std::forward_iterator_tag;

    Cursor() = default;
    Cursor(const Frozen& frozen, Iterator first, Iterator end) : frozen_(frozen), rest_({first, end}) {}

    value_type operator*() const { return *rest_->first; }
    Cursor& operator++() {
        if (frozen_) ++rest_->first;
        return *this;
    }
    Cursor operator++(int) {
        Cursor before = *this;
        ++*this;
        return before;
    }
    bool operator==(const Cursor& other) const {
        return is_done() ? other.is_done() : !other.is_done() && rest_->first == other.rest_->first;
    }

private:
    [[nodiscard]] bool is_done() const { return !frozen_ || !rest_ || rest_->first == rest_->second; }

    Frozen frozen_{};
    std::optional<std::pair<Iterator, Iterator>> rest_;
};

template <class T, class Make>
auto view_if(bool is_held, const T& tree, Make make) {
    using Walk = Cursor<decltype(freeze(tree)), decltype(make().begin())>;
    if (!is_held) return ranges::make_subrange(Walk{}, Walk{});
    const auto all = make();
    return ranges::make_subrange(Walk{freeze(tree), all.begin(), all.end()}, Walk{});
}

}  // namespace detail

/// Every node in program order, nested ones too.
template <Tree T>
auto nodes(const T& tree) {
    return detail::view_if(true, tree, [&] { return all_nodes(tree); });
}

template <Tree T>
auto nodes(const T& tree, typename T::Block block) {
    return detail::view_if(holds(tree, block), tree, [&] { return nodes_in(tree, block); });
}

template <NodeKind... Kinds, Tree T>
auto nodes_of(const T& tree) {
    return nodes(tree) | ranges::views::filter([&tree](typename T::Node node) { return is<Kinds...>(tree, node); });
}

template <Tree T>
auto operands(const T& tree, typename T::Node node) {
    return detail::view_if(holds(tree, node), tree, [&] { return ranges::views::indices(tree.operand_count(node)); }) |
           ranges::views::transform([&tree, node](std::size_t index) { return tree.operand(node, index); });
}

template <Tree T>
auto users(const T& tree, typename T::Value value) {
    return detail::view_if(holds(tree, value), tree, [&] { return tree.users(value); });
}

}  // namespace graft::views
