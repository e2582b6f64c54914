#pragma once

#include <graft/pattern/capture.hpp>

namespace graft {

template <FixedString Name, class P>
struct Named;
template <class P, class Predicate>
struct Where;

/// The base of a pattern that matches a node. `Self` has `match_node`, and `Kind`: the type of the node's fields.
template <class Self>
struct NodePattern {
    template <class Names, class M, class Next>
    bool match(M& matcher, typename M::Value value, const Next& next) const {
        const auto& tree = matcher.tree();
        const auto node = matcher.reach(value);
        if (!node || (M::Model::Dialect::has_many_results && tree.result(node, 0) != original(tree, value)))
            return false;
        return self().template match_node<Names>(matcher, node, next);
    }

    /// Captures the node.
    template <FixedString Name>
    [[nodiscard]] constexpr Named<Name, Self> as(Capture<Name> /*capture*/) const {
        return {{{}, self()}};
    }

    /// Matches only a node whose fields satisfy the predicate.
    template <class Predicate>
    [[nodiscard]] constexpr Where<Self, Predicate> where(Predicate predicate) const {
        return {{{}, self()}, predicate};
    }

private:
    [[nodiscard]] constexpr const Self& self() const { return static_cast<const Self&>(*this); }
};

/// The base of a node pattern that adds something to another.
template <class Self, class P>
struct Refinement : NodePattern<Self> {
    using Kind = typename P::Kind;
    using Bound = typename P::Bound;
    static constexpr std::size_t size = P::size;
    static constexpr bool backtracks = P::backtracks;
    template <class D>
    static constexpr Outlines outlines = P::template outlines<D>;

    P inner;

    void needs(Words& words) const { inner.needs(words); }
};

template <FixedString Name, class P>
struct Named : Refinement<Named<Name, P>, P> {
    using Bound = decltype(Bindings<Binding<Name, typename P::Kind>>{} + typename P::Bound{});

    template <class Names, class M, class Next>
    bool match_node(M& matcher, typename M::Node node, const Next& next) const {
        static_assert(std::is_same_v<typename Names::template KindOf<Name>, typename P::Kind>,
                      "graft: this capture names nodes of two different kinds");
        return this->inner.template match_node<Names>(
            matcher, node, [&] { return matcher.bind_node(Names::template slot<Name>, node) && next(); });
    }
};

template <class P, class Predicate>
struct Where : Refinement<Where<P, Predicate>, P> {
    Predicate predicate;

    template <class Names, class M, class Next>
    bool match_node(M& matcher, typename M::Node node, const Next& next) const {
        return this->inner.template match_node<Names>(
            matcher, node, [&] { return predicate(matcher.tree().template fields<typename P::Kind>(node)) && next(); });
    }
};

}  // namespace graft
