#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <graft/support/buffer.hpp>
#include <graft/tree/queries.hpp>
#include <string_view>

namespace graft {

/// For the named captures of a pattern, and as many again for those that are numbered at run time.
inline constexpr std::size_t max_captures = 32;

/// The state of one attempt to match. A pattern that has a choice takes a mark, and rewinds to it to try again.
template <Tree T>
class Matcher {
public:
    using Model = T;
    using Node = typename T::Node;
    using Value = typename T::Value;

    struct Mark {
        std::size_t nodes = 0;
        std::uint64_t bound = 0;
    };
    /// The point at which a pattern failed, having come furthest.
    struct Miss {
        /// How many nodes had matched, copies aside.
        std::size_t progress = 0;
        Node node{};
        std::string_view problem{};
        std::string_view subject{};
    };

    explicit Matcher(T& tree) : tree_(tree) {}

    /// Matched nodes that may stay if something else uses them. A pattern that adds to this or to `more_roots`
    /// takes that back if the rest fails.
    Buffer<Node> kept;
    /// The roots after the first.
    Buffer<Node> more_roots;
    /// What captures of several values stand for.
    Buffer<Value> listed;

    bool explaining = false;
    Miss nearest{};
    /// How many of the nodes a search has taken apart in looking for something else. They alone are no near miss.
    std::size_t searched = 0;

    /// Kept by SiblingSearch, from one attempt to the next.
    bool sought_siblings = false;
    std::size_t search_steps = 0;
    std::size_t search_budget = 0;

    [[nodiscard]] T& tree() const { return tree_; }
    /// The root first. A node that the pattern reaches twice is here twice.
    [[nodiscard]] const Buffer<Node>& nodes() const { return nodes_; }

    [[nodiscard]] Mark mark() const { return {nodes_.size(), bound_}; }
    void rewind(Mark mark = {}) {
        nodes_.truncate(mark.nodes);
        bound_ = mark.bound;
    }
    void reset() {
        start_over({});
        kept.clear();
        more_roots.clear();
        listed.clear();
    }
    /// Rewinds to try another root.
    void start_over(Mark mark) {
        rewind(mark);
        retries_ = 0;
    }

    /// Rewinds to try another order or alternative. Nested choices multiply, so there is a limit to them.
    bool retry(Mark mark) {
        rewind(mark);
        return ++retries_ <= max_retries || give_up({}, "the pattern fits in too many ways; not all were tried");
    }

    /// Makes a node part of the match.
    void consume(Node node) { nodes_.push_back(node); }

    /// The node that computes `value`. The copies on the way become part of the match.
    Node reach(Value value) {
        Node node = tree_.producer(value);
        for (int copies = 0; is_copy(tree_, node); ++copies) {
            if (copies == max_copies) [[unlikely]] {
                give_up(node, "a pattern does not look through this many copies in a row");
                break;
            }
            consume(std::exchange(node, tree_.producer(tree_.operand(node, 0))));
        }
        return node;
    }

    /// Whether there is a node, and `value` is this result of it.
    [[nodiscard]] bool gives(Node node, std::size_t result, Value value) const {
        if (!node || !T::Dialect::has_many_results) return static_cast<bool>(node);
        return result < tree_.result_count(node) && tree_.result(node, result) == original(tree_, value);
    }

    [[nodiscard]] bool is_bound(std::size_t slot) const { return ((bound_ >> slot) & 1) != 0; }
    [[nodiscard]] Value value(std::size_t slot) const { return values_[slot]; }
    [[nodiscard]] Node node(std::size_t slot) const { return captured_[slot]; }
    [[nodiscard]] bool has_captured(Value value) const {
        for (std::uint64_t slots = bound_; slots != 0; slots &= slots - 1) {
            if (values_[std::countr_zero(slots)] == value) return true;
        }
        return false;
    }
    /// The part of `listed`, or of `nodes()`, that a slot stands for.
    template <class Element>
    [[nodiscard]] std::span<const Element> list(std::size_t slot, const Buffer<Element>& all) const {
        return all.from(lists_[slot].begin).first(lists_[slot].end - lists_[slot].begin);
    }

    bool bind(std::size_t slot, Value value) {
        if (is_bound(slot)) return repeats(slot, value);
        values_[slot] = value;
        bound_ |= std::uint64_t{1} << slot;
        return true;
    }
    bool bind_node(std::size_t slot, Node node) {
        const Value value = tree_.result_count(node) > 0 ? tree_.result(node, 0) : Value{};
        if (is_bound(slot) && !value) return captured_[slot] == node;
        captured_[slot] = node;
        return bind(slot, value);
    }
    /// Binds a slot to what `all` has from `first` on.
    template <class Element>
    bool bind_list(std::size_t slot, const Buffer<Element>& all, std::size_t first) {
        const std::span<const Element> given = all.from(first);
        if (is_bound(slot))
            return std::equal(given.begin(), given.end(), list(slot, all).begin(), list(slot, all).end());
        // The first of several values stands for them all in the search for a further root.
        values_[slot] = &all == static_cast<const void*>(&listed) && !given.empty() ? listed[first] : Value{};
        lists_[slot] = {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(all.size())};
        bound_ |= std::uint64_t{1} << slot;
        return true;
    }

    /// Says why the pattern fails here, if anyone asked. Always false.
    bool miss(Node node, std::string_view problem, std::string_view subject = {}) {
        if (explaining) [[unlikely]]
            note_miss({0, node, problem, subject});
        return false;
    }

    /// The same for a search that is cut short, which is never passed over in silence.
    [[gnu::cold, gnu::noinline]] bool give_up(Node node, std::string_view problem) {
        nearest = {SIZE_MAX, node, problem};
        return false;
    }

private:
    static constexpr std::size_t max_retries = 16384;

    [[gnu::noinline]] bool repeats(std::size_t slot, Value value) {
        return same_value(tree_, values_[slot], value) ||
               miss(tree_.producer(value), "the pattern needs the same value here as elsewhere");
    }

    [[gnu::cold, gnu::noinline]] void note_miss(Miss found) {
        for (const Node node : nodes_) found.progress += is_copy(tree_, node) ? 0 : 1;
        if (found.progress <= searched) found.progress = 0;
        if (found.progress > nearest.progress || nearest.problem.empty()) nearest = found;
    }

    T& tree_;
    Buffer<Node> nodes_;
    std::uint64_t bound_ = 0;
    std::size_t retries_ = 0;
    std::array<Value, 2 * max_captures> values_{};
    std::array<Node, 2 * max_captures> captured_{};
    std::array<Span, max_captures> lists_{};
};

}  // namespace graft
