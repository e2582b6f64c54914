#pragma once

#include <graft/python/adapter/lower_expressions.hpp>

namespace graft::py::lowering {

/// Statements that own no statements, other than jumps within a loop.
class SimpleStatements : public Expressions {
protected:
    using Expressions::Expressions;

    void simple_statement(AstId id) {
        const auto parts = ast_.children(id);
        switch (ast_.kind(id)) {
            case Syntax::Expr: add(Discard{}, id, {expression(parts[0])}); break;
            case Syntax::Assign: {
                const NodeId value = expression(parts.back());
                for (const AstId target : parts.first(parts.size() - 1)) assign(target, value);
                break;
            }
            case Syntax::AnnAssign: annotated(id); break;
            case Syntax::AugAssign: augmented(id); break;
            case Syntax::Delete:
                for (const AstId target : parts) remove(target);
                break;
            case Syntax::Return:
                add(Return{}, id, {expression(parts[0])});
                ssa_.reachable = false;
                break;
            case Syntax::Raise:
                add(Raise{}, id, {expression(parts[0]), expression(parts[1])});
                ssa_.reachable = false;
                break;
            case Syntax::Assert: assertion(id); break;
            case Syntax::Import:
            case Syntax::ImportFrom: import(id); break;
            default: add(Verbatim{{}, ast_.kind(id) == Syntax::TypeAlias ? Effects::unknown : Effects::pinned}, id);
        }
    }

private:
    /// A function never evaluates the annotations of its variables; a module or a class does, after the assignment.
    void annotated(AstId id) {
        const auto parts = ast_.children(id);
        const bool in_function = program_.syntax_of(at_.scope) == Syntax::FunctionDef;
        if (parts[2]) {
            assign(parts[0], expression(parts[2]));
        } else {
            for (const AstId part : ast_.children(parts[0])) discard(part);
        }
        if (!in_function || !parts[2]) add(Verbatim{{}, in_function ? Effects::pinned : Effects::unknown}, id);
    }

    /// A subscript that is only annotated evaluates its bounds, and makes no slice or tuple of them.
    void discard(AstId part) {
        if (ast_.kind(part) != Syntax::Slice && ast_.kind(part) != Syntax::Tuple)
            return (void)add(Discard{}, part, {expression(part)});
        for (const AstId inner : ast_.children(part)) {
            if (inner) discard(ast_.kind(inner) == Syntax::Starred ? ast_.child(inner, 0) : inner);
        }
    }

    void augmented(AstId id) {
        const AstId target = ast_.child(id, 0);
        const auto updated = [&](NodeId old) {
            return add(InPlace{{}, ast_[id].op()}, id, {old, expression(ast_.child(id, 1))});
        };
        if (ast_.kind(target) == Syntax::Name) return (void)bind(target, updated(read(target)), target);
        const NodeId object = expression(ast_.child(target, 0));
        if (ast_.kind(target) == Syntax::Attribute) {
            add(SetAttribute{{}, ast_[target].symbol}, target, {updated(attribute(target, object)), object});
        } else {
            const NodeId index = expression(ast_.child(target, 1));
            add(SetSubscript{}, target, {updated(add(Subscript{}, target, {object, index})), object, index});
        }
    }

    void remove(AstId target) {
        const auto parts = ast_.children(target);
        switch (ast_.kind(target)) {
            case Syntax::Name: unbind(target); break;
            case Syntax::Attribute:
                add(DeleteAttribute{{}, ast_[target].symbol}, target, {expression(parts[0])});
                break;
            case Syntax::Subscript: add(DeleteSubscript{}, target, {expression(parts[0]), expression(parts[1])}); break;
            default:
                for (const AstId part : parts) remove(part);
        }
    }

    void assertion(AstId id) {
        const NodeId node = add(Assert{}, id);
        const bool reachable = ssa_.reachable;
        // With -O the test is skipped.
        Ssa::Join done{ssa_.mark()};
        ssa_.arrive(done);
        in_block(node, [&] { give(ast_.child(id, 0)); });
        ssa_.arrive(done);
        if (ast_.child(id, 1)) in_block(node, [&] { give(ast_.child(id, 1)); });
        if (reachable) ssa_.land(done, at_.block);
    }

    void import(AstId id) {
        const std::size_t first_site = program_.imports.size();
        const bool is_from = ast_.kind(id) == Syntax::ImportFrom;
        Names& names = *program_.names;
        for (const AstId alias : ast_.children(id)) {
            const AstId name = ast_.child(alias, 0);
            const Import fields =
                is_from ? Import{{}, ast_[id].symbol, name ? ast_[alias].symbol : program_.source.symbols.borrow("*")}
                        : Import{{}, ast_[alias].symbol, {}, ast_[name].span.begin == ast_[alias].span.begin};
            const VariableId variable = name ? scopes_.variable(name) : VariableId{};
            // The resolver is asked about a global where it is read, if it ever is.
            const bool is_local = variable && program_.variables[variable].storage != Storage::global;
            const std::string_view module = program_.source.symbols[fields.module];
            const Meaning* meaning =
                is_local ? names.module(fields.gives_package ? first_part(module) : module) : nullptr;
            if (meaning != nullptr && is_from) meaning = names.member(*meaning, program_.source.name_of(alias));
            const NodeId value = add(fields, alias, {}, meaning);
            program_.imports.push_back({variable,
                                        fields.module,
                                        name ? bind(name, value, name) : value,
                                        {},
                                        id,
                                        at_.block == program_.body()});
        }
        for (ImportSite& site : std::span{program_.imports}.subspan(first_site)) site.last = program_.last(at_.block);
    }
};

}  // namespace graft::py::lowering
