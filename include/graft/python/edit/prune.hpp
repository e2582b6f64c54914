#pragma once

#include <graft/python/emit/layout.hpp>
#include <graft/python/syntax/parse.hpp>
#include <set>

namespace graft::py::edit {

/// The names or the attributes that a file reads, and what it has in quotes, as for `getattr` or `__all__`.
inline std::set<std::string_view> used_in(const Source& source, Syntax kind) {
    std::set<std::string_view> used;
    for (AstId id{1}; id <= source.ast.root(); ++id.index) {
        const AstNode& node = source.ast[id];
        if (node.kind == kind && !node.has(AstNode::stored)) used.insert(source.name_of(id));
        if (node.kind == Syntax::Constant && node.literal() == Literal::string)
            used.insert(first_part(source.text_of(id).substr(1, source.text_of(id).size() - 2)));
    }
    return used;
}

/// Removes the imports (for Name) or the fields of `__init__` (for Attribute) that `original` used and `text` does not.
inline Result<std::string> without_unused(const Source& original, std::string text, Syntax kind) {
    GRAFT_LET(source, parse(std::move(text)));
    const Ast& ast = source.ast;
    const auto before = used_in(original, kind);
    const auto now = used_in(source, kind);
    const auto is_lost = [&](AstId name) {
        return name && ast.kind(name) == kind && before.contains(source.name_of(name)) &&
               !now.contains(source.name_of(name));
    };
    const auto goes = [&](AstId statement) {
        const auto parts = ast.children(statement);
        if (kind == Syntax::Attribute)
            return ast.kind(statement) == Syntax::Assign && parts.size() == 2 && is_lost(parts[0]);
        return (ast.kind(statement) == Syntax::Import || ast.kind(statement) == Syntax::ImportFrom) &&
               std::ranges::all_of(parts, [&](AstId alias) { return is_lost(ast.child(alias, 0)); });
    };
    const Layout layout{source};
    std::vector<Layout::Patch> patches;
    for (AstId id{1}; id <= ast.root(); ++id.index) {
        const bool is_init = ast.kind(id) == Syntax::FunctionDef && source.name_of(ast.child(id, 1)) == "__init__";
        if (kind == Syntax::Attribute ? !is_init : id != ast.root()) continue;
        const auto statements = ast.children(is_init ? ast.child(id, 5) : id);
        const bool empties = std::ranges::all_of(statements, goes);
        for (const AstId each : statements) {
            if (goes(each))
                patches.push_back(empties && each == statements.back() ? Layout::Patch{ast[each].span, "pass"}
                                                                       : layout.remove(each));
        }
    }
    return Layout::apply(*source.text, patches);
}

}  // namespace graft::py::edit
