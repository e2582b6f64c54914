#pragma once

#include <graft/anf/dialect.hpp>
#include <graft/rewrite/report.hpp>
#include <graft/tree/edit.hpp>
#include <graft/tree/symbol_tree.hpp>
#include <memory>

namespace graft::anf {

struct Origin {
    Span span{};
    /// The variable that first held the value, or what a block is for.
    Symbol name{};
    /// The path of its layer.
    Symbol scope{};
};

/// What a `def` or a `lambda` says besides its parameters. The last two are spellings.
struct Signature {
    Symbol name{};
    Symbol qualified_name{};
    Symbol docstring{};
    Symbol returns{};
};

/// Says that a function stays as it was, because it has `what` at `obstacle`.
inline Refusal refusal(const Lines& lines, std::string_view function, Span span, std::string_view what, Span obstacle) {
    const Position at = lines.locate(obstacle.begin);
    return {.rule = "anf",
            .reason = Reason::declined,
            .message = concat("'", function, "' is not lowered: it has ", what, " at ", at.line, ':', at.column),
            .span = span,
            .position = lines.locate(span.begin),
            .obstacle = obstacle,
            .obstacle_position = at};
}

/// The lowered functions of one file, as the nodes of the top-level block. A function's free flags are the attributes
/// of its note.
class Module : public Graph<Functional> {
public:
    /// Values are references. What can change is behind them, and every node that looks there says so.
    static constexpr bool immutable_values = true;

    std::shared_ptr<const std::string> text;
    Symbols symbols;
    SideTable<NodeId, Origin> origins;
    /// By the function's block.
    SideTable<BlockId, Signature> signatures;
    /// The functions that were not lowered.
    std::vector<Refusal> refusals;

    [[nodiscard]] Lines lines() const { return Lines{*text}; }
    [[nodiscard]] Span span(NodeId node) const { return origins[node].span; }
    [[nodiscard]] NodeId source_of(NodeId node, std::size_t index) const { return producer(operand(node, index)); }
    [[nodiscard]] Signature signature(NodeId function) const { return signatures[first_block(function)]; }

    [[nodiscard]] bool has_role(NodeId node, Role role) const {
        return is<Function>(*this, node) && fields<Function>(node).role == role;
    }
    /// A Function that is a value of the program, and not a piece of another.
    [[nodiscard]] bool is_closure(NodeId node) const {
        return is<Function>(*this, node) && fields<Function>(node).role != Role::block;
    }
    static constexpr bool is_end_kind(KindId kind) { return kind >= id<Jump> && kind <= id<Fail>; }
    [[nodiscard]] bool is_end(NodeId node) const { return node && is_end_kind(kind(node)); }

    [[nodiscard]] std::vector<NodeId> parameters(NodeId function) const {
        std::vector<NodeId> all;
        for (NodeId node = first(first_block(function)); is<Parameter>(*this, node); node = next(node))
            all.push_back(node);
        return all;
    }

    /// A closure and the blocks that it is made of, without those of the closures in it.
    [[nodiscard]] std::vector<NodeId> pieces(NodeId closure) const {
        std::vector<NodeId> all{closure};
        for (std::size_t index = 0; index < all.size(); ++index) {
            for (const NodeId node : nodes_in(*this, first_block(all[index]))) {
                if (has_role(node, Role::block)) all.push_back(node);
            }
        }
        return all;
    }

    /// Visits a node and all that is in it, in program order.
    template <class Visit>
    void for_each_in(NodeId root, Visit visit) const {
        for (NodeId node = root, end = skip(*this, root); node != end; node = successor(*this, node)) visit(node);
    }

    template <NodeKind K>
    NodeId put(Place place, K fields, std::span<const ValueId> operands, const Origin& origin) {
        const NodeId node = insert(place, fields, operands);
        origins.at(node) = origin;
        return node;
    }

    template <class M>
    [[nodiscard]] std::string_view veto(const Edit<M>& edit) const {
        const auto staged = edit.staged();
        const auto ends =
            std::count_if(staged.begin(), staged.end(), [](const auto& node) { return is_end_kind(node.kind); });
        const bool fits = is_end(edit.root()) ? ends == 1 && is_end_kind(staged.back().kind) : ends == 0;
        return fits || edit.dispose != nullptr ? "" : "a function must end in exactly one jump, return or raise";
    }

    void inherit(NodeId heir, std::span<const NodeId> fused, std::string_view rule, bool gives_result) {
        Graph::inherit(heir, fused, rule, gives_result);
        Origin origin = origins[fused.front()];
        if (!gives_result) origin.name = {};
        origins.at(heir) = origin;
    }
};

}  // namespace graft::anf
