#pragma once

// A replacement is a graph, but source is nested expressions that are evaluated where they stand. This works out how
// to write it so that every operand is still evaluated once, in order, and with the same variables in force: in place
// if that is possible, else with temporaries before the statement, else not at all.

#include <graft/python/adapter/constant.hpp>
#include <graft/python/adapter/imports.hpp>
#include <graft/tree/edit.hpp>

namespace graft::py {

/// An operand of a removed node that is not removed itself.
struct Leaf : Fragment {
    enum class Fate : std::uint8_t { dropped, moved, temporary, statement };

    /// The assignment that it is part of, if that goes; none if it is within the root.
    NodeId assignment;
    Fate fate = Fate::dropped;
    /// What binds its temporary.
    NodeId binding{};
};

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
    /// It is in an arm of a conditional expression.
    bool conditional = false;
};

template <class M>
class Plan {
public:
    explicit Plan(const Edit<M>& edit) : edit_(edit), program_(edit.tree()), root_(edit.root()) { veto = make(); }

    /// Why the replacement cannot be written, or nothing.
    std::string_view veto;
    /// In program order.
    std::vector<Leaf> leaves;
    std::vector<Step> steps;

    /// The first node of the root's statement.
    [[nodiscard]] NodeId statement_start() const {
        NodeId node = root_;
        for (NodeId before = node; (before = program_.previous(node)); node = before) {
            if (program_.origins[before].statement != program_.origins[root_].statement ||
                program_.changes.insertions.contains(before))
                break;
        }
        return node;
    }

    /// For a step that creates a Global.
    [[nodiscard]] std::optional<Route> route_of(const Step& step) const {
        std::vector<VariableId> evaluated;
        for (const Leaf& leaf : leaves) {
            if (is<Load, Read>(program_, leaf.first)) evaluated.push_back(program_.variable_of(leaf.first));
        }
        const Symbol path = edit_.template fields<Global>(edit_.staged()[step.index]).path;
        return Route::find(program_, program_.source.symbols[path], root_, evaluated);
    }

private:
    std::string_view make() {
        if (edit_.roots.size() > 1 || !is<Call, Binary, Unary, InPlace, Attribute, Subscript>(program_, root_))
            return "only a single operation can be replaced";
        for (const NodeId node : edit_.removed) {
            if ((first_block(program_, node) && !is<If>(program_, node)) || is_augmented_target(node))
                return "a part of the match cannot be taken out of its statement";
            for (std::size_t index = 0; index < program_.operand_count(node) && !is<Read, Merge>(program_, node);
                 ++index) {
                const NodeId operand = program_.source_of(node, index);
                if (!edit_.removes(operand)) leaves.push_back({{program_, operand}, assignment_of(node)});
            }
        }
        if (std::any_of(leaves.begin(), leaves.end(), [&](const Leaf& leaf) { return reads_removed(leaf); }))
            return "an operand under the branch uses a value of the match";
        std::sort(leaves.begin(), leaves.end(),
                  [&](const Leaf& a, const Leaf& b) { return program_.before(a.top, b.top); });
        std::vector<bool> ordered(edit_.staged().size());
        if (!order(edit_.result, ordered, false) || std::find(ordered.begin(), ordered.end(), false) != ordered.end()) {
            return "each new value must be used exactly once";
        }
        if (chooses_alias()) return "a conditional result must be a new value on both sides";
        if (!fits_quotes()) return "the text of an f-string would change";
        if (!in_place() && !with_temporaries()) return "an operand needs a temporary, and none can be put here";
        return find_routes();
    }

    /// The parts of `a.b += c` and `a[b] += c` serve twice.
    [[nodiscard]] bool is_augmented_target(NodeId node) const {
        const AstId syntax = program_.origins[node].syntax;
        if (is<InPlace>(program_, node) && syntax)
            return program_.source.ast.kind(program_.source.ast.child(syntax, 0)) != Syntax::Name;
        return is<Attribute, Subscript>(program_, node) && program_.source.ast[syntax].has(AstNode::stored);
    }

    /// The engine takes all that a removed `if` holds to go with it, but a leaf may be moved out.
    [[nodiscard]] bool reads_removed(const Leaf& leaf) const {
        bool found = false;
        leaf.for_each(program_,
                      [&](NodeId node) { found |= is<Read>(program_, node) && is_gone(program_.source_of(node, 0)); });
        return found;
    }

    [[nodiscard]] NodeId assignment_of(NodeId node) const {
        while (node != root_) {
            const auto users = program_.users(value_of(node));
            const auto parent =
                std::find_if(users.begin(), users.end(), [&](NodeId user) { return !is<Read>(program_, user); });
            if (parent == users.end()) return node;
            node = *parent;
        }
        return {};
    }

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

