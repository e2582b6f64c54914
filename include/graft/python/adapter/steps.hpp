#pragma once

#include <graft/python/adapter/wrapper.hpp>
#include <graft/tree/edit.hpp>

namespace graft::py {

/// One step of the new expression, in the order of evaluation.
struct Step {
    /// A conditional expression is its test, `branch`, one arm, `switch_arm`, the other arm, and `join`.
    enum class Does : std::uint8_t { create, move, repeat, read_back, branch, switch_arm, join };

    Does does = Does::create;
    /// A staged node to create, or a leaf to move or read back.
    std::size_t index = 0;
    /// The value that is needed here, and the node to repeat for it.
    ValueId value{};
    NodeId model{};
    std::optional<Route> route{};
    std::optional<Wrapper> wrapper{};
    /// It is in an arm of a conditional expression.
    bool conditional = false;
};

/// Lists the steps of a staged replacement, as one expression.
template <class M>
class StepOrder {
public:
    StepOrder(const Edit<M>& edit, std::vector<Step>& steps)
        : edit_(edit), steps_(steps), ordered_(edit.staged().size()) {}

    /// Why it is no expression, or nothing.
    std::string_view run() && {
        if (!order(edit_.result, false) || std::find(ordered_.begin(), ordered_.end(), false) != ordered_.end())
            return "each new value must be used exactly once";
        return chooses_alias() ? "a conditional result must be a new value on both sides" : "";
    }

private:
    [[nodiscard]] bool is_staged(Draft<ValueId> operand, KindId kind) const {
        return operand.staged && edit_.producer(operand).kind == kind;
    }

    /// The arms and the test of a staged Conditional.
    [[nodiscard]] std::span<const Draft<ValueId>> choice_of(Draft<ValueId> operand) const {
        if (!is_staged(operand, Python::id<Conditional>)) return {};
        const Draft<ValueId> parts = edit_.operands(edit_.producer(operand))[0];
        return is_staged(parts, Python::id<Tuple>) ? edit_.operands(edit_.producer(parts))
                                                   : std::span<const Draft<ValueId>>{};
    }

    /// The check for aliasing follows only the first arm.
    [[nodiscard]] bool chooses_alias() const {
        const auto choice = choice_of(edit_.result);
        return !choice.empty() &&
               (!choice[0].staged || !choice[1].staged || has(edit_.producer(choice[1]).effects, Effects::aliases));
    }

    bool order(Draft<ValueId> operand, bool conditional) {
        if (!operand.staged) {
            steps_.push_back({.does = Step::Does::repeat, .value = operand.value, .conditional = conditional});
            return true;
        }
        const std::size_t index = operand.staged - 1U;
        if (ordered_[index]) return false;
        ordered_[index] = true;
        const auto then = [&](Step::Does does) {
            steps_.push_back({.does = does, .index = index, .conditional = conditional});
            return true;
        };
        const auto operands = edit_.operands(edit_.producer(operand));
        if (is_staged(operand, Python::id<Conditional>)) {
            const auto choice = choice_of(operand);
            if (choice.size() != 3) return false;
            ordered_[operands[0].staged - 1] = true;
            return order(choice[2], conditional) && then(Step::Does::branch) && order(choice[0], true) &&
                   then(Step::Does::switch_arm) && order(choice[1], true) && then(Step::Does::join);
        }
        return std::all_of(operands.begin(), operands.end(), [&](auto inner) { return order(inner, conditional); }) &&
               then(Step::Does::create);
    }

    const Edit<M>& edit_;
    std::vector<Step>& steps_;
    std::vector<bool> ordered_;
};

}  // namespace graft::py
