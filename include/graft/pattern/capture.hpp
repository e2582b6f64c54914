#pragma once

#include <graft/pattern/pattern.hpp>

namespace graft {

/// As an operand it matches any value, and the same value wherever it occurs again. After `.as` it names a node.
template <FixedString Name>
struct Capture {
    using Bound = Bindings<Binding<Name, void>>;
    static constexpr std::size_t size = 0;
    static constexpr bool backtracks = false;
    template <class D>
    static constexpr Outlines outlines{any_kind};

    template <class Names, class M, class Next>
    bool match(M& matcher, typename M::Value value, const Next& next) const {
        return matcher.bind(Names::template slot<Name>, value) && next();
    }
    void needs(Words& /*words*/) const {}

    template <class M, class E>
    typename E::Operand build(const M& match, E& /*edit*/) const {
        return match.value(*this);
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

/// What a guard or a replacement sees of a match.
template <Tree T, class Names>
class Match {
public:
    explicit Match(const Matcher<T>& matcher) : matcher_(matcher) {}

    /// The fields of a captured node, or a captured value.
    template <FixedString Name>
    decltype(auto) operator[](Capture<Name> capture) const {
        using K = typename Names::template KindOf<Name>;
        if constexpr (NodeKind<K>) {
            return tree().template fields<K>(node(capture));
        } else {
            return value(capture);
        }
    }
    template <FixedString Name>
    [[nodiscard]] typename T::Value value(Capture<Name> /*capture*/) const {
        return matcher_.value(Names::template slot<Name>);
    }
    template <FixedString Name>
    [[nodiscard]] typename T::Node node(Capture<Name> /*capture*/) const {
        static_assert(!std::is_void_v<typename Names::template KindOf<Name>>,
                      "graft: this capture is a value, not a node");
        return matcher_.node(Names::template slot<Name>);
    }
    [[nodiscard]] typename T::Node root() const { return matcher_.nodes()[0]; }
    [[nodiscard]] const T& tree() const { return matcher_.tree(); }

private:
    const Matcher<T>& matcher_;
};

}  // namespace graft
