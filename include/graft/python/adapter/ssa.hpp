#pragma once

// Gives the same merges as Braun et al. (2013): one only where a read needs it, found by following definitions back.
// Python's control flow is nested, so no graph of basic blocks is kept. There is one current definition for each
// variable, with a trail to undo it, and a join looks only at the variables that changed on the way to it.

#include <graft/python/adapter/program.hpp>

namespace graft::py {

class Ssa {
    using DefinitionId = Id<struct DefinitionTag>;
    struct Entry {
        VariableId variable;
        DefinitionId definition;
        auto operator<=>(const Entry&) const = default;
    };

public:
    /// A point that several paths reach, all of which start at `mark`.
    struct Join {
        std::size_t mark = 0;
        std::uint32_t paths = 0;
        /// The first path's changes since `mark`, then what each further path has different from the one before it.
        Buffer<Entry> arrivals{};
        std::size_t from_first_path = 0;
        std::size_t changes_seen = 0;
    };

    explicit Ssa(Program& program) : program_(program) { current_.reserve(program.variables.size()); }

    /// False after a `return` or the like, until another path joins.
    bool reachable = true;

    void define(VariableId variable, NodeId node) {
        const DefinitionId definition = definitions_.add({.node = node, .variable = variable});
        set(variable, definition);
        if (watchers_ > 0) watched_.push_back({variable, definition});
        if (is<Unbind>(program_, node)) unbound_.push_back(node);
    }

    ValueId read(VariableId variable) { return value_of(node_of(variable, current_[variable])); }

    [[nodiscard]] std::size_t mark() const { return trail_.size(); }
    void rewind(std::size_t mark) {
        while (trail_.size() > mark) {
            const Entry old = trail_.pop_back();
            current_.at(old.variable) = old.definition;
            changes_.push_back(old.variable);
        }
    }

    void arrive(Join& join) {
        if (!reachable) return;
        ++visit_;
        const auto note = [&](VariableId variable) {
            if (std::exchange(visited_.at(variable), visit_) != visit_)
                join.arrivals.push_back({variable, current_[variable]});
        };
        if (join.paths++ == 0) {
            for (const Entry changed : trail_.from(join.mark)) note(changed.variable);
            join.from_first_path = join.arrivals.size();
        } else {
            for (const VariableId variable : changes_.from(join.changes_seen)) note(variable);
        }
        join.changes_seen = changes_.size();
    }

    /// Goes on from a join, which is at the end of `block` for now.
    void land(Join& join, BlockId block) {
        rewind(join.mark);
        reachable = join.paths > 0;
        ++visit_;
        for (const Entry first : join.arrivals.from(0).first(join.from_first_path))
            visited_.at(first.variable) = visit_;
        for_each_variable(join.arrivals, [&](VariableId variable, std::span<const Entry> arrived) {
            merge(variable, arrived, visited_[variable] != visit_, block, false);
        });
    }

    /// Starts a loop that may assign this variable. Call it for each, then take the mark for `close_loop`.
    void open_loop(VariableId variable, BlockId block) {
        if (definitions_[current_[variable]].block != block)
            set(variable, definitions_.add({.variable = variable, .block = block}));
    }

    /// The trail between `first_mark` and the join's has the loop's merges, and what each replaced.
    void close_loop(std::size_t first_mark, Join& repeats) {
        rewind(repeats.mark);
        std::sort(repeats.arrivals.begin(), repeats.arrivals.end());
        for (const Entry entered : trail_.from(first_mark)) {
            const auto of_variable = [](const Entry& a, const Entry& b) { return a.variable < b.variable; };
            const auto [first, last] =
                std::equal_range(repeats.arrivals.begin(), repeats.arrivals.end(), entered, of_variable);
            set_inputs(current_[entered.variable], {first, last}, &entered.definition);
        }
    }

    /// Starts to note every definition, for code that an exception can leave at any point.
    std::size_t watch() {
        ++watchers_;
        return watched_.size();
    }
    [[nodiscard]] std::size_t watched() const { return watched_.size(); }
    void unwatch() {
        if (--watchers_ == 0) watched_.clear();
    }

    /// Goes on from `mark`, with any of the watched definitions from `first` to `last` in force.
    void assume_any(std::size_t mark, std::size_t first, std::size_t last, BlockId block) {
        rewind(mark);
        reachable = true;
        Buffer<Entry> made;
        made.append(watched_.from(first).first(last - first));
        for_each_variable(made, [&](VariableId variable, std::span<const Entry> arrived) {
            merge(variable, arrived, true, block, true);
        });
    }

