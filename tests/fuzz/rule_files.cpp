// Any bytes give rules or an error with a place, and what the rules make of a source parses again.

#include <graft/python/rule_files/rule_files.hpp>

#include "checks.hpp"

using namespace fuzz;

namespace {

/// Matches in places that ask much of a replacement's text.
constexpr std::array sources{
    R"py(import torch, lib
class C:
    k = (a.exp().log()).T, f"{a.exp() - 2!r:>{-a.tanh() * a}}", [a[1:, ...], *a[b]]
    def f(self, a, *b):
        t = g(a).exp()  # first
        if t.log() ** 2: return(lib.scale(a, 3).exp())if b else a[((1)), 2].sum((*b, 1))
        a *= a.tanh()
        return lambda: ((yield).exp()  # second
                        - 0.5)
)py",
    R"py(from mindspore import ops
async def f(x, abs): await (x / (1 + ops.abs(x))); y = x[..., :2]; y = y.exp(); del y.log()[0]
)py"};

void run(const Source& pipeline, const Rulebook<py::Module>& rules, const std::string& text) {
    Result<py::Module> module = pipeline.read({{}, text});
    require(module);
    const Result<Report> report = rewrite(*module, rules, {.explain = true, .stop_after = 24});
    require(report);
    if (report->total == 0) return;
    require(verify(*module));
    require_python(pipeline.emit(*module), *module);
    require_python(py::FlatEmitter{}.emit(*module), *module);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    static const Source shared;
    const std::string bytes{data, size};
    if (!py::RuleFiles::is_rule_file(bytes)) return -1;
    // Copies share their table, which takes long to make and which only an operation changes.
    Source pipeline = bytes.find("operation") == std::string::npos ? shared : Source{};
    const Result<Rulebook<py::Module>> rules = py::RuleFiles{}.read({"mine.py", bytes}, pipeline.adapter);
    if (!rules) {
        GRAFT_ASSERT(rules.error().position.line > 0, "an error has no place");
        return 0;
    }
    // The file itself spells each of its patterns.
    run(pipeline, *rules, bytes);
    for (const char* source : sources) run(pipeline, *rules, source);
    return 0;
}
