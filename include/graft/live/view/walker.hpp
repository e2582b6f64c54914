#pragma once

#include <graft/live/view/frame.hpp>

namespace graft::live::view {

/// A test that the layer's settings decide.
struct Decision {
    nb::handle owner;
    nb::object name;
    bool outcome = false;
    /// It does not come out the same each time, as in a loop, so no constant can stand for it.
    bool varies = false;
};

/// Control flow: unrolls loops over what is known, and decides the branches that it is allowed to.
class Walker : public Expressions {
public:
    /// Every test that could be decided, allowed or not.
    std::map<Site, Decision> decisions;

protected:
    Walker(const Framework& framework, Bodies& bodies, std::function<bool(const Site&)> may_decide)
        : Expressions(framework, bodies), may_decide_(std::move(may_decide)) {}

private:
    enum class Flow : std::uint8_t { onward, broke, continued, left };

    Value run(const Callee& callee, const Arguments& arguments) override {
        Frame frame{callee, callee.body->graph};
        frame.variables.resize(frame.graph.variables.size());
        pass(frame, arguments);
        if (walk(frame, callee.body->block) == Flow::onward) give_back(frame, {});
        return frame.result.value_or(Value{});
    }

    void give_back(Frame& frame, const Value& value) {
        frame.result = frame.result ? either(*frame.result, value) : value;
    }

    Flow walk(Frame& frame, BlockId block) {
        const py::Module& graph = frame.graph;
        for (NodeId node = block ? graph.first(block) : NodeId{}; node; node = graph.next(node)) {
            ++steps_;
            if (first_block(graph, node)) {
                if (const Flow flow = compound(frame, node); flow != Flow::onward) return flow;
            } else if (is<py::Return>(graph, node)) {
                give_back(frame, graph.operand_count(node) > 0 ? frame.operand(node, 0) : Value{});
                return Flow::left;
            } else if (is<py::Break, py::Continue>(graph, node)) {
                return is<py::Break>(graph, node) ? Flow::broke : Flow::continued;
            } else {
                const Maybe value = evaluate(frame, node);
                if (!value) escape_operands(frame, node);
                frame.values.at(node) = value.value_or(Value{});
                if (is<py::Raise>(graph, node)) return Flow::left;
                if (is<py::Clause>(graph, node)) open_repeat();
            }
        }
        return Flow::onward;
    }

    /// The value of a block that ends in a Give.
    Value given(Frame& frame, BlockId block) {
        walk(frame, block);
        const NodeId give = frame.graph.last(block);
        if (!is<py::Give>(frame.graph, give) || frame.graph.operand_count(give) == 0) return {};
        if (frame.graph.operand_count(give) == 2) escape(frame.operand(give, 1));
        return frame.operand(give, 0);
    }

    Flow compound(Frame& frame, NodeId node) {
        const py::Module& graph = frame.graph;
        const BlockId first = graph.first_block(node);
        Value result;
        if (is<py::If>(graph, node)) return branches(frame, graph.source_of(node, 0), first);
        if (is<py::For, py::Comprehension>(graph, node)) {
            const std::optional<Values> all = steps_ < max_steps ? elements(frame.operand(node, 0)) : std::nullopt;
            if (all && !next_block(graph, first)) return unroll(frame, node, *all);
        }
        if (is<py::With>(graph, node) && !may_swallow(frame, graph.source_of(node, 0)))
            return escape_operands(frame, node), walk(frame, first);
        if (is<py::Conditional>(graph, node)) {
            const std::optional<bool> outcome = decide(frame, graph.source_of(node, 0));
            const auto arm = [&](BlockId block) { return result = given(frame, block), Flow::onward; };
            Value other;
            if (outcome) {
                arm(*outcome ? first : next_block(graph, first));
                result = result.relying_on(frame.operand(node, 0).basis);
            } else {
                fork(
                    frame, [&] { return other = given(frame, first), Flow::onward; },
                    [&] { return arm(next_block(graph, first)); });
                result = either(other, result);
            }
        } else if (is<py::Logical>(graph, node)) {
            result = logical(frame, node);
        } else {
            anyhow(frame, node);
        }
        frame.values.at(node) = result;
        return Flow::onward;
    }

    /// The framework's own context managers, such as `torch.no_grad()`, let an exception pass.
    [[nodiscard]] bool may_swallow(const Frame& frame, NodeId manager) const {
        if (!is<py::Call>(frame.graph, manager)) return true;
        const Value maker = frame.operand(manager, 0);
        return maker.is != Is::object || is_layer(maker) || !framework_.provides(maker.object);
    }

    std::optional<bool> decide(Frame& frame, NodeId test) {
        const Value value = frame.values[test];
        const std::optional<bool> outcome = truth(value);
        if (!outcome) escape(value);
        if (outcome && value.basis == Basis::code) return outcome;
        const Site site{frame.callee.body, frame.graph.origins[test].syntax, frame.callee.layer.ptr()};
        if (!frame.callee.name || frame.graph.origins[test].quoting != py::Origin::Quoting::none) return {};
        const bool can = outcome && value.basis == Basis::setting;
        Decision& decision =
            decisions.try_emplace(site, Decision{frame.callee.owner, frame.callee.name, can && *outcome}).first->second;
        decision.varies |= !can || decision.outcome != *outcome;
        return can && may_decide_(site) ? outcome : std::nullopt;
    }

    Flow branches(Frame& frame, NodeId test, BlockId body) {
        const py::Module& graph = frame.graph;
        const auto rest = [&] {
            const BlockId next = next_block(graph, body);
            if (!next || !next_block(graph, next)) return walk(frame, next);
            walk(frame, next);
            return branches(frame, graph.source_of(graph.last(next), 0), next_block(graph, next));
        };
        if (const std::optional<bool> outcome = decide(frame, test)) return *outcome ? walk(frame, body) : rest();
        return fork(frame, [&] { return walk(frame, body); }, rest);
    }

