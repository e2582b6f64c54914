// bench-unkind NODES SHAPE: the median nanoseconds per node to rewrite a graph that is not kind to a single walk.

#include <functional>
#include <iostream>
#include <map>

#include "graft_rules.hpp"
#include "timing.hpp"

namespace {
using namespace nn;

struct Tick : Kind<"tick", Operands<1>, Writes> {};
struct Loop : Kind<"loop", Results<0>, Pure, Blocks> {};
struct First : Kind<"first", Operands<2>, Pure> {};
using Graphs = std::vector<SymbolTree<With<Tick, Loop, First>>>;

constexpr auto all =
    six + rules(rule<"first">(op<First>(op<Relu>(a), b)).to(op<Gelu>(a)),
                rule<"siblings">(roots(op<Conv>(x, a), op<Conv>(x, b))).to(roots(op<MatMul>(x, a), op<MatMul>(x, b))));

/// Every gate comes before any product.
void gates_then_products(Graphs& graphs, std::size_t nodes, bool writes) {
    auto& tree = graphs.emplace_back();
    std::vector<std::pair<Handle, Handle>> gates;
    while (tree.size() < nodes * 2 / 3) {
        const Handle input = *tree.add<Param>();
        gates.emplace_back(input, *tree.add<Sigmoid>(input));
        // Half of the matches have writes between their parts, and half have none.
        if (writes && tree.size() < nodes / 3) tree.add<Tick>(input).value();
    }
    for (const auto& [input, gate] : gates) tree.add<Mul>(input, gate).value();
}

void one_value(Graphs& graphs, std::size_t nodes) {
    auto& tree = graphs.emplace_back();
    const Handle input = *tree.add<Param>();
    while (tree.size() < nodes) {
        tree.add<Mul>(input, tree.add<Sigmoid>(input)).value();
        tree.add<Conv>(input, tree.add<Transpose>(tree.add<Transpose>(input))).value();
    }
}

/// Each match is blocked by the next, until the last one fires.
void cascade(Graphs& graphs, std::size_t nodes) {
    auto& tree = graphs.emplace_back();
    for (Handle previous = *tree.add<Param>(); tree.size() < nodes;) {
        const Handle inner = *tree.add<Relu>(tree.add<Param>());
        tree.add<First>(inner, std::exchange(previous, inner)).value();
    }
}

void nested(Graphs& graphs, std::size_t nodes) {
    auto& tree = graphs.emplace_back();
    Handle value = *tree.add<Param>();
    for (BlockHandle block = tree.handle(tree.body()); tree.size() < nodes;
         block = *tree.add_block(tree.add_in(block, Loop{}))) {
        value = *tree.add_in(block, Mul{}, value, tree.add_in(block, Sigmoid{}, value));
    }
}

void tiny(Graphs& graphs, std::size_t nodes) {
    while (graphs.size() * 10 < nodes) {
        auto& tree = graphs.emplace_back();
        for (Handle value = *tree.add<Param>(); tree.size() < 9;)
            value = *tree.add<Mul>(value, tree.add<Sigmoid>(value));
        tree.add<Param>().value();
    }
}

}  // namespace

int main(int argc, char** argv) {
    const std::map<std::string, std::function<void(Graphs&, std::size_t)>> shapes{
        {"far", [](Graphs& graphs, std::size_t nodes) { gates_then_products(graphs, nodes, false); }},
        {"effects", [](Graphs& graphs, std::size_t nodes) { gates_then_products(graphs, nodes, true); }},
        {"users", one_value},
        {"cascade", cascade},
        {"nested", nested},
        {"tiny", tiny}};
    const std::vector<std::string> arguments{argv + 1, argv + argc};
    const std::size_t nodes = std::stoul(arguments.at(0));
    std::vector<double> times;
    for (std::size_t rewrites = 0; times.size() < 7; rewrites = 0) {
        Graphs graphs;
        shapes.at(arguments.at(1))(graphs, nodes);
        times.push_back(nanoseconds([&] {
            for (auto& tree : graphs) rewrites += rewrite(tree, all).value().total;
        }));
        if (rewrites < nodes / 10) return std::cerr << "only " << rewrites << " rewrites\n", 1;
    }
    std::cout << median(times) / static_cast<double>(nodes) << '\n';
}
