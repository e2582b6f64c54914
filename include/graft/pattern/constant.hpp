#pragma once

#include <cmath>
#include <graft/pattern/op.hpp>

namespace graft {

struct Tolerance {
    double absolute = 0;
    double relative = 0;

    [[nodiscard]] bool allows(double found, double wanted) const {
        if (std::isinf(wanted)) return found == wanted;
        return std::abs(found - wanted) <= absolute + (relative * std::abs(wanted));
    }
};

/// A node of kind K, with no operands, whose field has exactly this value. `0.0` is not `-0.0`.
template <NodeKind K, class Field, class Wanted>
constexpr auto constant(Field K::* field, Wanted wanted) {
    static_assert(std::is_floating_point_v<Field> == std::is_floating_point_v<Wanted> &&
                      std::is_same_v<Field, bool> == std::is_same_v<Wanted, bool>,
                  "graft: the constant is of another type than the field; 1, 1.0 and true differ");
    return op<K>().where([field, wanted](const K& fields) {
        if constexpr (std::is_floating_point_v<Field>) {
            if (std::signbit(fields.*field) != std::signbit(wanted)) return false;
        }
        return fields.*field == wanted;
    });
}

template <NodeKind K, class Field>
constexpr auto constant(Field K::* field, double wanted, Tolerance tolerance) {
    return op<K>().where(
        [field, wanted, tolerance](const K& fields) { return tolerance.allows(fields.*field, wanted); });
}

}  // namespace graft
