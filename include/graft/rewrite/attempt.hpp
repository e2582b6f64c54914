#pragma once

#include <graft/rewrite/legality.hpp>
#include <string>

namespace graft {

/// One rule tried at one node: the match, the staged replacement, and the first obstacle that they met.
template <Tree T>
class Attempt {
public:
    using Node = typename T::Node;

    explicit Attempt(T& tree) : matcher(tree), edit(tree) {}

    Matcher<T> matcher;
    Edit<T> edit;

    [[nodiscard]] const Obstacle<Node>& obstacle() const { return obstacle_; }

    void reset() {
        matcher.rewind();
        obstacle_.reason = Reason::shape;
    }

    /// Always false.
    [[gnu::noinline]] bool refuse(const Obstacle<Node>& found) {
        // A guard that fails says less than a check that a later way to match fails.
        if (obstacle_.reason > Reason::guard) return false;
        obstacle_ = found;
        if (found.reason == Reason::declined) obstacle_.message = declined_ = found.message;
        return false;
    }

    /// Call once the pattern has matched. If true, stage the replacement and call `finish`.
    [[gnu::noinline]] bool begin(bool takes_effects) {
        edit.clear_staged();
        return passes(Legality<T>{edit}.check_match(matcher.nodes(), takes_effects));
    }

    [[gnu::noinline]] bool finish(typename Edit<T>::Operand result) {
        edit.result = result;
        return passes(Legality<T>{edit}.check_replacement());
    }

private:
    bool passes(const Obstacle<Node>& found) { return !found || refuse(found); }

    Obstacle<Node> obstacle_;
    std::string declined_;
};

}  // namespace graft
