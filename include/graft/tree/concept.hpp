#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <graft/tree/dialect.hpp>

namespace graft {

/// An opaque reference into a tree, such as an id or a pointer. Default-constructed, it is false and means none.
template <class H>
concept Reference = std::regular<H> && std::is_trivially_copyable_v<H> && std::constructible_from<bool, H> &&
                    requires(H handle) { std::hash<H>{}(handle); };

/// The tree whose edits take bare references and trust them. A tree that checks its edits names that as `Unchecked`.
template <class T>
auto& unchecked(T& tree) {
    if constexpr (requires { typename T::Unchecked; }) {
        return static_cast<typename T::Unchecked&>(tree);
    } else {
        return tree;
    }
}

/// All that the matcher and the driver need of a graph. A model also has, for each kind K that its rules name,
///     fields<K>(node) -> K, or a reference to one
///     insert(Node before, K fields, std::span<const Value> operands) -> Node
/// and may have the members that queries.hpp and edit.hpp ask for.
template <class T>
concept Tree = Reference<typename T::Node> && Reference<typename T::Value> && Reference<typename T::Block> &&
               requires(T& tree, const T& view, typename T::Node node, typename T::Value value, typename T::Block block,
                        std::size_t index) {
                   typename T::Dialect;
                   { view.size() } -> std::convertible_to<std::size_t>;
                   { view.body() } -> std::same_as<typename T::Block>;
                   { view.first(block) } -> std::same_as<typename T::Node>;
                   { view.next(node) } -> std::same_as<typename T::Node>;
                   { view.block_of(node) } -> std::same_as<typename T::Block>;
                   { view.before(node, node) } -> std::same_as<bool>;
                   { view.kind(node) } -> std::same_as<KindId>;
                   { view.effects(node) } -> std::same_as<Effects>;
                   { view.operand_count(node) } -> std::convertible_to<std::size_t>;
                   { view.operand(node, index) } -> std::same_as<typename T::Value>;
                   { view.result_count(node) } -> std::convertible_to<std::size_t>;
                   { view.result(node, index) } -> std::same_as<typename T::Value>;
                   { view.producer(value) } -> std::same_as<typename T::Node>;
                   { *view.users(value).begin() } -> std::convertible_to<typename T::Node>;
                   unchecked(tree).replace_uses(value, value);
                   unchecked(tree).erase(node);
               };

}  // namespace graft
