#pragma once

#include <graft/python/emit/flat/expressions.hpp>

namespace graft::py::flat {

/// Turns the expressions that branch into `if` statements. The truth of a value is asked for once, and then kept.
class Branches : public Expressions {
protected:
    using Expressions::Expressions;

    /// Any node of an expression.
    void step(NodeId node) {
        if (!frame_.flattens || is_passed_over(node)) return evaluate(node);
        switch (program_.kind(node)) {
            case Python::id<Logical>: logical(node); break;
            case Python::id<Comparisons>: comparisons(node); break;
            case Python::id<Conditional>: conditional(node); break;
            case Python::id<Bind>:
            case Python::id<Store>:
                held_in(node, pin(program_.source_of(node, 0)));
                write(name_of(node), " = ", code(node).text);
                break;
            default: evaluate(node);
        }
    }

    /// Writes what a block runs, and returns the value that it gives.
    NodeId run(BlockId block) {
        const NodeId give = program_.last(block);
        for (NodeId node = program_.first(block); node != give; node = program_.next(node)) step(node);
        return program_.source_of(give, 0);
    }

    /// The truth of a value, as a `bool`.
    std::string truth_of(NodeId node) {
        if (const auto known = truths_.find(node); known != truths_.end()) return known->second;
        const bool is_bool = is_negation(program_, node) ||
                             (is<Binary>(program_, node) && program_.fields<Binary>(node).op >= Operator::is);
        return is_bool ? take(node) : tested(take(node, Precedence::logical_or));
    }

private:
    /// The names that take a value and its truth; either may be empty.
    struct Outcome {
        std::string value;
        std::string truth;
    };

    static std::string tested(std::string_view text) { return concat("True if ", text, " else False"); }

    /// The operands before this node are assigned first, so that their names come first.
    Outcome outcome_of(NodeId node, bool needs_truth) {
        spill_before(program_.source_of(node, 0));
        if (is_only_tested(program_, node)) return {{}, flag()};
        return {temporary(), needs_truth ? flag() : ""};
    }

    void deliver(NodeId value, const Outcome& outcome, bool needs_truth) {
        if (!outcome.value.empty()) {
            write(outcome.value, " = ", take(value, Precedence::none));
            held_in(value, outcome.value);
        }
        if (outcome.value.empty() || needs_truth) write(outcome.truth, " = ", truth_of(value));
    }

    void conclude(NodeId node, const Outcome& outcome, bool knows_truth) {
        held_in(node, outcome.value.empty() ? outcome.truth : outcome.value);
        if (outcome.value.empty() || knows_truth) truths_[node] = outcome.truth;
    }

    void logical(NodeId node) {
        const NodeId first = program_.source_of(node, 0);
        const bool again = is_tested_again(program_, node);
        const bool keeps_truth = again || program_.next_block(program_.first_block(node)) || truths_.contains(first);
        const Outcome outcome = outcome_of(node, keeps_truth);
        deliver(first, outcome, keeps_truth);
        const std::string head = concat(program_.fields<Logical>(node).op == Operator::logical_or ? "if not " : "if ",
                                        outcome.truth.empty() ? outcome.value : outcome.truth);
        for (const BlockId block : blocks_of(program_, node))
            suite(head, [&] { deliver(run(block), outcome, again || program_.next_block(block)); });
        conclude(node, outcome, again);
    }

    void conditional(NodeId node) {
        const Outcome outcome = outcome_of(node, false);
        const BlockId first = program_.first_block(node);
        suite(concat("if ", take(node, 0)), [&] { deliver(run(first), outcome, false); });
        suite("else", [&] { deliver(run(program_.next_block(first)), outcome, false); });
        conclude(node, outcome, false);
    }

    void comparisons(NodeId node) {
        const Outcome outcome = outcome_of(node, true);
        const std::string left = temporary();
        write(left, " = ", take(node, 0, Precedence::none));
        const auto compare = [&](BlockId block) {
            const bool is_last = !program_.next_block(block);
            const std::string right = pin(run(block));
            const std::string text =
                concat(left, ' ', about(program_.fields<Give>(program_.last(block)).comparison).text, ' ', right);
            if (!outcome.value.empty()) write(outcome.value, " = ", text);
            if (outcome.value.empty() || !is_last)
                write(outcome.truth, " = ", tested(outcome.value.empty() ? text : outcome.value));
            if (!is_last) write(left, " = ", right);
        };
        for (const BlockId block : blocks_of(program_, node))
            block == program_.first_block(node) ? compare(block)
                                                : suite("if " + outcome.truth, [&] { compare(block); });
        conclude(node, outcome, false);
    }

    /// The flags that hold the truth of values.
    std::map<NodeId, std::string> truths_;
};

}  // namespace graft::py::flat
