#pragma once

#include <graft/python/adapter/program.hpp>
#include <graft/rewrite/rule_set.hpp>

namespace graft::py {

/// The operation that a rule needs, if code can only reach it through an identifier.
inline const Operation* named_operation(const Spellings& table, std::string_view word) {
    const Operation* operation = table.operation(word);
    return operation != nullptr && !operation->has_operator ? operation : nullptr;
}

/// Tells from its identifiers alone that no rule can match in a piece of code. With no demand, everything matters.
class Interest {
public:
    Interest(const Program& program, const Demand* demand) : ast_(program.source.ast), is_total_(demand == nullptr) {
        if (is_total_) return;
        std::vector<const Operation*> known;
        for (const Words& words : *demand) {
            std::uint64_t& needed = rules_.emplace_back();
            for (const std::string_view word : words) {
                const Operation* operation = named_operation(program.names->spellings(), word);
                const auto index =
                    static_cast<std::size_t>(std::find(known.begin(), known.end(), operation) - known.begin());
                if (operation == nullptr || index == 64) continue;
                needed |= std::uint64_t{1} << index;
                if (index < known.size()) continue;
                known.push_back(operation);
                for (const std::string_view identifier : program.names->identifiers(*operation)) {
                    if (const Symbol symbol = program.source.symbols.find(identifier))
                        reaches_.at(symbol) |= std::uint64_t{1} << index;
                }
            }
        }
    }

    [[nodiscard]] bool within(AstId root) const { return is_total_ || among(ast_.first_in(root), root); }

    /// The same, leaving out the body of a definition.
    [[nodiscard]] bool in_head_of(AstId statement) const {
        const Syntax kind = ast_.kind(statement);
        if (is_total_ || (kind != Syntax::FunctionDef && kind != Syntax::ClassDef)) return within(statement);
        return among(ast_.first_in(statement), ast_.first_in(ast_.children(statement).back()));
    }

    /// For a statement of the module, which shares no value with the others. A replacement may use what it imports.
    [[nodiscard]] bool needs(AstId statement) const {
        if (within(statement)) return true;
        if (ast_.kind(statement) == Syntax::FunctionDef || ast_.kind(statement) == Syntax::ClassDef) return false;
        for (AstId id = ast_.first_in(statement); id < statement; ++id.index) {
            if (ast_.kind(id) == Syntax::Alias) return true;
        }
        return false;
    }

private:
    [[nodiscard]] bool among(AstId first, AstId last) const {
        std::uint64_t reached = 0;
        for (AstId id = first; id <= last; ++id.index) reached |= reaches_[ast_[id].symbol];
        return std::any_of(rules_.begin(), rules_.end(),
                           [&](std::uint64_t needed) { return (needed & reached) == needed; });
    }

    const Ast& ast_;
    bool is_total_;
    /// One bit for each operation.
    std::vector<std::uint64_t> rules_;
    SideTable<Symbol, std::uint64_t> reaches_;
};

}  // namespace graft::py