    /// Either may run.
    template <class First, class Second>
    Flow fork(Frame& frame, First first, Second second) {
        Values other = frame.variables;
        const bool first_goes_on = goes_on(frame, first());
        std::swap(other, frame.variables);
        if (!goes_on(frame, second())) {
            frame.variables = std::move(other);
            return first_goes_on ? Flow::onward : Flow::left;
        }
        for (std::size_t index = 0; first_goes_on && index < other.size(); ++index)
            frame.variables[index] = either(other[index], frame.variables[index]);
        return Flow::onward;
    }

    /// After a jump that may not happen, nothing is known of what its loop assigns.
    bool goes_on(Frame& frame, Flow flow) {
        if (flow == Flow::broke || flow == Flow::continued) {
            frame.jumped = true;
            forget(frame, frame.loop);
        }
        return flow == Flow::onward;
    }

    template <class Visit>
    static void for_each_assigned(const Frame& frame, NodeId owner, Visit visit) {
        for (NodeId node = owner, end = skip(frame.graph, owner); node != end; node = successor(frame.graph, node)) {
            if (is<py::Bind>(frame.graph, node)) visit(frame.graph.variable_of(node).index);
        }
    }
    void forget(Frame& frame, NodeId loop) {
        for_each_assigned(frame, loop,
                          [&](std::size_t variable) { escape(std::exchange(frame.variables[variable], {})); });
    }

    Flow unroll(Frame& frame, NodeId node, const Values& items) {
        const py::Module& graph = frame.graph;
        const BlockId body = graph.first_block(node);
        NodeId item = graph.first(body);
        while (!is<py::Item>(graph, item)) item = graph.next(item);
        const NodeId outer = std::exchange(frame.loop, node);
        const bool jumped = std::exchange(frame.jumped, false);
        const BlockId block = block_;
        Flow flow = Flow::onward;
        for (const Value& each : items) {
            frame.values.at(item) = each;
            is<py::For>(graph, node) ? (void)(flow = walk(frame, body)) : escape(given(frame, body));
            block_ = block;
            if (frame.jumped) {
                forget(frame, node);
                flow = Flow::onward;
            }
            if (flow == Flow::broke || flow == Flow::left) break;
        }
        frame.values.at(item) = {};
        frame.loop = outer;
        frame.jumped = jumped;
        return flow == Flow::left ? flow : Flow::onward;
    }

    /// Only a test in the code itself keeps an operand from running: a setting may change.
    Value logical(Frame& frame, NodeId node) {
        const bool stops_at = frame.graph.fields<py::Logical>(node).op == py::Operator::logical_or;
        Value value = frame.operand(node, 0);
        Basis basis = value.basis;
        bool is_known = true;
        bool stopped = false;
        for (const BlockId block : blocks_of(frame.graph, node)) {
            if (is_known && !stopped) {
                const std::optional<bool> outcome = truth(value);
                is_known = outcome.has_value();
                stopped = outcome == stops_at;
            }
            if (stopped && basis == Basis::code) break;
            Value next;
            fork(frame, [&] { return next = given(frame, block), Flow::onward; }, [] { return Flow::onward; });
            if (stopped || !is_known) {
                escape(next);
            } else {
                value = next;
                basis = std::max(basis, next.basis);
            }
        }
        // As a value, a layer that a setting chose may be another later.
        if (!is_known || basis != Basis::code) escape(value);
        return is_known ? value.relying_on(basis) : Value{};
    }

    /// Its blocks may run in any order, in part, and any number of times.
    void anyhow(Frame& frame, NodeId node) {
        const py::Module& graph = frame.graph;
        escape_operands(frame, node);
        const bool is_loop = is<py::For, py::While>(graph, node);
        std::map<std::size_t, Value> pools;
        for_each_assigned(frame, node, [&](std::size_t variable) {
            if (!pools.contains(variable)) pools[variable] = group(Is::either, {frame.variables[variable]});
        });
        const Values watches = frame.watches;
        if (!is_loop) {
            frame.watches.resize(frame.variables.size());
            for (const auto& [variable, pool] : pools) {
                if (frame.watches[variable].is == Is::either) join(frame.watches[variable], pool);
                frame.watches[variable] = pool;
            }
        }
        const NodeId outer = frame.loop;
        // A jump in a loop's `else` leaves the loop around it.
        int looping = !is_loop ? 0 : is<py::While>(graph, node) ? 2 : 1;
        const bool is_function = is<py::Function>(graph, node);
        const std::optional<Value> result = is_function ? std::exchange(frame.result, {}) : std::nullopt;
        for (const BlockId block : blocks_of(graph, node)) {
            frame.loop = looping-- > 0 ? node : outer;
            for (const auto& [variable, pool] : pools) frame.variables[variable] = pool;
            repeated([&] {
                is<py::Give>(graph, graph.last(block)) ? escape(given(frame, block))
                                                       : (void)goes_on(frame, walk(frame, block));
            });
            for (const auto& [variable, pool] : pools) join(pool, std::exchange(frame.variables[variable], pool));
        }
        if (is_function) escape(std::exchange(frame.result, result).value_or(Value{}));
        frame.loop = outer;
        frame.watches = watches;
    }

    static constexpr std::size_t max_steps = 5'000'000;

    std::function<bool(const Site&)> may_decide_;
    std::size_t steps_ = 0;
};

}  // namespace graft::live::view
