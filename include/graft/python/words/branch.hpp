#pragma once

// A step that runs only under a condition: as a statement in a pattern, and as an expression in a replacement.

#include <graft/python/words/operands.hpp>

namespace graft::py {

/// `if test: variable = ...`, with nothing else in its body and no other arm.
struct GuardedAssignment {
    NodeId branch;
    NodeId assignment;
    /// What the variable is otherwise.
    ValueId before;

    /// The one that a Merge follows.
    static std::optional<GuardedAssignment> at(const Program& program, NodeId merge) {
        if (!is<Merge>(program, merge) || program.operand_count(merge) != 2 || program.fields<Merge>(merge).exceptional)
            return {};
        NodeId branch = merge;
        while (is<Merge>(program, branch)) branch = program.previous(branch);
        if (!is<If>(program, branch) || next_block(program, first_block(program, branch))) return {};
        const BlockId body = first_block(program, branch);
        const NodeId assignment = program.last(body);
        for (const std::size_t index : {0, 1}) {
            if (program.source_of(merge, index) == assignment && is<Bind>(program, assignment) &&
                program.source_of(assignment, 0) == program.previous(assignment) &&
                Fragment{program, assignment}.first == program.first(body))
                return GuardedAssignment{branch, assignment, program.operand(merge, 1 - index)};
        }
        return {};
    }
};

inline namespace words {

/// Within the step of `under_if`: the variable as it was before the branch.
struct Before : LeafWord {
    template <class Names>
    bool match(Matcher<Module>& matcher, ValueId value, Then next) const {
        const Module& module = matcher.tree();
        const NodeId read = module.producer(value);
        const auto leads_here = [&](NodeId node) {
            const std::optional<GuardedAssignment> step = GuardedAssignment::at(module, node);
            return step && step->before == module.operand(read, 0) &&
                   module.block_of(step->assignment) == module.block_of(read);
        };
        if (!is<Read>(module, read) || std::none_of(matcher.nodes().begin(), matcher.nodes().end(), leads_here))
            return false;
        matcher.consume(read);
        return next();
    }
};

template <class Test, class Step, class Inner>
struct UnderIf : Wrapping<Inner> {
    using Bound = BindingsOf<Test, Step, Inner>;
    static constexpr std::size_t size = Test::size + Step::size + Inner::size;
    static constexpr bool backtracks = true;

    Test test;
    Step step;

    template <class Names>
    bool match(Matcher<Module>& matcher, ValueId value, Then next) const {
        const NodeId merge = matcher.reach(value);
        const std::optional<GuardedAssignment> found = GuardedAssignment::at(matcher.tree(), merge);
        if (!found) return false;
        matcher.consume(merge);
        matcher.consume(found->branch);
        return PatternRef::of<Names>(test)(matcher, matcher.tree().operand(found->branch, 0), [&] {
            return PatternRef::of<Names>(step)(matcher, value_of(found->assignment), [&] {
                return PatternRef::of<Names>(this->inner)(matcher, found->before, next);
            });
        });
    }
};

/// `value = inner`, and then `if test: value = step(value)`. The `if` goes with the match, so the replacement must
/// use `if_else` for what the step captures. `step` is a function from a pattern to a pattern.
template <Pattern Test, class Step, Pattern Inner>
constexpr auto under_if(Test test, Step step, Inner inner) {
    return UnderIf<Test, decltype(step(Before{})), Inner>{{inner}, test, step(Before{})};
}

/// In a replacement: `yes if test else no`.
template <Word Test, Word Yes, Word No>
constexpr auto if_else(Test test, Yes yes, No no) {
    // A staged node cannot own blocks, so the parts wait in a tuple until the rewrite is committed.
    return op<Conditional>(op<Tuple>(word(yes), word(no), word(test)));
}

}  // namespace words
}  // namespace graft::py
