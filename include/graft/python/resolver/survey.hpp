#pragma once

#include <graft/python/resolver/stores.hpp>

namespace graft::py {

/// The parameter in which a function of a class body gets the instance, if it has one.
inline AstId self_parameter(const Source& source, AstId function) {
    const Ast& ast = source.ast;
    for (const AstId decorator : ast.children(ast.child(function, 0))) {
        if (source.name_of(decorator) == "staticmethod" || source.name_of(decorator) == "classmethod") return {};
    }
    const auto parameters = ast.children(ast.child(function, 3));
    return !parameters.empty() && ast[parameters[0]].parameter_kind() <= ParameterKind::positional ? parameters[0]
                                                                                                   : AstId{};
}

/// Makes the Summary of a module in one pass over its syntax, from the last node to the first.
class Survey : Stores {
public:
    Survey(const Source& source, std::string path) : Stores(source, std::move(path)) {
        only_looked_at_.reserve(ast_.size());
    }

    Summary run() && {
        scan(ast_.root(), {});
        deliver();
        summary_.imported = {imported_.begin(), imported_.end()};
        summary_.outline = outliner_.finish();
        for (Summary::Class& each : summary_.classes) each.open |= sets_any_field_;
        std::sort(summary_.classes.begin(), summary_.classes.end(),
                  [](const auto& a, const auto& b) { return a.offset < b.offset; });
        return std::move(summary_);
    }

private:
    /// Those that `scan` and `statement` act on.
    static constexpr Syntaxes matters{Syntax::Attribute, Syntax::Call,        Syntax::Subscript,  Syntax::Yield,
                                      Syntax::YieldFrom, Syntax::FunctionDef, Syntax::ClassDef,   Syntax::Return,
                                      Syntax::For,       Syntax::Import,      Syntax::ImportFrom, Syntax::Global,
                                      Syntax::Assign,    Syntax::AnnAssign};

    void scan(AstId root, const Context& context) {
        if (!root) return;
        for (AstId id = root, first = ast_.first_in(root); id >= first; --id.index) {
            const AstNode& node = ast_[id];
            outliner_.note(node);
            if (!matters.has(node.kind) && !node.is_target()) continue;
            if (node.is_target()) {
                store(id, {}, context);
            } else if (node.kind == Syntax::Attribute) {
                attribute(id, context);
            } else if (node.kind == Syntax::Call) {
                call(id, context);
            } else if (node.kind == Syntax::Subscript) {
                only_looked_at_.at(ast_.child(id, 0)) = only_looked_at_[id];
            } else if (node.kind == Syntax::Yield || node.kind == Syntax::YieldFrom) {
                returned_.push_back({});
            } else if (statement(id, context)) {
                id = ast_.first_in(id);
            }
        }
    }

    void attribute(AstId id, const Context& context) {
        const AstId object = ast_.child(id, 0);
        const Role role = role_of(id);
        const bool is_field = is_self(object, context);
        outliner_.note(ast_[id].symbol, is_field && context.scope == context.at.function);
        if (is_field) {
            Summary::Class& owner = summary_.classes[context.owner];
            owner.open |= role == Role::field_table;
            if (!only_looked_at_[id]) escaping_.push_back(source_.symbols.hash_of(ast_[id].symbol));
        } else if (role == Role::mutator) {
            change_items(object, context);
        } else if (role == Role::hook) {
            alter(object, context);
        } else if (role == Role::weights || (role == Role::none && only_looked_at_[id])) {
            only_looked_at_.at(object) = true;
        }
    }

    void call(AstId id, const Context& context) {
        const auto parts = ast_.children(id);
        const Role role = role_of(parts[0]);
        if (role == Role::setter) call_setter(id, context);
        for (const AstId part : parts.first(role == Role::getter && context.at.self ? parts.size() : 0)) {
            const std::string_view name = first_part(string_text(source_, part));
            if (!name.empty()) escaping_.push_back(Symbols::hash(name));
        }
        for (const AstId part : role == Role::inspector ? parts : parts.first(1)) only_looked_at_.at(part) = true;
    }

    /// Returns whether it has dealt with the whole subtree.
    bool statement(AstId id, const Context& context) {
        const auto children = ast_.children(id);
        switch (ast_.kind(id)) {
            case Syntax::FunctionDef: function(id, context); return true;
            case Syntax::ClassDef: definition(id, context); return true;
            case Syntax::Return: returned_.push_back(children[0]); return false;
            case Syntax::For: only_looked_at_.at(children[1]) = true; return false;
            case Syntax::Import:
            case Syntax::ImportFrom:
                for (const AstId named : ast_.kind(id) == Syntax::Import ? children : std::span<const AstId>{&id, 1})
                    imported_.push_back(keep_name(named));
                if (!context.scope && context.owner != module) return false;
                for (const AstId alias : children) import(id, alias, context);
                return true;
            case Syntax::Global:
                for (const AstId name : children) {
                    record(module, keep_name(name));
                    store(name, {}, context);
                }
                return true;
            case Syntax::Assign:
            case Syntax::AnnAssign: assignment(id, context); return true;
            default: return false;
        }
    }

