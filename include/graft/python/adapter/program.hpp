#pragma once

#include <graft/python/dialect.hpp>
#include <graft/python/resolver/names.hpp>
#include <graft/python/syntax/identifiers.hpp>
#include <graft/tree/symbol_tree.hpp>
#include <map>

namespace graft::py {

enum class Storage : std::uint8_t { ssa, cell, class_attribute, global };

struct Variable {
    Symbol name{};
    ScopeId scope{};
    Storage storage = Storage::ssa;
    /// How many places bind it; not counted for a global.
    std::uint32_t bindings = 0;
    /// Another variable of the same name.
    VariableId homonym{};
    /// What it is whenever it is bound.
    const Meaning* meaning = nullptr;
};

struct Scope {
    /// A FunctionDef, a ClassDef, a Lambda or a comprehension; the module has a Group.
    AstId syntax{};
    ScopeId parent{};
    /// Itself, unless it is a comprehension that runs at once.
    ScopeId frame{};
    BlockId block{};
    /// `locals()` or the like can see its variables.
    bool exposed = false;
};

/// Where a node comes from.
struct Origin {
    enum class Quoting : std::uint8_t { none, in_field, shown };

    /// None for a node that an edit made.
    AstId syntax{};
    /// None where no statement can be put before it, as in a lambda or an `elif` test.
    AstId statement{};
    /// Within an f-string; `shown` if its very text is part of the value.
    Quoting quoting = Quoting::none;
    const Meaning* meaning = nullptr;
};

/// A variable that an import statement binds.
struct ImportSite {
    VariableId variable{};
    /// The module that the statement loads.
    Symbol module{};
    /// The node that binds the variable, and the last node of the statement.
    NodeId binding{};
    NodeId last{};
    AstId statement{};
    /// It stands directly in the module, so it has run before anything that follows it.
    bool unconditional = false;
    /// If an edit added it: the variable whose import it follows.
    VariableId follows{};
};

/// How the graph differs from the text.
struct Changes {
    struct Insertion {
        AstId statement;
        bool after = false;
    };

    /// Nodes that stand in the place of an expression, or of an augmented assignment.
    std::map<NodeId, AstId> stand_ins;
    /// New statements, by their last node, next to an old one.
    std::map<NodeId, Insertion> insertions;
    std::vector<AstId> removals;

    [[nodiscard]] bool empty() const { return stand_ins.empty() && insertions.empty() && removals.empty(); }
};

/// A run of nodes that evaluates an expression, and what they do.
struct Evaluation {
    NodeId first{};
    NodeId top{};
    std::size_t size = 0;
    bool writes = false;
    bool binds = false;
    /// Evaluating it can neither fail nor have an effect.
    bool harmless = true;
};

/// A Python module as one tree, with what ties it to its text.
class Program : public Graph<Python> {
public:
    static constexpr ScopeId module_scope{1};

    Program(std::string file, Source parsed) : path(std::move(file)), source(std::move(parsed)) {}

    std::string path;
    Source source;
    std::shared_ptr<Names> names;
    Table<VariableId, Variable> variables;
    Table<ScopeId, Scope> scopes;
    SideTable<BlockId, ScopeId> scope_of;
    SideTable<NodeId, Origin> origins;
    /// The latest variable of each name.
    SideTable<Symbol, VariableId> variable_named;
    std::vector<ImportSite> imports;
    Changes changes;
    /// The longest that was read in one statement. It is kept so that the links of a chain do not each read it again.
    mutable Evaluation longest_read;

    [[nodiscard]] Lines lines() const { return Lines{*source.text}; }
    [[nodiscard]] std::string_view name_of(VariableId variable) const {
        return source.symbols[variables[variable].name];
    }
    [[nodiscard]] NodeId source_of(NodeId node, std::size_t index) const { return producer(operand(node, index)); }
    [[nodiscard]] Syntax syntax_of(ScopeId scope) const { return source.ast.kind(scopes[scope].syntax); }

    /// Its own text, or the text that it stands in for.
    [[nodiscard]] Span span(NodeId node) const {
        if (const AstId syntax = origins[node].syntax) return source.ast[syntax].span;
        for (; node && !is<Merge>(*this, node);
             node = is_used(*this, value_of(node)) ? *users(value_of(node)).begin() : owner(block_of(node))) {
            if (const auto slot = changes.stand_ins.find(node); slot != changes.stand_ins.end())
                return source.ast[slot->second].span;
            if (const auto added = changes.insertions.find(node); added != changes.insertions.end())
                return source.ast[added->second.statement].span;
        }
        return {};
    }

    /// The spelling of a Constant or a Text.
    [[nodiscard]] std::string_view text_of(NodeId node) const {
        const Symbol given = is<Constant>(*this, node) ? fields<Constant>(node).text : Symbol{};
        return given ? source.symbols[given] : source.text_of(origins[node].syntax);
    }

    /// The variable that a node reads, binds or deletes.
    [[nodiscard]] VariableId variable_of(NodeId node) const {
        return variable_in<Read, Bind, Load, Store, Parameter, Merge, Undefined, Unbind, Delete>(node);
    }

    template <NodeKind K>
    NodeId put(Place place, K fields, std::span<const ValueId> operands, const Origin& origin) {
        const NodeId node = insert(place, fields, operands);
        origins.at(node) = origin;
        return node;
    }

    VariableId declare(Symbol name, ScopeId scope, Storage storage) {
        const VariableId added =
            variables.add({.name = name, .scope = scope, .storage = storage, .homonym = variable_named[name]});
        return variable_named.at(name) = added;
    }

    /// The module's variable of this name, which need not be bound anywhere.
    VariableId global(Symbol name) {
        if (!globals_[name]) globals_.at(name) = declare(name, module_scope, Storage::global);
        return globals_[name];
    }

    /// `wanted`, with a number after it if the file has that identifier anywhere.
    [[nodiscard]] std::string free_name(std::string_view wanted) const {
        std::string name{wanted};
        // Each name that is taken adds a symbol, so starting from their count keeps the search short.
        for (std::size_t number = 1; has_identifier(source, name);
             number = number < 9 ? number + 1 : std::max(number + 1, source.symbols.size())) {
            name = concat(wanted, '_', number);
        }
        return name;
    }

private:
    template <NodeKind... Kinds>
    [[nodiscard]] VariableId variable_in(NodeId node) const {
        VariableId found;
        (void)((is<Kinds>(*this, node) && (found = fields<Kinds>(node).variable)) || ...);
        return found;
    }

    SideTable<Symbol, VariableId> globals_;
};

}  // namespace graft::py
