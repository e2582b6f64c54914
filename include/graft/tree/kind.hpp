#pragma once

#include <concepts>
#include <cstddef>
#include <graft/support/text.hpp>
#include <graft/tree/effects.hpp>
#include <limits>
#include <string_view>

namespace graft {

inline constexpr std::size_t variadic = std::numeric_limits<std::size_t>::max();

/// All that is known of a kind. Its traits fill this in.
struct KindInfo {
    std::string_view name;
    std::size_t operands = 0;
    std::size_t results = 1;
    Effects effects = Effects::unknown;
    bool states_effects = false;
    bool commutative = false;
    bool transparent = false;
    bool merges = false;
    bool owns_blocks = false;
    bool open_blocks = false;
    bool deferred_blocks = false;
    bool sealed = false;
};

template <std::size_t Count>
struct Operands {
    static constexpr void describe(KindInfo& kind) { kind.operands = Count; }
};

/// One by default. With `variadic`, the kind has a field `result_count`.
template <std::size_t Count>
struct Results {
    static constexpr void describe(KindInfo& kind) { kind.results = Count; }
};

/// A kind that states no effects may do anything.
template <Effects Stated>
struct WithEffects {
    static constexpr void describe(KindInfo& kind) {
        kind.effects = kind.states_effects ? kind.effects | Stated : Stated;
        kind.states_effects = true;
    }
};
using Pure = WithEffects<Effects::none>;
using Reads = WithEffects<Effects::reads>;
using Writes = WithEffects<Effects::reads | Effects::writes>;
using MayRaise = WithEffects<Effects::raises>;
using View = WithEffects<Effects::aliases>;
using Pinned = WithEffects<Effects::pinned>;

template <bool KindInfo::*... Flags>
struct WithFlags {
    static constexpr void describe(KindInfo& kind) { ((kind.*Flags = true), ...); }
};
/// Its first two operands can be swapped.
using Commutative = WithFlags<&KindInfo::commutative>;
/// A copy: its result is its operand, and patterns look through it.
using Transparent = WithFlags<&KindInfo::transparent>;
/// A merge at a join: its operands may be defined later, or in other blocks.
using Merges = WithFlags<&KindInfo::merges>;
/// Runs nested blocks, whose values are not seen outside them.
using Blocks = WithFlags<&KindInfo::owns_blocks>;
/// Runs nested blocks, whose values stay visible after them.
using OpenBlocks = WithFlags<&KindInfo::owns_blocks, &KindInfo::open_blocks>;
/// Holds blocks that run at some other time, such as a function's body.
using DeferredBlocks = WithFlags<&KindInfo::owns_blocks, &KindInfo::deferred_blocks>;
/// Runs nested blocks that rules do not enter, as a fused node does.
using SealedBlocks = WithFlags<&KindInfo::owns_blocks, &KindInfo::sealed>;

/// The base of a kind of node. The members of the derived struct are the node's fields;
/// a member `Effects effects` gives each node its own effects.
template <FixedString Name, class... Traits>
struct Kind {
    static constexpr KindInfo graft_kind = [] {
        KindInfo kind{.name = Name.view()};
        (Traits::describe(kind), ...);
        return kind;
    }();

    /// Lets a kind default its own `==`, but gives it none.
    template <std::same_as<Kind> Base>
    constexpr bool operator==(const Base& /*other*/) const {
        return true;
    }
};

template <class K>
concept NodeKind = requires {
    { K::graft_kind } -> std::convertible_to<KindInfo>;
};

template <NodeKind K>
inline constexpr KindInfo kind_info = K::graft_kind;

template <class K>
concept HasOwnEffects = requires(const K& fields) {
    { fields.effects } -> std::convertible_to<Effects>;
};

/// A node that stands for another tree has a pointer to it, `subtree`.
template <class K>
concept HasSubtree = requires(const K& fields) { fields.subtree; };

template <NodeKind K>
constexpr Effects effects_of(const K& fields) {
    if constexpr (HasOwnEffects<K>) {
        return fields.effects;
    } else {
        return kind_info<K>.effects;
    }
}

template <NodeKind K>
constexpr std::size_t result_count_of(const K& fields) {
    if constexpr (kind_info<K>.results == variadic) {
        return fields.result_count;
    } else {
        return kind_info<K>.results;
    }
}

template <NodeKind K>
constexpr bool takes_operands(std::size_t count) {
    return kind_info<K>.operands == variadic || kind_info<K>.operands == count;
}

}  // namespace graft
