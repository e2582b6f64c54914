#pragma once

// Must end as if it swept the tree again and again until no rule fires. One sweep in program order, which visits new
// nodes too, is nearly always enough: a rewrite changes the shape only of what comes after it. It can still lift an
// obstacle that an earlier node met. Then the worklist follows that up, and another sweep confirms the fixpoint.

#include <graft/rewrite/report.hpp>
#include <graft/rewrite/rule_set.hpp>
#include <graft/rewrite/worklist.hpp>
#include <graft/support/result.hpp>

namespace graft {

template <Tree T>
class Driver {
    using Node = typename T::Node;

public:
    Driver(T& tree, const Dispatch<T>& rules, const Options& options)
        : tree_(tree),
          rules_(rules),
          options_(options),
          attempt_(tree),
          limit_(options.rewrites_per_node * (tree.size() + 256)) {
        tallies_.grow_to(rules.infos().size());
        for (const RuleInfo& rule : rules.infos()) reach_ = std::max(reach_, rule.size);
    }

    Result<Report> run() && {
        do {
            sweep();
            following_up_ = true;
            while (!worklist_.empty() && !is_endless()) {
                if (Node node = worklist_.pop(); stage(node)) commit();
            }
            if (is_endless()) return endless();
        } while (unsettled_);
        for (std::size_t rule = 0; rule < tallies_.size(); ++rule) {
            if (tallies_[rule].count > 0)
                report_.counts.push_back({std::string{rules_.infos()[rule].name}, tallies_[rule].count});
        }
        return std::move(report_);
    }

private:
    struct Tally {
        std::size_t count = 0;
        /// Report::total when the rule last fired.
        std::size_t latest = 0;
    };

    void sweep() {
        following_up_ = unsettled_ = escaped_ = false;
        // Across a back edge or between top-level blocks, a rewrite does change what comes before it.
        fragile_ = T::Dialect::has_merges || static_cast<bool>(next_block(tree_, tree_.body()));
        report_.refusals.clear();
        for (Node node = first_from(tree_, tree_.body()); node;) {
            if (!rules_.has_rules(tree_.kind(node)) || !stage(node)) {
                node = successor(tree_, node);
                continue;
            }
            const Node after = skip(tree_, node);
            const Node created = commit();
            if (is_endless()) return;
            node = created ? created : after;
        }
    }

    bool stage(Node node) {
        const std::size_t refusals = options_.record ? report_.refusals.size() : 0;
        return rules_.any_rule(tree_, node, [&](std::size_t rule) {
            attempt_.reset();
            if (!rules_.stage(rule, attempt_, node)) {
                if (attempt_.obstacle()) note_refusal(rule, node);
                return false;
            }
            if (options_.record) report_.refusals.resize(refusals);
            staged_rule_ = rule;
            return true;
        });
    }

    void note_refusal(std::size_t rule, Node node) {
        const auto& obstacle = attempt_.obstacle();
        (obstacle.reason == Reason::escape ? escaped_ : fragile_) = true;
        if (!options_.record) return;
        report_.refusals.push_back({.rule = std::string{rules_.infos()[rule].name},
                                    .reason = obstacle.reason,
                                    .message = std::string{obstacle.message},
                                    .span = span_of(tree_, node),
                                    .obstacle = span_of(tree_, obstacle.node)});
    }

    Node commit() {
        Edit<T>& edit = attempt_.edit;
        const RuleInfo& rule = rules_.infos()[staged_rule_];
        edit.rule = rule.name;
        tallies_[staged_rule_] = {tallies_[staged_rule_].count + 1, ++report_.total};
        if (options_.record) report_.rewrites.push_back({std::string{rule.name}, span_of(tree_, edit.root())});

        unsettled_ |= fragile_;
        const bool may_drop_use = !rule.keeps_inputs || (edit.staged().empty() && !has_users(tree_, edit.root()));
        if (following_up_ || (escaped_ && may_drop_use)) queue_neighbours(edit);
        if (!worklist_.empty()) {
            for (const Node node : edit.removed) first_block(tree_, node) ? worklist_.clear() : worklist_.forget(node);
        }

        Node created{};
        if constexpr (requires { tree_.commit(edit); }) {
            created = tree_.commit(edit);
        } else {
            created = edit.commit();
        }
        for (std::size_t left = following_up_ ? edit.staged().size() : 0, index = 0; index < left && created; ++index) {
            worklist_.push(std::exchange(created, tree_.next(created)));
        }
        return created;
    }

    /// An input that loses a user may no longer escape from a match that it blocked.
    [[gnu::noinline]] void queue_neighbours(const Edit<T>& edit) {
        if (following_up_ && tree_.result_count(edit.root()) > 0)
            worklist_.push_users(tree_, tree_.result(edit.root(), 0), reach_);
        for (const Node node : edit.removed) {
            for (std::size_t index = 0; index < tree_.operand_count(node); ++index) {
                const auto input = tree_.operand(node, index);
                const auto is_input = [&](auto operand) { return operand.value == input; };
                if (edit.removes(tree_.producer(input)) ||
                    std::any_of(edit.operands().begin(), edit.operands().end(), is_input))
                    continue;
                unsettled_ = true;
                worklist_.push_users(tree_, input, reach_);
            }
        }
    }

    [[nodiscard]] bool is_endless() const { return report_.total > limit_; }

    [[nodiscard]] tl::unexpected<Error> endless() const {
        std::string names;
        for (std::size_t rule = 0; rule < tallies_.size(); ++rule) {
            const bool recent = tallies_[rule].count > 0 && report_.total - tallies_[rule].latest < 256;
            if (recent) names += concat(names.empty() ? "'" : ", '", rules_.infos()[rule].name, "'");
        }
        return fail(concat("no fixpoint after ", report_.total, " rewrites; these rules keep firing: ", names));
    }

    T& tree_;
    const Dispatch<T>& rules_;
    Options options_;
    Attempt<T> attempt_;
    Worklist<T> worklist_;
    Report report_;
    Buffer<Tally> tallies_;
    std::size_t limit_;
    std::size_t reach_ = 0;
    std::size_t staged_rule_ = 0;
    bool following_up_ = false;
    /// This sweep met an escape, which only the loss of a use can lift.
    bool escaped_ = false;
    /// This sweep met an obstacle that any rewrite might lift.
    bool fragile_ = false;
    bool unsettled_ = false;
};

/// Applies a RuleSet or a Rulebook until no rule fires. After an error the tree is still valid.
template <Tree T, class Rules>
Result<Report> rewrite(T& tree, const Rules& rules, const Options& options = {}) {
    return rules.template dispatch<T>(
        [&](const Dispatch<T>& dispatch) { return Driver<T>{tree, dispatch, options}.run(); });
}

}  // namespace graft
