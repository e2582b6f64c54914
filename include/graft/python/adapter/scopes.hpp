#pragma once

#include <graft/python/adapter/interest.hpp>

namespace graft::py {

/// Python's symbol table: the variable that each Name means, and where it is stored.
class Scopes {
public:
    /// It passes over the outermost functions and the statements of the module that are of no interest.
    Scopes(Program& program, Interest interest)
        : program_(program), ast_(program.source.ast), interest_(std::move(interest)) {
        resolved_.reserve(ast_.size());
        visible_.reserve(program.source.symbols.size());
        const Symbols& symbols = program.source.symbols;
        for (const std::string_view name : {"locals", "eval", "exec", "f_locals", "breakpoint"})
            exposes_.at(symbols.find(name)) = Exposes::always;
        for (const std::string_view name : {"vars", "dir"}) exposes_.at(symbols.find(name)) = Exposes::if_called_bare;
        exposes_.at({}) = Exposes::never;
        analyse(ast_.root(), {});
        expose_mangled();
        for (VariableId id{1}; id.index < program.variables.size(); ++id.index) {
            if (program.scopes[frame_of(id)].exposed) to_memory(id);
            if (!may_be_mangled(program.name_of(id))) continue;
            to_memory(id);
            ++program.variables[id].bindings;
        }
    }

    [[nodiscard]] VariableId variable(AstId name) const { return VariableId{resolved_[name]}; }
    [[nodiscard]] ScopeId scope(AstId definition) const { return ScopeId{resolved_[definition]}; }
    [[nodiscard]] bool is_left_out(AstId statement) const { return resolved_[statement] == left_out; }
    [[nodiscard]] const Interest& interest() const { return interest_; }

private:
    static constexpr std::uint32_t left_out = UINT32_MAX;

    enum class Exposes : std::uint8_t { never, always, if_called_bare };
    enum class Use : std::uint8_t {
        plain,
        /// The graph does not show this read or binding, or not all of it.
        hidden,
        /// The target of `:=` in a comprehension, which belongs to the scope around it.
        outer,
    };
    struct Mention {
        AstId name;
        Use use;
    };
    struct Shadowed {
        Symbol name;
        VariableId variable;
    };

    static bool is_comprehension(Syntax kind) { return kind >= Syntax::ListComp && kind <= Syntax::GeneratorExp; }
    [[nodiscard]] ScopeId frame_of(VariableId id) const { return program_.scopes[program_.variables[id].scope].frame; }
    void to_memory(VariableId id) {
        program_.variables[id].storage = std::max(program_.variables[id].storage, Storage::cell);
    }

    void analyse(AstId syntax, ScopeId parent) {
        const Syntax kind = ast_.kind(syntax);
        const bool is_inline = is_comprehension(kind) && kind != Syntax::GeneratorExp;
        const ScopeId scope = scope_ = program_.scopes.add({.syntax = syntax, .parent = parent});
        program_.scopes[scope].frame = is_inline ? program_.scopes[parent].frame : scope;
        resolved_.at(syntax) = scope.index;

        const std::size_t shadowed = shadowed_.size();
        const std::size_t nested = nested_.size();
        mentions_.clear();
        scan_inside(syntax);
        if (kind != Syntax::Group) declare_all(kind == Syntax::ClassDef ? Storage::class_attribute : Storage::ssa);
        for (const Mention mention : mentions_) resolve(mention);
        if (is_comprehension(kind)) expose_carried(syntax);
        // What is nested in a class does not see its variables.
        if (kind == Syntax::ClassDef) unshadow(shadowed);

        functions_around_ += kind == Syntax::FunctionDef ? 1 : 0;
        while (nested_.size() > nested) {
            const AstId inner = nested_.pop_back();
            if (functions_around_ > 0 || ast_.kind(inner) != Syntax::FunctionDef || interest_.within(inner))
                analyse(inner, scope);
        }
        functions_around_ -= kind == Syntax::FunctionDef ? 1 : 0;
        unshadow(shadowed);
    }

    void shadow(Symbol name, VariableId variable) {
        shadowed_.push_back({name, std::exchange(visible_.at(name), variable)});
    }
    void unshadow(std::size_t size) {
        while (shadowed_.size() > size) {
            const Shadowed old = shadowed_.pop_back();
            visible_.at(old.name) = old.variable;
        }
    }

    void declare_all(Storage storage) {
        for (const Mention mention : mentions_) {
            const AstNode& node = ast_[mention.name];
            if (!node.is_target() || mention.use == Use::outer) continue;
            if (std::exchange(declared_in_.at(node.symbol), scope_) != scope_)
                shadow(node.symbol, program_.declare(node.symbol, scope_, storage));
        }
    }

