#pragma once

// Words that say something about one operand.

#include <graft/python/words/literal.hpp>

namespace graft::py {
inline namespace words {

template <class P>
struct Wrapping {
    using Bound = typename P::Bound;
    static constexpr std::size_t size = P::size;
    static constexpr bool backtracks = P::backtracks;
    template <class D>
    static constexpr Outlines outlines{any_kind};

    P inner;

    template <class Names, class Next>
    bool match(Matcher<Module>& matcher, ValueId value, const Next& next) const {
        return inner.template match<Names>(matcher, value, next);
    }
    void needs(Words& words) const { inner.needs(words); }
};

template <FixedString Name, class P>
struct Kw : Wrapping<P> {
    static constexpr std::string_view keyword = Name.view();

    template <class M>
    Draft<ValueId> build(const M& match, Edit<Module>& edit) const {
        return edit.add(Keyword{{}, edit.tree().source.symbols.intern(keyword)}, this->inner.build(match, edit));
    }
};

/// The argument for this parameter. It matches however it is passed, and is written as a keyword.
template <FixedString Name, Word T>
constexpr Kw<Name, WordOf<T>> kw(T argument) {
    return {{word(argument)}};
}

template <Sort Needed, class P>
struct OfSort : Wrapping<P> {
    template <class Names, class Next>
    bool match(Matcher<Module>& matcher, ValueId value, const Next& next) const {
        return fits(sort_of(matcher.tree(), value), Needed) && this->inner.template match<Names>(matcher, value, next);
    }
};

/// Does not match a value that is known to be something else.
template <Pattern P>
constexpr OfSort<Sort::tensor, P> tensor(P pattern) {
    return {{pattern}};
}
template <Pattern P>
constexpr OfSort<Sort::number, P> number(P pattern) {
    return {{pattern}};
}

}  // namespace words
}  // namespace graft::py
