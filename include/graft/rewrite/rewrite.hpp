#pragma once

#include <boost/hana/unpack.hpp>
#include <graft/rewrite/driver.hpp>
#include <graft/tree/node_set.hpp>

namespace graft {

/// Rule sets, rulebooks and other passes, each run to its end before the next.
template <class... Each>
struct Passes {
    boost::hana::basic_tuple<Each...> each;

    template <Tree T>
    Result<Report> run(T& tree, const Options& options) const;
};

template <class... Each>
constexpr Passes<Each...> passes(const Each&... each) {
    return {boost::hana::basic_tuple<Each...>{each...}};
}

namespace detail {

template <Tree T, class Pass>
Result<Report> run_pass(T& tree, const Pass& pass, const Options& options) {
    if constexpr (requires { tree.editable(); }) GRAFT_TRY(tree.editable());
    if constexpr (requires { pass.run(tree, options); }) {
        return pass.run(tree, options);
    } else {
        return pass.template dispatch<T>(
            [&](const Dispatch<T>& dispatch) { return Driver<T>{tree, dispatch, options}.run(); });
    }
}

/// Runs one more pass, on what `stop_after` has left, and adds what it did to `report`.
template <Tree T, class Pass>
Result<> run_pass(T& tree, const Pass& pass, Options options, Report& report) {
    options.stop_after -= report.total;
    GRAFT_LET(done, run_pass(tree, pass, options));
    report.absorb(done);
    return {};
}

template <Tree T, class Pass>
Result<Report> run_on_subtrees(T& tree, const Pass& pass, const Options& options) {
    Report report;
    NodeSet<T*> trees;
    trees.add(&tree);
    for (std::size_t next = 0; next < trees.size(); ++next) {
        T& current = *trees[next];
        GRAFT_TRY(run_pass(current, pass, options, report));
        for (const auto node : all_nodes(current)) {
            T::Dialect::visit(current.kind(node), [&]<class K>(std::type_identity<K>) {
                if constexpr (HasSubtree<K>) {
                    if (const auto& subtree = current.template fields<K>(node).subtree) trees.add(&*subtree);
                }
            });
        }
    }
    return report;
}

}  // namespace detail

template <class... Each>
template <Tree T>
Result<Report> Passes<Each...>::run(T& tree, const Options& options) const {
    Report report;
    Result<> state;
    boost::hana::unpack(
        each, [&](const auto&... pass) { (void)((state = detail::run_pass(tree, pass, options, report)) && ...); });
    GRAFT_TRY(state);
    return report;
}

/// Applies a RuleSet or a Rulebook until no rule fires, or runs a pass; and the same on each sub-tree, once.
/// After an error the tree is still valid.
template <Tree T, class Pass>
Result<Report> rewrite(T& tree, const Pass& pass, const Options& options = {}) {
    if constexpr (T::Dialect::has_subtrees) {
        return detail::run_on_subtrees(tree, pass, options);
    } else {
        return detail::run_pass(tree, pass, options);
    }
}

}  // namespace graft
