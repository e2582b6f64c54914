#pragma once

#include <graft/rewrite/report.hpp>
#include <graft/rewrite/rule_set.hpp>
#include <optional>

namespace graft {

/// Why an attempt at `root` failed: its obstacle, or else the nearest miss of its pattern.
template <Tree T>
[[gnu::cold]] Refusal refusal_of(const Attempt<T>& attempt, std::string_view rule, typename T::Node root) {
    const T& tree = attempt.matcher.tree();
    Refusal refusal{std::string{rule}, attempt.obstacle().reason, {}, span_of(tree, root)};
    typename T::Node obstacle = attempt.obstacle().node;
    if (attempt.obstacle()) {
        refusal.message = attempt.obstacle().message;
    } else {
        const auto& miss = attempt.matcher.nearest;
        refusal.message =
            miss.problem.empty() ? "the pattern does not start with this operation and these arguments" : miss.problem;
        if (!miss.subject.empty()) refusal.message += concat(" '", miss.subject, "'");
        obstacle = miss.node;
    }
    refusal.obstacle = span_of(tree, obstacle ? obstacle : root);
    return refusal;
}

/// Why a rule does not fire at a node; nothing if it would. The tree is not changed.
template <Tree T, class R>
std::optional<Refusal> explain(T& tree, const R& rule, typename T::Node root) {
    if (!holds(tree, root))
        return Refusal{std::string{rule.name}, Reason::shape, "the node was erased, or is of another tree"};
    [[maybe_unused]] const auto frozen = freeze(tree);
    Attempt<T> attempt{tree};
    attempt.matcher.explaining = true;
    if (rule.stage(attempt, root)) return {};
    return refusal_of(attempt, rule.name, root);
}

}  // namespace graft
