#pragma once

#include <graft/pattern/capture.hpp>
#include <optional>

namespace graft {

/// What a guard or a replacement sees of a match.
template <Tree T, class Names = Bindings<>>
class Match {
    using Node = typename T::Node;
    using Value = typename T::Value;

public:
    explicit Match(const Matcher<T>& matcher) : matcher_(matcher) {}

    /// The fields of a captured node, a captured value, or a span of several nodes or values.
    template <FixedString Name>
    decltype(auto) operator[](Capture<Name> /*capture*/) const {
        return get<Name>(sure_slot<Name>());
    }
    template <FixedString Name>
    [[nodiscard]] Value value(Capture<Name> /*capture*/) const {
        using K = typename Names::template KindOf<Name>;
        static_assert(!std::is_same_v<K, NodeList> && !std::is_same_v<K, ValueList>,
                      "graft: this capture is a list, not a value");
        return matcher_.value(sure_slot<Name>());
    }
    template <FixedString Name>
    [[nodiscard]] Node node(Capture<Name> /*capture*/) const {
        static_assert(!std::is_void_v<typename Names::template KindOf<Name>>,
                      "graft: this capture is a value, not a node");
        return matcher_.node(sure_slot<Name>());
    }

    /// For a capture under an alternative or an optional step: whether it is bound, and what `[]` would give.
    template <FixedString Name>
    [[nodiscard]] bool has(Capture<Name> /*capture*/) const {
        return matcher_.is_bound(Names::template slot<Name>);
    }
    template <FixedString Name>
    [[nodiscard]] auto find(Capture<Name> capture) const {
        return has(capture) ? std::optional{get<Name>(Names::template slot<Name>)} : std::nullopt;
    }

    /// None if it is not bound.
    Value operator[](Slot slot) const { return has(slot) ? matcher_.value(slot.place()) : Value{}; }
    [[nodiscard]] bool has(Slot slot) const { return slot.exists() && matcher_.is_bound(slot.place()); }

    [[nodiscard]] Node root() const { return matcher_.nodes()[0]; }
    /// Every matched node, the root first; a shared one may be here twice.
    [[nodiscard]] std::span<const Node> nodes() const { return matcher_.nodes(); }
    [[nodiscard]] const T& tree() const { return matcher_.tree(); }

private:
    template <FixedString Name>
    static constexpr std::size_t sure_slot() {
        static_assert(Names::find(Name.view(), false) == Names::size || Names::is_sure(Name.view()),
                      "graft: this capture is not bound on every side of an alternative; use has() or find()");
        return Names::template slot<Name>;
    }

    template <FixedString Name>
    [[nodiscard]] decltype(auto) get(std::size_t slot) const {
        using K = typename Names::template KindOf<Name>;
        if constexpr (NodeKind<K>) {
            return tree().template fields<K>(matcher_.node(slot));
        } else if constexpr (std::is_same_v<K, NodeList>) {
            return matcher_.list(slot, matcher_.nodes());
        } else if constexpr (std::is_same_v<K, ValueList>) {
            return matcher_.list(slot, matcher_.listed);
        } else {
            return matcher_.value(slot);
        }
    }

    const Matcher<T>& matcher_;
};

}  // namespace graft