    /// Gives the merges that were read their operands, and marks the reads that may find nothing.
    void finish() {
        Buffer<ValueId> operands;
        while (!unfilled_.empty()) {
            const Definition merge = definitions_[unfilled_.pop_back()];
            operands.clear();
            for (const DefinitionId input : inputs_.from(merge.first_input).first(merge.input_count)) {
                operands.push_back(value_of(node_of(merge.variable, input)));
            }
            program_.set_operands(merge.node, operands);
        }
        for (SideTable<NodeId, bool> seen; !unbound_.empty();) {
            for (const NodeId user : program_.users(value_of(unbound_.pop_back()))) {
                if (is<Read>(program_, user))
                    program_.set_fields(user, Read{{}, program_.variable_of(user), Effects::raises});
                if (is<Merge>(program_, user) && !std::exchange(seen.at(user), true)) unbound_.push_back(user);
            }
        }
    }

private:
    /// With no node yet, it is a merge that nothing has read; it goes into `block`, after `after`.
    struct Definition {
        NodeId node{};
        VariableId variable{};
        BlockId block{};
        NodeId after{};
        std::uint32_t first_input = 0;
        std::uint32_t input_count = 0;
        bool exceptional = false;
    };

    void set(VariableId variable, DefinitionId definition) {
        trail_.push_back({variable, std::exchange(current_.at(variable), definition)});
        changes_.push_back(variable);
    }

    template <class Visit>
    static void for_each_variable(Buffer<Entry>& entries, Visit visit) {
        std::sort(entries.begin(), entries.end());
        for (const Entry *first = entries.begin(), *last = first; first != entries.end(); first = last) {
            while (last != entries.end() && last->variable == first->variable) ++last;
            visit(first->variable, std::span{first, last});
        }
    }

    void merge(VariableId variable, std::span<const Entry> arrived, bool or_unchanged, BlockId block,
               bool exceptional) {
        const DefinitionId old = current_[variable];
        if (arrived.front() == arrived.back()) {
            if (arrived.front().definition == old) return;
            if (!or_unchanged) return set(variable, arrived.front().definition);
        }
        const DefinitionId merged = definitions_.add(
            {.variable = variable, .block = block, .after = program_.last(block), .exceptional = exceptional});
        set_inputs(merged, arrived, or_unchanged ? &old : nullptr);
        set(variable, merged);
    }

    void set_inputs(DefinitionId merged, std::span<const Entry> sorted, const DefinitionId* also) {
        const std::size_t first = inputs_.size();
        if (also != nullptr) inputs_.push_back(*also);
        for (const Entry each : sorted) {
            const bool repeated =
                inputs_.size() > first && (inputs_.back() == each.definition || inputs_[first] == each.definition);
            if (!repeated && each.definition != merged) inputs_.push_back(each.definition);
        }
        definitions_[merged].first_input = static_cast<std::uint32_t>(first);
        definitions_[merged].input_count = static_cast<std::uint32_t>(inputs_.size() - first);
    }

    NodeId node_of(VariableId variable, DefinitionId id) {
        if (!id) return undefined(variable);
        Definition& definition = definitions_[id];
        if (definition.node) return definition.node;
        const Place place{definition.block,
                          definition.after ? program_.next(definition.after) : program_.first(definition.block)};
        unfilled_.push_back(id);
        return definition.node = program_.put(place, Merge{{}, variable, definition.exceptional}, {}, {});
    }

    NodeId undefined(VariableId variable) {
        if (!undefined_[variable]) {
            const BlockId block = program_.scopes[program_.variables[variable].scope].block;
            unbound_.push_back(undefined_.at(variable) =
                                   program_.put({block, program_.first(block)}, Undefined{{}, variable}, {}, {}));
        }
        return undefined_[variable];
    }

    Program& program_;
    Table<DefinitionId, Definition> definitions_;
    Buffer<DefinitionId> inputs_;
    SideTable<VariableId, DefinitionId> current_;
    /// What each change replaced.
    Buffer<Entry> trail_;
    /// The variable of every change, and of every undoing of one.
    Buffer<VariableId> changes_;
    Buffer<Entry> watched_;
    Buffer<DefinitionId> unfilled_;
    Buffer<NodeId> unbound_;
    SideTable<VariableId, NodeId> undefined_;
    SideTable<VariableId, std::uint32_t> visited_;
    std::uint32_t visit_ = 0;
    int watchers_ = 0;
};

}  // namespace graft::py
