#pragma once

#include <graft/anf/lowering/flow.hpp>
#include <graft/anf/lowering/survey.hpp>

namespace graft::anf::lowering {

/// Reads and assigns variables, wherever they are stored.
class Variables : public Flow {
protected:
    Variables(const py::Program& source, Module& module) : Flow(source, module), survey_(source) {
        values_.reserve(source.size());
    }

    [[nodiscard]] ValueId input(NodeId node, std::size_t index = 0) const {
        return values_[source_.source_of(node, index)];
    }

    Symbol mangled(Symbol name) {
        const std::string_view text = module_.symbols[name];
        return py::is_private(text) ? module_.symbols.intern(py::mangle(class_name_, text)) : name;
    }

    void make_cells(py::ScopeId scope) {
        for (py::VariableId each = survey_.first_cell(scope); each; each = survey_.next_cell(each))
            homes_.at(each) = named(add(Cell{}, nothing()), each);
    }

    ValueId read(NodeId node) {
        const py::VariableId variable = source_.variable_of(node);
        return has(source_.effects(node), Effects::raises) ? bound(node, current(variable)) : current(variable);
    }

    ValueId bind(py::VariableId variable, ValueId value) {
        set(variable, named(value, variable));
        for (BoxId box = innermost_box_[variable]; box; box = boxes_[box].outer) add(Store{}, boxes_[box].cell, value);
        return value;
    }

    ValueId load(NodeId node) {
        const py::VariableId variable = source_.variable_of(node);
        if (!homes_[variable]) return add(outside<Resolve>(variable));
        return survey_.is_constant(variable) ? homes_[variable] : bound(node, add(Load{}, homes_[variable]));
    }

    ValueId store(py::VariableId variable, ValueId value) {
        if (survey_.is_constant(variable)) return homes_.at(variable) = named(value, variable);
        homes_[variable] ? add(Store{}, homes_[variable], value) : add(outside<Assign>(variable), value);
        return value;
    }

    void remove(NodeId node) {
        const py::VariableId variable = source_.variable_of(node);
        if (is<py::Unbind>(source_, node)) {
            bound(node, current(variable));
            bind(variable, nothing());
        } else if (homes_[variable]) {
            load(node);
            store(variable, nothing());
        } else {
            add(outside<Assign>(variable));
        }
    }

    /// From now on every assignment to a variable of these Merges goes to a cell too.
    void box(NodeId merges) {
        for_each_merged(merges, [&](py::VariableId variable) {
            const ValueId cell = named(add(Cell{}, current(variable)), variable);
            const BoxId added = boxes_.add({cell, innermost_box_[variable]});
            innermost_box_.at(variable) = added;
        });
    }
    void read_boxes(NodeId merges) {
        for_each_merged(block_ ? merges : NodeId{}, [&](py::VariableId variable) {
            set(variable, named(add(Load{}, boxes_[innermost_box_[variable]].cell), variable));
        });
    }
    void unbox(NodeId merges) {
        for_each_merged(merges, [&](py::VariableId variable) {
            innermost_box_.at(variable) = boxes_[innermost_box_[variable]].outer;
        });
    }

    /// Whether passing each variable on each path would make the graph quadratic.
    [[nodiscard]] bool is_too_wide(NodeId merges, std::size_t paths) const {
        std::size_t width = 0;
        if (paths > widest_join) for_each_merged(merges, [&](py::VariableId /*variable*/) { ++width; });
        return width > widest_join;
    }

    /// Where about so many paths through a branching node of the source meet.
    Join join_after(NodeId node, std::size_t paths) {
        Join join{source_.next(node), mark()};
        if (is_too_wide(join.merges, paths)) box(join.boxed = std::exchange(join.merges, {}));
        return join;
    }
    Join join_after(NodeId node) {
        const auto blocks = blocks_of(source_, node);
        return join_after(node, static_cast<std::size_t>(std::distance(blocks.begin(), blocks.end())));
    }

    /// Goes on from a join, and gives the first `count` values that its paths passed.
    Carried go_on(const Join& join, std::size_t count = 0) {
        const Carried carried = land(join, count);
        read_boxes(join.boxed);
        unbox(join.boxed);
        return carried;
    }

    Survey survey_;
    /// For each node of the source.
    SideTable<NodeId, ValueId> values_;
    std::string_view class_name_;

private:
    static constexpr std::size_t widest_join = 32;

    using BoxId = Id<struct BoxTag>;
    struct Box {
        ValueId cell;
        BoxId outer;
    };

    template <NodeKind K>
    K outside(py::VariableId id) {
        const py::Variable& variable = source_.variables[id];
        const bool is_closure = variable.storage == py::Storage::cell ||
                                (!class_name_.empty() && module_.symbols[variable.name] == "__class__");
        return {{}, is_closure ? Space::closure : Space::global, mangled(variable.name)};
    }

    ValueId bound(NodeId reader, ValueId value) {
        const py::VariableId id = source_.variable_of(reader);
        const py::Variable& variable = source_.variables[id];
        const py::ScopeId scope = source_.scope_of[source_.block_of(reader)];
        const bool same_frame = source_.scopes[scope].frame == source_.scopes[variable.scope].frame;
        const Bound::From from = scope == variable.scope ? Bound::From::owner
                                 : same_frame            ? Bound::From::comprehension
                                                         : Bound::From::closure;
        return named(add(Bound{{}, from, variable.name}, value), id);
    }

    /// A shared variable's cell, or its value if it is constant. None for one that is outside the graph.
    SideTable<py::VariableId, ValueId> homes_;
    Table<BoxId, Box> boxes_;
    SideTable<py::VariableId, BoxId> innermost_box_;
};

}  // namespace graft::anf::lowering
