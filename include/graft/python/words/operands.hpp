#pragma once

// Words that say something about one operand.

#include <graft/pattern/op.hpp>
#include <graft/python/words/literal.hpp>

namespace graft::py {

inline bool assume(Matcher<Module>& matcher, ValueId value, Sort needed, bool narrow, Then next) {
    Module& module = matcher.tree();
    if (!fits(sort_of(module, value), needed))
        return matcher.miss(module.producer(value), "this may be something other than",
                            needed == Sort::number ? "a number" : "a tensor");
    if (!narrow) return next();
    module.assumed_narrow.push_back(value);
    const bool matched = next();
    module.assumed_narrow.pop_back();
    return matched;
}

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
    void needs(Needs& found) const { inner.needs(found); }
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

template <Sort Needed, class P, bool Narrow = Needed == Sort::number>
struct OfSort : Wrapping<P> {
    /// What it assumes must last until the match is checked.
    static constexpr bool backtracks = true;

    template <class Names>
    bool match(Matcher<Module>& matcher, ValueId value, Then next) const {
        const auto rest = [&] { return assume(matcher, value, Needed, Narrow, next); };
        return this->inner.template match<Names>(matcher, value, Then{rest});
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
/// A tensor whose dtype does not reach the replacement's result, so that `a += b` is as good as `a + b`.
template <Pattern P>
constexpr OfSort<Sort::tensor, P, true> narrowed(P pattern) {
    return {{pattern}};
}

template <Meaning::Is What, FixedString Path, class P>
struct Known : Wrapping<P> {
    template <class Names>
    bool match(Matcher<Module>& matcher, ValueId value, Then next) const {
        const Module& module = matcher.tree();
        const Meaning* meaning = module.origins[module.producer(original(module, value))].meaning;
        return meaning != nullptr && meaning->is == What && meaning->path == Path.view() &&
               this->inner.template match<Names>(matcher, value, next);
    }
};

/// An object that is known to be of exactly this class.
template <FixedString Class, Pattern P>
constexpr Known<Meaning::Is::instance, Class, P> instance(P pattern) {
    return {{pattern}};
}

struct AnyValue : LeafWord {
    template <class Names>
    bool match(Matcher<Module>& /*matcher*/, ValueId /*value*/, Then next) const {
        return next();
    }
};
/// Any value, which the replacement does without.
inline constexpr AnyValue any_value{};

/// What has this dotted name, such as `torch.float32`.
template <FixedString Path>
inline constexpr Known<Meaning::Is::named, Path, AnyValue> named{};

struct SeenValue : LeafWord {
    template <class Names>
    bool match(Matcher<Module>& matcher, ValueId value, Then next) const {
        const NodeId node = matcher.reach(value);
        return std::find(matcher.nodes().begin(), matcher.nodes().end(), node) != matcher.nodes().end() && next();
    }
};
/// The result of any node that the pattern has matched so far.
inline constexpr SeenValue seen_value{};

template <FixedString Name>
struct Given : LeafWord {
    template <class M>
    Draft<ValueId> build(const M& match, Edit<Module>& /*edit*/) const {
        return match.find(Capture<Name>{}).value_or(ValueId{});
    }
};

/// In a replacement: a capture that only some alternatives bind. Ask `match.has` first.
template <FixedString Name>
constexpr Given<Name> given(Capture<Name> /*capture*/) {
    return {};
}

}  // namespace words
}  // namespace graft::py
