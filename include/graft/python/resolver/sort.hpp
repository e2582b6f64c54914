#pragma once

#include <cstdint>

namespace graft::py {

/// What a value is known to be at least sometimes. With nothing known, it is `unknown`.
enum class Sort : std::uint8_t { unknown = 0, tensor = 1, number = 2, other = 4, any = 7 };

constexpr Sort operator|(Sort a, Sort b) {
    return static_cast<Sort>(static_cast<std::uint8_t>(a) | static_cast<std::uint8_t>(b));
}

/// Whether nothing that is known contradicts what is needed.
constexpr bool fits(Sort known, Sort needed) { return (known | needed) == needed; }

}  // namespace graft::py