    bool order(Draft<ValueId> operand, std::vector<bool>& ordered, bool conditional) {
        if (!operand.staged) {
            steps.push_back({.does = Step::Does::repeat, .value = operand.value, .conditional = conditional});
            return true;
        }
        const std::size_t index = operand.staged - 1U;
        if (ordered[index]) return false;
        ordered[index] = true;
        const auto then = [&](Step::Does does) {
            steps.push_back({.does = does, .index = index, .conditional = conditional});
            return true;
        };
        const auto operands = edit_.operands(edit_.producer(operand));
        if (is_staged(operand, Python::id<Conditional>)) {
            const auto choice = choice_of(operand);
            if (choice.size() != 3) return false;
            ordered[operands[0].staged - 1] = true;
            return order(choice[2], ordered, conditional) && then(Step::Does::branch) &&
                   order(choice[0], ordered, true) && then(Step::Does::switch_arm) && order(choice[1], ordered, true) &&
                   then(Step::Does::join);
        }
        return std::all_of(operands.begin(), operands.end(),
                           [&](auto inner) { return order(inner, ordered, conditional); }) &&
               then(Step::Does::create);
    }

    /// Before Python 3.12 a field cannot hold the string's own quotes, a backslash or a line break.
    [[nodiscard]] bool fits_quotes() const {
        const Origin::Quoting quoting = program_.origins[root_].quoting;
        if (quoting != Origin::Quoting::in_field) return quoting == Origin::Quoting::none;
        const auto is_risky = [&](const Leaf& leaf) { return leaf.assignment && !is<Read>(program_, leaf.top); };
        const auto is_string = [&](const auto& staged) {
            return staged.kind == Python::id<Constant> &&
                   edit_.template fields<Constant>(staged).literal >= Literal::string;
        };
        return std::none_of(leaves.begin(), leaves.end(), is_risky) &&
               std::none_of(edit_.staged().begin(), edit_.staged().end(), is_string);
    }

    [[nodiscard]] bool gives(NodeId node, ValueId value) const {
        return is_same_value(program_, value_of(node), value);
    }
    [[nodiscard]] bool is_gone(NodeId node) const { return edit_.removes(node); }

    /// The `if` that goes with the match and holds this node, if any.
    [[nodiscard]] NodeId branch_of(NodeId node) const {
        const NodeId owner = program_.owner(program_.block_of(node));
        return owner && is_gone(owner) ? owner : NodeId{};
    }

    /// What may raise must not begin, or cease, to depend on a condition.
    [[nodiscard]] bool suits(const Fragment& fragment, const Step& step) const {
        if (fragment.harmless || step.conditional == static_cast<bool>(branch_of(fragment.top))) return true;
        return step.conditional && fragment.is_quiet() && is_repeatable(program_, fragment.top);
    }

    /// Whether an expression would give the same value if it were evaluated at the root.
    [[nodiscard]] bool holds_until_root(const Fragment& fragment) const {
        if (is<Constant>(program_, fragment.top)) return true;
        const NodeId start = branch_of(fragment.top) ? branch_of(fragment.top) : fragment.top;
        bool holds = fragment.is_quiet() && program_.block_of(start) == program_.block_of(root_);
        fragment.for_each(program_, [&](NodeId node) {
            holds = holds && !(is<Read>(program_, node) &&
                               may_be_rebound(program_, node, root_, [&](NodeId each) { return is_gone(each); }));
        });
        NodeId writer = holds && !is<Read>(program_, fragment.top) ? program_.next_writer(start, root_) : NodeId{};
        while (writer && is_gone(writer)) writer = program_.next_writer(writer, root_);
        return holds && !writer;
    }

    /// Something that can be written at the root, any number of times, to give a step's value.
    [[nodiscard]] NodeId model_for(const Step& step, bool only_names) const {
        const ValueId value = step.value;
        const auto fits = [&](NodeId node) {
            return (only_names ? is<Read, Constant>(program_, node) : is_repeatable(program_, node)) &&
                   is_repeatable(program_, node) && gives(node, value) && holds_until_root({program_, node}) &&
                   suits({program_, node}, step);
        };
        for (auto leaf = leaves.rbegin(); leaf != leaves.rend(); ++leaf) {
            if (fits(leaf->top)) return leaf->top;
        }
        for (const NodeId node : edit_.removed) {
            if (is<Read>(program_, node) && !is_gone(program_.source_of(node, 0)) && fits(node)) return node;
        }
        return fits(program_.producer(value)) ? program_.producer(value) : NodeId{};
    }

    [[nodiscard]] bool can_drop(const Leaf& leaf) const {
        const auto repeats_it = [&](const Step& step) { return step.value && gives(leaf.top, step.value); };
        if (leaf.harmless || (leaf.is_quiet() && constant_of(program_, value_of(leaf.top)))) return true;
        return leaf.is_quiet() && is_repeatable(program_, leaf.top) &&
               std::any_of(steps.begin(), steps.end(), repeats_it);
    }

