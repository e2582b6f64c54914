#pragma once

#include <boost/hana/unpack.hpp>
#include <graft/pattern/node_pattern.hpp>
#include <graft/python/words/operands.hpp>
#include <graft/python/words/recognise.hpp>

namespace graft::py {
inline namespace words {

/// An operation of the table, by a dotted name or an operator. As a pattern it matches every spelling;
/// in a replacement it is written as it is named.
template <FixedString Name, class... Inputs>
struct Apply : NodePattern<Apply<Name, Inputs...>> {
    static_assert(sizeof...(Inputs) <= max_parameters, "graft: too many arguments for one operation");

    /// Its node is one of several kinds, so a capture of it gives its value.
    using Kind = Operation;
    using Bound = BindingsOf<Inputs...>;
    static constexpr std::size_t size = (1 + ... + Inputs::size);
    static constexpr bool backtracks = true;
    template <class D>
    static constexpr Outlines outlines{D::template id<Call>, D::template id<Binary>, D::template id<InPlace>};

    boost::hana::basic_tuple<Inputs...> inputs;
    bool commutes = false;

    /// Also matches with the first two operands swapped. Only `*` does so unasked: `+` joins strings and lists too.
    [[nodiscard]] constexpr Apply either_order() const { return {{}, inputs, true}; }

    template <class Names, class Next>
    bool match_node(Matcher<Module>& matcher, NodeId node, const Next& next) const {
        static constexpr std::array<std::string_view, sizeof...(Inputs)> keywords{keyword_of<Inputs>()...};
        const std::optional<Recognised> found = recognise(matcher, node, Name.view(), keywords);
        const auto value = [&](std::size_t index) { return found->values[index]; };
        return found && match_commuting<Names>(inputs, matcher, value,
                                               sizeof...(Inputs) >= 2 && (commutes || found->commutes), next);
    }

    void needs(Words& words) const {
        words.push_back(Name.view());
        boost::hana::unpack(inputs, [&](const auto&... input) { (input.needs(words), ...); });
    }

    template <class M>
    Draft<ValueId> build(const M& match, Edit<Module>& edit) const {
        auto operands = boost::hana::unpack(
            inputs, [&](const auto&... input) { return std::array{Draft<ValueId>{}, input.build(match, edit)...}; });
        if constexpr (Name.view().find('.') == std::string_view::npos) {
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
    return {{}, boost::hana::basic_tuple<WordOf<Inputs>...>{word(inputs)...}};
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
