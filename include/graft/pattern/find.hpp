#pragma once

#include <graft/pattern/match.hpp>
#include <iterator>

namespace graft {

/// The matches of a pattern, one for each root, in program order. It is read once. A SymbolTree cannot be edited
/// while it exists.
template <Tree T, Pattern P>
class Matches {
public:
    class iterator {
    public:
        using value_type = Match<T, typename P::Bound>;
        using difference_type = std::ptrdiff_t;

        iterator() = default;
        explicit iterator(Matches* all) : all_(all) {}
        /// Valid until the next increment.
        value_type operator*() const { return value_type{all_->matcher_}; }
        iterator& operator++() {
            if (!all_->is_done()) all_->search_from(successor(all_->matcher_.tree(), all_->root_));
            return *this;
        }
        void operator++(int) { ++*this; }
        bool operator==(std::default_sentinel_t /*end*/) const { return all_->is_done(); }

    private:
        Matches* all_ = nullptr;
    };

    Matches(T& tree, P pattern) : pattern_(std::move(pattern)), matcher_(tree), frozen_(freeze(tree)) {}

    /// Not of a temporary, which its matches would outlive.
    iterator begin() & {
        if (frozen_) search_from(first_from(matcher_.tree(), matcher_.tree().body()));
        return iterator{this};
    }
    std::default_sentinel_t end() { return {}; }

private:
    [[nodiscard]] bool is_done() const { return !root_ || !frozen_; }

    void search_from(typename T::Node node) {
        for (root_ = node; root_; root_ = successor(matcher_.tree(), root_)) {
            matcher_.reset();
            if (pattern_.template match_node<typename P::Bound>(matcher_, root_, Matched{})) return;
        }
    }

    P pattern_;
    Matcher<T> matcher_;
    decltype(freeze(std::declval<T&>())) frozen_;
    typename T::Node root_{};
};

/// Shape alone decides: whether a match could be replaced is not asked.
template <Tree T, Pattern P>
Matches<T, P> find(T& tree, P pattern) {
    static_assert(P::Bound::distinct() <= max_captures, "graft: the pattern has too many captures");
    return {tree, std::move(pattern)};
}

}  // namespace graft
