#pragma once

// Python's words hand their operands and their continuation to plain functions. Then a pattern is compiled once for
// each rule, however many ways lead to it.

#include <boost/hana/unpack.hpp>
#include <graft/pattern/node_pattern.hpp>
#include <graft/python/adapter/module.hpp>
#include <graft/support/function_ref.hpp>

namespace graft::py {

/// The rest of a match.
using Then = FunctionRef<bool()>;

/// Refers to a pattern.
class PatternRef {
public:
    template <class Names, class P>
    static PatternRef of(const P& pattern) {
        return {&pattern, [](const void* given, Matcher<Module>& matcher, ValueId value, Then next) -> bool {
                    return static_cast<const P*>(given)->template match<Names>(matcher, value, next);
                }};
    }

    bool operator()(Matcher<Module>& matcher, ValueId value, Then next) const {
        return match_(pattern_, matcher, value, next);
    }

private:
    using Function = bool (*)(const void*, Matcher<Module>&, ValueId, Then);
    PatternRef(const void* pattern, Function match) : pattern_(pattern), match_(match) {}

    const void* pattern_;
    Function match_;
};

/// The base of a word that matches an operation in any spelling, and has patterns for its operands.
template <class Self, class... Inputs>
struct OperationWord : NodePattern<Self> {
    /// Its node is one of several kinds, so a capture of it gives its value.
    using Kind = Operation;
    using Bound = BindingsOf<Inputs...>;
    static constexpr std::size_t size = (1 + ... + Inputs::size);
    static constexpr bool backtracks = true;
    template <class D>
    static constexpr Outlines outlines{D::template id<Call>, D::template id<Binary>, D::template id<InPlace>};

    boost::hana::basic_tuple<Inputs...> inputs;

    void needs(Needs& found) const {
        boost::hana::unpack(inputs, [&](const auto&... input) { (input.needs(found), ...); });
    }

    template <class Names>
    [[nodiscard]] std::array<PatternRef, sizeof...(Inputs)> erased() const {
        return boost::hana::unpack(inputs, [](const auto&... input) {
            return std::array<PatternRef, sizeof...(Inputs)>{PatternRef::of<Names>(input)...};
        });
    }
};

/// The base of a word that asks something of one value, and so makes its pattern the more specific.
struct LeafWord : ValuePattern {
    static constexpr std::size_t size = 1;
};

namespace detail {
template <class... Kept, class One>
constexpr auto operator|(Bindings<Kept...> kept, std::type_identity<One> /*one*/) {
    if constexpr ((std::is_same_v<Kept, One> || ...)) {
        return kept;
    } else {
        return Bindings<Kept..., One>{};
    }
}
template <class... Each>
constexpr auto without_repeats(Bindings<Each...> /*all*/) {
    return (Bindings<>{} | ... | std::type_identity<Each>{});
}
}  // namespace detail

inline namespace words {

template <const auto& Target>
struct Shared {
    using P = std::remove_cvref_t<decltype(Target)>;
    using Bound = decltype(detail::without_repeats(typename P::Bound{}));
    static constexpr std::size_t size = P::size;
    static constexpr bool backtracks = true;
    template <class D>
    static constexpr Outlines outlines = P::template outlines<D>;

    template <class Names>
    bool match(Matcher<Module>& matcher, ValueId value, Then next) const {
        return Target.template match<Names>(matcher, value, next);
    }
    void needs(Needs& found) const {
        // Optional steps that nest ask very many times.
        static const Needs own = needs_of(Target);
        found.add(own);
    }
};

/// Stands for a named pattern without copying it. Optional steps that nest would double in size with each.
template <const auto& Target>
inline constexpr Shared<Target> shared{};

}  // namespace words
}  // namespace graft::py
