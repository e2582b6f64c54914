#pragma once

#include <boost/hana/unpack.hpp>
#include <graft/pattern/node_pattern.hpp>
#include <graft/pattern/siblings.hpp>

namespace graft {

template <class First, class... Others>
struct Roots {
    using Bound = BindingsOf<First, Others...>;
    static constexpr std::size_t size = (First::size + ... + Others::size);
    static constexpr bool backtracks = true;
    template <class D>
    static constexpr Outlines outlines = First::template outlines<D>;

    First first;
    boost::hana::basic_tuple<Others...> others;

    template <class Names, class M, class Next>
    bool match_node(M& matcher, typename M::Node node, const Next& next) const {
        return first.template match_node<Names>(matcher, node, [&] { return match_others<Names, 0>(matcher, next); });
    }

    void needs(Needs& found) const {
        first.needs(found);
        boost::hana::unpack(others, [&](const auto&... other) { (other.needs(found), ...); });
    }

    /// In a replacement: what stands for each root.
    template <class M, class E>
    typename E::Operand build(const M& match, E& edit) const {
        return boost::hana::unpack(others, [&](const auto&... other) {
            return edit.results({first.build(match, edit), other.build(match, edit)...});
        });
    }

private:
    template <class Names, std::size_t Index, class M, class Next>
    bool match_others(M& matcher, const Next& next) const {
        if constexpr (Index == sizeof...(Others)) {
            return next();
        } else {
            return match_root<Names>(boost::hana::at_c<Index>(others), matcher, [&](typename M::Node root) {
                auto& roots = matcher.more_roots;
                if (root == matcher.nodes()[0] || std::find(roots.begin(), roots.end(), root) != roots.end())
                    return false;
                roots.push_back(root);
                if (match_others<Names, Index + 1>(matcher, next)) return true;
                roots.pop_back();
                return false;
            });
        }
    }

    template <class Names, FixedString Name, class M, class Take>
    static bool match_root(Capture<Name> /*capture*/, M& matcher, const Take& take) {
        static_assert(!std::is_void_v<typename Names::template KindOf<Name>>,
                      "graft: a root must be a node, and this capture is a value");
        return matcher.is_bound(Names::template slot<Name>) && take(matcher.node(Names::template slot<Name>));
    }

    template <class Names, class P, class M, class Take>
    static bool match_root(const P& pattern, M& matcher, const Take& take) {
        const auto mark = matcher.mark();
        const auto matches = [&](typename M::Node node) {
            if (pattern.template match_node<Names>(matcher, node, [&] { return take(node); })) return true;
            matcher.start_over(mark);
            return false;
        };
        constexpr std::uint64_t sure = P::Bound::template slots_in<Names>(true);
        constexpr std::uint64_t shared =
            P::Bound::template slots_in<Names>(false) | (~std::uint64_t{0} << max_captures);
        return SiblingSearch<typename M::Model>{matcher, Stretches<P> ? SIZE_MAX : P::size, matches}.run(shared, sure);
    }
};

/// A pattern whose roots are all replaced. One after the first is the capture of a node that is matched already, or a
/// pattern that shares a capture with what comes before it.
template <Pattern First, Pattern... Others>
constexpr Roots<First, Others...> roots(First first, Others... others) {
    return {first, boost::hana::basic_tuple<Others...>{others...}};
}

}  // namespace graft
