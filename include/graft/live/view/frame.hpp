#pragma once

#include <graft/live/view/calls.hpp>
#include <graft/python/adapter/scalar.hpp>

namespace graft::live::view {

/// An expression in one layer's method.
struct Site {
    const Body* body = nullptr;
    py::AstId syntax;
    PyObject* layer = nullptr;

    bool operator<(const Site& other) const {
        return std::tuple{body, syntax.index, layer} < std::tuple{other.body, other.syntax.index, other.layer};
    }
};

/// A new text for a Site.
struct Patch {
    nb::handle owner;
    nb::object name;
    std::string text;
};

/// One inlined call.
struct Frame {
    const Callee& callee;
    const py::Module& graph;
    SideTable<NodeId, Value> values{};
    std::vector<Value> variables{};
    std::optional<Value> result{};
    /// For each variable, where a `try` collects all its values.
    std::vector<Value> watches{};
    /// The innermost loop, and whether a jump that may or may not happen has left its body.
    NodeId loop{};
    bool jumped = false;

    [[nodiscard]] Value operand(NodeId node, std::size_t index) const { return values[graph.source_of(node, index)]; }
};

/// The nodes that own no blocks.
class Expressions : public Calls {
public:
    /// Layers of which a method that the network never calls may use an unfolded copy, with the path from their owner.
    std::unordered_map<PyObject*, std::string> spared;
    std::map<Site, Patch> redirections;

protected:
    using Calls::Calls;

    void escape_operands(Frame& frame, NodeId node) {
        for (std::size_t index = 0; index < frame.graph.operand_count(node); ++index)
            escape(frame.operand(node, index));
    }

    /// Nothing if the node is not understood.
    Maybe evaluate(Frame& frame, NodeId node) {
        const py::Module& graph = frame.graph;
        const auto operand = [&](std::size_t index) { return frame.operand(node, index); };
        if (is<py::Read>(graph, node)) return frame.variables[graph.variable_of(node).index];
        if (is<py::Bind, py::Store>(graph, node)) return bind(frame, node, held(operand(0)));
        if (is<py::Load>(graph, node)) return load(frame, graph.variable_of(node));
        if (is<py::Call>(graph, node)) return call_at(frame, node);
        if (is<py::Attribute>(graph, node)) return attribute_at(frame, node);
        if (is<py::Merge, py::Unbind, py::Discard, py::Give>(graph, node)) return Value{};
        if (is<py::Parameter, py::Item>(graph, node)) return frame.values[node];
        if (is<py::Keyword>(graph, node)) return operand(0);
        if (is<py::Constant>(graph, node)) return constant(graph.text_of(node));
        if (is<py::Binary>(graph, node)) return binary(graph.fields<py::Binary>(node).op, operand(0), operand(1));
        if (is<py::Unary>(graph, node)) return unary(graph.fields<py::Unary>(node).op, operand(0));
        if (is<py::Subscript>(graph, node)) return select(frame, node);
        if (is<py::Format>(graph, node)) return format(frame, node);
        if (is<py::Tuple>(graph, node) || (is<py::List>(graph, node) && is_looped_over(graph, node))) {
            Values all;
            for (std::size_t index = 0; index < graph.operand_count(node); ++index) {
                if (is<py::Starred>(graph, graph.source_of(node, index))) return {};
                all.push_back(held(operand(index)));
            }
            return group(Is::sequence, std::move(all));
        }
        if (is<py::Unpack>(graph, node)) {
            const std::optional<Values> all = elements(operand(0));
            const auto& fields = graph.fields<py::Unpack>(node);
            if (!all || all->size() != fields.count || fields.star != py::Unpack::no_star) return {};
            return group(Is::sequence, *all, operand(0).basis);
        }
        if (is<py::Element>(graph, node) && operand(0).is == Is::sequence) {
            const Value element = groups_[operand(0).index].values[graph.fields<py::Element>(node).index];
            return element.is_scalar() ? element.relying_on(operand(0).basis) : element;
        }
        if (is<py::SetAttribute>(graph, node))
            changes.assigned.insert(frame.callee.body->meant_by(graph.fields<py::SetAttribute>(node).name));
        if (is<py::DeleteAttribute>(graph, node))
            changes.assigned.insert(frame.callee.body->meant_by(graph.fields<py::DeleteAttribute>(node).name));
        return {};
    }

