#pragma once

// Must try every node that a further root could match. Such a node is a few users away from a value that the match has
// bound. Following the users of a value that has thousands, from each of them, takes quadratic time. So the nodes just
// after the match are tried first, and such long searches share a budget; when it runs out, the match says so.

#include <graft/pattern/matcher.hpp>
#include <graft/support/function_ref.hpp>
#include <graft/tree/node_set.hpp>
#include <optional>

namespace graft {

template <Tree T>
class SiblingSearch {
    using Node = typename T::Node;
    using Value = typename T::Value;

public:
    /// The root is at most `depth` users away from a shared value, copies aside.
    SiblingSearch(Matcher<T>& matcher, std::size_t depth, FunctionRef<bool(Node)> matches)
        : matcher_(matcher),
          tree_(matcher.tree()),
          anchor_(matcher.more_roots.empty() ? matcher.nodes()[0] : matcher.more_roots.back()),
          depth_(depth),
          matches_(matches) {}

    /// Bit i stands for slot i: the root may use the `shared` values, and surely uses the `sure` ones.
    [[nodiscard]] bool run(std::uint64_t shared, std::uint64_t sure) const {
        matcher_.sought_siblings = true;
        std::uint64_t crowded = 0;
        for (std::size_t slot = 0; slot < 2 * max_captures; ++slot) {
            if (!has_bit(shared, slot) || !matcher_.is_bound(slot) || !matcher_.value(slot)) continue;
            std::size_t steps = 0;
            const auto near = users_near(matcher_.value(slot), steps, short_search);
            if (near && any_of(*near)) return true;
            if (near && has_bit(sure, slot)) return false;
            if (!near) crowded |= std::uint64_t{1} << slot;
        }
        if (crowded == 0) return false;
        if (any_that_follows()) return true;

        if (matcher_.search_budget == 0) matcher_.search_budget = (std::size_t{1} << 20) + (16 * tree_.size());
        for (std::size_t slot = 0; slot < 2 * max_captures; ++slot) {
            if (!has_bit(crowded, slot)) continue;
            const auto near = users_near(matcher_.value(slot), matcher_.search_steps, matcher_.search_budget);
            if (!near) return matcher_.give_up(anchor_, "too many nodes could be a further root; not all were tried");
            if (any_of(*near)) return true;
            if (has_bit(sure, slot)) break;
        }
        return false;
    }

private:
    static constexpr std::size_t short_search = 64;

    static bool has_bit(std::uint64_t mask, std::size_t slot) { return ((mask >> slot) & 1) != 0; }

    [[nodiscard]] bool any_of(const Buffer<Node>& nodes) const {
        return std::any_of(nodes.begin(), nodes.end(), matches_);
    }

    [[nodiscard]] bool any_that_follows() const {
        Node node = tree_.next(anchor_);
        for (std::size_t tried = 0; node && tried < short_search; ++tried, node = tree_.next(node)) {
            if (matches_(node)) return true;
        }
        return false;
    }

    /// Those in the block of the match, in program order; nothing if `steps` would pass `limit`.
    std::optional<Buffer<Node>> users_near(Value value, std::size_t& steps, std::size_t limit) const {
        NodeSet<Node> found;
        Buffer<Value> level;
        level.push_back(original(tree_, value));
        for (std::size_t depth = 0; depth < depth_ && !level.empty(); ++depth) {
            for (Buffer<Value> values = std::exchange(level, {}); !values.empty();) {
                for (const Node user : tree_.users(values.pop_back())) {
                    if (++steps > limit) return {};
                    if (!found.add(user)) continue;
                    for (std::size_t index = 0; index < tree_.result_count(user); ++index)
                        (is_copy(tree_, user) ? values : level).push_back(tree_.result(user, index));
                }
            }
        }
        Buffer<Node> near;
        for (const Node node : found) {
            if (tree_.block_of(node) == tree_.block_of(anchor_)) near.push_back(node);
        }
        std::sort(near.begin(), near.end(), [&](Node a, Node b) { return a != b && tree_.before(a, b); });
        return near;
    }

    Matcher<T>& matcher_;
    const T& tree_;
    Node anchor_;
    std::size_t depth_;
    FunctionRef<bool(Node)> matches_;
};

}  // namespace graft
