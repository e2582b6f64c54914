#pragma once

#include <graft/anf/lowering/control.hpp>
#include <graft/anf/parameters.hpp>
#include <graft/python/resolver/survey.hpp>

namespace graft::anf::lowering {

/// Definitions, lambdas and comprehensions, and so a whole function.
class Functions : public Control<Functions> {
public:
    Functions(const py::Program& source, Module& module) : Control(source, module), ast_(source.source.ast) {}

    /// Lowers a Function or a Lambda of the source into the top-level block, or notes why it cannot be.
    void outermost(NodeId node, std::string_view layer) {
        const py::ScopeId scope = survey_.scope_of(node);
        if (const auto obstacle = survey_.run(node)) {
            if (!lines_) lines_.emplace(module_.lines());
            module_.refusals.push_back(refusal(*lines_, scope ? qualified_name(scope) : "?", source_.span(node),
                                               obstacle->what, source_.span(obstacle->node)));
            return;
        }
        const py::ScopeId owner = survey_.class_around(scope);
        class_name_ = owner ? name_of(owner) : "";
        const bool is_method = owner && owner == source_.scopes[scope].parent && is<py::Function>(source_, node) &&
                               py::self_parameter(source_.source, source_.origins[node].syntax);
        receiver_ = is_method ? survey_.receiver(scope) : NodeId{};
        self_ = {};
        const Symbol path =
            module_.symbols.intern(!layer.empty() ? std::string{layer} : qualified_name(is_method ? owner : scope));
        here_ = {source_.span(node), {}, path};
        block_ = module_.body();
        define(node, {});
        detail::remove_trivial_parameters(module_, std::exchange(with_parameters_, {}), true);
    }

private:
    friend Control;

    [[nodiscard]] std::string_view name_of(py::ScopeId scope) const {
        switch (source_.syntax_of(scope)) {
            case py::Syntax::FunctionDef:
            case py::Syntax::ClassDef: return source_.source.name_of(ast_.child(source_.scopes[scope].syntax, 1));
            case py::Syntax::Lambda: return "<lambda>";
            default: return "<genexpr>";
        }
    }

    [[nodiscard]] std::string qualified_name(py::ScopeId scope) const {
        std::string name{name_of(scope)};
        while ((scope = source_.scopes[source_.scopes[scope].parent].frame) != py::Program::module_scope) {
            const py::Syntax kind = source_.syntax_of(scope);
            const bool has_locals = kind == py::Syntax::FunctionDef || kind == py::Syntax::Lambda;
            name = concat(name_of(scope), has_locals ? ".<locals>." : ".", name);
        }
        return name;
    }

    Symbol spelling(py::AstId syntax) {
        return syntax ? module_.symbols.borrow(source_.source.text_of(syntax)) : Symbol{};
    }

    Signature signature(py::ScopeId scope) {
        Signature made{module_.symbols.borrow(name_of(scope)), module_.symbols.intern(qualified_name(scope))};
        if (source_.syntax_of(scope) != py::Syntax::FunctionDef) return made;
        const py::AstId definition = source_.scopes[scope].syntax;
        made.returns = spelling(ast_.child(definition, 4));
        made.docstring = spelling(py::docstring_in(ast_, ast_.child(ast_.child(definition, 5), 0)));
        return made;
    }

    /// Adds a closure, and has `body` fill it.
    template <class Body>
    ValueId nest(Role role, py::ScopeId scope, std::span<const ValueId> defaults, Body body) {
        const ValueId function =
            add(Function{{}, role, block_ == module_.body() ? Effects::pinned : Effects::none}, defaults);
        const BlockId outer = std::exchange(block_, open(function));
        const Frame frame = std::exchange(frame_, {});
        const std::size_t start = mark();
        module_.signatures.at(block_) = signature(scope);
        body();
        rewind(start);
        frame_ = frame;
        block_ = outer;
        return function;
    }