    /// Gives each Parameter of the function its argument.
    void pass(Frame& frame, Arguments arguments) {
        const py::Module& graph = frame.graph;
        std::size_t used = 0;
        for (const NodeId node : nodes_in(graph, frame.callee.body->block)) {
            if (!is<py::Parameter>(graph, node)) continue;
            const auto& parameter = graph.fields<py::Parameter>(node);
            const auto named =
                std::find_if(arguments.keywords.begin(), arguments.keywords.end(),
                             [&](const auto& each) { return each.first == graph.name_of(parameter.variable); });
            Value value;
            if (parameter.kind <= py::ParameterKind::positional && used < arguments.positional.size()) {
                value = std::exchange(arguments.positional[used++], {});
            } else if (named != arguments.keywords.end() && (parameter.kind == py::ParameterKind::positional ||
                                                             parameter.kind == py::ParameterKind::keyword_only)) {
                value = std::exchange(named->second, {});
            }
            frame.variables[parameter.variable.index] = frame.values.at(node) = held(value);
        }
        escape_all(arguments, true);
    }

private:
    /// Any other list may change.
    static bool is_looped_over(const py::Module& graph, NodeId list) {
        return is_used(graph, value_of(list)) &&
               is<py::For, py::Comprehension>(graph, *graph.users(value_of(list)).begin());
    }

    Value attribute_at(Frame& frame, NodeId node) {
        const py::Module& graph = frame.graph;
        const Callee& callee = frame.callee;
        const Value object = frame.operand(node, 0);
        const Value value = attribute(object, callee.body->meant_by(graph.fields<py::Attribute>(node).name));
        const auto path = calls_only_ && value.is == Is::object ? spared.find(value.object.ptr()) : spared.end();
        if (path == spared.end() || !callee.name || !is_outermost() ||
            !is<py::Read, py::Load>(graph, graph.source_of(node, 0)) || object.is != Is::object ||
            !object.object.is(callee.layer) ||
            !entry(framework_.children(callee.layer), to_str(first_part(path->second))))
            return value;
        const py::AstId syntax = graph.origins[node].syntax;
        redirections[{callee.body, syntax, callee.layer.ptr()}] = {
            callee.owner, callee.name,
            concat(graph.source.text_of(graph.source.ast.child(syntax, 0)), '.', path->second)};
        return {};
    }

    Value bind(Frame& frame, NodeId node, Value value) {
        const py::Module& graph = frame.graph;
        const py::VariableId id = graph.variable_of(node);
        const bool is_parameter =
            is<py::Parameter>(graph, graph.source_of(node, 0)) && graph.variables[id].bindings == 1;
        // A closure may read it at any time.
        if (is<py::Store>(graph, node) && (!is_parameter || value.is != Is::object))
            escape(std::exchange(value, {}), true);
        if (graph.variables[id].storage == py::Storage::global)
            changes.assigned.insert(frame.callee.body->meant_by(graph.variables[id].name));
        frame.variables[id.index] = value;
        if (!frame.watches.empty() && frame.watches[id.index].is == Is::either) join(frame.watches[id.index], value);
        return value.relying_on(Basis::call);
    }

    Value load(Frame& frame, py::VariableId id) {
        if (frame.graph.variables[id].storage != py::Storage::global) return frame.variables[id.index];
        const std::string name = frame.callee.body->meant_by(frame.graph.variables[id].name);
        const nb::handle value = variable_of(frame.callee.function, to_str(name));
        if (!value) return {};
        // A global is no constant of the instance, and a layer in one is the original's.
        const bool is_definition = PyModule_Check(value.ptr()) || PyType_Check(value.ptr()) || is_function(value) ||
                                   PyCFunction_Check(value.ptr());
        if (is_definition && !changes.assigned.contains(name)) return known(value);
        lose_track_of(value);
        return {};
    }

