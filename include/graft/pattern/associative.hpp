#pragma once

#include <boost/hana/unpack.hpp>
#include <graft/pattern/node_pattern.hpp>
#include <graft/support/function_ref.hpp>
#include <optional>

namespace graft {

inline constexpr std::size_t max_terms = 8;

/// Finds each way to read a nest of one binary operation as `count` terms.
template <class M>
class Groupings {
    using Value = typename M::Value;

public:
    using Terms = std::array<Value, max_terms>;
    /// If the value is a result of the operation: makes that node part of the match, and gives its operands.
    using Split = FunctionRef<std::optional<std::array<Value, 2>>(Value)>;

    Groupings(M& matcher, std::size_t count, Split split, FunctionRef<bool(const Terms&)> visit)
        : matcher_(matcher), count_(count), split_(split), visit_(visit) {}

    /// Starts from the operands of the outermost node.
    [[nodiscard]] bool any(Value left, Value right) const { return any({left, right}, 2, 0); }

private:
    [[nodiscard]] bool any(const Terms& terms, std::size_t size, std::size_t first) const {
        if (size == count_) return visit_(terms);
        const auto mark = matcher_.mark();
        for (std::size_t index = first; index < size; ++index) {
            if (const auto halves = split_(terms[index])) {
                Terms more = terms;
                std::copy(terms.begin() + index + 1, terms.begin() + size, more.begin() + index + 2);
                std::copy(halves->begin(), halves->end(), more.begin() + index);
                if (any(more, size + 1, index)) return true;
            }
            matcher_.rewind(mark);
        }
        return false;
    }

    M& matcher_;
    std::size_t count_;
    Split split_;
    FunctionRef<bool(const Terms&)> visit_;
};

/// Matches each pattern from `Index` on against a different term that is not `taken`.
template <class Names, std::size_t Index = 0, class... Patterns, class M, class Terms>
bool match_in_any_order(const boost::hana::basic_tuple<Patterns...>& patterns, M& matcher, const Terms& terms,
                        FunctionRef<bool()> next, unsigned taken = 0) {
    if constexpr (Index == sizeof...(Patterns)) {
        return next();
    } else {
        const auto mark = matcher.mark();
        for (unsigned term = 0; term < sizeof...(Patterns); ++term) {
            if (((taken >> term) & 1) != 0) continue;
            const auto rest = [&] {
                return match_in_any_order<Names, Index + 1>(patterns, matcher, terms, next, taken | (1U << term));
            };
            if (boost::hana::at_c<Index>(patterns).template match<Names>(matcher, terms[term],
                                                                         FunctionRef<bool()>{rest}))
                return true;
            matcher.rewind(mark);
        }
        return false;
    }
}

template <NodeKind K, class... Inputs>
struct Associative : NodePattern<Associative<K, Inputs...>> {
    static_assert(kind_info<K>.operands == 2, "graft: only a kind with two operands can form a chain");
    static_assert(sizeof...(Inputs) >= 2 && sizeof...(Inputs) <= max_terms, "graft: a chain has from 2 to 8 terms");

    using Kind = K;
    using Bound = BindingsOf<Inputs...>;
    static constexpr std::size_t size = ((sizeof...(Inputs) - 1) + ... + Inputs::size);
    static constexpr bool backtracks = true;
    static constexpr bool stretches = (Stretches<Inputs> || ...);
    template <class D>
    static constexpr Outlines outlines{D::template id<K>};

    boost::hana::basic_tuple<Inputs...> inputs;

    template <class Names, class M, class Next>
    bool match_node(M& matcher, typename M::Node node, const Next& next) const {
        const auto& tree = matcher.tree();
        const auto enter = [&](typename M::Node each) -> std::optional<std::array<typename M::Value, 2>> {
            if (!is<K>(tree, each)) return {};
            matcher.consume(each);
            return std::array{tree.operand(each, 0), tree.operand(each, 1)};
        };
        const auto split = [&](typename M::Value value) { return enter(matcher.reach(value)); };
        const auto visit = [&](const typename Groupings<M>::Terms& terms) {
            if constexpr (kind_info<K>.commutative) {
                return match_in_any_order<Names>(inputs, matcher, terms, next);
            } else {
                return match_each<Names>(inputs, matcher, [&](std::size_t index) { return terms[index]; }, next);
            }
        };
        const auto halves = enter(node);
        return halves && Groupings<M>{matcher, sizeof...(Inputs), split, visit}.any((*halves)[0], (*halves)[1]);
    }

    void needs(Needs& found) const {
        found.add(kind_info<K>.name);
        boost::hana::unpack(inputs, [&](const auto&... input) { (input.needs(found), ...); });
    }
};

/// These terms under K in any grouping, and in any order if K is commutative.
template <NodeKind K, Pattern... Inputs>
constexpr Associative<K, Inputs...> chain(Inputs... inputs) {
    return {{}, boost::hana::basic_tuple<Inputs...>{inputs...}};
}

}  // namespace graft
