#pragma once

// A step that runs only under a condition: as a statement in a pattern, and as an expression in a replacement.

#include <graft/python/words/operands.hpp>

namespace graft::py {

/// An `if` with no other arm that ends in `variable = ...`. Its plan sees to it that it holds nothing but the match.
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
        const NodeId assignment = program.last(first_block(program, branch));
        for (const std::size_t index : {0, 1}) {
            if (program.source_of(merge, index) == assignment && is<Bind>(program, assignment))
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

template <class P>
struct Inlined : Wrapping<P> {
    template <class Names>
    bool match(Matcher<Module>& matcher, ValueId value, Then next) const {
        const Module& module = matcher.tree();
        const auto is_matched = [&](NodeId node) {
            return std::find(matcher.nodes().begin(), matcher.nodes().end(), node) != matcher.nodes().end();
        };
        NodeId node = module.producer(value);
        while (is<Read>(module, node) && is<Bind>(module, module.source_of(node, 0)) &&
               is_matched(module.owner(module.block_of(module.source_of(node, 0))))) {
            matcher.consume(node);
            matcher.consume(module.source_of(node, 0));
            node = module.source_of(module.source_of(node, 0), 0);
        }
        return this->inner.template match<Names>(matcher, value_of(node), next);
    }
};

/// Within the step of `under_if`: an operand that an earlier statement of the branch may have given a name.
template <Pattern P>
constexpr Inlined<P> inlined(P pattern) {
    return {{pattern}};
}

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
