#pragma once

#include <graft/pattern/of_kind.hpp>

namespace graft {

/// Any number of operands.
template <FixedString Name>
struct Rest : ValuePattern {
    using Bound = Bindings<Binding<Name, ValueList>>;
    static constexpr bool is_rest = true;

    // The node's pattern binds them, since only it knows how many they are.
    template <class Names, class M, class Next>
    bool match(M& /*matcher*/, typename M::Value /*value*/, const Next& next) const {
        return next();
    }
    template <class Names, class M>
    static bool bind(M& matcher, std::size_t first) {
        return matcher.bind_list(Names::template slot<Name>, matcher.listed, first);
    }
    template <class M>
    static auto values(const M& match) {
        static_assert(!std::is_same_v<decltype(match[Capture<Name>{}]), decltype(match.tree().result(match.root(), 0))>,
                      "graft: this capture is a value, not a list");
        return match[Capture<Name>{}];
    }
};

/// The operands of a variadic node that the other patterns leave over; in a replacement, all of those.
template <FixedString Name>
constexpr Rest<Name> rest(Capture<Name> /*capture*/) {
    return {};
}

template <class P>
concept IsRest = P::is_rest;

template <class P, class Names>
concept IsPlain = P::template is_plain<Names>;

/// What Shortcut asks of a new node.
template <NodeKind K, class... Inputs>
struct NewNode {
    template <class Names>
    static constexpr bool is_plain = kind_info<K>.results == 1 && (IsPlain<Inputs, Names> && ...);
    static constexpr std::size_t new_nodes = [] {
        if constexpr ((requires { Inputs::new_nodes; } && ...)) return (std::size_t{1} + ... + Inputs::new_nodes);
        return std::size_t{0};
    }();
    static constexpr bool is_fresh = !HasOwnEffects<K> && !has(kind_info<K>.effects, Effects::aliases);
};

/// A node of kind K in a replacement, with fields that `Fields` is or computes from the match.
template <NodeKind K, class Fields, class... Inputs>
struct Make : NewNode<K, Inputs...> {
    using Bound = BindingsOf<Inputs...>;
    static constexpr std::size_t size = 1;
    static constexpr bool backtracks = false;

    Fields fields;
    boost::hana::basic_tuple<Inputs...> inputs;

    template <class M, class E>
    typename E::Operand build(const M& match, E& edit) const {
        return boost::hana::unpack(inputs, [&](const auto&... input) {
            if constexpr ((IsRest<Inputs> || ...)) {
                Buffer<typename E::Operand> operands;
                (add(operands, input, match, edit), ...);
                return edit.add(fields_for(match), operands);
            } else {
                // Braces build the operands from left to right.
                const std::array<typename E::Operand, sizeof...(Inputs)> operands{input.build(match, edit)...};
                return edit.add(fields_for(match), operands);
            }
        });
    }

private:
    template <class M>
    [[nodiscard]] K fields_for([[maybe_unused]] const M& match) const {
        if constexpr (std::is_same_v<Fields, K>) {
            return fields;
        } else {
            return fields(match);
        }
    }

    template <class Input, class M, class E>
    static void add(Buffer<typename E::Operand>& operands, const Input& input, const M& match, E& edit) {
        if constexpr (IsRest<Input>) {
            for (const auto value : input.values(match)) operands.push_back(value);
        } else {
            operands.push_back(input.build(match, edit));
        }
    }
};

template <NodeKind K, class... Inputs>
struct Op : NodePattern<Op<K, Inputs...>>, NewNode<K, Inputs...> {
    static constexpr std::size_t rests = (0 + ... + IsRest<Inputs>);
    static_assert(rests > 0 || takes_operands<K>(sizeof...(Inputs)), "graft: wrong number of operands for this kind");

    using Kind = K;
    using Bound = BindingsOf<Inputs...>;
    static constexpr bool commutes = kind_info<K>.commutative && sizeof...(Inputs) >= 2 && rests == 0;
    static constexpr std::size_t size = (1 + ... + Inputs::size);
    static constexpr bool backtracks = (commutes || ... || Inputs::backtracks);
    static constexpr bool stretches = (Stretches<Inputs> || ...);

    template <class D>
    static constexpr Outlines outlines = [] {
        const Outlines anything{any_kind};
        const Outlines* inputs[] = {(rests > 0 ? &anything : &Inputs::template outlines<D>)..., &anything, &anything};
        Outlines rows;
        rows.add(D::template id<K>, *inputs[0], *inputs[1]);
        if (commutes) rows.add(D::template id<K>, *inputs[1], *inputs[0]);
        return rows;
    }();

    static constexpr bool only_kinds = kind_info<K>.operands != variadic && (OnlyKinds<Inputs> && ...);
    template <class D>
    static constexpr auto without_kinds = of_kind<commutes>(D::template id<K>, Inputs::template without_kinds<D>...);

    boost::hana::basic_tuple<Inputs...> inputs;

    template <class Names, class M, class Next>
    bool match_node(M& matcher, typename M::Node node, const Next& next) const {
        const auto& tree = matcher.tree();
        if (!is<K>(tree, node)) return false;
        if constexpr (rests > 0) {
            return match_with_rest<Names>(matcher, node, next);
        } else {
            if (kind_info<K>.operands == variadic && tree.operand_count(node) != sizeof...(Inputs)) return false;
            return match_operands<Names, commutes>(inputs, matcher, node, next, PlainIndices<Inputs...>{});
        }
    }

    void needs(Needs& found) const {
        found.add(kind_info<K>.name);
        boost::hana::unpack(inputs, [&](const auto&... input) { (input.needs(found), ...); });
    }

    /// In a replacement: the new node's fields, or a function from the match to them.
    template <class Fields>
    [[nodiscard]] constexpr Make<K, Fields, Inputs...> with(Fields fields) const {
        return {{}, fields, inputs};
    }

    template <class M, class E>
    typename E::Operand build(const M& match, E& edit) const {
        return with(K{}).build(match, edit);
    }

private:
    template <class Names, class M, class Next>
    bool match_with_rest(M& matcher, typename M::Node node, const Next& next) const {
        static_assert(rests == 1, "graft: a node's pattern can have only one rest()");
        constexpr std::size_t place = [] {
            constexpr std::array is_rest{IsRest<Inputs>...};
            return static_cast<std::size_t>(std::find(is_rest.begin(), is_rest.end(), true) - is_rest.begin());
        }();
        const auto& tree = matcher.tree();
        if (tree.operand_count(node) + 1 < sizeof...(Inputs)) return false;
        const std::size_t count = tree.operand_count(node) + 1 - sizeof...(Inputs);
        matcher.consume(node);
        const std::size_t first = matcher.listed.size();
        for (std::size_t index = 0; index < count; ++index) matcher.listed.push_back(tree.operand(node, place + index));
        const auto operand = [&](std::size_t index) {
            return index == place ? typename M::Value{} : tree.operand(node, index < place ? index : index + count - 1);
        };
        return boost::hana::at_c<place>(inputs).template bind<Names>(matcher, first) &&
               match_each<Names>(inputs, matcher, operand, next);
    }
};

/// A node of kind K with these operands, in a pattern or in a replacement.
template <NodeKind K, class... Inputs>
constexpr Op<K, Inputs...> op(Inputs... inputs) {
    return {{}, {}, boost::hana::basic_tuple<Inputs...>{inputs...}};
}

}  // namespace graft
