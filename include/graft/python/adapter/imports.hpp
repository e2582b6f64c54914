#pragma once

#include <graft/python/adapter/fragment.hpp>
#include <optional>

namespace graft::py {

/// Whether the code at `place` may be what the dotted name runs: it is in a function of that name in that package, or
/// something assigns to the name, as a polyfill does.
inline bool may_call_itself(const Program& program, std::string_view path, NodeId place) {
    while (program.block_of(place) != program.body()) place = program.owner(program.block_of(place));
    if (is<Function>(program, place) && program.name_of(program.variable_of(program.next(place))) == last_part(path)) {
        for (const std::string_view part : split(program.path, '/')) {
            if (first_part(part) == first_part(path)) return true;
        }
    }
    if (program.names->spellings().framework_of(path) == nullptr) return false;
    const Meaning* meaning = program.names->module(first_part(path));
    if (meaning == nullptr) return false;
    for (const std::string_view part : split(path.substr(first_part(path).size()), '.')) {
        meaning = program.names->member(*meaning, part);
        if (meaning == nullptr) return true;
    }
    return false;
}

/// Whether the file imports from a package anywhere, or an edit has made it do so.
inline bool imports_from(const Program& program, std::string_view package) {
    const auto is_from = [&](const ImportSite& site) { return is_under(program.source.symbols[site.module], package); };
    return std::any_of(program.imports.begin(), program.imports.end(), is_from) || program.names->imports(package);
}

/// Whether a dotted name is a framework's, and the file imports another.
inline bool imports_rival(const Program& program, std::string_view path) {
    const Spellings& table = program.names->spellings();
    const Framework* own = table.framework_of(path);
    const auto is_rival = [&](const Framework& each) { return &each != own && imports_from(program, each.package); };
    return own != nullptr && std::any_of(table.frameworks().begin(), table.frameworks().end(), is_rival);
}

/// Where a statement that is to follow an import is written. A new import has no text to follow.
inline Changes::Insertion anchor_after(const Program& program, const ImportSite& site) {
    const auto added = program.changes.insertions.find(site.last);
    return added != program.changes.insertions.end() ? added->second : Changes::Insertion{site.statement, true};
}

/// How a dotted name is written at one place: by a variable that is there already, or by a new import.
class Route {
public:
    /// `evaluated` are reads of variables that the code at `place` is known to make, so their imports have run.
    static std::optional<Route> find(const Program& program, std::string_view path, NodeId place,
                                     std::span<const NodeId> evaluated) {
        Route route{path};
        const auto read_of = [&](VariableId id) {
            const auto found = std::ranges::find(evaluated, id, [&](NodeId each) { return program.variable_of(each); });
            return found != evaluated.end() ? *found : NodeId{};
        };
        const ScopeId scope = program.scope_of[program.block_of(place)];
        if (route.takes_builtin(program, scope)) return route;
        std::optional<std::size_t> last_plain;
        std::optional<std::size_t> beside;
        bool plain = false;
        for (std::size_t index = 0; index < program.imports.size(); ++index) {
            const ImportSite& site = program.imports[index];
            const std::string_view module = program.source.symbols[site.module];
            const bool has_run = site.unconditional && program.before(site.last, place);
            if (has_run) last_plain = index;
            const bool is_ours = first_part(module) == first_part(path);
            plain |= is_ours && site.unconditional;
            if (!site.variable || !(has_run || read_of(site.variable) || read_of(site.follows))) continue;
            if (is_ours && !site.unconditional &&
                encloses(program, program.scope_of[program.block_of(site.last)], scope))
                beside = index;
            route.consider(program, site, scope);
        }
        route.read_ = read_of(route.variable_);
        if (route.variable_) return route;
        const bool is_imported = imports_from(program, first_part(path));
        // In another framework's file, a method of the same name is that framework's.
        if (!is_imported && imports_rival(program, path)) return {};

        if (beside || plain || !is_imported) {
            route.after_ = beside ? beside : last_plain;
        } else {
            // The package may be missing, so it is imported only where the code runs.
            route.locally_ = true;
        }
        return route;
    }