    ValueId define(NodeId node, std::span<const ValueId> defaults) {
        const BlockId body = source_.first_block(node);
        return nest(Role::function, survey_.scope_of(node), defaults, [&] {
            const Span whole = here_.span;
            for (NodeId each = source_.first(body); is<py::Parameter, py::Store, py::Undefined>(source_, each);
                 each = source_.next(each)) {
                if (is<py::Parameter>(source_, each)) parameter(each);
            }
            here_.span = whole;
            make_cells(survey_.scope_of(node));
            const NodeId given = run(body);
            if (block_) end(Return{}, given ? values_[given] : none());
        });
    }

    void parameter(NodeId node) {
        const py::Parameter given = get<py::Parameter>(node);
        const py::AstId syntax = source_.origins[node].syntax;
        here_.span = ast_[syntax].span;
        const ValueId value = add(Parameter{{},
                                            given.kind,
                                            mangled(source_.variables[given.variable].name),
                                            spelling(ast_.child(syntax, 2)),
                                            spelling(ast_.child(syntax, 1))});
        set(given.variable, values_.at(node) = named(value, given.variable));
        if (node == receiver_) self_ = value;
    }

    ValueId closure(NodeId node) {
        const std::size_t decorators = is<py::Function>(source_, node) ? get<py::Function>(node).decorators : 0;
        ValueId value = define(node, inputs(node, decorators));
        for (std::size_t index = decorators; index > 0; --index) value = add(Apply{}, input(node, index - 1), value);
        return value;
    }

    ValueId comprehension(NodeId node) {
        const py::Syntax form = get<py::Comprehension>(node).form;
        const ValueId iterator = add(Iterate{}, input(node));
        if (form == py::Syntax::GeneratorExp) {
            const ValueId generator = nest(Role::generator, survey_.scope_of(node), {}, [&] {
                clauses(node, add(Parameter{}), {});
                end(Return{}, none());
            });
            return add(Apply{}, generator, iterator);
        }
        const ValueId result = form == py::Syntax::ListComp  ? add(List{})
                               : form == py::Syntax::SetComp ? add(Set{})
                                                             : add(Dict{});
        clauses(node, iterator, result);
        return result;
    }

    /// A loop for each clause. With no `result` to add the elements to, they are yielded.
    void clauses(NodeId owner, ValueId iterator, ValueId result) {
        const Span whole = here_.span;
        make_cells(survey_.scope_of(owner));
        BlockId header;
        BlockId finished;
        const auto go_round_from = [&](BlockId block) {
            module_.put(Place{block}, Jump{}, std::array{function_of(header)}, here_);
        };
        for (const NodeId node : nodes_in(source_, source_.first_block(owner))) {
            if (is<py::Item, py::Clause>(source_, node)) {
                here_.span = source_.span(node);
                if (header) iterator = add(Iterate{}, input(node));
                const BlockId inner = enter_loop({});
                BlockId exhausted;
                const ValueId element = advance(iterator, exhausted);
                values_.at(node) = element;
                header ? go_round_from(exhausted) : (void)(finished = exhausted);
                header = inner;
            } else if (is<py::Filter>(source_, node)) {
                go_round_from(unless(input(node)));
            } else if (!is<py::Give>(source_, node)) {
                lower(node);
            } else if (!result) {
                end(Yield{}, function_of(header), input(node));
            } else {
                source_.operand_count(node) == 2
                    ? add(SetItem{}, result, input(node), input(node, 1))
                    : add(Append{{}, get<py::Comprehension>(owner).form == py::Syntax::SetComp}, result, input(node));
                go_round_from(block_);
            }
        }
        block_ = finished;
        here_.span = whole;
    }

    const py::Ast& ast_;
    std::optional<Lines> lines_;
    /// The source's parameter that becomes `self_`.
    NodeId receiver_;
};

}  // namespace graft::anf::lowering
