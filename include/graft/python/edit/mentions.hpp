#pragma once

#include <graft/python/edit/record.hpp>
#include <graft/python/syntax/source.hpp>

namespace graft::py::edit {

/// The variables of the scope around a piece of syntax that it reads and writes.
struct Mentions {
    std::vector<Symbol> reads;
    std::vector<Symbol> writes;
    bool jumps = false;
    /// It has a `:=`.
    bool assigns_within = false;

    Mentions(const Source& source, AstId top, Symbols& symbols) {
        const Ast& ast = source.ast;
        // Syntax lies in post-order, so the names of an inner scope are all here when its node is reached.
        std::vector<AstId> names;
        std::vector<AstId> escaping;
        for (AstId id = ast.first_in(top); id <= top; ++id.index) {
            const Syntax kind = ast.kind(id);
            if (kind == Syntax::Name) names.push_back(id);
            if (kind == Syntax::NamedExpr) escaping.push_back(ast.child(id, 0));
            if (kind == Syntax::AugAssign && ast.kind(ast.child(id, 0)) == Syntax::Name)
                reads.push_back(symbols.intern(source.name_of(ast.child(id, 0))));
            jumps |= kind == Syntax::Break || kind == Syntax::Continue;
            const bool is_function = kind == Syntax::Lambda || kind == Syntax::FunctionDef;
            if (is_function || (kind >= Syntax::ListComp && kind <= Syntax::GeneratorExp)) {
                close_scope(ast, id, names, is_function ? std::vector<AstId>{} : escaping);
            }
        }
        assigns_within = !escaping.empty();
        for (const AstId name : names) {
            const Symbol symbol = symbols.intern(source.name_of(name));
            if (!ast[name].has(AstNode::stored)) reads.push_back(symbol);
            if (ast[name].is_target()) writes.push_back(symbol);
        }
    }

private:
    /// Drops the names that belong to an inner scope. Its defaults, or its first iterable, are evaluated outside it.
    static void close_scope(const Ast& ast, AstId scope, std::vector<AstId>& names, std::vector<AstId> outside) {
        const bool is_def = ast.kind(scope) == Syntax::FunctionDef;
        std::vector<Span> evaluated;
        if (is_def || ast.kind(scope) == Syntax::Lambda) {
            if (is_def) outside.push_back(ast.child(scope, 1));
            for (const AstId parameter : ast.children(ast.child(scope, is_def ? 3 : 0))) {
                if (ast.child(parameter, 2)) evaluated.push_back(ast[ast.child(parameter, 2)].span);
            }
        } else {
            evaluated.push_back(ast[ast.child(ast.child(scope, ast.kind(scope) == Syntax::DictComp ? 2 : 1), 1)].span);
        }
        const auto is_inner = [&](AstId name) {
            return ast[scope].span.contains(ast[name].span) && std::ranges::find(outside, name) == outside.end() &&
                   std::ranges::none_of(evaluated, [&](Span span) { return span.contains(ast[name].span); });
        };
        std::vector<Symbol> bound;
        for (const AstId name : names) {
            if (ast[name].has(AstNode::stored) && is_inner(name)) bound.push_back(ast[name].symbol);
        }
        std::erase_if(names, [&](AstId name) {
            return is_inner(name) && std::ranges::find(bound, ast[name].symbol) != bound.end();
        });
    }
};

}  // namespace graft::py::edit
