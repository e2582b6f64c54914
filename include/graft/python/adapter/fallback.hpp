#pragma once

#include <graft/python/adapter/arguments.hpp>

namespace graft::py {

/// Tells whether code stands in for a fused function on purpose: another arm of a branch around it calls that function,
/// or an `if` just before it returns what that function gives.
class FallbackSearch {
public:
    FallbackSearch(const Program& program, std::string_view fused) : program_(program), fused_(fused) {}

    bool covers(NodeId node) {
        for (; node && !is<Function, Lambda, Class>(program_, node); node = program_.owner(program_.block_of(node))) {
            const NodeId branch = program_.owner(program_.block_of(node));
            const auto is_other = [&](BlockId arm) { return arm != program_.block_of(node); };
            if (is<If, Conditional, Try, Cases>(program_, branch) && any_arm(branch, is_other)) return true;
            const auto returns = [&](BlockId arm) { return is<Return>(program_, program_.last(arm)); };
            NodeId earlier = program_.previous(node);
            for (int left = look_back; earlier && left > 0; earlier = program_.previous(earlier), --left) {
                if (is<If, Try>(program_, earlier) && any_arm(earlier, returns)) return true;
            }
        }
        return false;
    }

private:
    static constexpr int look_back = 128;

    template <class Counts>
    bool any_arm(NodeId branch, Counts counts) {
        // A call that a rule made in the user's branch shows no intent.
        const bool is_users = static_cast<bool>(program_.origins[branch].syntax);
        for (const BlockId arm : blocks_of(program_, branch)) {
            if (budget_-- <= 0) return false;
            if (!program_.first(arm) || !counts(arm)) continue;
            for (NodeId node = program_.first(arm), end = skip(program_, program_.last(arm));
                 node != end && budget_-- > 0; node = successor(program_, node)) {
                if (calls_fused(node) && (!is_users || program_.origins[node].syntax)) return true;
            }
        }
        return false;
    }

    [[nodiscard]] bool calls_fused(NodeId node) const {
        if (!is<Call>(program_, node)) return false;
        if (is_operation(program_, node, fused_)) return true;
        const Meaning* callee = program_.origins[program_.source_of(node, 0)].meaning;
        return callee != nullptr && callee->path == fused_;
    }

    const Program& program_;
    std::string_view fused_;
    /// Keeps many matches in one large branch linear.
    int budget_ = 2048;
};

}  // namespace graft::py
