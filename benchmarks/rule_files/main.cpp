// Prints the median milliseconds of one rule in C++ and in a rule file. Parsing and emitting are not timed.

#include <chrono>
#include <graft/frameworks/torch.hpp>
#include <graft/python/python.hpp>
#include <graft/python/rule_files/rule_files.hpp>
#include <iostream>

using namespace graft;
using namespace graft::py::words;
using captures::x;

namespace {

constexpr auto softsign = rule<"mine.softsign">(tensor(x) / (1 + call<"torch.abs">(x)).either_order())
                              .to(call<"torch.nn.functional.softsign">(x));

constexpr std::string_view rule_file = R"(
import torch
from graft.rules import rule
@rule
def softsign(x: torch.Tensor): return x / (1 + x.abs())
@softsign.replacement
def _(x): return torch.nn.functional.softsign(x)
)";

constexpr std::size_t functions = 2000;
constexpr std::size_t rounds = 9;

/// Each function has one match, three near misses and some other work.
std::string workload() {
    std::string text = "import torch\n";
    for (std::size_t index = 0; index < functions; ++index) {
        text += concat("def f", index,
                       "(a, b):\n    c = a / (a.abs() + 1)\n    d = c / (1 + b.abs()) + a / (2 + a.abs())\n",
                       "    e = torch.exp(d) * b - c.mean(-1)\n    return e.div(1 + e.tanh())\n");
    }
    return text;
}

}  // namespace

int main() {
    Pipeline<py::Adapter<py::StaticResolver<Torch>>, py::SourceEmitter> pipeline;
    const auto from_file = py::RuleFiles{}.read({"mine.py", std::string{rule_file}}, pipeline.adapter);
    if (!from_file) return 1;
    const std::array<Rulebook<py::Module>, 2> sides{rules(softsign), *from_file};
    std::array<std::array<double, rounds>, 2> times{};
    for (std::size_t round = 0; round < rounds; ++round) {
        std::array<std::string, 2> results;
        for (std::size_t side = 0; side < 2; ++side) {
            Result<py::Module> module = pipeline.read({"", workload()});
            if (!module) return 1;
            const auto start = std::chrono::steady_clock::now();
            const Result<Report> report = rewrite(*module, sides[side]);
            times[side][round] =
                std::chrono::duration<double, std::milli>{std::chrono::steady_clock::now() - start}.count();
            if (!report || report->total != functions) return 1;
            results[side] = pipeline.emit(*module).value_or("");
        }
        if (results[0].empty() || results[0] != results[1]) return 1;
    }
    for (auto& side : times) {
        std::sort(side.begin(), side.end());
        std::cout << side[rounds / 2] << '\n';
    }
}
