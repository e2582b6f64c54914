#pragma once

#include <graft/tree/edit.hpp>
#include <graft/tree/ids.hpp>
#include <unordered_map>
#include <vector>

namespace graft {

/// A replacement for a SymbolTree: one `Fused` node whose operands are the inputs of the match. Its block has an
/// `Argument` for each, the matched nodes themselves, and a `Yield` of the roots' results.
template <NodeKind Fused, NodeKind Argument, NodeKind Yield>
struct Outlining {
    static_assert(kind_info<Fused>.sealed, "graft: a fused node needs SealedBlocks, or its block would match again");

    template <class M, class T>
    Draft<ValueId> operator()(const M& /*match*/, Edit<T>& edit) const {
        const T& tree = edit.tree();
        Fused fused{};
        if constexpr (kind_info<Fused>.results == variadic) {
            fused.result_count = 0;
            for (const NodeId root : edit.roots) fused.result_count += tree.result_count(root);
        }
        NodeSet<ValueId> inputs;
        for (const NodeId node : in_order(edit)) {
            if (first_block(tree, node)) return edit.decline("a node that owns blocks cannot be outlined");
            for (std::size_t index = 0; index < tree.operand_count(node); ++index) {
                if (!edit.removes(tree.producer(tree.operand(node, index)))) inputs.add(tree.operand(node, index));
            }
        }
        edit.dispose = fill<T>;
        return edit.add(fused, std::vector<Draft<ValueId>>{inputs.begin(), inputs.end()});
    }

private:
    template <class T>
    static std::vector<NodeId> in_order(const Edit<T>& edit) {
        std::vector<NodeId> nodes{edit.removed.begin(), edit.removed.end()};
        std::sort(nodes.begin(), nodes.end(), [&](NodeId a, NodeId b) { return edit.tree().before(a, b); });
        return nodes;
    }

    template <class T>
    static void fill(const Edit<T>& edit, NodeId fused) {
        auto& tree = unchecked(edit.tree());
        const std::vector<NodeId> nodes = in_order(edit);
        const Place end{tree.add_block(fused)};
        std::unordered_map<ValueId, ValueId> inside;
        for (std::size_t index = 0; index < tree.operand_count(fused); ++index) {
            inside[tree.operand(fused, index)] = value_of(tree.insert(end, Argument{}, {}));
        }
        // Uses of the roots were given to the fused node, also those within the match.
        std::vector<ValueId> results;
        edit.any_substitution([&](NodeId /*root*/, ValueId old, Draft<ValueId> substitute) {
            inside[tree.result(fused, substitute.result)] = results.emplace_back(old);
            return false;
        });
        for (const NodeId node : nodes) {
            tree.move(node, end);
            for (std::size_t index = 0; index < tree.operand_count(node); ++index) {
                if (const auto found = inside.find(tree.operand(node, index)); found != inside.end())
                    tree.set_operand(node, index, found->second);
            }
        }
        tree.insert(end, Yield{}, results);
    }
};

template <NodeKind Fused, NodeKind Argument, NodeKind Yield>
inline constexpr Outlining<Fused, Argument, Yield> outline{};

}  // namespace graft
