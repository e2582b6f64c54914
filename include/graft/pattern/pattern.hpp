#pragma once

// A pattern is a value whose type has
//     Bound                          the names it binds
//     size, backtracks               how many nodes it names; whether it can match one value in several ways
//     stretches                      only if a match can have more nodes than it names
//     outlines<Dialect>              see outline.hpp
//     match<Names>(matcher, value, next)   calls next() for each way to match, until that returns true
//     match_node<Names>(matcher, node, next)   the same for a node; only such a pattern can be a rule's root
//     needs(found)                   adds the operations that a match must contain
//     build(match, edit)             only if it can also stand in a replacement

#include <boost/hana/basic_tuple.hpp>
#include <concepts>
#include <graft/pattern/bindings.hpp>
#include <graft/pattern/matcher.hpp>
#include <graft/pattern/needs.hpp>
#include <graft/pattern/outline.hpp>

namespace graft {

template <class P>
concept Pattern = requires {
    typename P::Bound;
    { P::size } -> std::convertible_to<std::size_t>;
    { P::backtracks } -> std::convertible_to<bool>;
};

template <class P>
concept Stretches = P::stretches;

template <class M>
struct OperandsOf {
    const M& matcher;
    typename M::Node node;

    typename M::Value operator()(std::size_t index) const { return matcher.tree().operand(node, index); }
};

/// The continuation of a pattern that has no choice to make. Sharing it shares the pattern's code between rules.
struct Matched {
    constexpr bool operator()() const { return true; }
};

/// Matches `patterns[i]` against `value_at(i)` for every i from `Index` on.
template <class Names, std::size_t Index = 0, class... Patterns, class M, class Values, class Next>
bool match_each(const boost::hana::basic_tuple<Patterns...>& patterns, M& matcher, const Values& value_at,
                const Next& next) {
    if constexpr (Index == sizeof...(Patterns)) {
        return next();
    } else {
        const auto& pattern = boost::hana::at_c<Index>(patterns);
        if constexpr (std::remove_cvref_t<decltype(pattern)>::backtracks) {
            return pattern.template match<Names>(matcher, value_at(Index), [&] {
                return match_each<Names, Index + 1>(patterns, matcher, value_at, next);
            });
        } else {
            return pattern.template match<Names>(matcher, value_at(Index), Matched{}) &&
                   match_each<Names, Index + 1>(patterns, matcher, value_at, next);
        }
    }
}

template <class Values>
struct Swapped {
    const Values& value_at;
    std::size_t swap;

    auto operator()(std::size_t index) const { return value_at(index < 2 ? index ^ swap : index); }
};

/// The same, and if `commutes` also with the first two values swapped.
template <class Names, class Patterns, class M, class Values, class Next>
bool match_commuting(const Patterns& patterns, M& matcher, const Values& value_at, bool commutes, const Next& next) {
    const auto mark = matcher.mark();
    for (std::size_t swap = 0; swap <= static_cast<std::size_t>(commutes); ++swap) {
        if (swap == 1 && !matcher.retry(mark)) break;
        if (match_each<Names>(patterns, matcher, Swapped<Values>{value_at, swap}, next)) return true;
    }
    return false;
}

}  // namespace graft
