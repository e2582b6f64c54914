#pragma once

// Products and sums, however they are grouped, ordered and spelled.

#include <graft/python/words/literal.hpp>
#include <graft/python/words/recognise.hpp>

namespace graft::py {

enum class Combining : std::uint8_t { product, sum };

/// Takes an expression apart until each piece is a constant or matches one of the parts. A piece that is itself a
/// product is tried both whole and in pieces.
class PartSearch {
public:
    static constexpr std::size_t max_parts = 8;

    PartSearch(Matcher<Module>& matcher, Combining how, Near constant, std::span<const PatternRef> parts, Then next)
        : matcher_(matcher), multiplies_(how == Combining::product), constant_(constant), parts_(parts), next_(next) {}

    [[nodiscard]] bool at(NodeId root) const {
        const auto mark = matcher_.mark();
        if (open(root, {.constant = multiplies_ ? 1.0 : 0.0, .openings = parts_.size() + max_constants - 1}))
            return true;
        matcher_.rewind(mark);
        return false;
    }

private:
    static constexpr std::size_t max_constants = 3;

    struct State {
        std::array<ValueId, max_parts + max_constants> pending{};
        std::size_t count = 0;
        /// One bit for each part.
        std::uint32_t matched = 0;
        double constant = 0;
        std::size_t openings = 0;
    };

    [[nodiscard]] bool open(NodeId node, State state) const {
        if (state.openings-- == 0 || state.count + 2 > state.pending.size()) return false;
        static constexpr std::array<std::string_view, 2> positional{};
        const auto as = [&](std::string_view name, std::size_t count = 2) {
            return recognise(matcher_, node, name, std::span{positional}.first(count));
        };
        const std::size_t before = matcher_.nodes().size();
        const auto add = [&](ValueId value) { state.pending[state.count++] = value; };
        if (const auto both = as(multiplies_ ? "*" : "+")) {
            add(both->values[0]);
            add(both->values[1]);
        } else if (const auto inverse = as(multiplies_ ? "/" : "-")) {
            const std::optional<double> by = constant_of(matcher_.tree(), inverse->values[1]);
            if (!by || (multiplies_ && *by == 0)) return false;
            state.constant = multiplies_ ? state.constant / *by : state.constant - *by;
            add(inverse->values[0]);
        } else if (const auto power = multiplies_ ? as("**") : std::nullopt) {
            const double times = constant_of(matcher_.tree(), power->values[1]).value_or(0);
            const auto room = static_cast<double>(state.pending.size() - state.count);
            if (times < 2 || times > room || times != std::floor(times)) return false;
            for (int left = static_cast<int>(times); left > 0; --left) add(power->values[0]);
        } else if (const auto square = multiplies_ ? as(".square", 1) : std::nullopt) {
            add(square->values[0]);
            add(square->values[0]);
        } else {
            return false;
        }
        return with_searched(matcher_.searched + matcher_.nodes().size() - before, [&] { return settle(state); });
    }

    template <class Step>
    [[nodiscard]] bool with_searched(std::size_t count, Step step) const {
        const std::size_t outer = std::exchange(matcher_.searched, count);
        const bool matched = step();
        matcher_.searched = outer;
        return matched;
    }

    [[nodiscard]] bool settle(State state) const {
        if (state.count == 0) {
            if (state.matched + 1 != 1U << parts_.size()) return false;
            if (constant_.admits(state.constant)) return next_();
            return with_searched(0, [&] {
                return matcher_.miss(matcher_.nodes().back(),
                                     "the constants come to another number than the pattern's");
            });
        }
        const ValueId value = state.pending[--state.count];
        if (const std::optional<double> number = constant_of(matcher_.tree(), value)) {
            state.constant = multiplies_ ? state.constant * *number : state.constant + *number;
            return settle(state);
        }
        const auto mark = matcher_.mark();
        for (std::size_t index = 0; index < parts_.size(); ++index) {
            State rest = state;
            rest.matched |= 1U << index;
            if (rest.matched != state.matched && parts_[index](matcher_, value, [&] { return settle(rest); }))
                return true;
            matcher_.rewind(mark);
        }
        return open(matcher_.reach(value), state);
    }

    Matcher<Module>& matcher_;
    bool multiplies_;
    Near constant_;
    std::span<const PatternRef> parts_;
    Then next_;
};

inline namespace words {

template <Combining How, class... Parts>
struct Combined : OperationWord<Combined<How, Parts...>, Parts...> {
    static_assert(sizeof...(Parts) <= PartSearch::max_parts, "graft: too many parts for one product or sum");

    static constexpr std::string_view head = How == Combining::product ? "*" : "+";

    Near constant;

    template <class Names>
    bool match_node(Matcher<Module>& matcher, NodeId node, Then next) const {
        return PartSearch{matcher, How, constant, this->template erased<Names>(), next}.at(node);
    }
};

/// These factors in any order and grouping. `x ** 3` and `x.square()` count as factors `x`. Constant factors and
/// divisors must come to `constant`: `product(near(0.5), x, y)` matches `x * 0.5 * y` and `y * x / 2`.
template <Pattern... Factors>
constexpr Combined<Combining::product, Factors...> product(Near constant, Factors... factors) {
    return {{{}, boost::hana::basic_tuple<Factors...>{factors...}}, constant};
}

/// The same for `+`, which is then taken to add numbers.
template <Pattern... Terms>
constexpr Combined<Combining::sum, Terms...> sum(Near constant, Terms... terms) {
    return {{{}, boost::hana::basic_tuple<Terms...>{terms...}}, constant};
}

}  // namespace words
}  // namespace graft::py
