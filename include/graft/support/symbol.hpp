#pragma once

#include <cstdint>
#include <cstring>
#include <graft/support/buffer.hpp>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace graft {

using Symbol = Id<struct SymbolTag>;

/// Interned strings: equal texts get one Symbol. Copies of a table share their texts.
class Symbols {
public:
    explicit Symbols(std::size_t expected = 0) {
        std::size_t buckets = 64;
        while (buckets < expected * 2) buckets *= 2;
        buckets_.grow_to(buckets);
        entries_.reserve(expected);
    }

    /// Reads the ends and the middle of a name, which tell nearly all names apart, and the rest only of long ones.
    [[gnu::always_inline]] static std::uint32_t hash(std::string_view text) {
        constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
        const char* bytes = text.data();
        const std::size_t size = text.size();
        std::uint64_t state = size;
        if (size >= 8) {
            for (std::size_t at = 0; at + 8 < size; at += 8)
                state = ((state >> 29) ^ state ^ load<std::uint64_t>(bytes + at)) * odd;
            state = (state >> 29) ^ state ^ load<std::uint64_t>(bytes + size - 8);
        } else if (size >= 4) {
            state += (load<std::uint32_t>(bytes) << 32) | load<std::uint32_t>(bytes + size - 4);
        } else if (size > 0) {
            state |= (load<std::uint8_t>(bytes) << 8) | (load<std::uint8_t>(bytes + (size / 2)) << 16) |
                     (load<std::uint8_t>(bytes + size - 1) << 24);
        }
        return static_cast<std::uint32_t>(((state ^ (state >> 32)) * odd) >> 32);
    }

    /// Interns a text that outlives the table.
    Symbol borrow(std::string_view text) {
        const std::uint32_t code = hash(text);
        const std::size_t bucket = probe(text, code);
        return buckets_[bucket] ? buckets_[bucket] : add(text, code, bucket);
    }

    /// Interns a copy.
    Symbol intern(std::string_view text) {
        if (const Symbol known = find(text)) return known;
        return borrow(*owned_.emplace_back(std::make_shared<const std::string>(text)));
    }

    [[nodiscard]] Symbol find(std::string_view text) const { return buckets_[probe(text, hash(text))]; }
    [[nodiscard]] std::string_view operator[](Symbol symbol) const {
        return {entries_[symbol].text, entries_[symbol].size};
    }
    [[nodiscard]] std::uint32_t hash_of(Symbol symbol) const { return entries_[symbol].code; }
    /// One more than the highest index.
    [[nodiscard]] std::size_t size() const { return entries_.size(); }

private:
    struct Entry {
        const char* text = "";
        std::uint32_t size = 0;
        std::uint32_t code = 0;
    };

    template <class Word>
    static std::uint64_t load(const char* bytes) {
        Word word = 0;
        std::memcpy(&word, bytes, sizeof word);
        return word;
    }

    [[nodiscard, gnu::always_inline]] std::size_t probe(std::string_view text, std::uint32_t code) const {
        const std::size_t mask = buckets_.size() - 1;
        for (std::size_t bucket = code & mask;; bucket = (bucket + 1) & mask) {
            const Symbol symbol = buckets_[bucket];
            if (!symbol || (entries_[symbol].code == code && (*this)[symbol] == text)) return bucket;
        }
    }

    [[gnu::noinline]] Symbol add(std::string_view text, std::uint32_t code, std::size_t bucket) {
        const Symbol added = buckets_[bucket] =
            entries_.add({text.data(), static_cast<std::uint32_t>(text.size()), code});
        if (entries_.size() * 2 > buckets_.size()) {
            const std::size_t grown = buckets_.size() * 4;
            buckets_.clear();
            buckets_.grow_to(grown);
            for (Symbol symbol{1}; symbol <= added; ++symbol.index)
                buckets_[probe((*this)[symbol], hash_of(symbol))] = symbol;
        }
        return added;
    }

    Table<Symbol, Entry> entries_;
    Buffer<Symbol> buckets_;
    std::vector<std::shared_ptr<const std::string>> owned_;
};

}  // namespace graft
