#pragma once

// Words for replacements: `object.name`, `object[index]` and `(a, b)`.

#include <graft/pattern/op.hpp>
#include <graft/python/words/literal.hpp>

namespace graft::py {
inline namespace words {

template <FixedString Name, class P>
struct Attr {
    using Bound = typename P::Bound;
    static constexpr std::size_t size = 1;
    static constexpr bool backtracks = false;

    P object;

    template <class M>
    Draft<ValueId> build(const M& match, Edit<Module>& edit) const {
        return edit.add(Attribute{{}, edit.tree().source.symbols.intern(Name.view())}, object.build(match, edit));
    }
};

template <FixedString Name, Pattern P>
constexpr Attr<Name, P> attr(P object) {
    return {object};
}

template <Pattern P, Word Index>
constexpr auto item(P object, Index index) {
    return op<Subscript>(object, word(index));
}

template <Word... Elements>
constexpr auto tuple(Elements... elements) {
    return op<Tuple>(word(elements)...);
}

}  // namespace words
}  // namespace graft::py
