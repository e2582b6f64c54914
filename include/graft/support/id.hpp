#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace graft {

/// A 32-bit index that only fits the tables of its Tag. Index 0 means none.
template <class Tag>
struct Id {
    std::uint32_t index = 0;

    constexpr Id() = default;
    constexpr explicit Id(std::size_t position) : index(static_cast<std::uint32_t>(position)) {}
    constexpr explicit operator bool() const { return index != 0; }
    friend constexpr auto operator<=>(Id, Id) = default;
};

}  // namespace graft

template <class Tag>
struct std::hash<graft::Id<Tag>> {
    std::size_t operator()(graft::Id<Tag> id) const noexcept { return id.index; }
};
