#pragma once

#include <bitset>
#include <graft/python/adapter/wants.hpp>
#include <graft/python/resolver/summary.hpp>

namespace graft::py {

/// Tells in which parts of a file a rule may match.
class Sieve {
public:
    template <class R>
    Sieve(const R& resolver, const Demand& demand) : wants_(resolver.spellings(), demand) {
        wants_.for_each_identifier(resolver, [&](Identifier name, std::uint64_t bit) {
            may_reach_.set(name.hash() % may_reach_.size()).set(~name.hash() % may_reach_.size());
            Reach& reach = reaches_.at(key_of(name.hash()));
            reach = {name, reach.operations | bit};
        });
    }

    [[nodiscard]] bool passes_any(const Summary& file) const {
        const auto& parts = file.outline.parts;
        return std::any_of(parts.begin(), parts.end(), [&](const Outline::Part& part) { return passes(file, part); });
    }

    /// The definitions that a second reading can skip, in order.
    [[nodiscard]] Buffer<Span> unwanted(const Summary& file) const {
        Buffer<Span> spans;
        if (file.outline.allows_skipping) add_unwanted(file, file.outline.parts.size() - 1, spans);

        return spans;
    }

private:
    struct Reach {
        Identifier name{};
        std::uint64_t operations = 0;
    };

    [[nodiscard]] bool passes(const Summary& file, const Outline::Part& part) const {
        std::uint64_t reached = 0;
        for (const std::uint32_t hash : file.outline.lookups(part)) {
            if (!may_reach_[hash % may_reach_.size()]) continue;
            reached |= reaches_[key_of(hash)].operations;
            if (const Reach field = reaches_[key_of(~hash)]; field.operations != 0)
                reached |= through_field(file, part, field);
        }
        for (std::uint32_t rest = part.operators; rest != 0; rest &= rest - 1)
            reached |= wants_.reached_by(static_cast<Operator>(std::countr_zero(rest)));
        return wants_.are_met_by(reached);
    }

    /// A field is known only if all that sets it agrees, so one that the class sets is what it sets there, or unknown.
    [[nodiscard]] std::uint64_t through_field(const Summary& file, const Outline::Part& method,
                                              const Reach& field) const {
        const Summary::Class* owner = file.class_at(method.class_offset);
        const auto stores =
            owner != nullptr ? assignments_to(owner->fields, field.name) : std::span<const Assignment>{};
        if (stores.empty() || stores[0].term.parts != nullptr) return field.operations;
        return reaches_[key_of(Symbols::hash(file.last_name(stores[0].term)))].operations;
    }

    /// Returns whether anything in the part is wanted.
    bool add_unwanted(const Summary& file, std::size_t index, Buffer<Span>& spans) const {
        const auto& parts = file.outline.parts;
        // Its own code has the heads of the definitions in it, and sees their names.
        if (passes(file, parts[index])) return true;
        bool holds_wanted = false;
        for (std::size_t end = index; end > parts[index].first_inner; end = parts[end - 1].first_inner) {
            const std::size_t before = spans.size();
            if (add_unwanted(file, end - 1, spans)) {
                holds_wanted = true;
            } else {
                spans.truncate(before);
                spans.push_back(parts[end - 1].span);
            }
        }
        return holds_wanted;
    }

    Wants wants_;
    std::bitset<32768> may_reach_;
    FlatMap<HashKey, Reach> reaches_;
};

}  // namespace graft::py
