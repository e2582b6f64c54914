#pragma once

// A replacement is a graph, but source is nested expressions that are evaluated where they stand. This works out how
// to write it so that every operand is still evaluated once, in order, and with the same variables in force: in place
// if that is possible, else with temporaries before the statement, else not at all.

#include <graft/python/adapter/constant.hpp>
#include <graft/python/adapter/removal.hpp>
#include <graft/python/adapter/steps.hpp>

namespace graft::py {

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
        for (NodeId before = node; (before = program_.previous(before));) {
            // A merge is of no statement. It follows the branch that it joins, as in `a or (b := c)`.
            if (is<Merge>(program_, before)) continue;
            if (program_.origins[before].statement != program_.origins[root_].statement ||
                program_.changes.insertions.contains(before))
                break;
            node = before;
        }
        return node;
    }

    /// For a step that creates a Global.
    [[nodiscard]] std::optional<Route> route_of(const Step& step) const {
        std::vector<NodeId> evaluated;
        for (const Leaf& leaf : leaves) {
            if (is<Load, Read>(program_, leaf.first)) evaluated.push_back(leaf.first);
        }
        return Route::find(program_, program_.source.symbols[path_of(step)], root_, evaluated);
    }

private:
    [[nodiscard]] Symbol path_of(const Step& step) const {
        return edit_.template fields<Global>(edit_.staged()[step.index]).path;
    }

    std::string_view make() {
        if (const std::string_view why = Removal<M>{edit_, leaves}.run(); !why.empty()) return why;
        if (const std::string_view why = StepOrder<M>{edit_, steps}.run(); !why.empty()) return why;
        if (!fits_quotes()) return "the text of an f-string would change";
        if (!in_place() && !with_temporaries()) return "an operand needs a temporary, and none can be put here";
        return find_routes();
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

    /// Methods and operators look the same in every framework, so where there are two the match must name its own.
    [[nodiscard]] bool is_in_doubt(std::string_view path) const {
        const Spellings& table = program_.names->spellings();
        const Framework* own = table.framework_of(path);
        const auto names_own = [&](const Leaf& leaf) {
            const Meaning* meaning = program_.origins[leaf.top].meaning;
            return meaning != nullptr && table.framework_of(meaning->path) == own;
        };
        return std::none_of(leaves.begin(), leaves.end(), names_own) && imports_rival(program_, path);
    }

    std::string_view find_routes() {
        for (Step& step : steps) {
            if (step.value || edit_.staged()[step.index].kind != Python::id<Global>) continue;
            if (Wrapper::names_one(program_.source.symbols[path_of(step)])) {
                step.wrapper = Wrapper::find(program_, path_of(step), root_);
                if (!step.wrapper) return "the replacement needs the framework imported at the top of the file";
                continue;
            }
            if (may_call_itself(program_, program_.source.symbols[path_of(step)], root_))
                return "the new function is patched, or is the one that this code implements";
            step.route = route_of(step);
            if (!step.route) return "the file uses another framework";
            if (is_in_doubt(step.route->path())) return "the file uses two frameworks, and this code could be either's";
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