    Maybe constant(std::string_view text) {
        const std::optional<py::Scalar> scalar = py::read_scalar(text);
        if (!scalar) return {};
        switch (scalar->type) {
            case py::Literal::none: return known(nb::none());
            case py::Literal::boolean: return boolean(scalar->number != 0, Basis::code);
            case py::Literal::integer: return computed(PyLong_FromDouble(scalar->number), Basis::code);
            case py::Literal::real: return known(nb::float_{scalar->number});
            default: return known(to_str(scalar->text));
        }
    }

    /// An f-string such as `f"conv{index}"`.
    Maybe format(Frame& frame, NodeId node) {
        const py::Module& graph = frame.graph;
        std::string text;
        Basis basis = Basis::code;
        for (std::size_t index = 0; index < graph.operand_count(node); ++index) {
            const NodeId part = graph.source_of(node, index);
            if (is<py::Text>(graph, part) && graph.text_of(part).find_first_of("\\{}=") == std::string_view::npos) {
                text += graph.text_of(part);
                continue;
            }
            if (!is<py::Field>(graph, part) || graph.operand_count(part) != 1 ||
                graph.fields<py::Field>(part).conversion != 0 || !frame.operand(part, 0).is_scalar())
                return {};
            text += text_of(nb::str{frame.operand(part, 0).object});
            basis = std::max(basis, frame.operand(part, 0).basis);
        }
        return graph.fields<py::Format>(node).is_template ? Maybe{} : known(to_str(text), basis);
    }

    Maybe select(Frame& frame, NodeId node) {
        const py::Module& graph = frame.graph;
        const NodeId slice = graph.source_of(node, 1);
        if (!is<py::Slice>(graph, slice)) return subscript(frame.operand(node, 0), frame.operand(node, 1));
        const std::optional<Values> all = elements(frame.operand(node, 0));
        const auto& has = graph.fields<py::Slice>(slice);
        if (!all || has.has_step) return {};
        std::array<Py_ssize_t, 2> bounds{0, std::ssize(*all)};
        for (std::size_t index = 0; index < graph.operand_count(slice); ++index) {
            const Value bound = frame.operand(slice, index);
            if (!bound.is_scalar() || !PyLong_CheckExact(bound.object.ptr())) return {};
            bounds[has.has_lower ? index : 1] = PyNumber_AsSsize_t(bound.object.ptr(), nullptr);
        }
        const Py_ssize_t count = PySlice_AdjustIndices(std::ssize(*all), &bounds[0], &bounds[1], 1);
        return group(Is::sequence, {all->begin() + bounds[0], all->begin() + bounds[0] + count}, Basis::setting);
    }

    Value call_at(Frame& frame, NodeId node) {
        const py::Module& graph = frame.graph;
        const Value callee = frame.operand(node, 0);
        Arguments arguments;
        for (std::size_t index = 1; index < graph.operand_count(node); ++index) {
            const NodeId argument = graph.source_of(node, index);
            arguments.open |= is<py::Starred, py::DoubleStarred>(graph, argument);
            if (is<py::Keyword>(graph, argument)) {
                arguments.keywords.emplace_back(graph.source.symbols[graph.fields<py::Keyword>(argument).name],
                                                frame.values[argument]);
            } else {
                arguments.open ? escape(frame.values[argument], true)
                               : arguments.positional.push_back(frame.values[argument]);
            }
        }
        const bool is_super = callee.is == Is::object && as_type(callee.object) == &PySuper_Type;
        if (is_super && graph.operand_count(node) == 1 && frame.callee.layer)
            return {Is::super, Basis::code, 0, frame.callee.layer, {}, defining_class(frame.callee)};
        return call(callee, arguments);
    }

    /// That of a derived class's method is the class that it was first written in.
    static nb::handle defining_class(const Callee& callee) {
        const nb::handle cell = variable_of(callee.function, nb::str{"__class__"});
        return cell ? cell : callee.owner;
    }
};

}  // namespace graft::live::view
