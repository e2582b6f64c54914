#pragma once

#include <cstdint>
#include <functional>
#include <graft/support/buffer.hpp>

namespace graft {

/// A hash map from references into a tree to plain data. Entries are never removed. It allocates nothing until it is
/// written, and is far quicker to compile than std::unordered_map, which every file of rules would pay for.
template <class Key, class Mapped>
class FlatMap {
public:
    /// A default value if there is no entry.
    [[nodiscard]] Mapped operator[](Key key) const { return entries_.empty() ? Mapped{} : entries_[probe(key)].mapped; }

    /// The key must not be the one that means none.
    Mapped& at(Key key) {
        if (size_ * 2 >= entries_.size()) grow();
        Entry& entry = entries_[probe(key)];
        size_ += entry.key ? 0 : 1;
        entry.key = key;
        return entry.mapped;
    }

    void clear() {
        entries_.clear();
        size_ = 0;
    }

private:
    struct Entry {
        Key key{};
        Mapped mapped{};
    };

    [[nodiscard]] std::size_t probe(Key key) const {
        const std::size_t mask = entries_.size() - 1;
        auto index = static_cast<std::size_t>((std::uint64_t{std::hash<Key>{}(key)} * 0x9E3779B97F4A7C15) >> 32) & mask;
        while (entries_[index].key && entries_[index].key != key) index = (index + 1) & mask;
        return index;
    }

    [[gnu::noinline]] void grow() {
        const Buffer<Entry> old = std::exchange(entries_, {});
        // Most maps stay tiny, and the others should not grow in small steps.
        entries_.grow_to(old.empty() ? 16 : std::max<std::size_t>(old.size() * 2, 128));
        for (const Entry& entry : old) {
            if (entry.key) entries_[probe(entry.key)] = entry;
        }
    }

    Buffer<Entry> entries_;
    std::size_t size_ = 0;
};

}  // namespace graft
