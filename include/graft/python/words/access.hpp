#pragma once

// `object.name`, `object.name(...)`, `object(...)`, `object[index]` and `(a, b)`.

#include <graft/python/words/operands.hpp>
#include <graft/python/words/recognise.hpp>

namespace graft::py {
inline namespace words {

template <FixedString Name, class P>
struct Attr : Wrapping<P> {
    template <class Names>
    bool match(Matcher<Module>& matcher, ValueId value, Then next) const {
        const Module& module = matcher.tree();
        const NodeId node = matcher.reach(value);
        if (!is<Attribute>(module, node) || module.source.symbols[module.fields<Attribute>(node).name] != Name.view())
            return false;
        matcher.consume(node);
        return this->inner.template match<Names>(matcher, module.operand(node, 0), next);
    }

    template <class M>
    Draft<ValueId> build(const M& match, Edit<Module>& edit) const {
        return edit.add(Attribute{{}, edit.tree().source.symbols.intern(Name.view())}, this->inner.build(match, edit));
    }
};

template <FixedString Name, Pattern P>
constexpr Attr<Name, P> attr(P object) {
    return {{object}};
}

template <FixedString Name, class Object, class... Inputs>
struct Method {
    using Bound = BindingsOf<Object, Inputs...>;
    static constexpr std::size_t size = 1;
    static constexpr bool backtracks = false;

    boost::hana::basic_tuple<Object, Inputs...> inputs;

    template <class M>
    Draft<ValueId> build(const M& match, Edit<Module>& edit) const {
        auto operands =
            boost::hana::unpack(inputs, [&](const auto&... input) { return std::array{input.build(match, edit)...}; });
        return stage_method(edit, Name.view(), operands);
    }
};

/// In a replacement: `object.Name(inputs...)`. A pattern uses `call`, which matches methods too.
template <FixedString Name, Pattern Object, Word... Inputs>
constexpr Method<Name, Object, WordOf<Inputs>...> method(Object object, Inputs... inputs) {
    return {boost::hana::basic_tuple<Object, WordOf<Inputs>...>{object, word(inputs)...}};
}

/// Calls a value, such as a layer.
template <Pattern Callee, Word... Inputs>
constexpr auto invoke(Callee callee, Inputs... inputs) {
    return op<Call>(callee, word(inputs)...);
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
