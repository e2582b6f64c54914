#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace graft {

/// Why a rule did not fire.
enum class Reason : std::uint8_t { shape, guard, escape, effect, place, cycle, aliasing, declined, spelling };

constexpr std::string_view name_of(Reason reason) {
    constexpr std::array names{"shape", "guard",    "escape",   "effect",  "place",
                               "cycle", "aliasing", "declined", "spelling"};
    return names[static_cast<std::size_t>(reason)];
}

/// What stands in the way of a rewrite. A match that has the right shape and meets nothing else has none.
template <class Node>
struct Obstacle {
    Reason reason = Reason::shape;
    Node node{};
    std::string_view message{};

    explicit operator bool() const { return reason != Reason::shape; }
};

}  // namespace graft
