#pragma once

#include <graft/pattern/pattern.hpp>

namespace graft {

/// The base of a pattern that matches a value without making a node part of the match.
struct ValuePattern {
    using Bound = Bindings<>;
    static constexpr std::size_t size = 0;
    static constexpr bool backtracks = false;
    template <class D>
    static constexpr Outlines outlines{any_kind};

    void needs(Needs& /*found*/) const {}
};

/// As an operand it matches any value, and the same value wherever it occurs again. After `.as` it names a node.
template <FixedString Name>
struct Capture : ValuePattern {
    using Bound = Bindings<Binding<Name, void>>;
    template <class Names>
    static constexpr bool is_plain = std::is_void_v<typename Names::template KindOf<Name>>;
    static constexpr bool is_fresh = false;
    static constexpr bool only_kinds = true;
    template <class D>
    static constexpr auto without_kinds = std::conditional_t<true, Capture, D>{};
    static constexpr std::size_t new_nodes = 0;

    template <class Names, class M, class Next>
    bool match(M& matcher, typename M::Value value, const Next& next) const {
        using K = typename Names::template KindOf<Name>;
        static_assert(!std::is_same_v<K, NodeList> && !std::is_same_v<K, ValueList>,
                      "graft: this capture is a list, not a value");
        return matcher.bind(Names::template slot<Name>, value) && next();
    }

    template <class M, class E>
    typename E::Operand build(const M& match, E& /*edit*/) const {
        return match.value(*this);
    }
};

/// A capture of a pattern that is built at run time, numbered from 0. From `max_captures` on, it matches nothing.
struct Slot : ValuePattern {
    std::size_t number;

    constexpr explicit Slot(std::size_t index) : number(index) {}
    [[nodiscard]] constexpr bool exists() const { return number < max_captures; }
    [[nodiscard]] constexpr std::size_t place() const { return max_captures + number; }

    template <class Names, class M, class Next>
    bool match(M& matcher, typename M::Value value, const Next& next) const {
        return exists() && matcher.bind(place(), value) && next();
    }
};

/// Names for short rules. Declare others as `constexpr Capture<"bias"> bias;`.
namespace captures {
inline constexpr Capture<"a"> a;
inline constexpr Capture<"b"> b;
inline constexpr Capture<"c"> c;
inline constexpr Capture<"p"> p;
inline constexpr Capture<"w"> w;
inline constexpr Capture<"x"> x;
inline constexpr Capture<"y"> y;
inline constexpr Capture<"z"> z;
}  // namespace captures

}  // namespace graft
