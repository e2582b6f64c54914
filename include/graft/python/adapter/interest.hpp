#pragma once

#include <graft/python/adapter/program.hpp>
#include <graft/rewrite/rule_set.hpp>

namespace graft::py {

/// The operation that a rule needs, if code can only reach it through an identifier.
inline const Operation* named_operation(const Spellings& table, std::string_view word) {
    const Operation* operation = table.operation(word);
    return operation != nullptr && !operation->has_operator ? operation : nullptr;
}

/// Tells from its identifiers alone that no rule can match in a function.
class Interest {
public:
    Interest(const Program& program, const Demand& demand) : ast_(program.source.ast) {
        std::vector<const Operation*> known;
        for (const Words& words : demand) {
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

    bool operator()(AstId function) const {
        std::uint64_t reached = 0;
        for (AstId id = ast_.first_in(function); id < function; ++id.index) reached |= reaches_[ast_[id].symbol];
        return std::any_of(rules_.begin(), rules_.end(),
                           [&](std::uint64_t needed) { return (needed & reached) == needed; });
    }

private:
    const Ast& ast_;
    /// One bit for each operation.
    std::vector<std::uint64_t> rules_;
    SideTable<Symbol, std::uint64_t> reaches_;
};

}  // namespace graft::py
