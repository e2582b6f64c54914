#pragma once

#include <graft/anf/lowering/operations.hpp>

namespace graft::anf::lowering {

/// Branches, loops, `with` and jumps. `Self` lowers the definitions and comprehensions among them.
template <class Self>
class Control : public Operations {
protected:
    using Operations::Operations;

    struct Loop {
        BlockId header;
        NodeId merges;
        Join exits;
        std::size_t managers;
    };
    /// What a nested function does not share with the one around it.
    struct Frame {
        Loop* loop = nullptr;
        /// How many `with` bodies are running.
        std::size_t managers = 0;
    };

    /// Lowers a block of the source, as far as it can be reached. Gives the operand of its Give, if it has one.
    NodeId run(BlockId block, ValueId item = {}) {
        const Span outer = here_.span;
        NodeId given;
        for (NodeId node = source_.first(block); node && block_; node = source_.next(node)) {
            if (is<py::Give>(source_, node)) {
                given = source_.source_of(node, 0);
            } else if (is<py::Item>(source_, node)) {
                values_.at(node) = item;
            } else {
                lower(node);
            }
        }
        here_.span = outer;
        return given;
    }

    void lower(NodeId node) {
        if (const py::AstId syntax = source_.origins[node].syntax) here_.span = source_.source.ast[syntax].span;
        ValueId value;
        switch (source_.kind(node)) {
            case py_id<py::Logical>: value = logical(node); break;
            case py_id<py::Comparisons>: value = comparisons(node); break;
            case py_id<py::Conditional>: value = conditional(node); break;
            case py_id<py::Comprehension>: value = static_cast<Self*>(this)->comprehension(node); break;
            case py_id<py::Lambda>:
            case py_id<py::Function>: value = static_cast<Self*>(this)->closure(node); break;
            case py_id<py::Parameter>: return;
            case py_id<py::If>: return if_statement(node);
            case py_id<py::While>:
            case py_id<py::For>: return loop(node);
            case py_id<py::With>: return with(node);
            case py_id<py::Assert>: return assertion(node);
            case py_id<py::Raise>: return end(Raise{}, inputs(node));
            case py_id<py::Return>:
                value = source_.operand_count(node) > 0 ? input(node) : none();
                leave_to(0);
                return end(Return{}, value);
            case py_id<py::Break>: leave_to(frame_.loop->managers); return arrive(frame_.loop->exits);
            case py_id<py::Continue>:
                leave_to(frame_.loop->managers);
                return repeat(frame_.loop->header, frame_.loop->merges);
            default: value = operation(node);
        }
        values_.at(node) = value;
    }

    /// Branches on whether an iterator has another element, and goes on where it has.
    ValueId advance(ValueId iterator, BlockId& exhausted) {
        const ValueId element = add(Next{}, iterator);
        exhausted = unless(add(Present{}, element));
        return element;
    }

    /// Goes on where the condition is true, and gives the block where it is not.
    BlockId unless(ValueId condition) {
        const Arms arms = branch(condition);
        block_ = arms.yes;
        return arms.no;
    }

    Frame frame_;

private:
    [[nodiscard]] ValueId truth(NodeId node) const { return truths_[node] ? truths_[node] : values_[node]; }

    /// Python asks an object for its truth once, so where that is needed again it is passed beside the value.
    ValueId logical(NodeId node) {
        const bool stops_if = get<py::Logical>(node).op == Operator::logical_or;
        const bool is_test = py::roles::is_only_tested(source_, node);
        const bool keeps_truth = !is_test && py::roles::is_tested_again(source_, node);
        Join done = join_after(node);
        NodeId operand = source_.source_of(node, 0);
        for (const BlockId block : blocks_of(source_, node)) {
            const Arms arms = branch(truth(operand));
            block_ = stops_if ? arms.yes : arms.no;
            arrive(done, {is_test ? boolean(stops_if) : values_[operand], keeps_truth ? boolean(stops_if) : ValueId{}});
            block_ = stops_if ? arms.no : arms.yes;
            operand = run(block);
        }
        arrive(done, {values_[operand], keeps_truth ? truth(operand) : ValueId{}});
        const Carried result = go_on(done, keeps_truth ? 2 : 1);
        if (result[1]) truths_.at(node) = result[1];
        return result[0];
    }

