#pragma once

#include <algorithm>
#include <array>
#include <graft/tree/dialect.hpp>
#include <utility>

namespace graft {

inline constexpr KindId any_kind = UINT16_MAX;

/// Kinds that a match must have: its root's, those of the root's first two operands, and of their first two.
using Outline = std::array<KindId, 7>;

constexpr Outline outline_of(KindId root) { return {root, any_kind, any_kind, any_kind, any_kind, any_kind, any_kind}; }

/// Every match of a pattern fits one of its outlines. That is all the driver knows before it runs the pattern.
class Outlines {
public:
    constexpr Outlines() = default;
    constexpr Outlines(std::initializer_list<KindId> roots) {
        for (const KindId root : roots) add(outline_of(root));
    }

    [[nodiscard]] constexpr const Outline* begin() const { return rows_.data(); }
    [[nodiscard]] constexpr const Outline* end() const { return rows_.data() + size_; }

    constexpr void add(const Outline& row) {
        for (const Outline& known : *this) {
            if (known == row || known == outline_of(row[0]) || known[0] == any_kind) return;
        }
        if (size_ == rows_.size()) {
            // Too many: keep only the roots, or if they are too many as well, nothing.
            const Outlines all = std::exchange(*this, {});
            for (const Outline& known : all) add(outline_of(known[0]));
            if (size_ == rows_.size()) *this = {any_kind};
            return add(outline_of(row[0]));
        }
        rows_[size_++] = row;
    }

    constexpr void add(const Outlines& others) {
        for (const Outline& row : others) add(row);
    }

    constexpr void add(KindId root, const Outlines& firsts, const Outlines& seconds) {
        if (firsts.size_ * seconds.size_ * 2 > rows_.size()) return add(outline_of(root));
        for (const Outline& a : firsts) {
            for (const Outline& b : seconds) add(Outline{root, a[0], b[0], a[1], a[2], b[1], b[2]});
        }
    }

private:
    std::array<Outline, 8> rows_{};
    std::size_t size_ = 0;
};

}  // namespace graft
