#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <graft/tree/dialect.hpp>
#include <memory>
#include <new>
#include <vector>

namespace graft {

template <class D>
class FieldStore;

/// Keeps the fields of nodes. Small plain ones lie in the node's own cell; the cell of any other holds a box's index.
template <class... Kinds>
class FieldStore<Dialect<Kinds...>> {
    template <class K>
    static constexpr bool fits = std::is_trivially_copyable_v<K> && sizeof(K) <= 16 && alignof(K) <= 8;
    static constexpr std::array<bool, sizeof...(Kinds) + 1> boxed{!fits<Kinds>..., false};

public:
    struct alignas(std::max({alignof(std::uint32_t), (fits<Kinds> ? alignof(Kinds) : 1)...})) Cell {
        std::array<std::byte, std::max({sizeof(std::uint32_t), (fits<Kinds> ? sizeof(Kinds) : 1)...})> bytes;
    };

    template <class K>
    void put(Cell& cell, K fields) {
        if constexpr (fits<K>) {
            new (cell.bytes.data()) K(fields);
        } else {
            if (spare_.empty()) {
                spare_.push_back(static_cast<std::uint32_t>(boxes_.size()));
                boxes_.emplace_back();
            }
            boxes_[spare_.back()] = std::make_shared<const K>(std::move(fields));
            new (cell.bytes.data()) std::uint32_t(spare_.back());
            spare_.pop_back();
        }
    }

    template <class K>
    [[nodiscard]] const K& get(const Cell& cell) const {
        if constexpr (fits<K>) {
            return read<K>(cell);
        } else {
            return *static_cast<const K*>(boxes_[read<std::uint32_t>(cell)].get());
        }
    }

    void release(KindId kind, const Cell& cell) {
        if constexpr (!(fits<Kinds> && ...)) {
            if (boxed[kind]) boxes_[spare_.emplace_back(read<std::uint32_t>(cell))].reset();
        }
    }

    void clear() {
        if constexpr (!(fits<Kinds> && ...)) {
            boxes_.clear();
            spare_.clear();
        }
    }

private:
    template <class T>
    static const T& read(const Cell& cell) {
        return *std::launder(reinterpret_cast<const T*>(cell.bytes.data()));
    }

    std::vector<std::shared_ptr<const void>> boxes_;
    std::vector<std::uint32_t> spare_;
};

}  // namespace graft
