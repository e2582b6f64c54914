#pragma once

#include <boost/hana/unpack.hpp>
#include <graft/pattern/node_pattern.hpp>

namespace graft {

/// The nodes that could be a further root: those a few users away from a value that the match has bound, in program
/// order. If there are very many, as for a value with thousands of users, the nodes that follow the match instead.
template <class M>
Buffer<typename M::Node> nearby_nodes(const M& matcher, std::size_t depth) {
    using Node = typename M::Node;
    constexpr std::size_t limit = 256;
    const auto& tree = matcher.tree();
    const Node anchor = matcher.more_roots.empty() ? matcher.nodes()[0] : matcher.more_roots.back();
    Buffer<Node> found;
    std::size_t steps = 0;
    const auto add_users = [&](typename M::Value value) {
        for (const Node user : tree.users(value)) {
            if (++steps > limit) return;
            if (tree.block_of(user) == tree.block_of(anchor)) found.push_back(user);
        }
    };
    for (std::size_t slot = 0; slot < 2 * max_captures; ++slot) {
        if (matcher.is_bound(slot) && matcher.value(slot)) add_users(original(tree, matcher.value(slot)));
    }
    for (std::size_t level = 1, done = 0; done < found.size() && steps <= limit; ++level) {
        for (const std::size_t end = found.size(); done < end; ++done) {
            const Node node = found[done];
            for (std::size_t index = 0; (level < depth || is_copy(tree, node)) && index < tree.result_count(node);
                 ++index)
                add_users(tree.result(node, index));
            depth += is_copy(tree, node) ? 1 : 0;
        }
    }
    if (steps <= limit) {
        std::sort(found.begin(), found.end(), [&](Node a, Node b) { return a != b && tree.before(a, b); });
        found.truncate(static_cast<std::size_t>(std::unique(found.begin(), found.end()) - found.begin()));
        return found;
    }
    found.clear();
    for (Node node = tree.next(anchor); node && found.size() < limit / 4; node = tree.next(node)) found.push_back(node);
    return found;
}

template <class First, class... Others>
struct Roots {
    using Bound = BindingsOf<First, Others...>;
    static constexpr std::size_t size = (First::size + ... + Others::size);
    static constexpr std::size_t root_count = 1 + sizeof...(Others);
    static constexpr bool backtracks = true;
    template <class D>
    static constexpr Outlines outlines = First::template outlines<D>;

    First first;
    boost::hana::basic_tuple<Others...> others;

    template <class Names, class M, class Next>
    bool match_node(M& matcher, typename M::Node node, const Next& next) const {
        return first.template match_node<Names>(matcher, node, [&] { return match_others<Names, 0>(matcher, next); });
    }

    void needs(Words& words) const {
        first.needs(words);
        boost::hana::unpack(others, [&](const auto&... other) { (other.needs(words), ...); });
    }

    /// In a replacement: what stands for each root.
    template <class M, class E>
    typename E::Operand build(const M& match, E& edit) const {
        return boost::hana::unpack(others, [&](const auto&... other) {
            return edit.results({first.build(match, edit), other.build(match, edit)...});
        });
    }

private:
    template <class Names, std::size_t Index, class M, class Next>
    bool match_others(M& matcher, const Next& next) const {
        if constexpr (Index == sizeof...(Others)) {
            return next();
        } else {
            return match_root<Names>(boost::hana::at_c<Index>(others), matcher, [&](typename M::Node root) {
                auto& roots = matcher.more_roots;
                if (root == matcher.nodes()[0] || std::find(roots.begin(), roots.end(), root) != roots.end())
                    return false;
                roots.push_back(root);
                if (match_others<Names, Index + 1>(matcher, next)) return true;
                roots.pop_back();
                return false;
            });
        }
    }

    template <class Names, FixedString Name, class M, class Take>
    static bool match_root(Capture<Name> /*capture*/, M& matcher, const Take& take) {
        static_assert(!std::is_void_v<typename Names::template KindOf<Name>>,
                      "graft: a root must be a node, and this capture is a value");
        return matcher.is_bound(Names::template slot<Name>) && take(matcher.node(Names::template slot<Name>));
    }

    template <class Names, class P, class M, class Take>
    static bool match_root(const P& pattern, M& matcher, const Take& take) {
        const auto mark = matcher.mark();
        for (const auto node : nearby_nodes(matcher, P::size)) {
            if (pattern.template match_node<Names>(matcher, node, [&] { return take(node); })) return true;
            matcher.rewind(mark);
        }
        return false;
    }
};

/// A pattern whose roots are all replaced. One after the first is the capture of a node that is matched already, or a
/// pattern that shares a capture with what comes before it.
template <Pattern First, Pattern... Others>
constexpr Roots<First, Others...> roots(First first, Others... others) {
    return {first, boost::hana::basic_tuple<Others...>{others...}};
}

}  // namespace graft
