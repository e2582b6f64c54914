#pragma once

#include <graft/support/flat_map.hpp>
#include <graft/support/symbol.hpp>

namespace graft::py {

/// A name with its hash, so that most comparisons need not read its text.
class Identifier {
public:
    Identifier() : Identifier(std::string_view{}) {}
    Identifier(std::string_view text) : Identifier(text, Symbols::hash(text)) {}
    Identifier(std::string_view text, std::uint32_t hash)
        : text_(text.data()), size_(static_cast<std::uint32_t>(text.size())), hash_(hash) {}

    [[nodiscard]] std::string_view text() const { return {text_, size_}; }
    [[nodiscard]] std::uint32_t hash() const { return hash_; }

    friend bool operator==(const Identifier& a, const Identifier& b) {
        return a.hash_ == b.hash_ && a.size_ == b.size_ && (a.text_ == b.text_ || a.text() == b.text());
    }
    /// Some order, not the alphabet's.
    friend bool operator<(const Identifier& a, const Identifier& b) {
        return a.hash_ != b.hash_ ? a.hash_ < b.hash_ : a.text_ != b.text_ && a.text() < b.text();
    }

private:
    const char* text_;
    std::uint32_t size_;
    std::uint32_t hash_;
};

/// A hash as the key of a FlatMap, in which 0 means none.
using HashKey = Id<struct HashTag>;
constexpr HashKey key_of(std::uint32_t hash) { return HashKey{hash | 1U}; }

/// Lists of values under the hashes of names. Names with one hash share a list, so a list may have too much.
template <class Value>
class Index {
public:
    void add(std::uint32_t hash, const Value& value) {
        added_.push_back({key_of(hash), value});
        ++lists_.at(added_.back().key).size;
    }

    /// Call it once, after the last `add`.
    void close() {
        values_.extend(added_.size());
        std::uint32_t placed = 0;
        for (const Entry& entry : added_) {
            List& list = lists_.at(entry.key);
            if (list.filled == 0) list.first = std::exchange(placed, placed + list.size);
            values_[list.first + list.filled++] = entry.value;
        }
        added_ = {};
    }

    [[nodiscard]] std::span<const Value> operator[](Identifier name) const {
        const List list = lists_[key_of(name.hash())];
        return {values_.data() + list.first, list.size};
    }

private:
    struct Entry {
        HashKey key;
        Value value;
    };
    struct List {
        std::uint32_t first = 0;
        std::uint32_t size = 0;
        std::uint32_t filled = 0;
    };

    Buffer<Entry> added_;
    FlatMap<HashKey, List> lists_;
    Buffer<Value> values_;
};

}  // namespace graft::py
