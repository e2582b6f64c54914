#pragma once

#include <bitset>
#include <graft/python/resolver/index.hpp>
#include <graft/python/resolver/spellings.hpp>
#include <graft/python/syntax/outline.hpp>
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

/// Tells from an Outline in which parts of a module a rule may match.
class Sieve {
public:
    template <class R>
    Sieve(const R& resolver, const Demand& demand) : wants_(resolver.spellings(), demand) {
        wants_.for_each_identifier(resolver, [&](std::string_view identifier, std::uint64_t bit) {
            const std::uint32_t hash = Symbols::hash(identifier);
            may_reach_.set(hash % may_reach_.size());
            reaches_.at(key_of(hash)) |= bit;
        });
    }

    [[nodiscard]] bool passes_any(const Outline& outline) const {
        const auto parts = outline.parts();
        return std::any_of(parts.begin(), parts.end(),
                           [&](const Outline::Part& part) { return passes(outline, part); });
    }

    /// The definitions that a second reading can skip, in order.
    [[nodiscard]] Buffer<Span> unwanted(const Outline& outline) const {
        Buffer<Span> spans;
        if (outline.allows_skipping) add_unwanted(outline, outline.parts().size() - 1, spans);
        std::reverse(spans.begin(), spans.end());
        return spans;
    }

private:
    [[nodiscard]] bool passes(const Outline& outline, const Outline::Part& part) const {
        std::uint64_t reached = 0;
        for (const std::uint32_t hash : outline.lookups(part)) {
            if (may_reach_[hash % may_reach_.size()]) reached |= reaches_[key_of(hash)];
        }
        return wants_.are_met_by(reached);
    }

    /// From last to first. Returns whether the part itself is wanted.
    bool add_unwanted(const Outline& outline, std::size_t index, Buffer<Span>& spans) const {
        const auto parts = outline.parts();
        const bool is_wanted = passes(outline, parts[index]);
        // A class's own code sees the definitions in it as variables. The resolver knows a module's.
        if (is_wanted && index + 1 < parts.size()) return true;
        bool holds_wanted = false;
        for (std::size_t end = index; end > parts[index].first_inner; end = parts[end - 1].first_inner) {
            const std::size_t before = spans.size();
            if (add_unwanted(outline, end - 1, spans)) {
                holds_wanted = true;
            } else {
                spans.truncate(before);
                spans.push_back(parts[end - 1].span);
            }
        }
        return holds_wanted;
    }

    Wants wants_;
    std::bitset<4096> may_reach_;
    FlatMap<HashKey, std::uint64_t> reaches_;
};

}  // namespace graft::py
