#pragma once

#include <boost/hana/unpack.hpp>
#include <graft/pattern/node_pattern.hpp>

namespace graft {

namespace detail {
template <class P>
struct KindMatched {
    using type = AnyNode;
};
template <class P>
    requires requires { typename P::Kind; }
struct KindMatched<P> {
    using type = typename P::Kind;
};
}  // namespace detail

template <class First, class... Others>
struct Either : NodePattern<Either<First, Others...>> {
    using Kind = std::conditional_t<
        (std::is_same_v<typename detail::KindMatched<First>::type, typename detail::KindMatched<Others>::type> && ...),
        typename detail::KindMatched<First>::type, AnyNode>;
    using Bound =
        typename BindingsOf<First, Others...>::template Among<typename First::Bound, typename Others::Bound...>;
    static constexpr std::size_t size = std::max({First::size, Others::size...});
    static constexpr bool backtracks = true;
    static constexpr bool stretches = (Stretches<First> || ... || Stretches<Others>);
    template <class D>
    static constexpr Outlines outlines = [] {
        Outlines rows;
        for (const Outlines& each : {First::template outlines<D>, Others::template outlines<D>...}) rows.add(each);
        return rows;
    }();

    boost::hana::basic_tuple<First, Others...> alternatives;

    template <class Names, class M, class Next>
    bool match(M& matcher, typename M::Value value, const Next& next) const {
        return any(matcher, [&](const auto& each) { return each.template match<Names>(matcher, value, next); });
    }
    template <class Names, class M, class Next>
    bool match_node(M& matcher, typename M::Node node, const Next& next) const {
        return any(matcher, [&](const auto& each) { return each.template match_node<Names>(matcher, node, next); });
    }

    void needs(Needs& found) const {
        boost::hana::unpack(alternatives, [&](const auto& first, const auto&... others) {
            Needs some = needs_of(first);
            (some.allow(needs_of(others)), ...);
            found.add(some);
        });
    }

private:
    template <class M, class Try>
    bool any(M& matcher, const Try& attempt) const {
        const auto mark = matcher.mark();
        return boost::hana::unpack(
            alternatives, [&](const auto&... each) { return ((matcher.retry(mark) && attempt(each)) || ...); });
    }
};

/// Whichever of these lets the whole rule apply; the first is tried first.
template <Pattern... Alternatives>
constexpr Either<Alternatives...> either(Alternatives... alternatives) {
    return {{}, boost::hana::basic_tuple<Alternatives...>{alternatives...}};
}

/// `step(inner)`, or else `inner` alone.
template <class Step, Pattern P>
constexpr auto maybe(Step step, P inner) {
    return either(step(inner), inner);
}

}  // namespace graft
