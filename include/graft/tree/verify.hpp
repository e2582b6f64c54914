#pragma once

#include <graft/support/flat_map.hpp>
#include <graft/support/result.hpp>
#include <graft/tree/ids.hpp>
#include <graft/tree/queries.hpp>

namespace graft {

template <Tree T>
class Verifier {
    using Node = typename T::Node;

public:
    explicit Verifier(const T& tree) : tree_(tree) {}

    [[gnu::cold]] Result<> run() && {
        std::uint32_t count = 0;
        for (const Node node : all_nodes(tree_)) nodes_.at(node).position = ++count;
        for (const Node node : all_nodes(tree_)) GRAFT_TRY(check_operands(node));
        for (const Node node : all_nodes(tree_)) GRAFT_TRY(check_users(node));
        return {};
    }

private:
    struct NodeFacts {
        /// Counted from 1.
        std::uint32_t position = 0;
        std::uint32_t uses = 0;
    };

    Result<> check_operands(Node node) {
        const KindInfo& info = info_of(tree_, node);
        const std::size_t count = tree_.operand_count(node);
        if (info.operands != variadic && info.operands != count)
            return broken(node, "takes ", info.operands, " operands but has ", count);
        for (std::size_t index = 0; index < count; ++index) {
            const auto operand = tree_.operand(node, index);
            if (!holds(tree_, operand)) return broken(node, "uses an erased node as operand ", index);
            const Node definer = tree_.producer(operand);
            if (!definer) continue;
            if (nodes_[definer].position == 0) return broken(node, "uses an erased node as operand ", index);
            ++nodes_.at(definer).uses;
            if (info.merges || crosses_top_level(tree_, definer, node)) continue;
            if (nodes_[definer].position >= nodes_[node].position)
                return broken(node, "comes before its operand ", index);
            if (!is_in_scope(tree_, definer, tree_.block_of(node)))
                return broken(node, "is outside the block of its operand ", index);
        }
        return {};
    }

    Result<> check_users(Node node) const {
        std::size_t listed = 0;
        for (std::size_t index = 0; index < tree_.result_count(node); ++index) {
            for (const Node user : tree_.users(tree_.result(node, index))) {
                if (nodes_[user].position == 0) return broken(node, "is used by an erased node");
                ++listed;
            }
        }
        if (listed != nodes_[node].uses) return broken(node, "has a wrong list of users");
        return {};
    }

    template <class... Parts>
    tl::unexpected<Error> broken(Node node, const Parts&... what) const {
        return fail(concat("invalid tree: '", info_of(tree_, node).name, "' ", what...), span_of(tree_, node));
    }

    const T& tree_;
    std::conditional_t<std::is_same_v<Node, NodeId>, SideTable<Node, NodeFacts>, FlatMap<Node, NodeFacts>> nodes_;
};

/// Checks operand counts, that each value is defined before its uses and in their scope, and the use lists.
template <Tree T>
Result<> verify(const T& tree) {
    return Verifier<T>{tree}.run();
}

}  // namespace graft
