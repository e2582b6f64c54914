#pragma once

#include <graft/pattern/of_kind.hpp>
#include <graft/support/function_ref.hpp>
#include <memory>

namespace graft {

template <Tree T>
class AnyPattern;

/// Matches `patterns[i]` against `value_at(i)` for every i from `index` on. `match_commuting` takes such a list too.
template <class Names, Tree T, class Values, class Next>
bool match_each(const std::vector<AnyPattern<T>>& patterns, Matcher<T>& matcher, const Values& value_at,
                const Next& next, std::size_t index = 0) {
    if (index == patterns.size()) return next();
    return patterns[index].template match<Names>(
        matcher, value_at(index), [&] { return match_each<Names>(patterns, matcher, value_at, next, index + 1); });
}

/// A pattern that is put together at run time. Any pattern converts to one, and one can be an operand of any pattern;
/// its captures are Slots. Copies share it.
template <Tree T>
class AnyPattern : public NodePattern<AnyPattern<T>> {
    using Node = typename T::Node;
    using Value = typename T::Value;
    using Continue = FunctionRef<bool()>;

public:
    using Kind = AnyNode;
    using Bound = Bindings<>;
    static constexpr std::size_t size = 1;
    static constexpr bool backtracks = true;
    static constexpr bool stretches = true;
    template <class D>
    static constexpr Outlines outlines{any_kind};

    /// What a type cannot tell of such a pattern.
    struct Traits {
        std::size_t size = 0;
        Outlines outlines{any_kind};
    };

    template <Pattern P>
        requires(!std::same_as<P, AnyPattern>)
    AnyPattern(P pattern) : AnyPattern(std::move(pattern), {P::size, P::template outlines<typename T::Dialect>}) {}

    template <Pattern P>
    AnyPattern(P pattern, const Traits& traits) : held_(std::make_shared<const Holder<P>>(std::move(pattern), traits)) {
        static_assert(P::Bound::size == 0, "graft: a run-time pattern captures with Slot, not with names");
    }

    // A move copies too, so a pattern is never left empty.
    AnyPattern(const AnyPattern&) = default;
    AnyPattern& operator=(const AnyPattern&) = default;
    ~AnyPattern() = default;

    /// A node of this kind. It matches nothing if the dialect has no such kind, or the kind another number of operands.
    static AnyPattern op(KindId kind, std::vector<AnyPattern> inputs) {
        if (kind > T::Dialect::foreign) return Slot{max_captures};
        const auto outlines_of = [&](std::size_t index) {
            return index < inputs.size() ? inputs[index].traits().outlines : Outlines{any_kind};
        };
        Traits traits{1, {}};
        for (const AnyPattern& input : inputs) traits.size += input.traits().size;
        traits.outlines.add(kind, outlines_of(0), outlines_of(1));
        if (!T::Dialect::infos[kind].commutative || inputs.size() < 2)
            return {NodeOfKind<false>{{}, kind, std::move(inputs)}, traits};
        traits.outlines.add(kind, outlines_of(1), outlines_of(0));
        return {NodeOfKind<true>{{}, kind, std::move(inputs)}, traits};
    }

    /// Also binds the value that it matches.
    [[nodiscard]] AnyPattern as(Slot slot) const { return {Numbered{{{}, *this}, slot}, traits()}; }

    [[nodiscard]] const Traits& traits() const { return held_->traits; }
    void needs(Needs& found) const { held_->needs(found); }

    template <class Names, class Next>
    bool match(Matcher<T>& matcher, Value value, const Next& next) const {
        return held_->match(matcher, value, next);
    }
    template <class Names, class Next>
    bool match_node(Matcher<T>& matcher, Node node, const Next& next) const {
        return held_->match_node(matcher, node, next);
    }

private:
    struct Held {
        Traits traits;

        explicit Held(const Traits& known) : traits(known) {}
        Held(const Held&) = delete;
        Held& operator=(const Held&) = delete;
        virtual ~Held() = default;
        virtual bool match(Matcher<T>& matcher, Value value, Continue next) const = 0;
        virtual bool match_node(Matcher<T>& matcher, Node node, Continue next) const = 0;
        virtual void needs(Needs& found) const = 0;
    };

    template <class P>
    struct Holder final : Held {
        P pattern;

        Holder(P given, const Traits& known) : Held(known), pattern(std::move(given)) {}
        bool match(Matcher<T>& matcher, Value value, Continue next) const override {
            if constexpr (requires { pattern.template match<Bindings<>>(matcher, value, next); }) {
                return pattern.template match<Bindings<>>(matcher, value, next);
            } else {
                return false;
            }
        }
        bool match_node(Matcher<T>& matcher, Node node, Continue next) const override {
            if constexpr (requires { pattern.template match_node<Bindings<>>(matcher, node, next); }) {
                return pattern.template match_node<Bindings<>>(matcher, node, next);
            } else {
                return false;
            }
        }
        void needs(Needs& found) const override { pattern.needs(found); }
    };

    template <bool Commutes>
    struct NodeOfKind : NodePattern<NodeOfKind<Commutes>> {
        using Bound = Bindings<>;
        static constexpr std::size_t size = 1;
        static constexpr bool backtracks = true;

        KindId kind;
        std::vector<AnyPattern> inputs;

        template <class Names>
        bool match_node(Matcher<T>& matcher, Node node, Continue next) const {
            if (matcher.tree().kind(node) != kind || matcher.tree().operand_count(node) != inputs.size()) return false;
            return match_operands<Names, Commutes>(inputs, matcher, node, next);
        }
        void needs(Needs& found) const {
            found.add(T::Dialect::infos[kind].name);
            for (const AnyPattern& input : inputs) input.needs(found);
        }
    };

    struct Numbered;

    std::shared_ptr<const Held> held_;
};

template <Tree T>
struct AnyPattern<T>::Numbered : Refinement<Numbered, AnyPattern> {
    Slot slot;

    template <class Names>
    bool match(Matcher<T>& matcher, Value value, Continue next) const {
        return slot.exists() && matcher.bind(slot.place(), value) &&
               this->inner.template match<Names>(matcher, value, next);
    }
    template <class Names>
    bool match_node(Matcher<T>& matcher, Node node, Continue next) const {
        return slot.exists() && matcher.bind_node(slot.place(), node) &&
               this->inner.template match_node<Names>(matcher, node, next);
    }
};

}  // namespace graft
