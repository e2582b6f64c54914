#pragma once

#include <graft/python/adapter/program.hpp>
#include <optional>

namespace graft::anf::lowering {

template <NodeKind K>
inline constexpr KindId py_id = py::Python::id<K>;

/// Looks a function over before it is lowered: for what cannot be, and for the variables that need a cell.
class Survey {
public:
    struct Obstacle {
        std::string_view what;
        NodeId node;
    };

    explicit Survey(const py::Program& source)
        : source_(source), ast_(source.source.ast), super_(source.source.symbols.find("super")) {}

    std::optional<Obstacle> run(NodeId function) {
        root_ = function;
        indents_ = count_around<py::If, py::While, py::For, py::With, py::Try>(function) +
                   (2 * count_around<py::Cases>(function));
        for (NodeId node = function, end = skip(source_, function); node != end; node = successor(source_, node)) {
            if (const std::string_view what = visit(node); !what.empty()) return Obstacle{what, node};
        }
        return {};
    }

    /// Whether closures can use the variable's value itself: it is assigned once, before anything can read it.
    [[nodiscard]] bool is_constant(py::VariableId variable) const { return variables_[variable].constant; }
    [[nodiscard]] py::VariableId first_cell(py::ScopeId scope) const { return first_cell_[scope]; }
    [[nodiscard]] py::VariableId next_cell(py::VariableId variable) const { return variables_[variable].next; }

    /// How many `break` and `continue` statements a loop has.
    [[nodiscard]] std::size_t jumps_of(NodeId loop) const { return jumps_[loop]; }

    [[nodiscard]] py::ScopeId scope_of(NodeId owner) const { return source_.scope_of[source_.first_block(owner)]; }

    /// The innermost class around a scope.
    [[nodiscard]] py::ScopeId class_around(py::ScopeId scope) const {
        while (scope && source_.syntax_of(scope) != py::Syntax::ClassDef) scope = source_.scopes[scope].parent;
        return scope;
    }

    /// Whether a Load is the callee of `super()`.
    [[nodiscard]] bool is_bare_super(NodeId load) const {
        if (!super_ || !is<py::Load>(source_, load)) return false;
        const py::Variable& variable = source_.variables[source_.fields<py::Load>(load).variable];
        const NodeId call = source_.next(load);
        return variable.name == super_ && variable.storage == py::Storage::global && is<py::Call>(source_, call) &&
               source_.operand_count(call) == 1 && source_.source_of(call, 0) == load;
    }

    /// The first parameter of a function, if it is positional and never assigned again.
    [[nodiscard]] NodeId receiver(py::ScopeId frame) const {
        NodeId node = source_.first(source_.scopes[frame].block);
        while (is<py::Undefined>(source_, node)) node = source_.next(node);
        if (!is<py::Parameter>(source_, node)) return {};
        const auto& first = source_.fields<py::Parameter>(node);
        const bool fits =
            first.kind <= py::ParameterKind::positional && source_.variables[first.variable].bindings == 1;
        return fits ? node : NodeId{};
    }

private:
    struct Facts {
        bool seen = false;
        bool constant = false;
        py::VariableId next{};
    };

    /// More than any CPython compiles.
    static constexpr std::size_t max_managers = 48;
    static constexpr std::size_t max_indents = 100;

    /// It stops counting where no limit would allow more.
    template <NodeKind... Kinds>
    [[nodiscard]] std::size_t count_around(NodeId node) const {
        std::size_t count = 0;
        while (count < max_indents && (node = source_.owner(source_.block_of(node))))
            count += is<Kinds...>(source_, node) ? 1 : 0;
        return count;
    }

    std::string_view visit(NodeId node) {
        switch (source_.kind(node)) {
            case py_id<py::Load>:
                if (is_bare_super(node)) return super_obstacle(node);
                [[fallthrough]];
            case py_id<py::Store>:
            case py_id<py::Delete>: mention(node); return {};
            case py_id<py::Break>:
            case py_id<py::Continue>: return count_jump(node);
            case py_id<py::With>:
                return count_around<py::With>(node) >= max_managers ? "too many nested context managers" : "";
            case py_id<py::Try>: return "'try'";
            case py_id<py::Cases>: return "'match'";
            case py_id<py::Yield>: return "'yield'";
            case py_id<py::Await>: return "'await'";
            case py_id<py::Class>: return "a class";
            case py_id<py::Import>: return "an import";
            case py_id<py::Format>: return source_.fields<py::Format>(node).is_template ? "a t-string" : "";
            case py_id<py::Verbatim>:
                return ast_.kind(source_.origins[node].syntax) == py::Syntax::TypeAlias ? "'type'" : "";
            case py_id<py::Clause>: return source_.fields<py::Clause>(node).is_async ? "'async'" : "";
            case py_id<py::Comprehension>:
                return source_.fields<py::Comprehension>(node).is_async ? "'async'" : scope_obstacle(node);
            case py_id<py::Lambda>: return scope_obstacle(node);
            case py_id<py::Function>: return definition_obstacle(node);
            default: return {};
        }
    }

