#pragma once

#include <graft/python/resolver/spellings.hpp>
#include <graft/rewrite/rule_set.hpp>

namespace graft::py {

/// The operations that code must spell for a rule to match in it. A set of them has a bit for each.
class Wants {
public:
    Wants() = default;
    Wants(const Spellings& table, const Demand& demand) : table_(&table) {
        for (const Words& set : demand) {
            std::uint64_t& needed = sets_.emplace_back();
            for (const std::string_view word : set) needed |= bit_of(word);
        }
    }

    [[nodiscard]] bool are_met_by(std::uint64_t reached) const {
        return std::any_of(sets_.begin(), sets_.end(),
                           [&](std::uint64_t needed) { return (needed & reached) == needed; });
    }

    /// The operations that an operator may be.
    [[nodiscard]] std::uint64_t reached_by(Operator op) const { return by_operator_[static_cast<std::size_t>(op)]; }

    /// Calls `visit(identifier, bit)` for each way to reach an operation that a resolver, or its Names, knows of.
    template <class R, class Visit>
    void for_each_identifier(R& resolver, Visit visit) const {
        for (const auto& [operation, bit] : operations_) {
            for (const std::string_view identifier : resolver.identifiers(*operation)) visit(identifier, bit);
        }
    }

private:
    /// None for a word that code need not spell, such as the name of a kind.
    std::uint64_t bit_of(std::string_view word) {
        const auto index = std::find(words_.begin(), words_.end(), word) - words_.begin();
        if (index == 64) return 0;
        const std::uint64_t bit = std::uint64_t{1} << index;
        if (index < std::ssize(words_)) return bit;
        if (const Operation* operation = table_->operation(word)) {
            add(*operation, bit);
        } else if (const Operator op = binary_operator(word); op != Operator::none) {
            by_operator_[static_cast<std::size_t>(op)] |= bit;
            for (const bool in_place : {false, true}) {
                for (SpellingId id = table_->find(op, in_place); id; id = (*table_)[id].alternative)
                    add(*(*table_)[id].operation, bit);
            }
        } else {
            return 0;
        }
        words_.push_back(word);
        return bit;
    }

    void add(const Operation& operation, std::uint64_t bit) {
        if (!operations_.empty() && operations_.back() == std::pair{&operation, bit}) return;
        operations_.emplace_back(&operation, bit);
        for (const Operator op : operation.operators) by_operator_[static_cast<std::size_t>(op)] |= bit;
    }

    const Spellings* table_ = nullptr;
    Words words_;
    std::vector<std::pair<const Operation*, std::uint64_t>> operations_;
    std::array<std::uint64_t, operators.size()> by_operator_{};
    std::vector<std::uint64_t> sets_;
};

}  // namespace graft::py