    ValueId comparisons(NodeId node) {
        const bool is_test = py::roles::is_only_tested(source_, node);
        Join done = join_after(node);
        ValueId left = input(node);
        ValueId outcome;
        for (const BlockId block : blocks_of(source_, node)) {
            if (outcome) {
                const Arms arms = branch(outcome);
                block_ = arms.no;
                arrive(done, {is_test ? boolean(false) : outcome});
                block_ = arms.yes;
            }
            const ValueId right = values_[run(block)];
            outcome = add(Binary{{}, get<py::Give>(source_.last(block)).comparison}, std::exchange(left, right), right);
        }
        arrive(done, {outcome});
        return go_on(done, 1)[0];
    }

    ValueId conditional(NodeId node) {
        Join done = join_after(node);
        BlockId other = unless(input(node));
        for (const BlockId block : blocks_of(source_, node)) {
            arrive(done, {values_[run(block)]});
            rewind(done.mark);
            block_ = std::exchange(other, {});
        }
        return go_on(done, 1)[0];
    }

    void if_statement(NodeId node) {
        Join done = join_after(node);
        ValueId test = input(node);
        for (const BlockId block : blocks_of(source_, node)) {
            if (!test) {
                // The test of an `elif`, or the `else`.
                test = values_[run(block)];
                continue;
            }
            const BlockId other = unless(std::exchange(test, {}));
            const std::size_t tested = mark();
            run(block);
            arrive(done);
            rewind(tested);
            block_ = other;
        }
        arrive(done);
        go_on(done);
    }

    void loop(NodeId node) {
        const ValueId iterator = is<py::For>(source_, node) ? add(Iterate{}, input(node)) : ValueId{};
        BlockId body = source_.first_block(node);
        Join exits = join_after(node, survey_.jumps_of(node));
        NodeId merges = source_.first(body);
        const NodeId boxed = is_too_wide(merges, survey_.jumps_of(node)) ? std::exchange(merges, {}) : NodeId{};
        box(boxed);
        const BlockId header = enter_loop(merges);
        read_boxes(boxed);
        exits.mark = mark();
        Loop here{header, merges, std::move(exits), frame_.managers};
        BlockId finished;
        ValueId item;
        if (iterator) {
            item = advance(iterator, finished);
        } else {
            const NodeId test = source_.source_of(source_.last(body), 0);
            // The source's SSA has no path from such a test out of the loop.
            const bool endless = is<py::Constant>(source_, test) && source_.text_of(test) == "True";
            if (!endless) finished = unless(values_[run(body)]);
            body = source_.next_block(body);
        }
        const std::size_t tested = mark();
        Loop* const outer = std::exchange(frame_.loop, &here);
        run(body, item);
        repeat(header, merges);
        frame_.loop = outer;
        unbox(boxed);

        rewind(tested);
        block_ = finished;
        if (const BlockId otherwise = source_.next_block(body)) run(otherwise);
        arrive(here.exits);
        go_on(here.exits);
    }

    /// What follows can be reached from any point of the body, so the variables that it reads come in cells.
    void with(NodeId node) {
        const NodeId merges = source_.next(node);
        const std::size_t start = mark();
        box(merges);
        const BlockId body = new_block("body", block_);
        const BlockId after = new_block("after", block_);
        end(Jump{}, add(With{}, input(node), function_of(body), function_of(after)));

        block_ = body;
        ++frame_.managers;
        run(source_.first_block(node), add(Parameter{}));
        --frame_.managers;
        if (block_) end(Leave{}, function_of(after));

        rewind(start);
        block_ = after;
        read_boxes(merges);
        unbox(merges);
    }

    /// Leaves `with` bodies until only so many run.
    void leave_to(std::size_t managers) {
        for (; managers < frame_.managers; ++managers) {
            const BlockId outside = new_block("left", block_);
            end(Leave{}, function_of(outside));
            block_ = outside;
        }
    }

    void assertion(NodeId node) {
        Join done = join_after(node);
        const BlockId skipped = unless(add(Resolve{{}, Space::global, module_.symbols.borrow("__debug__")}));
        const BlockId test = source_.first_block(node);
        const BlockId failed = unless(values_[run(test)]);
        arrive(done);
        block_ = failed;
        source_.next_block(test) ? end(Fail{}, values_[run(source_.next_block(test))]) : end(Fail{});
        rewind(done.mark);
        block_ = skipped;
        arrive(done);
        go_on(done);
    }

    SideTable<NodeId, ValueId> truths_;
};

}  // namespace graft::anf::lowering
