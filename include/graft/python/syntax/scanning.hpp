#pragma once

// Names and indentation are most of a source text, and a loop over their bytes ends with a mispredicted branch each
// time. These look at sixteen bytes at once.

#include <bit>
#include <graft/python/syntax/characters.hpp>
#include <graft/support/symbol.hpp>

namespace graft::py {

/// Sixteen bytes of a text.
class Window {
public:
    static constexpr std::size_t size = 16;
    using Words = std::array<std::uint64_t, 2>;

    explicit Window(const char* at) { std::memcpy(&bytes_, at, size); }

    [[nodiscard]] std::size_t leading_spaces() const { return leading(bytes_ == ' '); }
    /// How many ASCII letters, digits and underscores it starts with.
    [[nodiscard]] std::size_t leading_name() const {
        return leading((Bytes((bytes_ | 0x20) - 'a') < 26) | (Bytes(bytes_ - '0') < 10) | (bytes_ == '_'));
    }
    /// Whether some place has `first` here, and `last` in `later`.
    [[nodiscard]] bool pairs(char first, const Window& later, char last) const {
        return leading((bytes_ != static_cast<std::uint8_t>(first)) |
                       (later.bytes_ != static_cast<std::uint8_t>(last))) < size;
    }

private:
    using Bytes = std::uint8_t __attribute__((vector_size(size)));

    template <class Matches>
    static std::size_t leading(Matches matches) {
#ifdef __SSE2__
        using Characters = char __attribute__((vector_size(size)));
        return static_cast<std::size_t>(std::countr_one(unsigned(__builtin_ia32_pmovmskb128(Characters(matches)))));
#else
        const auto count = [](std::uint64_t word) {
            return std::size_t(std::endian::native == std::endian::little ? std::countr_one(word)
                                                                          : std::countl_one(word)) /
                   8;
        };
        const auto words = std::bit_cast<Words>(matches);
        return count(words[0]) + (count(words[0]) == 8 ? count(words[1]) : 0);
#endif
    }

    Bytes bytes_{};
};

/// The symbols of short names that were seen lately. A hit takes two comparisons.
class NameCache {
public:
    explicit NameCache(std::size_t text_size) {
        entries_.grow_to(std::bit_ceil(std::clamp<std::size_t>(text_size / 32, 64, 1024)));
    }

    /// A whole Window must be readable at the name, and hold it.
    Symbol borrow(Symbols& symbols, std::string_view name) {
        static constexpr std::array<std::uint64_t, 4> ones_then_zeros{UINT64_MAX, UINT64_MAX, 0, 0};
        const char* const mask = reinterpret_cast<const char*>(ones_then_zeros.data()) + Window::size - name.size();
        const Window::Words key{word(name.data()) & word(mask), word(name.data() + 8) & word(mask + 8)};
        const std::uint64_t mixed = (key[0] ^ std::rotl(key[1], 29)) * 0x9E3779B97F4A7C15;
        Entry& entry = entries_[(mixed >> 54) & (entries_.size() - 1)];
        if (((entry.key[0] ^ key[0]) | (entry.key[1] ^ key[1])) != 0) entry = {key, symbols.borrow(name)};
        return entry.symbol;
    }

private:
    static std::uint64_t word(const char* at) {
        std::uint64_t bytes = 0;
        std::memcpy(&bytes, at, sizeof bytes);
        return bytes;
    }

    struct Entry {
        Window::Words key{};
        Symbol symbol{};
    };

    Buffer<Entry> entries_;
};

}  // namespace graft::py