    [[nodiscard]] std::string_view path() const { return path_; }

    /// Its import must go just before the statement that uses it.
    [[nodiscard]] bool needs_statement() const { return locally_; }

    /// Adds the import, if one is needed. `statement` is the first node of the statement that uses it.
    void prepare(Program& program, NodeId statement, AstId statement_syntax) {
        if (!variable_ && meaning_ != nullptr)
            variable_ = program.global(program.source.symbols.intern(last_part(path_)));
        if (variable_) return;
        const std::string_view module = home();
        const Symbol name = program.source.symbols.intern(program.free_name(customary_name(program, module)));
        const Import fields = import_of(program, module);
        ImportSite site{.module = program.source.symbols.intern(module), .unconditional = !locally_};
        Changes::Insertion anchor{statement_syntax};
        Place place = program.place_before(statement);
        if (after_) {
            const ImportSite& leader = program.imports[*after_];
            anchor = anchor_after(program, leader);
            place = program.place_after(leader.last);
            site.unconditional = leader.unconditional;
            site.follows = leader.follows ? leader.follows : leader.variable;
        } else if (!locally_) {
            place = top_of_module(program, anchor);
        }
        const ScopeId scope = program.scope_of[place.block];
        variable_ = site.variable =
            program.declare(name, scope, scope == Program::module_scope ? Storage::global : Storage::cell);
        meaning_ = program.names->module(program.source.symbols[fields.module]);
        if (meaning_ != nullptr && fields.name) meaning_ = program.names->member(*meaning_, last_part(module));
        program.variables[variable_].meaning = meaning_;
        known_ = module.size();

        const Origin origin{.statement = anchor.statement};
        const NodeId import = program.put(place, fields, {}, origin);
        site.binding = site.last = program.put(place, Store{{}, variable_}, std::array{value_of(import)}, origin);
        site.statement = anchor.statement;
        program.changes.insertions[site.last] = anchor;
        if (!locally_)
            program.imports.insert(program.imports.begin() + static_cast<std::ptrdiff_t>(after_ ? *after_ + 1 : 0),
                                   site);
    }

    NodeId write(Program& program, Place place, Origin origin) const {
        origin.meaning = meaning_;
        const bool in_memory = program.variables[variable_].storage != Storage::ssa;
        NodeId node =
            in_memory ? program.put(place, Load{{}, variable_}, {}, origin) : repeat(program, read_, place, origin);
        for (const std::string_view part : split(path_.substr(known_), '.')) {
            origin.meaning = origin.meaning != nullptr ? program.names->member(*origin.meaning, part) : nullptr;
            node = program.put(place, Attribute{{}, program.source.symbols.intern(part)}, std::array{value_of(node)},
                               origin);
        }
        return node;
    }

private:
    explicit Route(std::string_view path) : path_(path) {}

    /// Whether code in `inner` sees the variables of `outer`, and may be given a new one there.
    static bool encloses(const Program& program, ScopeId outer, ScopeId inner) {
        while (inner && inner != outer) inner = program.scopes[inner].parent;
        return inner && (outer == Program::module_scope ||
                         (program.syntax_of(outer) == Syntax::FunctionDef && !program.scopes[outer].exposed));
    }

    /// Whether code in `scope` does not see the variable of this name that belongs to `owner`.
    static bool is_shadowed(const Program& program, Symbol name, ScopeId owner, ScopeId scope) {
        const std::string_view text = program.source.symbols[name];
        for (const ScopeId own = scope; scope && scope != owner; scope = program.scopes[scope].parent) {
            if (program.syntax_of(scope) == Syntax::ClassDef) {
                // A class changes private names, and what is nested in it does not see its attributes.
                if (is_private(text)) return true;
                if (scope != own) continue;
            }
            for (VariableId other = program.variable_named[name]; other; other = program.variables[other].homonym) {
                if (program.variables[other].scope == scope) return true;
            }
        }
        return !scope;
    }