    void resolve(Mention mention) {
        const AstNode& node = ast_[mention.name];
        const VariableId id = visible_[node.symbol] ? visible_[node.symbol] : program_.global(node.symbol);
        resolved_.at(mention.name) = id.index;
        if (node.is_target()) ++program_.variables[id].bindings;
        if (mention.use != Use::plain || frame_of(id) != program_.scopes[scope_].frame) to_memory(id);
        if (exposes_[node.symbol] == Exposes::always && !visible_[node.symbol]) expose();
    }

    /// A later clause of a comprehension can bind what an earlier one reads on its next turn. It has no merges for
    /// that.
    void expose_carried(AstId comprehension) {
        const AstId first = first_clause(comprehension);
        if (first == ast_.children(comprehension).back()) return;
        const AstId start = ast_.first_in(first);
        std::sort(mentions_.begin(), mentions_.end(), [](Mention a, Mention b) { return a.name < b.name; });
        std::map<VariableId, bool> is_read;
        for (const Mention mention : mentions_) {
            const VariableId id = variable(mention.name);
            if (mention.name < start || program_.variables[id].scope != scope_) continue;
            if (!ast_[mention.name].has(AstNode::stored)) is_read[id] = true;
            if (ast_[mention.name].has(AstNode::stored) && is_read[id]) to_memory(id);
        }
    }

    /// Within a class `C`, `__x` is `_C__x`, so two spellings may be one variable, and one spelling two.
    static bool may_be_mangled(std::string_view name) {
        return name.starts_with('_') && name.find("__") != std::string_view::npos && !name.ends_with("__");
    }

    /// Where a file has both spellings, no form may take them for two variables.
    void expose_mangled() {
        SideTable<Symbol, bool> has_both;
        for (VariableId id{1}; id.index < program_.variables.size(); ++id.index) {
            const std::string_view name = program_.name_of(id);
            if (!may_be_mangled(name)) continue;
            for (std::size_t at = name.find("__", 1); at != std::string_view::npos; at = name.find("__", at + 1)) {
                if (const Symbol bare = program_.source.symbols.find(name.substr(at))) {
                    has_both.at(bare) = true;
                    has_both.at(program_.variables[id].name) = true;
                }
            }
        }
        for (VariableId id{1}; !has_both.empty() && id.index < program_.variables.size(); ++id.index) {
            const Variable& variable = program_.variables[id];
            if (has_both[variable.name] && variable.storage != Storage::global)
                program_.scopes[frame_of(id)].exposed = true;
        }
    }

    void expose() { program_.scopes[program_.scopes[scope_].frame].exposed = true; }

    /// The parts of a definition that are evaluated in its own scope.
    void scan_inside(AstId syntax) {
        const auto parts = ast_.children(syntax);
        const Syntax kind = ast_.kind(syntax);
        if (kind == Syntax::FunctionDef || kind == Syntax::Lambda) {
            for (const AstId parameter : ast_.children(parts[kind == Syntax::Lambda ? 0 : 3]))
                scan(ast_.child(parameter, 0));
        }
        if (kind == Syntax::FunctionDef || kind == Syntax::ClassDef) {
            for (const AstId generic : ast_.children(parts[2]))
                mentions_.push_back({ast_.child(generic, 0), Use::hidden});
        }
        if (kind == Syntax::Group) {
            for (const AstId statement : parts)
                interest_.needs(statement) ? scan(statement) : (void)(resolved_.at(statement) = left_out);
            return;
        }
        if (!is_comprehension(kind)) return scan(parts.back());
        const AstId first = first_clause(syntax);
        for (const AstId part : parts) {
            if (part != first) scan(part);
        }
        scan(ast_.child(first, 0));
        for (const AstId condition : ast_.children(first).subspan(2)) scan(condition);
    }

    [[nodiscard]] AstId first_clause(AstId comprehension) const {
        return ast_.child(comprehension, ast_.kind(comprehension) == Syntax::DictComp ? 2 : 1);
    }

    void scan(AstId root) {
        if (!root) return;
        for (AstId id = root, first = ast_.first_in(root); id >= first; --id.index) {
            const AstNode& node = ast_[id];
            if (node.kind == Syntax::Name) {
                mentions_.push_back({id, Use::plain});
            } else if (node.kind == Syntax::Attribute) {
                if (exposes_[node.symbol] == Exposes::never) continue;
                const Source& source = program_.source;
                if (source.name_of(id) == "f_locals" || source.name_of(ast_.child(id, 0)) == "builtins") expose();
            } else if (node.kind == Syntax::Call) {
                if (node.child_count == 1 && exposes_[ast_[ast_.child(id, 0)].symbol] == Exposes::if_called_bare)
                    expose();
            } else if (scan_special(id)) {
                id = ast_.first_in(id);
            }
        }
    }

