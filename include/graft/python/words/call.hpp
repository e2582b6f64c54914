#pragma once

#include <graft/python/words/operands.hpp>
#include <graft/python/words/recognise.hpp>

namespace graft::py {

inline bool match_in_turn(Matcher<Module>& matcher, const ValueId* values, std::span<const PatternRef> patterns,
                          Then next) {
    if (patterns.empty()) return next();
    return patterns[0](matcher, *values, [&] { return match_in_turn(matcher, values + 1, patterns.subspan(1), next); });
}

inline bool match_arguments(Matcher<Module>& matcher, Recognised found, std::span<const PatternRef> patterns,
                            bool commutes, Then next) {
    const auto mark = matcher.mark();
    if (match_in_turn(matcher, found.values.data(), patterns, next)) return true;
    if (patterns.size() < 2 || !(commutes || found.commutes)) return false;
    matcher.rewind(mark);
    std::swap(found.values[0], found.values[1]);
    return match_in_turn(matcher, found.values.data(), patterns, next);
}

inline namespace words {

/// An operation of the table, by a dotted name or an operator. As a pattern it matches every spelling;
/// in a replacement it is written as it is named.
template <FixedString Name, class... Inputs>
struct Apply : OperationWord<Apply<Name, Inputs...>, Inputs...> {
    static_assert(sizeof...(Inputs) <= max_parameters, "graft: too many arguments for one operation");

    bool commutes = false;

    /// Also matches with the first two operands swapped. Only `*` does so unasked: `+` joins strings and lists too.
    [[nodiscard]] constexpr Apply either_order() const { return {{{}, this->inputs}, true}; }

    template <class Names>
    bool match_node(Matcher<Module>& matcher, NodeId node, Then next) const {
        static constexpr std::array<std::string_view, sizeof...(Inputs)> keywords{keyword_of<Inputs>()...};
        const std::optional<Recognised> found = recognise(matcher, node, Name.view(), keywords);
        return found && match_arguments(matcher, *found, this->template erased<Names>(), commutes, next);
    }

    void needs(Needs& found) const {
        found.add(Name.view());
        OperationWord<Apply, Inputs...>::needs(found);
    }

    template <class M>
    Draft<ValueId> build(const M& match, Edit<Module>& edit) const {
        auto operands = boost::hana::unpack(this->inputs, [&](const auto&... input) {
            return std::array{Draft<ValueId>{}, input.build(match, edit)...};
        });
        if constexpr (binary_operator(Name.view()) != Operator::none) {
            return edit.add(Binary{{}, binary_operator(Name.view())}, operands[1], operands[2]);
        } else {
            return stage_call(edit, Name.view(), operands);
        }
    }

private:
    template <class Input>
    static constexpr std::string_view keyword_of() {
        if constexpr (requires { Input::keyword; }) {
            return Input::keyword;
        } else {
            return {};
        }
    }
};

template <FixedString Name, Word... Inputs>
constexpr Apply<Name, WordOf<Inputs>...> call(Inputs... inputs) {
    return {{{}, boost::hana::basic_tuple<WordOf<Inputs>...>{word(inputs)...}}};
}

template <class A, class B>
concept WordPair = Word<A> && Word<B> && (Pattern<A> || Pattern<B>);

template <class A, class B>
    requires WordPair<A, B>
constexpr auto operator+(A a, B b) {
    return call<"+">(a, b);
}
template <class A, class B>
    requires WordPair<A, B>
constexpr auto operator-(A a, B b) {
    return call<"-">(a, b);
}
template <class A, class B>
    requires WordPair<A, B>
constexpr auto operator*(A a, B b) {
    return call<"*">(a, b);
}
template <class A, class B>
    requires WordPair<A, B>
constexpr auto operator/(A a, B b) {
    return call<"/">(a, b);
}

}  // namespace words
}  // namespace graft::py