    void assignment(AstId id, const Context& context) {
        const auto children = ast_.children(id);
        const bool annotated = ast_.kind(id) == Syntax::AnnAssign;
        // A data class takes an argument for each annotated name.
        if (annotated && !context.scope && context.owner != module && (children.back() || is_decorated_class_))
            store(children[0], {}, context);
        if (!children.back()) return scan(ast_.kind(children[0]) == Syntax::Name ? AstId{} : children[0], context);
        const auto targets = children.first(annotated ? 1 : children.size() - 1);
        for (const AstId target : targets) {
            const bool is_attribute = ast_.kind(target) == Syntax::Attribute;
            if (is_attribute || ast_.kind(target) == Syntax::Name) store(target, children.back(), context);
            if (is_attribute && targets.size() > 1) attribute(target, context);
            if (ast_.kind(target) != Syntax::Name) scan(is_attribute ? ast_.child(target, 0) : target, context);
        }
        scan(children.back(), context);
    }

    /// A definition in a function is no part of its own.
    Outliner::Opening open_part(const Context& outer) {
        return outer.at.function ? Outliner::Opening{} : outliner_.open();
    }

    void function(AstId id, const Context& outer) {
        const AstId self = outer.owner != module && !outer.scope ? self_parameter(source_, id) : AstId{};
        const Context inner{
            outer.owner,
            id,
            {outer.at.function ? outer.at.function : id, self ? ast_[ast_.child(self, 0)].symbol : Symbol{}}};
        const std::string_view name = source_.name_of(ast_.child(id, 1));
        if (self && (name == "__setattr__" || name == "__getattribute__" || name == "__getattr__"))
            summary_.classes[outer.owner].open = true;
        scan(ast_.child(id, 0), outer);
        for (const AstId parameter : ast_.children(ast_.child(id, 3))) scan(ast_.child(parameter, 2), outer);
        for (const AstId parameter : ast_.children(ast_.child(id, 3))) store(ast_.child(parameter, 0), {}, inner);
        const Outliner::Opening part = open_part(outer);
        const std::size_t self_bindings = self_bindings_;
        const std::size_t start = returned_.size();
        scan(ast_.child(id, 5), inner);
        if (outer.at.function) {
            store(ast_.child(id, 1), {}, outer);
        } else {
            flush();
            const bool keeps_self = self && self_bindings_ == self_bindings;
            outliner_.close(part, id, keeps_self ? std::optional{summary_.classes[outer.owner].offset} : std::nullopt);
            Term term{
                .is = Term::Is::function, .offset = ast_[id].span.begin, .path = keep_name(ast_.child(id, 1)).text()};
            if (!is_entry(name) && returns_as_written(id)) term.parts = terms_.results(returned_.from(start), inner.at);
            record(outer.owner, keep_name(ast_.child(id, 1)), term);
        }
        returned_.truncate(start);
    }

    [[nodiscard]] bool returns_as_written(AstId function) const {
        const auto decorators = ast_.children(ast_.child(function, 0));
        const auto is_static = [&](AstId decorator) { return source_.name_of(decorator) == "staticmethod"; };
        // Falling off the end gives None, which cannot be called and so is never mistaken for a layer.
        return !ast_[function].has(AstNode::is_async) && std::all_of(decorators.begin(), decorators.end(), is_static);
    }

    void definition(AstId id, const Context& outer) {
        const AstId name = ast_.child(id, 1);
        store(name, id, outer);
        for (const std::size_t head : {0, 3}) scan(ast_.child(id, head), outer);
        const Context inner{static_cast<std::uint32_t>(summary_.classes.size()), {}, {outer.at.function}};
        summary_.classes.push_back({keep_name(name), ast_[id].span.begin});
        for (const AstId base : ast_.children(ast_.child(id, 3))) {
            if (ast_.kind(base) != Syntax::Keyword) {
                add_base(ast_.kind(base) == Syntax::Subscript ? ast_.child(base, 0) : base, inner);
            } else if (source_.name_of(base) == "metaclass" && source_.name_of(ast_.child(base, 0)) != "ABCMeta") {
                summary_.classes.back().open = true;
            }
        }
        const bool was_decorated = std::exchange(is_decorated_class_, ast_[ast_.child(id, 0)].child_count > 0);
        const Outliner::Opening part = open_part(outer);
        const std::size_t escaped = escaping_.size();
        scan(ast_.child(id, 4), inner);
        summary_.classes[inner.owner].escaping = terms_.keep_all(escaping_.from(escaped));
        escaping_.truncate(escaped);
        if (!outer.at.function) outliner_.close(part, id);
        is_decorated_class_ = was_decorated;
    }

    void import(AstId statement, AstId alias, const Context& context) {
        const AstId bound = ast_.child(alias, 0);
        Term term{.is = Term::Is::import, .offset = ast_[alias].span.begin};
        if (ast_.kind(statement) == Syntax::ImportFrom) {
            term.path = keep_name(statement).text();
            term.detail = keep_name(alias).text();
        } else {
            term.path = keep_name(ast_[bound].span.begin == term.offset ? bound : alias).text();
        }
        if (!bound) return summary_.star_imports.push_back(term);
        if (context.scope) {
            store(bound, alias, context);
            outliner_.note(ast_[alias].symbol);
        }
        record(module, context.scope ? terms_.keep(Terms::hidden_name(alias)) : keep_name(bound), term);
    }

    Outliner outliner_{source_};
    /// Values that are called, looped over or measured, and so reach no code that could change them.
    SideTable<AstId, bool> only_looked_at_;
    /// What the functions being scanned return; none where that is not a value.
    Buffer<AstId> returned_;
    /// For the classes being scanned.
    Buffer<std::uint32_t> escaping_;
    Buffer<Identifier> imported_;
    bool is_decorated_class_ = false;
};

}  // namespace graft::py