    bool in_place() {
        for (Step& step : steps) {
            if (!step.value) continue;
            // A leaf within the root keeps its text and its comments; one with an effect must be the one that is taken.
            std::optional<std::size_t> best;
            for (std::size_t index = 0; index < leaves.size(); ++index) {
                const Leaf& leaf = leaves[index];
                if (leaf.fate == Leaf::Fate::moved || !gives(leaf.top, step.value) || !suits(leaf, step) ||
                    (leaf.assignment && !holds_until_root(leaf)))
                    continue;
                if (!best || leaves[*best].assignment || (!leaf.is_quiet() && leaves[*best].is_quiet())) best = index;
            }
            if (best) {
                step.does = Step::Does::move;
                leaves[step.index = *best].fate = Leaf::Fate::moved;
            } else if (step.model = model_for(step, false); !step.model) {
                return false;
            }
        }
        return std::all_of(leaves.begin(), leaves.end(), [&](const Leaf& leaf) {
            return leaf.fate == Leaf::Fate::moved ? leaf.is_quiet() || keeps_its_turn(leaf) : can_drop(leaf);
        });
    }

    /// Whether all that could notice a leaf's effect stays on the same side of it.
    [[nodiscard]] bool keeps_its_turn(const Leaf& loud) const {
        bool passed = false;
        for (const Step& step : steps) {
            const NodeId old = step.does == Step::Does::move ? leaves[step.index].top : step.model;
            if (old == loud.top) {
                passed = true;
            } else if (!old) {
                const KindId kind = edit_.staged()[step.index].kind;
                if (!passed && kind != Python::id<Global> && kind != Python::id<Constant> &&
                    kind != Python::id<Keyword>)
                    return false;
            } else if (!is<Constant>(program_, old) && (loud.binds || !is<Read>(program_, old)) &&
                       program_.before(loud.top, old) != passed) {
                return false;
            }
        }
        return true;
    }

    bool with_temporaries() {
        for (Leaf& leaf : leaves) leaf.fate = Leaf::Fate::dropped;
        for (Step& step : steps) {
            if (!step.value) continue;
            step.model = model_for(step, true);
            step.does = step.model ? Step::Does::repeat : Step::Does::read_back;
            if (step.model) continue;
            const auto leaf = std::find_if(leaves.begin(), leaves.end(),
                                           [&](const Leaf& each) { return gives(each.top, step.value); });
            if (leaf == leaves.end()) return false;
            if (branch_of(leaf->top)) {
                if (leaf->fate == Leaf::Fate::moved || !suits(*leaf, step) || !holds_until_root(*leaf)) return false;
                step.does = Step::Does::move;
            }
            leaf->fate = step.does == Step::Does::move ? Leaf::Fate::moved : Leaf::Fate::temporary;
            step.index = static_cast<std::size_t>(leaf - leaves.begin());
        }
        for (Leaf& leaf : leaves) {
            if (leaf.fate == Leaf::Fate::dropped && !can_drop(leaf)) leaf.fate = Leaf::Fate::statement;
        }
        return hosts_statements() && std::all_of(leaves.begin(), leaves.end(), [&](const Leaf& leaf) {
                   if (leaf.fate == Leaf::Fate::statement && branch_of(leaf.top)) return false;
                   return leaf.fate == Leaf::Fate::dropped || leaf.assignment || can_hoist(leaf);
               });
    }

    /// A new variable in a class or a module would be an attribute of it.
    [[nodiscard]] bool hosts_statements() const {
        const ScopeId scope = program_.scope_of[program_.block_of(root_)];
        return program_.origins[root_].statement && program_.syntax_of(scope) == Syntax::FunctionDef &&
               !program_.scopes[scope].exposed;
    }

    /// Whether a leaf can be evaluated before the rest of its statement.
    [[nodiscard]] bool can_hoist(const Leaf& leaf) const {
        if (program_.origins[root_].quoting != Origin::Quoting::none) return false;
        for (NodeId node = statement_start(); node != leaf.first; node = program_.next(node)) {
            const auto other =
                std::find_if(leaves.begin(), leaves.end(), [&](const Leaf& each) { return each.first == node; });
            if (other != leaves.end()) {
                node = other->last;
            } else if (!is_gone(node)) {
                const bool is_name = is<Read>(program_, node);
                const bool unaffected = leaf.is_quiet()
                                            ? !has(program_.effects(node), Effects::writes) && !is<Bind>(program_, node)
                                            : Fragment::is_harmless(program_, node) && !(is_name && leaf.binds);
                if (!unaffected || first_block(program_, node)) return false;
            }
        }
        return true;
    }

    std::string_view find_routes() {
        for (Step& step : steps) {
            if (step.value || edit_.staged()[step.index].kind != Python::id<Global>) continue;
            step.route = route_of(step);
            if (!step.route) return "the file uses another framework";
            if (step.route->needs_statement() && !hosts_statements())
                return "the import is conditional, and none can be put here";
        }
        return {};
    }

    const Edit<M>& edit_;
    const Program& program_;
    NodeId root_;
};

}  // namespace graft::py