    /// Takes this import's variable if it names more of the path than the best so far.
    void consider(const Program& program, const ImportSite& site, ScopeId scope) {
        const Variable& variable = program.variables[site.variable];
        const bool ask = variable.storage == Storage::global && variable.meaning == nullptr;
        const std::string_view module = program.source.symbols[site.module];
        if (ask && first_part(module) != first_part(path_) &&
            !(module.starts_with('.') && seems_related(program, site)))
            return;
        const Meaning* meaning = ask ? program.names->global(program.name_of(site.variable)) : variable.meaning;
        if (meaning == nullptr || meaning->is != Meaning::Is::named || !is_under(path_, meaning->path) ||
            meaning->path.size() <= known_)
            return;
        // Importing a package need not load its modules.
        const bool loaded = is_under(meaning->path, home()) || is_under(module, home()) ||
                            program.names->spellings().framework_of(path_) != nullptr;
        if (!loaded || is_shadowed(program, variable.name, variable.scope, scope)) return;
        variable_ = site.variable;
        meaning_ = meaning;
        known_ = meaning->path.size();
    }

    /// Following every relative import through the project would cost more than a shorter name is worth.
    [[nodiscard]] bool seems_related(const Program& program, const ImportSite& site) const {
        const std::string_view name =
            program.source.symbols[program.fields<Import>(program.source_of(site.binding, 0)).name];
        return path_.find(name) != std::string_view::npos || name == customary_name(program, home());
    }

    /// What to import: all but the last part, and nothing beyond what is named like a class.
    [[nodiscard]] std::string_view home() const {
        std::size_t end = path_.find('.');
        for (std::size_t next = path_.find('.', end + 1); next != std::string_view::npos;
             next = path_.find('.', end + 1)) {
            if (is_capitalised(path_.substr(std::exchange(end, next) + 1))) break;
        }
        return path_.substr(0, end);
    }

    /// `import a.b as b` would fail if `b` is no module, so only a module with a customary name is imported that way.
    static Import import_of(Program& program, std::string_view path) {
        Symbols& symbols = program.source.symbols;
        if (path == first_part(path) || customary_name(program, path) != last_part(path))
            return {{}, symbols.intern(path)};
        return {{}, symbols.intern(path.substr(0, path.rfind('.'))), symbols.intern(last_part(path))};
    }

    /// A builtin needs no import, unless something hides it.
    bool takes_builtin(const Program& program, ScopeId scope) {
        const Meaning* meaning = first_part(path_) == "builtins" ? program.names->global(last_part(path_)) : nullptr;
        if (meaning == nullptr || meaning->path != path_ ||
            is_shadowed(program, program.source.symbols.find(last_part(path_)), Program::module_scope, scope))
            return false;
        meaning_ = meaning;
        known_ = path_.size();
        return true;
    }

    static std::string_view customary_name(const Program& program, std::string_view module) {
        if (const Framework* framework = program.names->spellings().framework_of(module)) {
            for (const auto& [path, name] : framework->customary_names) {
                if (path == module) return name;
            }
        }
        return last_part(module);
    }

    /// Before the first statement that is not the docstring.
    static Place top_of_module(const Program& program, Changes::Insertion& anchor) {
        const Ast& ast = program.source.ast;
        const auto statements = ast.children(ast.root());
        const bool documented = static_cast<bool>(docstring_in(ast, statements[0]));
        anchor = {statements[0], documented};
        NodeId node = program.first(program.body());
        while (!program.origins[node].statement || (documented && program.origins[node].statement == statements[0]))
            node = program.next(node);
        return program.place_before(node);
    }

    std::string_view path_;
    /// The variable that the name starts with, and how much of the path it stands for.
    VariableId variable_;
    /// Of a local variable. Its import need not be the only definition that reaches there.
    NodeId read_;
    const Meaning* meaning_ = nullptr;
    std::size_t known_ = 0;
    /// The import that a new one follows.
    std::optional<std::size_t> after_;
    bool locally_ = false;
};

}  // namespace graft::py
