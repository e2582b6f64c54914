// bench-features NODES [FEATURE...]: for each feature, the median nanoseconds of processor time per node.

#include <ctime>
#include <functional>
#include <graft/tree/views.hpp>
#include <iostream>
#include <map>

#include "graft_rules.hpp"
#include "timing.hpp"

namespace {
using namespace nn;

struct Sum : Kind<"sum", Operands<2>, Pure, Commutative> {};
struct Cat : Kind<"cat", Operands<variadic>, Pure> {};
struct Tick : Kind<"tick", Operands<1>, Writes> {};
struct Loop : Kind<"loop", Results<0>, Pure, Blocks> {};
struct Kernel : Kind<"kernel", Operands<variadic>, Pure, SealedBlocks> {};
using Net = SymbolTree<With<Sum, Cat, Tick, Loop, Kernel>>;

/// Repeats a motif, which maps a value to the next.
template <class Motif>
auto chain_of(Motif motif) {
    return [motif](Net& tree, std::size_t nodes) {
        Result<Handle> value = tree.add<Param>();
        while (tree.size() < nodes) value = motif(tree, *value);
        tree.add<Output>(value).value();
    };
}

const auto gates = chain_of([](Net& tree, Handle in) { return tree.add<Mul>(in, tree.add<Sigmoid>(in)); });
const auto near_gates =
    chain_of([](Net& tree, Handle in) { return tree.add<Mul>(in, tree.add<Sigmoid>(tree.add<Relu>(in))); });
const auto relus = chain_of([](Net& tree, Handle in) { return tree.add<Relu>(in); });
const auto sums = chain_of([](Net& tree, Handle in) {
    return tree.add<Sum>(tree.add<Sum>(tree.add<Gelu>(in), tree.add<Param>()), tree.add<Sum>(tree.add<Relu>(in), in));
});
const auto twins = chain_of([](Net& tree, Handle in) { return tree.add<Add>(tree.add<Relu>(in), tree.add<Relu>(in)); });
const auto forks = chain_of([](Net& tree, Handle in) { return tree.add<Add>(tree.add<Relu>(in), tree.add<Gelu>(in)); });
const auto ticks = chain_of([](Net& tree, Handle in) { return tree.add<Relu>(tree.add<Tick>(in)); });

void crowd(Net& tree, std::size_t nodes) {
    for (const Handle in = *tree.add<Param>(); tree.size() < nodes;) tree.add<Relu>(in).value();
}

void nest(Net& tree, std::size_t nodes) {
    const Handle in = *tree.add<Param>();
    Handle outer = in;
    for (BlockHandle block = tree.handle(tree.body()); tree.size() < nodes;
         block = *tree.add_block(tree.add_in(block, Loop{})))
        outer = *tree.add_in(block, Add{}, outer, tree.add_in(block, Relu{}, in));
}

void annotated(Net& tree, std::size_t nodes) {
    relus(tree, nodes);
    for (const NodeId node : all_nodes(tree)) tree.annotate(node).spans = {{node.index, node.index + 1}};
}

struct Feature {
    std::function<void(Net&, std::size_t)> build;
    /// Returns how much it found or did.
    std::function<std::size_t(Net&)> use;
};

auto rewriting(const auto& pass, const Options& options = {}) {
    return [=](Net& tree) {
        const Report report = rewrite(tree, pass, options).value();
        return report.total + report.refusals.size();
    };
}

constexpr auto silu = rule<"silu">(op<Mul>(x, op<Sigmoid>(x))).to(op<Silu>(x));
constexpr auto pair = rules(rule<"pair">(roots(op<Relu>(x), op<Gelu>(x))).to(roots(op<Silu>(x), op<Sigmoid>(x))));
constexpr auto run = repeat<Relu>(x);

Rulebook<Net> run_time_silu() {
    using Any = AnyPattern<Net>;
    const Any pattern = Any::op(Net::Dialect::id<Mul>, {Slot{0}, Any::op(Net::Dialect::id<Sigmoid>, {Slot{0}})});
    const auto fuse = [](const Match<Net>& m, Edit<Net>& edit) { return edit.add<Silu>(m[Slot{0}]); };
    return Rulebook<Net>{{RuntimeRule<Net>{"silu", pattern, fuse}.entry()}};
}

std::size_t count_matches(Net& tree) {
    std::size_t count = 0;
    for ([[maybe_unused]] const auto match : find(tree, silu.pattern)) ++count;
    return count;
}

std::size_t replace_by_hand(Net& tree) {
    for (const Handle old : tree.nodes()) {
        if (!is<Relu>(tree, old.id)) continue;
        if (!tree.replace_uses(old, tree.add_before(old, Gelu{}, tree.input(old, 0))) || !tree.erase(old)) return 0;
    }
    return tree.size();
}

/// One small edit, taken back.
std::size_t try_edit(Net& tree) {
    const Handle first = tree.handle(tree.first(tree.body()));
    const Transaction attempt{tree};
    return tree.add_after(first, Relu{}, first) ? 1 : 0;
}

std::map<std::string, Feature> features() {
    const auto verifying = [](Net& tree) { return verify(tree) ? tree.size() : 0; };
    return {
        {"find", {gates, count_matches}},
        {"views", {gates, [](Net& tree) { return ranges::distance(views::nodes_of<Mul>(tree)); }}},
        {"verify", {gates, verifying}},
        {"verify-nested", {nest, verifying}},
        {"build-nested",
         {relus,
          [](Net& tree) {
              Net other;
              return nest(other, tree.size()), other.size();
          }}},
        {"edits", {relus, replace_by_hand}},
        {"transaction", {relus, try_edit}},
        {"record", {gates, rewriting(rules(silu), {.record = true})}},
        {"explain", {near_gates, rewriting(rules(silu), {.explain = true})}},
        {"run-time", {gates, rewriting(run_time_silu())}},
        {"roots", {forks, rewriting(pair)}},
        {"roots-crowded", {crowd, [](Net& tree) { return rewriting(pair, {.record = true})(tree) + 1; }}},
        {"associative",
         {sums, rewriting(rules(rule<"sum">(chain<Sum>(a, b, op<Relu>(x), op<Gelu>(x))).to(op<Linear>(x, a, b))))}},
        {"repeat", {relus, rewriting(rules(rule<"run">(run).to(op<Gelu>(x))))}},
        {"repeat-kept",
         {relus, rewriting(rules(rule<"run">(op<Output>(keep(run))).to(op<Output>(x))), {.single_pass = true})}},
        {"outline", {relus, rewriting(rules(rule<"run">(run).to(outline<Kernel, Param, Output>)))}},
        {"effects", {ticks, rewriting(rules(rule<"absorb">(op<Relu>(op<Tick>(x))).taking_effects().to(op<Tick>(x))))}},
        {"notes", {annotated, rewriting(rules(rule<"twice">(op<Relu>(op<Relu>(x))).to(op<Relu>(x))))}},
        {"dead-code", {crowd, rewriting(dead_code)}},
        {"merge", {twins, rewriting(common_subexpressions)}},
        {"merge-nested", {nest, [](Net& tree) { return rewriting(common_subexpressions)(tree) + 1; }}},
        {"alias-nested", {nest, rewriting(rules(rule<"alias">(op<Relu>(x)).to(x)))}},
    };
}

}  // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> arguments{argv + 1, argv + argc};
    const std::size_t nodes = std::stoul(arguments.at(0));
    for (const auto& [name, feature] : features()) {
        if (arguments.size() > 1 && std::find(arguments.begin(), arguments.end(), name) == arguments.end()) continue;
        std::vector<double> times;
        while (times.size() < 3) {
            Net tree;
            feature.build(tree, nodes);
            const std::clock_t start = std::clock();
            if (feature.use(tree) == 0) return std::cerr << name << " did nothing\n", 1;
            times.push_back(static_cast<double>(std::clock() - start) * 1e9 / CLOCKS_PER_SEC);
        }
        std::cout << name << ' ' << median(times) / static_cast<double>(nodes) << '\n';
    }
}
