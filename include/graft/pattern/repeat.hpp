#pragma once

#include <graft/pattern/node_pattern.hpp>

namespace graft {

/// A run of at least `Least` nodes of these kinds, each the first operand of the one after it. The longest is tried
/// first.
template <std::size_t Least, class List, class P, NodeKind... Kinds>
struct Run {
    using Kind = AnyNode;
    using Bound = decltype(List{} + typename P::Bound{});
    static constexpr std::size_t size = Least + P::size;
    static constexpr bool backtracks = true;
    static constexpr bool stretches = true;
    template <class D>
    static constexpr Outlines outlines = Least > 0 ? Outlines{D::template id<Kinds>...} : Outlines{any_kind};

    P inner;

    /// Captures the nodes of the run, the last first, with any copies between them.
    template <FixedString Name>
    [[nodiscard]] constexpr Run<Least, Bindings<Binding<Name, NodeList>>, P, Kinds...> as(
        Capture<Name> /*capture*/) const {
        return {inner};
    }

    template <class Names, class M, class Next>
    bool match(M& matcher, typename M::Value value, const Next& next) const {
        return match_from<Names>(matcher, value, false, next);
    }

    /// As a rule's root it starts only where the run ends, so that all of the run is one match.
    template <class Names, class M, class Next>
    bool match_node(M& matcher, typename M::Node node, const Next& next) const {
        const auto& tree = matcher.tree();
        if (!is_link(tree, node)) return false;
        const auto user = only_user(tree, tree.result(node, 0));
        const bool goes_on = is_link(tree, user) && tree.block_of(user) == tree.block_of(node) &&
                             tree.operand(user, 0) == tree.result(node, 0);
        if (matcher.nodes().empty() && goes_on && !next_writer(tree, node, user)) return false;
        return match_from<Names>(matcher, tree.result(node, 0), matcher.nodes().empty(), next);
    }

    void needs(Needs& found) const { inner.needs(found); }

private:
    template <class T>
    static bool is_link(const T& tree, typename T::Node node) {
        return is<Kinds...>(tree, node) && tree.operand_count(node) > 0 && tree.result_count(node) == 1;
    }

    template <class Names, FixedString Name, class M>
    static bool bind(Bindings<Binding<Name, NodeList>> /*list*/, M& matcher, std::size_t first) {
        return matcher.bind_list(Names::template slot<Name>, matcher.nodes(), first);
    }
    template <class Names, class M>
    static bool bind(Bindings<> /*list*/, M& /*matcher*/, std::size_t /*first*/) {
        return true;
    }

    template <class Names, class M, class Next>
    bool match_from(M& matcher, typename M::Value value, bool is_root, const Next& next) const {
        const auto& tree = matcher.tree();
        const auto start = matcher.mark();
        struct Stop {
            std::size_t nodes;
            typename M::Value value;
        };
        Buffer<Stop> stops;
        stops.push_back({start.nodes, value});
        // What could not be removed anyway ends the run, so a long one is not checked again at each length.
        for (auto node = matcher.reach(value), last = node; is_link(tree, node);
             last = std::exchange(node, matcher.reach(value))) {
            const bool is_needed = stops.size() <= Least || (is_root && node == last);
            if (!is_needed && (!only_user(tree, tree.result(node, 0)) || tree.block_of(node) != tree.block_of(last) ||
                               (node != last && next_writer(tree, node, last)))) {
                break;
            }
            matcher.consume(node);
            stops.push_back({matcher.nodes().size(), value = tree.operand(node, 0)});
        }
        while (stops.size() > std::max<std::size_t>(Least, is_root ? 1 : 0)) {
            const Stop stop = stops.pop_back();
            matcher.rewind({stop.nodes, start.bound});
            if (bind<Names>(List{}, matcher, start.nodes) && inner.template match<Names>(matcher, stop.value, next))
                return true;
        }
        return false;
    }
};

/// One or more nodes of these kinds, on top of `inner`.
template <NodeKind... Kinds, Pattern P>
constexpr Run<1, Bindings<>, P, Kinds...> repeat(P inner) {
    return {inner};
}

/// `inner`, under any number of nodes of these kinds, such as casts. They go with the rest of the match.
template <NodeKind... Kinds, Pattern P>
constexpr Run<0, Bindings<>, P, Kinds...> through(P inner) {
    return {inner};
}

}  // namespace graft
