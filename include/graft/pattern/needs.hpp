#pragma once

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

namespace graft {

/// Names of kinds or of operations.
using Words = std::vector<std::string_view>;

/// Sets of words, such that every match of a pattern has all of some set.
class Needs {
public:
    [[nodiscard]] const std::vector<Words>& sets() const { return sets_; }

    /// Those that every match has.
    [[nodiscard]] Words common() const {
        Words words = sets_.front();
        for (const Words& set : sets_) std::erase_if(words, [&](std::string_view word) { return !has(set, word); });
        return words;
    }

    void add(std::string_view word) {
        for (Words& set : sets_) {
            if (!has(set, word)) set.push_back(word);
        }
    }

    /// A match has what `other` needs too.
    void add(const Needs& other) {
        const Needs own = *this;
        for (const Words& set : other.sets_) {
            Needs both = own;
            for (const std::string_view word : set) both.add(word);
            &set == other.sets_.data() ? (void)(*this = std::move(both)) : allow(both);
        }
    }

    /// A match may have what `other` needs instead.
    void allow(const Needs& other) {
        for (const Words& set : other.sets_) {
            if (std::any_of(sets_.begin(), sets_.end(), [&](const Words& own) { return includes(set, own); })) continue;
            std::erase_if(sets_, [&](const Words& own) { return includes(own, set); });
            sets_.push_back(set);
        }
        // Each alternative in a pattern can double their number.
        if (sets_.size() > max_sets) sets_ = {common()};
    }

private:
    static constexpr std::size_t max_sets = 8;

    static bool has(const Words& set, std::string_view word) {
        return std::find(set.begin(), set.end(), word) != set.end();
    }
    static bool includes(const Words& set, const Words& part) {
        return std::all_of(part.begin(), part.end(), [&](std::string_view word) { return has(set, word); });
    }

    std::vector<Words> sets_ = std::vector<Words>(1);
};

template <class P>
Needs needs_of(const P& pattern) {
    Needs found;
    pattern.needs(found);
    return found;
}

}  // namespace graft
