#pragma once

// What rules that fuse have in common.

#include <graft/python/adapter/fallback.hpp>
#include <graft/python/words/operands.hpp>

namespace graft::py {

inline constexpr std::string_view deliberate_fallback = "it is the fallback for a call of the fused operator";
inline constexpr std::string_view visible_change = "it changes a tensor in place that other code may see";

/// Whether a matched node works in place in a way that can be seen.
inline bool changes_input(const Edit<Module>& edit, NodeId node) {
    return works_in_place(edit.tree(), node) && !edit.tree().writes_privately(node, edit);
}

/// Whether the layout of a result in memory could matter, as it does to `view`. It cannot if, after any transposing
/// and reshaping, the result only goes to `contiguous` or a linear layer.
inline bool layout_matters(const Module& module, NodeId node) {
    Buffer<NodeId> pending;
    for (pending.push_back(node); !pending.empty();) {
        for (NodeId user : module.users(value_of(pending.pop_back()))) {
            if (is_tabled_method(module, user)) user = *module.users(value_of(user)).begin();
            const auto is_called = [&](auto... names) { return (is_operation(module, user, names) || ...); };
            if (is_copy(module, user) || is_called(".transpose", ".permute", ".reshape")) {
                pending.push_back(user);
            } else if (!is_called(".contiguous", ".Linear")) {
                return true;
            }
        }
    }
    return false;
}

inline namespace words {

template <FixedString Fused, class To>
struct UnlessFallback {
    To replacement;

    template <class M>
    Draft<ValueId> operator()(const M& match, Edit<Module>& edit) const {
        if (FallbackSearch{edit.tree(), Fused.view()}.covers(edit.root())) return edit.decline(deliberate_fallback);
        if constexpr (Pattern<To>) {
            return replacement.build(match, edit);
        } else {
            return replacement(match, edit);
        }
    }
};

/// A replacement that declines where another arm of a branch already calls the function `Fused`.
template <FixedString Fused, class To>
constexpr UnlessFallback<Fused, To> unless_fallback(To replacement) {
    return {replacement};
}

}  // namespace words
}  // namespace graft::py
