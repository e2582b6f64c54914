#pragma once

#include <graft/pattern/capture.hpp>

namespace graft {

template <FixedString Name, class P>
struct Named;
template <class P, class Predicate>
struct Where;
template <std::size_t Index, class P>
struct ResultOf;

/// Says what a pattern expected of `node`. If the match has grown since `before`, the node itself was right. Always
/// false.
template <class M>
[[gnu::cold, gnu::noinline]] bool explain_miss(M& matcher, typename M::Node node, std::size_t before,
                                               std::string_view wanted) {
    const bool entered = matcher.nodes().size() > before;
    return matcher.miss(node, entered ? "an argument is not as the pattern has it for" : "the pattern needs", wanted);
}

/// The operation at the top of a pattern.
template <class P>
[[gnu::cold]] std::string_view head_of(const P& pattern) {
    if constexpr (requires { P::head; }) {
        return P::head;
    } else {
        const Words words = needs_of(pattern).common();
        return words.empty() ? "an operation" : words[0];
    }
}

/// The base of a pattern that matches a node. `Self` has `match_node`, and `Kind`: the type of the node's fields.
template <class Self>
struct NodePattern {
    template <class Names, class M, class Next>
    bool match(M& matcher, typename M::Value value, const Next& next, std::size_t result = 0) const {
        const Self& pattern = static_cast<const Self&>(*this);
        const auto node = matcher.reach(value);
        const std::size_t before = matcher.nodes().size();
        if (matcher.gives(node, result, value) && pattern.template match_node<Names>(matcher, node, next)) return true;
        if constexpr (requires { requires NodeKind<typename Self::Kind>; }) {
            return matcher.explaining && explain_miss(matcher, node, before, kind_info<typename Self::Kind>.name);
        } else if constexpr (requires { M::Model::Dialect::infos[pattern.kind]; }) {
            return matcher.explaining &&
                   explain_miss(matcher, node, before, M::Model::Dialect::infos[pattern.kind].name);
        } else {
            return matcher.explaining && explain_miss(matcher, node, before, head_of(pattern));
        }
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

    /// Stands for another of the node's results than the first.
    template <std::size_t Index>
    [[nodiscard]] constexpr ResultOf<Index, Self> result() const {
        return {{{}, self()}};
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
    static constexpr bool stretches = Stretches<P>;
    template <class D>
    static constexpr Outlines outlines = P::template outlines<D>;

    P inner;

    void needs(Needs& found) const { inner.needs(found); }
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
        return this->inner.template match_node<Names>(matcher, node, [&] {
            if (predicate(matcher.tree().template fields<typename P::Kind>(node))) return next();
            return matcher.miss(node, "the pattern needs other fields in this", kind_info<typename P::Kind>.name);
        });
    }
};

template <std::size_t Index, class P>
struct ResultOf : Refinement<ResultOf<Index, P>, P> {
    static_assert(Index < kind_info<typename P::Kind>.results, "graft: this kind has no such result");

    template <class Names, class M, class Next>
    bool match(M& matcher, typename M::Value value, const Next& next) const {
        return this->inner.template match<Names>(matcher, value, next, Index);
    }

    template <class M, class E>
    typename E::Operand build(const M& match, E& edit) const {
        return this->inner.build(match, edit)[Index];
    }
};

template <class P>
struct Keep : Refinement<Keep<P>, P> {
    static constexpr bool backtracks = true;

    template <class Names, class M, class Next>
    bool match(M& matcher, typename M::Value value, const Next& next) const {
        const std::size_t first = matcher.nodes().size();
        return this->inner.template match<Names>(matcher, value, [&] { return go_on(matcher, first, next); });
    }
    template <class Names, class M, class Next>
    bool match_node(M& matcher, typename M::Node node, const Next& next) const {
        const std::size_t first = matcher.nodes().size();
        return this->inner.template match_node<Names>(matcher, node, [&] { return go_on(matcher, first, next); });
    }

private:
    template <class M, class Next>
    static bool go_on(M& matcher, std::size_t first, const Next& next) {
        const std::size_t before = matcher.kept.size();
        matcher.kept.append(matcher.nodes().from(first));
        if (next()) return true;
        matcher.kept.truncate(before);
        return false;
    }
};

/// Lets these nodes stay if something outside the match, or the replacement, uses them.
template <Pattern P>
constexpr Keep<P> keep(P pattern) {
    return {{{}, pattern}};
}

}  // namespace graft
