#pragma once

#include <graft/python/adapter/program.hpp>
#include <graft/python/adapter/wants.hpp>

namespace graft::py {

/// Tells from its identifiers and operators that no rule can match in some code. With no demand, everything matters.
class Interest {
public:
    Interest(const Program& program, const Demand* demand) : ast_(program.source.ast), is_total_(demand == nullptr) {
        if (is_total_) return;
        reaches_.reserve(program.source.symbols.size());
        wants_ = {program.names->spellings(), *demand};
        wants_.for_each_identifier(*program.names, [&](std::string_view identifier, std::uint64_t bit) {
            if (const Symbol symbol = program.source.symbols.find(identifier)) reaches_.at(symbol) |= bit;
        });
    }

    [[nodiscard]] bool within(AstId root) const { return is_total_ || among(ast_.first_in(root), root); }

    /// The same, leaving out the body of a definition.
    [[nodiscard]] bool in_head_of(AstId statement) const {
        const Syntax kind = ast_.kind(statement);
        if (is_total_ || !is_definition(kind)) return within(statement);
        return among(ast_.first_in(statement), ast_.first_in(ast_.children(statement).back()));
    }

    /// For a statement of the module, which shares no value with the others. A replacement may use what it imports.
    [[nodiscard]] bool needs(AstId statement) const {
        if (within(statement)) return true;
        if (is_definition(ast_.kind(statement))) return false;
        for (AstId id = ast_.first_in(statement); id < statement; ++id.index) {
            if (ast_.kind(id) == Syntax::Alias) return true;
        }
        return false;
    }

private:
    static bool looks_up(const AstNode& node) {
        const bool names = node.kind == Syntax::Name || node.kind == Syntax::Attribute || node.kind == Syntax::Alias;
        return names && !node.has(AstNode::stored | AstNode::deleted | AstNode::binder);
    }

    [[nodiscard]] bool among(AstId first, AstId last) const {
        std::uint64_t reached = 0;
        for (AstId id = first; id <= last; ++id.index) {
            const std::uint64_t operations = reaches_[ast_[id].symbol];
            if (operations != 0 && looks_up(ast_[id])) reached |= operations;
            reached |= wants_.reached_by(ast_[id].binary_op());
        }
        return wants_.are_met_by(reached);
    }

    const Ast& ast_;
    bool is_total_;
    Wants wants_;
    SideTable<Symbol, std::uint64_t> reaches_;
};

}  // namespace graft::py