    std::string_view count_jump(NodeId node) {
        while (!is<py::Function>(source_, node)) {
            const BlockId block = source_.block_of(node);
            node = source_.owner(block);
            const BlockId first = source_.first_block(node);
            if (is<py::For, py::While>(source_, node) &&
                block == (is<py::For>(source_, node) ? first : source_.next_block(first))) {
                ++jumps_.at(node);
                return {};
            }
        }
        return "'break' or 'continue' outside a loop";
    }

    void mention(NodeId node) {
        const py::VariableId id = source_.variable_of(node);
        const py::Variable& variable = source_.variables[id];
        if (variable.storage != py::Storage::cell || variables_[id].seen) return;
        const py::Syntax owner = source_.syntax_of(variable.scope);
        const bool constant = is<py::Store>(source_, node) && variable.bindings == 1 &&
                              source_.block_of(node) == source_.scopes[variable.scope].block &&
                              (owner == py::Syntax::FunctionDef || owner == py::Syntax::Lambda);
        variables_.at(id) = {true, constant,
                             constant ? py::VariableId{} : std::exchange(first_cell_.at(variable.scope), id)};
    }

    [[nodiscard]] std::string_view super_obstacle(NodeId load) const {
        const py::ScopeId frame = source_.scopes[source_.scope_of[source_.block_of(load)]].frame;
        return class_around(frame) && receiver(frame) ? "" : "'super()' with no fixed 'self'";
    }

    [[nodiscard]] std::string_view scope_obstacle(NodeId owner) const {
        if (!source_.first_block(owner)) return "no graph";
        std::size_t depth = 0;
        for (py::ScopeId scope = scope_of(owner); scope; scope = source_.scopes[scope].parent) ++depth;
        // As Python, each takes three levels of indentation.
        if (depth > 24 || indents_ + (3 * depth) >= max_indents) return "too many nested scopes";
        return source_.scopes[scope_of(owner)].exposed ? "a use of 'locals', 'eval' or the like" : "";
    }

    [[nodiscard]] std::string_view definition_obstacle(NodeId function) const {
        const py::AstId syntax = source_.origins[function].syntax;
        if (ast_[syntax].has(py::AstNode::is_async)) return "'async'";
        if (ast_[ast_.child(syntax, 2)].child_count > 0) return "type parameters";
        if (function != root_) {
            const py::ScopeId around = source_.scope_of[source_.block_of(function)];
            bool local = names_local(ast_.child(syntax, 4), around);
            for (const py::AstId parameter : ast_.children(ast_.child(syntax, 3)))
                local |= names_local(ast_.child(parameter, 1), around);
            if (local) return "an annotation that names a local variable";
        }
        return scope_obstacle(function);
    }

    /// An annotation is kept as text, which cannot refer to a value of the graph.
    [[nodiscard]] bool names_local(py::AstId annotation, py::ScopeId around) const {
        for (py::AstId id = annotation ? ast_.first_in(annotation) : py::AstId{1}; id <= annotation; ++id.index) {
            if (ast_.kind(id) != py::Syntax::Name) continue;
            for (py::VariableId each = source_.variable_named[ast_[id].symbol]; each;
                 each = source_.variables[each].homonym) {
                if (source_.variables[each].storage != py::Storage::cell) continue;
                for (py::ScopeId scope = around; scope; scope = source_.scopes[scope].parent) {
                    if (scope == source_.variables[each].scope) return true;
                }
            }
        }
        return false;
    }

    const py::Program& source_;
    const py::Ast& ast_;
    Symbol super_;
    NodeId root_;
    /// How far the statements around the root that are no scopes indent it.
    std::size_t indents_ = 0;
    SideTable<py::VariableId, Facts> variables_;
    SideTable<py::ScopeId, py::VariableId> first_cell_;
    SideTable<NodeId, std::uint32_t> jumps_;
};

}  // namespace graft::anf::lowering
