#pragma once

#include <boost/hana/unpack.hpp>
#include <graft/pattern/node_pattern.hpp>

namespace graft {

/// A node of kind K in a replacement, with fields that `Fields` is or computes from the match.
template <NodeKind K, class Fields, class... Inputs>
struct Make {
    using Bound = BindingsOf<Inputs...>;
    static constexpr std::size_t size = 1;
    static constexpr bool backtracks = false;

    Fields fields;
    boost::hana::basic_tuple<Inputs...> inputs;

    template <class M, class E>
    typename E::Operand build(const M& match, E& edit) const {
        return boost::hana::unpack(inputs, [&](const auto&... input) {
            // Braces build the operands from left to right.
            const std::array<typename E::Operand, sizeof...(Inputs)> operands{input.build(match, edit)...};
            if constexpr (std::is_same_v<Fields, K>) {
                return edit.add(fields, operands);
            } else {
                return edit.add(K{fields(match)}, operands);
            }
        });
    }
};

template <NodeKind K, class... Inputs>
struct Op : NodePattern<Op<K, Inputs...>> {
    static_assert(takes_operands<K>(sizeof...(Inputs)), "graft: wrong number of operands for this kind");

    using Kind = K;
    using Bound = BindingsOf<Inputs...>;
    static constexpr bool commutes = kind_info<K>.commutative && sizeof...(Inputs) >= 2;
    static constexpr std::size_t size = (1 + ... + Inputs::size);
    static constexpr bool backtracks = (commutes || ... || Inputs::backtracks);

    template <class D>
    static constexpr Outlines outlines = [] {
        const Outlines anything{any_kind};
        const Outlines* inputs[] = {&Inputs::template outlines<D>..., &anything, &anything};
        Outlines rows;
        rows.add(D::template id<K>, *inputs[0], *inputs[1]);
        if (commutes) rows.add(D::template id<K>, *inputs[1], *inputs[0]);
        return rows;
    }();

    boost::hana::basic_tuple<Inputs...> inputs;

    template <class Names, class M, class Next>
    bool match_node(M& matcher, typename M::Node node, const Next& next) const {
        const auto& tree = matcher.tree();
        if (!is<K>(tree, node)) return false;
        if (kind_info<K>.operands == variadic && tree.operand_count(node) != sizeof...(Inputs)) return false;
        matcher.consume(node);
        const auto operand = [&](std::size_t index) { return tree.operand(node, index); };
        if constexpr (commutes) {
            return match_commuting<Names>(inputs, matcher, operand, true, next);
        } else {
            return match_each<Names>(inputs, matcher, operand, next);
        }
    }

    void needs(Words& words) const {
        words.push_back(kind_info<K>.name);
        boost::hana::unpack(inputs, [&](const auto&... input) { (input.needs(words), ...); });
    }

    /// In a replacement: the new node's fields, or a function from the match to them.
    template <class Fields>
    [[nodiscard]] constexpr Make<K, Fields, Inputs...> with(Fields fields) const {
        return {fields, inputs};
    }

    template <class M, class E>
    typename E::Operand build(const M& match, E& edit) const {
        return with(K{}).build(match, edit);
    }
};

/// A node of kind K with these operands, in a pattern or in a replacement.
template <NodeKind K, class... Inputs>
constexpr Op<K, Inputs...> op(Inputs... inputs) {
    return {{}, boost::hana::basic_tuple<Inputs...>{inputs...}};
}

}  // namespace graft
