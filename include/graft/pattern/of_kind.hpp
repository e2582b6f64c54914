#pragma once

#include <boost/hana/unpack.hpp>
#include <graft/pattern/node_pattern.hpp>

namespace graft {

/// The indices of these patterns if none has a choice to make; they are then matched in a row, which is quicker.
template <class... Inputs>
using PlainIndices = std::make_index_sequence<(Inputs::backtracks || ...) ? 0 : sizeof...(Inputs)>;

/// Makes `node`, which is of the right kind, part of the match, and matches its operands.
template <class Names, bool Commutes, class Inputs, class M, class Next, std::size_t... Index>
bool match_operands(const Inputs& inputs, M& matcher, typename M::Node node, const Next& next,
                    std::index_sequence<Index...> /*plain*/ = {}) {
    matcher.consume(node);
    if constexpr (Commutes) {
        return match_commuting<Names>(inputs, matcher, OperandsOf<M>{matcher, node}, true, next);
    } else if constexpr (sizeof...(Index) == 0) {
        return match_each<Names>(inputs, matcher, OperandsOf<M>{matcher, node}, next);
    } else {
        return (boost::hana::at_c<Index>(inputs).template match<Names>(matcher, matcher.tree().operand(node, Index),
                                                                       Matched{}) &&
                ...) &&
               next();
    }
}

/// An Op whose kind is data and not part of its type. Rules that differ only in their kinds then share one matcher,
/// which is most of what a large rule set would cost to compile.
template <bool Commutes, class... Inputs>
struct OfKind : NodePattern<OfKind<Commutes, Inputs...>> {
    static constexpr bool only_kinds = true;
    static constexpr bool backtracks = (Commutes || ... || Inputs::backtracks);

    KindId kind;
    boost::hana::basic_tuple<Inputs...> inputs;

    template <class Names, class M, class Next>
    bool match_node(M& matcher, typename M::Node node, const Next& next) const {
        return matcher.tree().kind(node) == kind &&
               match_operands<Names, Commutes>(inputs, matcher, node, next, PlainIndices<Inputs...>{});
    }
};

template <bool Commutes, class... Inputs>
constexpr OfKind<Commutes, Inputs...> of_kind(KindId kind, const Inputs&... inputs) {
    return {{}, kind, boost::hana::basic_tuple<Inputs...>{inputs...}};
}

/// A pattern of nothing but captures and nodes of fixed arity has `without_kinds<Dialect>`: itself, made of OfKind.
template <class P>
concept OnlyKinds = P::only_kinds;

}  // namespace graft
