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

    /// Returns the first node of the new expression, after an operand that stays at its start.
    NodeId run() && {
        Evaluation& known = program_.longest_read;
        if (known.top && !program_.before(known.top, root_)) known = {};
        for (const Leaf& leaf : plan_.leaves) program_.changes.stand_ins.erase(leaf.top);
        for (Leaf& leaf : plan_.leaves) {
            if (leaf.fate == Leaf::Fate::temporary || leaf.fate == Leaf::Fate::statement) set_apart(leaf);
        }
        for (Step& step : plan_.steps) {
            if (step.route) prepare(*step.route, step);
            if (step.wrapper) step.wrapper->prepare(program_, edit_.tree().wrappers);
        }
        places_.push_back(program_.place_before(root_));
        const Leaf* const staying = staying_leaf();
        if (staying != nullptr) values_.push_back(value_of(staying->top));
        for (const Step& step : std::span{plan_.steps}.subspan(values_.size())) perform(step);

        const NodeId result = program_.producer(values_.back());
        if (const AstId slot = slot_of_root()) program_.changes.stand_ins[result] = slot;
        program_.replace_uses(value_of(root_), value_of(result));
        erase_old();
        return staying != nullptr ? skip(program_, staying->last) : Fragment{program_, result}.first;
    }

private:
    /// One within the root that is evaluated first need not move, which keeps a rewrite of each link of a chain linear.
    [[nodiscard]] const Leaf* staying_leaf() const {
        const Step& step = plan_.steps.front();
        const Leaf* const leaf = step.does == Step::Does::move ? &plan_.leaves[step.index] : nullptr;
        return leaf != nullptr && !leaf->assignment ? leaf : nullptr;
    }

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

    /// No statement can be put within a conditional expression.
    [[nodiscard]] Origin origin_of(const Step& step) const {
        return step.conditional ? Origin{.quoting = origin_.quoting} : origin_;
    }

    void perform(const Step& step) {
        if (step.does < Step::Does::branch) return values_.push_back(value_of(write(step, places_.back())));
        const std::array operand{values_.pop_back()};
        if (step.does == Step::Does::branch) {
            values_.push_back(value_of(program_.put(places_.back(), Conditional{}, operand, origin_of(step))));
        } else {
            program_.put(places_.pop_back(), Give{}, operand, {.quoting = origin_.quoting});
        }
        if (step.does == Step::Does::join) return;
        const BlockId arm = program_.add_block(program_.producer(values_.back()));
        const ScopeId scope = program_.scope_of[program_.block_of(root_)];
        program_.scope_of.at(arm) = scope;
        places_.push_back(Place{arm});
    }

    NodeId write(const Step& step, Place place) {
        const Origin origin = origin_of(step);
        if (step.route) return step.route->write(program_, place, origin);
        if (step.wrapper) return step.wrapper->write(program_, place, origin);
        if (step.does == Step::Does::create) return create(edit_.staged()[step.index], place, origin);
        if (step.does == Step::Does::repeat) return repeat(program_, step.model, place, origin);
        const Leaf& leaf = plan_.leaves[step.index];
        if (step.does == Step::Does::read_back) return read_back(program_, leaf.binding, place, origin);
        leaf.move(program_, place);
        if (leaf.assignment || step.conditional) adopt(leaf, origin.statement);
        return leaf.top;
    }

    void adopt(const Leaf& leaf, AstId statement) {
        leaf.for_each(program_, [&](NodeId node) {
            Origin& origin = program_.origins.at(node);
            if (origin.statement) origin.statement = statement;
        });
    }

    NodeId create(const typename Edit<M>::Staged& staged, Place place, const Origin& origin) {
        const std::size_t first = values_.size() - staged.operand_count;
        const NodeId node = staged.insert(edit_.tree(), edit_, staged, values_.from(first));
        if (place.next != root_) program_.move(node, place);
        program_.origins.at(node) = origin;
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
        if (node == program_.longest_read.top) program_.longest_read = {};
        if (is<Bind>(program_, node)) {
            std::uint32_t& bindings = program_.variables[program_.variable_of(node)].bindings;
            bindings -= bindings > 0 ? 1 : 0;
        }
        const Origin origin = program_.origins[node];
        const bool is_statement = is<If>(program_, node) ||
                                  (is<Bind>(program_, node) && program_.source.ast.kind(origin.syntax) == Syntax::Name);
        if (changes.insertions.erase(node) == 0 && is_statement && program_.block_of(node) == program_.block_of(root_))
            changes.removals.push_back(origin.statement);
    }

    /// From last to first, so that users go before what they use, and the nodes in a block before its owner.
    void erase_old() {
        std::vector<NodeId> old{edit_.removed.begin(), edit_.removed.end()};
        for (const Leaf& leaf : plan_.leaves) {
            if (leaf.fate == Leaf::Fate::dropped) leaf.for_each(program_, [&](NodeId node) { old.push_back(node); });
        }
        std::sort(old.begin(), old.end(), [&](NodeId a, NodeId b) { return program_.before(b, a); });
        old.erase(std::unique(old.begin(), old.end()), old.end());
        for (const NodeId node : old) forget(node);
        for (const NodeId node : old) program_.erase(node);
    }

    const Edit<M>& edit_;
    Program& program_;
    Plan<M> plan_;
    NodeId root_;
    Origin origin_;
    std::size_t imports_ = program_.imports.size();
    Buffer<ValueId> values_;
    /// Where the next node goes is last.
    Buffer<Place> places_;
};

}  // namespace graft::py
