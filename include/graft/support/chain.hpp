#pragma once

#include <cstddef>
#include <iterator>

namespace graft {

/// The range of a linked list. `Links` has `next(link)` and `get(link)`; the list ends at a false link.
template <class Link, class Links>
struct Chain {
    class iterator {
    public:
        using value_type = decltype(std::declval<const Links&>().get(Link{}));
        using difference_type = std::ptrdiff_t;
        using iterator_category = std::forward_iterator_tag;

        iterator() = default;
        iterator(Link link, Links links) : link_(link), links_(links) {}
        value_type operator*() const { return links_.get(link_); }
        iterator& operator++() {
            link_ = links_.next(link_);
            return *this;
        }
        iterator operator++(int) {
            iterator before = *this;
            ++*this;
            return before;
        }
        bool operator==(const iterator& other) const { return link_ == other.link_; }

    private:
        Link link_{};
        Links links_{};
    };

    Link head{};
    Links links{};

    [[nodiscard]] iterator begin() const { return {head, links}; }
    [[nodiscard]] iterator end() const { return {}; }
    [[nodiscard]] bool empty() const { return !head; }
};

}  // namespace graft