    /// Returns whether it has dealt with the whole subtree.
    bool scan_special(AstId id) {
        const auto parts = ast_.children(id);
        switch (ast_.kind(id)) {
            case Syntax::FunctionDef:
                scan_parameters(parts[3]);
                hide(parts[4]);
                return scan_definition(id);
            case Syntax::ClassDef:
                scan(parts[3]);
                // The bases of a generic class are evaluated in a scope of their own.
                if (ast_[parts[2]].child_count > 0) hide(parts[3]);
                return scan_definition(id);
            case Syntax::Lambda:
                scan_parameters(parts[0]);
                nested_.push_back(id);
                return true;
            case Syntax::ListComp:
            case Syntax::SetComp:
            case Syntax::DictComp:
            case Syntax::GeneratorExp:
                scan(ast_.child(first_clause(id), 1));
                if (!is_comprehension(program_.syntax_of(scope_))) scan_walrus_targets(id);
                nested_.push_back(id);
                return true;
            case Syntax::NamedExpr:
                if (!is_comprehension(program_.syntax_of(scope_))) return false;
                mentions_.push_back({parts[0], Use::outer});
                scan(parts[1]);
                return true;
            case Syntax::AnnAssign:
                // `(x): int` binds nothing.
                ast_[parts[0]].has(AstNode::parenthesised) && !parts[2] ? hide(parts[0]) : scan(parts[0]);
                if (program_.syntax_of(scope_) != Syntax::FunctionDef) hide(parts[1]);
                scan(parts[2]);
                return true;
            case Syntax::Handler:
                // Python unbinds it when the handler ends, however that happens.
                if (parts[1]) mentions_.push_back({parts[1], Use::hidden});
                return false;
            case Syntax::TypeAlias:
                mentions_.push_back({parts[0], Use::hidden});
                hide(id);
                return true;
            case Syntax::Case: hide(parts[0]); return false;
            case Syntax::Global:
            case Syntax::Nonlocal:
                for (const AstId name : parts) {
                    declared_in_.at(ast_[name].symbol) = scope_;
                    if (ast_.kind(id) == Syntax::Global) shadow(ast_[name].symbol, program_.global(ast_[name].symbol));
                }
                return false;
            default: return false;
        }
    }

    bool scan_definition(AstId id) {
        scan(ast_.child(id, 0));
        scan(ast_.child(id, 1));
        hide(ast_.child(id, 2));
        nested_.push_back(id);
        return true;
    }

    void scan_parameters(AstId parameters) {
        for (const AstId parameter : ast_.children(parameters)) {
            // Only a local can be kept out of SSA, and annotations are many.
            if (functions_around_ > 0 || program_.syntax_of(scope_) == Syntax::FunctionDef)
                hide(ast_.child(parameter, 1));
            scan(ast_.child(parameter, 2));
        }
    }

    void scan_walrus_targets(AstId comprehension) {
        for (AstId id = comprehension, first = ast_.first_in(id); id >= first; --id.index) {
            if (ast_.kind(id) == Syntax::NamedExpr) mentions_.push_back({ast_.child(id, 0), Use::hidden});
            if (ast_.kind(id) == Syntax::Lambda) id = ast_.first_in(ast_.child(id, 1));
        }
    }

    /// For what stays syntax, such as an annotation: whatever it reads must be in memory.
    void hide(AstId root) {
        for (AstId id = root ? ast_.first_in(root) : AstId{1}; id <= root; ++id.index) {
            if (ast_.kind(id) == Syntax::Name && !ast_[id].has(AstNode::stored)) mentions_.push_back({id, Use::hidden});
        }
    }

    Program& program_;
    const Ast& ast_;
    Interest interest_;
    /// For a Name its variable, and for a definition its scope.
    SideTable<AstId, std::uint32_t> resolved_;
    SideTable<Symbol, VariableId> visible_;

    SideTable<Symbol, ScopeId> declared_in_;
    SideTable<Symbol, Exposes> exposes_;
    Buffer<Shadowed> shadowed_;
    Buffer<Mention> mentions_;
    Buffer<AstId> nested_;
    ScopeId scope_;
    int functions_around_ = 0;
};

}  // namespace graft::py
