#pragma once

#include <cstdint>

namespace graft {

/// What a node may do besides computing new values from its operands.
enum class Effects : std::uint8_t {
    none = 0,
    reads = 1,    ///< reads state that is not an operand
    writes = 2,   ///< writes anything at all
    raises = 4,   ///< may fail, so it is never dead
    aliases = 8,  ///< its result may share storage with its first operand, or with anything if it also reads
    pinned = 16,  ///< part of the graph's interface: never dead, never merged
    unknown = reads | writes | raises | aliases,
};

constexpr Effects operator|(Effects a, Effects b) {
    return static_cast<Effects>(static_cast<std::uint8_t>(a) | static_cast<std::uint8_t>(b));
}
constexpr Effects operator&(Effects a, Effects b) {
    return static_cast<Effects>(static_cast<std::uint8_t>(a) & static_cast<std::uint8_t>(b));
}

/// Whether `effects` has any of `wanted`.
constexpr bool has(Effects effects, Effects wanted) { return (effects & wanted) != Effects::none; }

}  // namespace graft
