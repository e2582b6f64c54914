#pragma once

#include <graft/python/adapter/plan.hpp>

namespace graft::py {

/// Carries out a Plan on the graph, and notes what the source emitter must change.
template <class M>
class Commit {
public:
    explicit Commit(const Edit<M>& edit)
        : edit_(edit),
          program_(edit.tree()),
          plan_(edit),
          root_(edit.root()),
          origin_{{}, program_.origins[root_].statement, program_.origins[root_].quoting} {}

    /// Returns the first node of the new expression.
    NodeId run() && {
        for (const Leaf& leaf : plan_.leaves) program_.changes.stand_ins.erase(leaf.top);
        for (Leaf& leaf : plan_.leaves) {
            if (leaf.fate == Leaf::Fate::temporary || leaf.fate == Leaf::Fate::statement) set_apart(leaf);
        }
        for (Step& step : plan_.steps) {
            if (step.route) prepare(*step.route, step);
        }
        for (const Step& step : plan_.steps) values_.push_back(value_of(perform(step)));

        const NodeId result = program_.producer(values_.back());
        if (const AstId slot = slot_of_root()) program_.changes.stand_ins[result] = slot;
        program_.replace_uses(value_of(root_), value_of(result));
        for (const NodeId node : edit_.removed) forget(node);
        edit_.erase_removed();
        for (auto leaf = plan_.leaves.rbegin(); leaf != plan_.leaves.rend(); ++leaf) {
            if (leaf->fate == Leaf::Fate::dropped) erase(*leaf);
        }
        return Fragment{program_, result}.first;
    }

private:
    /// Two names of one replacement may need the same import, so each looks again before it adds one.
    void prepare(Route& route, const Step& step) {
        if (program_.imports.size() != imports_) route = plan_.route_of(step).value_or(route);
        route.prepare(program_, route.needs_statement() ? plan_.statement_start() : root_, origin_.statement);
    }

    /// Makes a leaf a statement of its own, before the one that it was in.
    void set_apart(Leaf& leaf) {
        const Origin origin{.statement = program_.origins[leaf.top].statement};
        if (!leaf.assignment) leaf.move(program_, program_.place_before(plan_.statement_start()));
        const Place place = program_.place_after(leaf.last);
        const std::array operand{value_of(leaf.top)};
        if (leaf.fate == Leaf::Fate::temporary) {
            const Symbol name = program_.source.symbols.intern(program_.free_name("operand"));
            leaf.binding = program_.put(
                place, Bind{{}, program_.declare(name, program_.scope_of[place.block], Storage::ssa)}, operand, origin);
        } else {
            leaf.binding = program_.put(place, Discard{}, operand, origin);
        }
        program_.changes.insertions[leaf.binding] = {origin.statement};
    }

    NodeId perform(const Step& step) {
        const Place place = program_.place_before(root_);
        if (step.route) return step.route->write(program_, place, origin_);
        if (step.does == Step::Does::create) return create(edit_.staged()[step.index]);
        if (step.does == Step::Does::repeat) return repeat(program_, step.model, place, origin_);
        const Leaf& leaf = plan_.leaves[step.index];
        if (step.does == Step::Does::read_back) return read_back(program_, leaf.binding, place, origin_);
        leaf.move(program_, place);
        if (leaf.assignment) adopt(leaf);
        return leaf.top;
    }

    void adopt(const Leaf& leaf) {
        leaf.for_each(program_, [&](NodeId node) {
            Origin& origin = program_.origins.at(node);
            if (origin.statement) origin.statement = origin_.statement;
        });
    }

    NodeId create(const typename Edit<M>::Staged& staged) {
        const std::size_t first = values_.size() - staged.operand_count;
        const NodeId node = staged.insert(edit_.tree(), edit_, staged, values_.from(first));
        program_.origins.at(node) = origin_;
        if (is<Call>(program_, node)) program_.set_fields(node, classify_call(program_, values_.from(first)));
        values_.truncate(first);
        return node;
    }

    /// The text that the root occupies in an expression or a statement that is still as it was written.
    [[nodiscard]] AstId slot_of_root() const {
        if (const auto slot = program_.changes.stand_ins.find(root_); slot != program_.changes.stand_ins.end())
            return slot->second;
        const NodeId parent = *program_.users(value_of(root_)).begin();
        return program_.origins[parent].syntax ? program_.origins[root_].syntax : AstId{};
    }

    void forget(NodeId node) {
        Changes& changes = program_.changes;
        changes.stand_ins.erase(node);
        const Origin origin = program_.origins[node];
        const bool is_statement = is<Bind>(program_, node) && program_.source.ast.kind(origin.syntax) == Syntax::Name;
        if (changes.insertions.erase(node) == 0 && is_statement) changes.removals.push_back(origin.statement);
    }

    void erase(const Leaf& leaf) {
        leaf.for_each(program_, [&](NodeId node) { forget(node); });
        for (NodeId node = leaf.last, end = program_.previous(leaf.first); node != end;)
            program_.erase(std::exchange(node, program_.previous(node)));
    }

    const Edit<M>& edit_;
    Program& program_;
    Plan<M> plan_;
    NodeId root_;
    Origin origin_;
    std::size_t imports_ = program_.imports.size();
    Buffer<ValueId> values_;
};

}  // namespace graft::py
