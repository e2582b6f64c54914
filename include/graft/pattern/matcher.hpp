#pragma once

#include <array>
#include <cstdint>
#include <graft/support/buffer.hpp>
#include <graft/tree/queries.hpp>
#include <string_view>

namespace graft {

/// Why a rule did not fire.
enum class Reason : std::uint8_t { shape, guard, escape, effect, place, aliasing, declined, spelling };

constexpr std::string_view name_of(Reason reason) {
    constexpr std::array names{"shape", "guard", "escape", "effect", "place", "aliasing", "declined", "spelling"};
    return names[static_cast<std::size_t>(reason)];
}

inline constexpr std::size_t max_captures = 64;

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

    explicit Matcher(T& tree) : tree_(tree) {}

    [[nodiscard]] T& tree() const { return tree_; }
    /// The root first. A node that the pattern reaches twice is here twice.
    [[nodiscard]] const Buffer<Node>& nodes() const { return nodes_; }

    [[nodiscard]] Mark mark() const { return {nodes_.size(), bound_}; }
    void rewind(Mark mark = {}) {
        nodes_.truncate(mark.nodes);
        bound_ = mark.bound;
    }

    /// Makes a node part of the match.
    void consume(Node node) { nodes_.push_back(node); }

    /// The node that computes `value`. The copies on the way become part of the match.
    Node reach(Value value) {
        Node node = tree_.producer(value);
        for (; is_copy(tree_, node); node = tree_.producer(tree_.operand(node, 0))) consume(node);
        return node;
    }

    [[nodiscard]] bool is_bound(std::size_t slot) const { return ((bound_ >> slot) & 1) != 0; }
    [[nodiscard]] Value value(std::size_t slot) const { return values_[slot]; }
    [[nodiscard]] Node node(std::size_t slot) const { return captured_[slot]; }

    bool bind(std::size_t slot, Value value) {
        if (is_bound(slot)) return same_value(tree_, values_[slot], value);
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

private:
    T& tree_;
    Buffer<Node> nodes_;
    std::uint64_t bound_ = 0;
    std::array<Value, max_captures> values_{};
    std::array<Node, max_captures> captured_{};
};

}  // namespace graft
