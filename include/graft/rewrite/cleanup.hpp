#pragma once

// Dead-code and common-subexpression elimination, as passes that `rewrite` takes in place of rules.

#include <cstring>
#include <graft/rewrite/aliasing.hpp>
#include <graft/rewrite/report.hpp>
#include <graft/support/flat_map.hpp>
#include <graft/support/result.hpp>

namespace graft {

/// Erases unused nodes that neither write nor may raise.
struct DeadCode {
    static constexpr std::string_view name = "dead_code";

    template <Tree T>
    Result<Report> run(T& tree, const Options& options) const {
        Buffer<typename T::Node> nodes;
        for (const auto node : all_nodes(tree)) nodes.push_back(node);
        Report report;
        while (!nodes.empty() && report.total < options.stop_after) {
            const auto node = nodes.pop_back();
            const bool stays = has(tree.effects(node), Effects::writes | Effects::raises | Effects::pinned) ||
                               info_of(tree, node).open_blocks;
            if (stays || tree.result_count(node) == 0 || outside_user(tree, node)) continue;
            report.add(name, span_of(tree, node), options);
            unchecked(tree).erase(node);
        }
        return report;
    }
};
inline constexpr DeadCode dead_code;

/// Merges equal nodes of one block, where no write can tell them apart. Fields are compared with `==` if the kind has
/// it, or bytewise if they are integers with no padding; nodes of any other kind are left alone.
struct CommonSubexpressions {
    static constexpr std::string_view name = "common_subexpressions";

    template <Tree T>
    Result<Report> run(T& tree, const Options& options) const {
        using Node = typename T::Node;
        using Code = Id<struct CodeTag>;
        using Link = Id<struct LinkTag>;
        struct Earlier {
            Node node{};
            Link before_it{};
        };
        FlatMap<Code, Link> latest;
        Table<Link, Earlier> earlier;
        const auto twin_of = [&](Node node, Link link) {
            // Fields that cannot be hashed put many nodes in one list, and reading it all would take quadratic time.
            for (int steps = 0; link && steps < 64; ++steps, link = earlier[link].before_it) {
                if (are_equal(tree, earlier[link].node, node)) return earlier[link].node;
            }
            return Node{};
        };

        Report report;
        for (Node node = first_from(tree, tree.body()), next = node; node && report.total < options.stop_after;
             node = next) {
            next = successor(tree, node);
            if (!is_candidate(tree, node)) continue;
            Link& alike = latest.at(Code{hash(tree, node) | 1});
            const Node twin = twin_of(node, alike);
            if (!twin || !can_merge(tree, twin, node)) {
                alike = earlier.add({node, alike});
                continue;
            }
            report.add(name, span_of(tree, node), options);
            for (std::size_t index = 0; index < tree.result_count(node); ++index)
                unchecked(tree).replace_uses(tree.result(node, index), tree.result(twin, index));
            unchecked(tree).erase(node);
        }
        return report;
    }

private:
    template <class K>
    static constexpr bool bytewise =
        std::has_unique_object_representations_v<K> && !std::is_empty_v<K> && !std::equality_comparable<K>;

    template <Tree T>
    static bool is_candidate(const T& tree, typename T::Node node) {
        const KindInfo& info = info_of(tree, node);
        return tree.kind(node) != T::Dialect::foreign && !has(tree.effects(node), Effects::writes | Effects::pinned) &&
               !info.owns_blocks && !info.merges && tree.result_count(node) > 0;
    }

    template <Tree T>
    static bool can_merge(const T& tree, typename T::Node first, typename T::Node second) {
        if (ImmutableValues<T>) return !has(tree.effects(first), Effects::reads) || !next_writer(tree, first, second);
        return !may_be_written_after(tree, first);
    }

    template <Tree T>
    static std::size_t hash(const T& tree, typename T::Node node) {
        std::size_t code = (std::hash<typename T::Block>{}(tree.block_of(node)) * 1021) + tree.kind(node);
        for (std::size_t index = 0; index < tree.operand_count(node); ++index) {
            const std::size_t operand =
                (std::hash<typename T::Value>{}(tree.operand(node, index)) + 1) * 0x9E3779B97F4A7C15;
            code += (operand ^ (operand >> 29)) * (index < 2 && info_of(tree, node).commutative ? 1 : (2 * index) + 1);
        }
        T::Dialect::visit(tree.kind(node), [&]<class K>(std::type_identity<K>) {
            if constexpr (bytewise<K>) {
                const K& fields = tree.template fields<K>(node);
                code += std::hash<std::string_view>{}({reinterpret_cast<const char*>(&fields), sizeof fields});
            } else if constexpr (requires(const K& fields) { std::hash<K>{}(fields); }) {
                code += std::hash<K>{}(tree.template fields<K>(node));
            }
        });
        return (code * 0x9E3779B97F4A7C15) >> 32;
    }

    template <Tree T>
    static bool are_equal(const T& tree, typename T::Node a, typename T::Node b) {
        const std::size_t count = tree.operand_count(a);
        if (tree.kind(a) != tree.kind(b) || tree.block_of(a) != tree.block_of(b) || count != tree.operand_count(b))
            return false;
        const bool swapped = count >= 2 && info_of(tree, a).commutative && tree.operand(a, 0) != tree.operand(b, 0);
        for (std::size_t index = 0; index < count; ++index) {
            if (tree.operand(a, index) != tree.operand(b, swapped && index < 2 ? 1 - index : index)) return false;
        }
        bool equal = false;
        T::Dialect::visit(tree.kind(a), [&]<class K>(std::type_identity<K>) {
            if constexpr (std::equality_comparable<K>) {
                equal = tree.template fields<K>(a) == tree.template fields<K>(b);
            } else if constexpr (bytewise<K>) {
                const K& first = tree.template fields<K>(a);
                const K& second = tree.template fields<K>(b);
                equal = std::memcmp(&first, &second, sizeof first) == 0;
            } else {
                equal = std::is_empty_v<K>;
            }
        });
        return equal;
    }
};
inline constexpr CommonSubexpressions common_subexpressions;

}  // namespace graft
