#pragma once

#include <graft/python/resolver/spellings.hpp>
#include <graft/rewrite/rule_set.hpp>

namespace graft::py {

/// The operation that a rule needs, if code can only reach it through an identifier.
inline const Operation* named_operation(const Spellings& table, std::string_view word) {
    const Operation* operation = table.operation(word);
    return operation != nullptr && !operation->has_operator ? operation : nullptr;
}

/// The operations that code must name for a rule to match in it. A set of them has a bit for each.
class Wants {
public:
    Wants() = default;
    Wants(const Spellings& table, const Demand& demand) {
        for (const Words& words : demand) {
            std::uint64_t& needed = rules_.emplace_back();
            for (const std::string_view word : words) {
                const Operation* operation = named_operation(table, word);
                const auto index = std::find(operations_.begin(), operations_.end(), operation) - operations_.begin();
                if (operation == nullptr || index == 64) continue;
                needed |= std::uint64_t{1} << index;
                if (index == std::ssize(operations_)) operations_.push_back(operation);
            }
        }
    }

    [[nodiscard]] bool are_met_by(std::uint64_t reached) const {
        return std::any_of(rules_.begin(), rules_.end(),
                           [&](std::uint64_t needed) { return (needed & reached) == needed; });
    }

    /// Calls `visit(identifier, bit)` for each way to reach an operation that a resolver, or its Names, knows of.
    template <class R, class Visit>
    void for_each_identifier(R& resolver, Visit visit) const {
        for (std::size_t index = 0; index < operations_.size(); ++index) {
            for (const std::string_view identifier : resolver.identifiers(*operations_[index]))
                visit(identifier, std::uint64_t{1} << index);
        }
    }

private:
    std::vector<const Operation*> operations_;
    std::vector<std::uint64_t> rules_;
};

}  // namespace graft::py
