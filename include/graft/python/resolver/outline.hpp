#pragma once

#include <graft/python/syntax/identifiers.hpp>
#include <optional>
#include <vector>

namespace graft::py {

/// What each part of a module looks up. With it, a second reading can skip the definitions that are of no interest.
struct Outline {
    /// A definition that is in no function, or else the module. A definition's head belongs to the part around it.
    struct Part {
        /// With its decorators.
        Span span;
        /// The parts within it are those from this index up to itself.
        std::uint32_t first_inner = 0;
        /// For a method, where its class begins.
        std::uint32_t class_offset = 0;
        /// Its range of `hashes`.
        Span lookups;
        /// A bit for each Operator that it applies.
        std::uint32_t operators = 0;
    };

    /// Of the text.
    std::size_t size = 0;
    bool allows_skipping = false;
    /// From last to first, each after those within it.
    std::vector<Part> parts;
    /// Of identifiers. That of a field of `self` is inverted.
    std::vector<std::uint32_t> hashes;

    /// Leaves out what the parts within it look up.
    [[nodiscard]] std::span<const std::uint32_t> lookups(const Part& part) const {
        return std::span{hashes}.subspan(part.lookups.begin, part.lookups.end - part.lookups.begin);
    }
};

/// Makes an Outline, as it is told of each lookup.
class Outliner {
public:
    /// A part that is being read.
    struct Opening {
        std::size_t keys;
        std::uint32_t parts;
        std::uint32_t operators;
    };

    explicit Outliner(const Source& source) : source_(source), seen_in_(2 * source.symbols.size()) {
        keys_.reserve(source.ast.size());
        hashes_.reserve(source.ast.size());
        parts_.reserve(source.ast.size() / 32);
    }

    void note(Symbol identifier, bool is_field = false) {
        keys_.push_back((2 * identifier.index) + (is_field ? 1 : 0));
    }

    /// Any node, for its name or its operator. No branch here could be predicted.
    void note(const AstNode& node) {
        const std::size_t kept = keys_.size() + (node.kind == Syntax::Name && !node.is_target() ? 1 : 0);
        note(node.symbol);
        keys_.truncate(kept);
        operators_ |= 1U << static_cast<int>(node.binary_op());
    }

    /// Each must be closed.
    [[nodiscard]] Opening open() {
        return {keys_.size(), static_cast<std::uint32_t>(parts_.size()), std::exchange(operators_, 0)};
    }

    /// `class_offset` is for a method in which `self` is always the instance.
    void close(Opening opening, AstId definition, std::optional<std::uint32_t> class_offset = {}) {
        const auto first = static_cast<std::uint32_t>(hashes_.size());
        const auto stamp = static_cast<std::uint32_t>(parts_.size() + 1);
        const std::uint32_t fields = class_offset ? 1 : 0;
        std::uint32_t* out = hashes_.extend(keys_.size() - opening.keys);
        for (const std::uint32_t key : keys_.from(opening.keys)) {
            // No branch here could be predicted.
            *out = source_.symbols.hash_of(Symbol{key / 2}) ^ -(key & fields);
            out += std::exchange(seen_in_[key], stamp) != stamp ? 1 : 0;
        }
        keys_.truncate(opening.keys);
        hashes_.truncate(static_cast<std::size_t>(out - hashes_.data()));
        parts_.push_back({whole_span(source_.ast, definition),
                          opening.parts,
                          class_offset.value_or(0),
                          {first, static_cast<std::uint32_t>(hashes_.size())},
                          std::exchange(operators_, opening.operators)});
    }

    [[nodiscard]] Outline finish() {
        close({}, source_.ast.root());
        return {source_.text->size(),
                can_be_searched(source_),
                {parts_.begin(), parts_.end()},
                {hashes_.begin(), hashes_.end()}};
    }

private:
    const Source& source_;
    /// The lookups of the open parts: twice the symbol, and one more for a field.
    Buffer<std::uint32_t> keys_;
    std::uint32_t operators_ = 0;
    static_assert(operators.size() <= 32);
    std::vector<std::uint32_t> seen_in_;
    Buffer<Outline::Part> parts_;
    Buffer<std::uint32_t> hashes_;
};

}  // namespace graft::py
