#pragma once

// Questions about any Tree. Where a model has a member of the same name, it gives the answer.

#include <graft/support/chain.hpp>
#include <graft/support/span.hpp>
#include <graft/tree/concept.hpp>
#include <graft/tree/node_set.hpp>

namespace graft {

template <class T>
constexpr const KindInfo& info_of(const T& tree, typename T::Node node) {
    return T::Dialect::infos[tree.kind(node)];
}

/// Whether there is a node, and it is of one of these kinds.
template <NodeKind... Kinds, class T>
bool is(const T& tree, typename T::Node node) {
    return node && ((tree.kind(node) == T::Dialect::template id<Kinds>) || ...);
}

/// A model whose values no node can change in place says `static constexpr bool immutable_values = true`.
template <class T>
concept ImmutableValues = T::immutable_values;

/// A model whose dialect writes nothing may still hold foreign nodes that do, unless it says `may_write = false`.
template <class T>
concept MayWrite = !requires { requires !T::may_write; };

/// Abilities that only some rewrites need: moving a node before another, and changing one operand.
template <class T>
concept CanMove = requires(T& tree, typename T::Node node) { unchecked(tree).move(node, node); };
template <class T>
concept CanSetOperand =
    requires(T& tree, typename T::Node node, typename T::Value value) { unchecked(tree).set_operand(node, 0, value); };

/// Whether a node, a value or a block is there. A model that cannot tell is believed.
template <class T, Reference R>
bool holds(const T& tree, R reference) {
    if constexpr (requires { tree.holds(reference); }) {
        return tree.holds(reference);
    } else {
        return static_cast<bool>(reference);
    }
}

/// While the result lives, a tree that checks its edits refuses them. It turns false if that tree goes.
template <class T>
auto freeze(const T& tree) {
    if constexpr (requires { tree.freeze(); }) {
        return tree.freeze();
    } else {
        return std::true_type{};
    }
}

template <class T>
Span span_of(const T& tree, typename T::Node node) {
    if constexpr (requires { tree.span(node); }) {
        return tree.span(node);
    } else {
        return {};
    }
}

template <class T>
bool is_used(const T& tree, typename T::Value value) {
    auto users = tree.users(value);
    return users.begin() != users.end();
}

/// None unless the value is used exactly once.
template <class T>
typename T::Node only_user(const T& tree, typename T::Value value) {
    auto users = tree.users(value);
    auto use = users.begin();
    if (use == users.end()) return {};
    const typename T::Node user = *use;
    ++use;
    return use == users.end() ? user : typename T::Node{};
}

template <class T>
bool has_users(const T& tree, typename T::Node node) {
    for (std::size_t index = 0; index < tree.result_count(node); ++index) {
        if (is_used(tree, tree.result(node, index))) return true;
    }
    return false;
}

template <class T>
bool is_copy(const T& tree, typename T::Node node) {
    return T::Dialect::has_copies && node && info_of(tree, node).transparent;
}

template <class T>
bool is_merge(const T& tree, typename T::Node node) {
    return T::Dialect::has_merges && info_of(tree, node).merges;
}

/// A pattern looks through this many copies in a row, so that a long chain of them does not take quadratic time.
inline constexpr int max_copies = 64;

/// The value that `value` is a copy of.
template <class T>
typename T::Value original(const T& tree, typename T::Value value) {
    for (int copies = 0; copies < max_copies && is_copy(tree, tree.producer(value)); ++copies) {
        value = tree.operand(tree.producer(value), 0);
    }
    return value;
}

template <class T>
bool same_value(const T& tree, typename T::Value a, typename T::Value b) {
    if constexpr (requires { tree.same_value(a, b); }) {
        return tree.same_value(a, b);
    } else {
        return original(tree, a) == original(tree, b);
    }
}

/// The first node after `from`, in its block, that may write; one at or after `limit` does not count.
template <class T>
typename T::Node next_writer(const T& tree, typename T::Node from, typename T::Node limit) {
    if constexpr (!MayWrite<T>) {
        return {};
    } else if constexpr (requires { tree.next_writer(from, limit); }) {
        return tree.next_writer(from, limit);
    } else {
        for (auto node = tree.next(from); node && node != limit; node = tree.next(node)) {
            if (has(tree.effects(node), Effects::writes)) return node;
        }
        return {};
    }
}

template <class T>
typename T::Block first_block(const T& tree, typename T::Node node) {
    if constexpr (T::Dialect::has_blocks) {
        return tree.first_block(node);
    } else {
        return {};
    }
}

/// The next block of the same owner. Top-level blocks, as a control-flow graph has, have no owner.
template <class T>
typename T::Block next_block(const T& tree, typename T::Block block) {
    if constexpr (requires { tree.next_block(block); }) {
        return tree.next_block(block);
    } else {
        return {};
    }
}

template <class T>
typename T::Node owner(const T& tree, typename T::Block block) {
    if constexpr (T::Dialect::has_blocks) {
        return tree.owner(block);
    } else {
        return {};
    }
}

/// The first node of `block` or of a later block of its owner.
template <class T>
typename T::Node first_from(const T& tree, typename T::Block block) {
    while (block && !tree.first(block)) block = next_block(tree, block);
    return block ? tree.first(block) : typename T::Node{};
}

/// The node that follows `node` and all that it owns, in program order.
template <class T>
typename T::Node skip(const T& tree, typename T::Node node) {
    for (; node; node = owner(tree, tree.block_of(node))) {
        if (const auto next = tree.next(node)) return next;
        if (const auto next = first_from(tree, next_block(tree, tree.block_of(node)))) return next;
    }
    return {};
}

/// The next node in program order, entering blocks.
template <class T>
typename T::Node successor(const T& tree, typename T::Node node) {
    if (const auto inner = first_from(tree, first_block(tree, node))) return inner;
    const auto next = tree.next(node);
    return next ? next : skip(tree, node);
}

/// Whether `inner` is `outer`, or lies in its blocks.
template <class T>
bool is_within(const T& tree, typename T::Node inner, typename T::Node outer) {
    if constexpr (requires { tree.is_within(inner, outer); }) {
        return tree.is_within(inner, outer);
    } else {
        while (inner && inner != outer) inner = owner(tree, tree.block_of(inner));
        return inner == outer;
    }
}

/// Whether a node in `block` can see the values of `definer`, leaving order aside.
template <class T>
bool is_in_scope(const T& tree, typename T::Node definer, typename T::Block block) {
    if constexpr (requires { tree.sees(block, definer); }) {
        return tree.sees(block, definer);
    } else {
        auto home = tree.block_of(definer);
        for (auto outer = owner(tree, home); outer && info_of(tree, outer).open_blocks; outer = owner(tree, home))
            home = tree.block_of(outer);
        if (!owner(tree, home)) return true;
        while (block != home && owner(tree, block)) block = tree.block_of(owner(tree, block));
        return block == home;
    }
}

/// Whether two nodes are in different blocks of a control-flow graph, whose order says nothing of which runs first.
template <class T>
bool crosses_top_level(const T& tree, typename T::Node a, typename T::Node b) {
    return tree.block_of(a) != tree.block_of(b) && next_block(tree, tree.body());
}

/// Whether values of the node's blocks can have users outside it.
template <class T>
bool may_leak(const T& tree, typename T::Node node) {
    return first_block(tree, node) && (T::Dialect::has_merges || info_of(tree, node).open_blocks);
}

/// A node outside `node`, and not `excused`, that uses a value of its blocks.
template <class T, class Excused>
typename T::Node user_outside(const T& tree, typename T::Node node, Excused excused) {
    if (!may_leak(tree, node)) return {};
    NodeSet<typename T::Node> inside;
    for (auto inner = node, end = skip(tree, node); inner != end; inner = successor(tree, inner)) inside.add(inner);
    for (const auto inner : std::span{inside}.subspan(1)) {
        for (std::size_t index = 0; index < tree.result_count(inner); ++index) {
            for (const typename T::Node user : tree.users(tree.result(inner, index))) {
                if (!inside.contains(user) && !excused(user)) return user;
            }
        }
    }
    return {};
}

/// A node outside `node` that uses a result of it or a value of its blocks, and so keeps it from being erased.
template <class T>
typename T::Node outside_user(const T& tree, typename T::Node node) {
    for (std::size_t index = 0; index < tree.result_count(node); ++index) {
        for (const typename T::Node user : tree.users(tree.result(node, index))) {
            if (!is_within(tree, user, node)) return user;
        }
    }
    return user_outside(tree, node, [](auto /*user*/) { return false; });
}

namespace detail {
template <class T, class Link, Link (*Step)(const T&, Link)>
struct Steps {
    const T* tree = nullptr;
    [[nodiscard]] Link next(Link link) const { return Step(*tree, link); }
    [[nodiscard]] Link get(Link link) const { return link; }
};
template <class T>
typename T::Node next_node(const T& tree, typename T::Node node) {
    return tree.next(node);
}
template <class T, class Link, Link (*Step)(const T&, Link)>
using Walk = Chain<Link, Steps<T, Link, Step>>;
}  // namespace detail

/// The nodes of one block.
template <class T>
auto nodes_in(const T& tree, typename T::Block block) {
    return detail::Walk<T, typename T::Node, detail::next_node<T>>{tree.first(block), {&tree}};
}

/// Every node in program order, nested ones too.
template <class T>
auto all_nodes(const T& tree) {
    return detail::Walk<T, typename T::Node, successor<T>>{first_from(tree, tree.body()), {&tree}};
}

template <class T>
auto blocks_of(const T& tree, typename T::Node node) {
    return detail::Walk<T, typename T::Block, next_block<T>>{first_block(tree, node), {&tree}};
}

}  // namespace graft
