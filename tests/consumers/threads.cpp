// Threads share a pipeline and its rules, and each has its own trees.

#include <atomic>
#include <graft/frameworks/torch.hpp>
#include <graft/graft.hpp>
#include <graft/python/python.hpp>
#include <graft/python/rule_files/rule_files.hpp>
#include <thread>

using namespace graft;

namespace {
struct Param : Kind<"param", Pinned> {};
struct Neg : Kind<"neg", Operands<1>, Pure> {};
using Negations = SymbolTree<Dialect<Param, Neg>>;

/// Copies a tree that all threads share, and rewrites the copy.
bool simplifies(Negations tree, const Rulebook<Negations>& book) {
    Transaction transaction{tree};
    return rewrite(tree, book) && transaction.commit() && verify(tree) && tree.size() == 1;
}
}  // namespace

int main() {
    Negations shared;
    if (!shared.add<Neg>(shared.add<Neg>(shared.add<Param>()))) return 1;
    const Rulebook<Negations> book = rules(rule<"twice">(op<Neg>(op<Neg>(captures::x))).to(captures::x));

    Pipeline<py::Adapter<py::StaticResolver<Torch>>, py::SourceEmitter> pipeline;
    const auto squares = py::RuleFiles{}.read({"mine.py",
                                               "import torch\nfrom graft.rules import rule\n"
                                               "@rule\ndef square(x): return x * x\n"
                                               "@square.replacement\ndef _(x): return torch.square(x)\n"},
                                              pipeline.adapter);
    if (!squares) return 1;
    std::atomic<int> right = 0;
    const auto work = [&] {
        for (int round = 0; round < 20; ++round) {
            const std::string head = concat("import torch\ndef f", round, "(a):\n    return ");
            right += pipeline.run(head + "a * a\n", *squares) == head + "torch.square(a)\n" ? 1 : 0;
            right += simplifies(shared, book) ? 1 : 0;
        }
    };
    {
        const std::array<std::jthread, 4> threads{std::jthread{work}, std::jthread{work}, std::jthread{work},
                                                  std::jthread{work}};
    }
    return right == 160 ? 0 : 1;
}
