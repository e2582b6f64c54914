// Threads share a pipeline and its rules, and each has its own trees.

#include <atomic>
#include <graft/frameworks/torch.hpp>
#include <graft/python/python.hpp>
#include <graft/python/rule_files/rule_files.hpp>
#include <thread>

using namespace graft;

int main() {
    Pipeline<py::Adapter<py::StaticResolver<Torch>>, py::SourceEmitter> pipeline;
    const auto rules = py::RuleFiles{}.read({"mine.py",
                                             "import torch\nfrom graft.rules import rule\n"
                                             "@rule\ndef square(x): return x * x\n"
                                             "@square.replacement\ndef _(x): return torch.square(x)\n"},
                                            pipeline.adapter);
    if (!rules) return 1;
    std::atomic<int> right = 0;
    const auto work = [&] {
        for (int round = 0; round < 20; ++round) {
            const std::string head = concat("import torch\ndef f", round, "(a):\n    return ");
            right += pipeline.run(head + "a * a\n", *rules) == head + "torch.square(a)\n" ? 1 : 0;
        }
    };
    {
        const std::array<std::jthread, 4> threads{std::jthread{work}, std::jthread{work}, std::jthread{work},
                                                  std::jthread{work}};
    }
    return right == 80 ? 0 : 1;
}
