#pragma once

// Must end as if it swept the tree again and again until no rule fires. One sweep in program order, which visits new
// nodes too, is nearly always enough: a rewrite changes the shape only of what comes after it. It can still lift an
// obstacle that an earlier node met. Then the worklist follows that up, and another sweep confirms the fixpoint.

#include <graft/rewrite/commit.hpp>
#include <graft/rewrite/explain.hpp>
#include <graft/rewrite/worklist.hpp>
#include <graft/tree/verify.hpp>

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
          committer_(attempt_.edit),
          limit_(std::min(options.stop_after, allowance(tree.size()))),
          interval_(allowance(tree.size() / 32)) {
        attempt_.matcher.explaining = options.explain;
        tallies_.grow_to(rules.infos().size());
        for (const RuleInfo& rule : rules.infos()) reach_ = std::max(reach_, rule.size);
    }

    Result<Report> run() && {
        [[maybe_unused]] const auto frozen = freeze(tree_);
        do {
            sweep();
            following_up_ = true;
            attempt_.allows_shortcut = false;
            while (!worklist_.empty() && !options_.single_pass && !must_stop()) {
                if (Node node = worklist_.pop(); !is_sealed_in(node) && stage(node)) commit();
            }
        } while (unsettled_ && !options_.single_pass && !must_stop());
        if (broken_) return fail(*broken_);
        if (must_stop() && report_.total < options_.stop_after) return endless();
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

    [[gnu::flatten]] void sweep() {
        following_up_ = unsettled_ = escaped_ = attempt_.matcher.sought_siblings = false;
        // Across a back edge and between top-level blocks, a rewrite does change what comes before it.
        fragile_ = T::Dialect::has_merges || static_cast<bool>(next_block(tree_, tree_.body()));
        report_.refusals.clear();
        checkpoint_ = std::min(limit_, report_.total + interval_);
        nodes_ahead_ = SIZE_MAX;
        attempt_.allows_shortcut = !options_.records() && !options_.verify_each && !options_.single_pass;
        for (Node node = must_stop() ? Node{} : first_from(tree_, tree_.body()); node;) {
            if (!rules_.has_rules(tree_.kind(node)) || !stage(node)) {
                node =
                    T::Dialect::has_blocks && info_of(tree_, node).sealed ? skip(tree_, node) : successor(tree_, node);
                continue;
            }
            node = std::exchange(attempt_.took_shortcut, false) ? (count(), attempt_.resume) : commit_in_sweep(node);
            if (report_.total >= checkpoint_ && !passes_checkpoint(node)) return;
        }
    }

    /// Returns where the sweep goes on.
    [[gnu::noinline]] Node commit_in_sweep(Node root) {
        const bool one_root = attempt_.edit.roots.size() == 1;
        Node after = skip(tree_, root);
        if (made_ahead_.contains(root)) return after;
        while (!one_root && is_displaced(after)) after = skip(tree_, after);
        const Node created = commit();
        // A shortcut does not tell the worklist what it erases.
        attempt_.allows_shortcut &= worklist_.empty();
        return created && one_root && !options_.single_pass ? created : after;
    }

    void count() {
        tallies_[staged_rule_] = {tallies_[staged_rule_].count + 1, ++report_.total};
        // A later rewrite may also make the sibling that an earlier node sought.
        unsettled_ |= fragile_ | attempt_.matcher.sought_siblings;
    }

    [[nodiscard]] bool is_displaced(Node node) const {
        const auto& hoisted = attempt_.edit.hoisted;
        return attempt_.edit.removes(node) || std::find(hoisted.begin(), hoisted.end(), node) != hoisted.end();
    }

    [[nodiscard]] bool is_sealed_in(Node node) const {
        while (T::Dialect::has_sealed_blocks && (node = owner(tree_, tree_.block_of(node)))) {
            if (info_of(tree_, node).sealed) return true;
        }
        return false;
    }

    bool stage(Node node) {
        return options_.records() ? stage_and_record(node) : any_rule(node, false, [](std::size_t /*rule*/) {});
    }

    template <class OnFailure>
    bool any_rule(Node node, bool near_misses, OnFailure on_failure) {
        return rules_.any_rule(tree_, node, near_misses, [&](std::size_t rule) {
            attempt_.reset();
            if (rules_.stage(rule, attempt_, node)) return staged_rule_ = rule, true;
            if (attempt_.obstacle()) (attempt_.obstacle().reason == Reason::escape ? escaped_ : fragile_) = true;
            on_failure(rule);
            return false;
        });
    }

    /// Refusals count only where no rule fires.
    [[gnu::noinline]] bool stage_and_record(Node node) {
        const std::size_t earlier = report_.refusals.size();
        if (!any_rule(node, options_.explain, [&](std::size_t rule) { record_refusal(rules_.infos()[rule], node); }))
            return false;
        report_.refusals.resize(earlier);
        attempt_.matcher.nearest = {};
        return true;
    }

    [[gnu::cold, gnu::noinline]] void record_refusal(const RuleInfo& rule, Node node) {
        auto& nearest = attempt_.matcher.nearest;
        const bool came_close = !nearest.problem.empty() && nearest.progress >= std::max<std::size_t>(2, rule.size / 3);
        if (attempt_.obstacle() || came_close) report_.refusals.push_back(refusal_of(attempt_, rule.name, node));
        nearest = {};
    }

    Node commit() {
        Edit<T>& edit = attempt_.edit;
        const RuleInfo& rule = rules_.infos()[staged_rule_];
        edit.rule = rule.name;
        count();
        if (options_.records()) report_.rewrites.push_back({std::string{rule.name}, span_of(tree_, edit.root())});

        const bool may_drop_use = !rule.keeps_inputs || (edit.staged().empty() && !has_users(tree_, edit.root()));
        if (following_up_ || (escaped_ && may_drop_use)) queue_neighbours(edit);
        if (!worklist_.empty()) {
            for (const Node node : edit.removed)
                first_block(tree_, node) ? worklist_.clear() : (void)worklist_.forget(node);
        }

        const Node created = committer_.commit();
        // The new nodes of several roots may come before the place of the sweep.
        unsettled_ |= edit.roots.size() > 1;
        if (options_.verify_each) verify_after(rule);
        const bool is_ahead = options_.single_pass && edit.roots.size() > 1;
        Node fresh = following_up_ || is_ahead ? created : Node{};
        for (std::size_t count = 0; fresh && count < edit.staged().size(); ++count, fresh = tree_.next(fresh))
            is_ahead ? (void)made_ahead_.add(fresh) : worklist_.push(fresh);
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

    [[gnu::cold, gnu::noinline]] void verify_after(const RuleInfo& rule) {
        if (const Result<> valid = verify(tree_); !valid) {
            broken_ = Error{concat("after rule '", rule.name, "': ", valid.error().message), valid.error().span};
            limit_ = checkpoint_ = 0;
        }
    }

    [[nodiscard]] std::size_t allowance(std::size_t nodes) const {
        return std::min<std::size_t>(options_.rewrites_per_node, INT32_MAX) * (nodes + 256);
    }

    /// Rules that loop at one place of a large tree would otherwise fill the memory before they reach the limit.
    [[gnu::cold, gnu::noinline]] bool passes_checkpoint(Node node) {
        if (must_stop()) return false;
        std::size_t ahead = 0;
        for (; node; node = successor(tree_, node)) ++ahead;
        if (ahead >= std::exchange(nodes_ahead_, ahead)) limit_ = report_.total;
        checkpoint_ = std::min(limit_, report_.total + interval_);
        return !must_stop();
    }

    [[nodiscard]] bool must_stop() const { return report_.total >= limit_; }

    [[nodiscard, gnu::cold]] tl::unexpected<Error> endless() const {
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
    Committer<T> committer_;
    std::optional<Error> broken_;
    Worklist<T> worklist_;
    /// New nodes that a single pass has yet to come to, and must leave alone.
    NodeSet<Node> made_ahead_;
    Report report_;
    Buffer<Tally> tallies_;
    std::size_t limit_;
    /// Every so many rewrites, the sweep must have come nearer to its end.
    std::size_t interval_;
    std::size_t checkpoint_ = 0;
    std::size_t nodes_ahead_ = 0;
    std::size_t reach_ = 0;
    std::size_t staged_rule_ = 0;
    bool following_up_ = false;
    /// This sweep met an escape, which only the loss of a use can lift.
    bool escaped_ = false;
    /// This sweep met an obstacle that any rewrite might lift.
    bool fragile_ = false;
    bool unsettled_ = false;
};

}  // namespace graft
