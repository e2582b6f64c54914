// Whatever parses has a valid graph before and after rewriting, every form can be written, and Python parses again.

#include <graft/anf/forms.hpp>

#include "checks.hpp"

using namespace fuzz;

Rulebook<py::Module> all_packs();

namespace {

/// As graft-opt does it for one of many files: surveyed, then read again with bodies skipped.
Result<std::string> rewritten_on_demand(Source pipeline, const Rulebook<py::Module>& rules, const std::string& bytes) {
    GRAFT_LET(first, pipeline.adapter.read({{}, bytes}));
    const auto summary = std::make_shared<const decltype(pipeline.adapter)::Summary>(pipeline.adapter.summarise(first));
    pipeline.adapter.learn(std::vector{summary});
    GRAFT_LET(module, pipeline.adapter.read_again({{}, bytes}, *summary, pipeline.adapter.sieve(rules.demand())));
    GRAFT_TRY(pipeline.transform(module, rules, {}));
    return pipeline.emit(module);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    static const Source pipeline;
    static const Rulebook<py::Module> packs = all_packs();
    const std::string bytes{data, size};
    Result<py::Module> module = pipeline.read({{}, bytes});
    if (!module) return -1;
    require(verify(*module));
    require(rewrite(*module, packs, {.explain = true}));
    require(verify(*module));

    const Result<std::string> source = pipeline.emit(*module);
    require_python(source, *module);
    require_python(py::FlatEmitter{}.emit(*module), *module);
    require_python(anf::PythonEmitter<>{}.emit(*module), *module);
    require(TableEmitter<py::Labels>{}.emit(*module));
    require(DotEmitter<py::Labels>{}.emit(*module));
    require(anf::TextEmitter<>{}.emit(*module));
    require(anf::GraphvizEmitter<>{}.emit(*module));
    GRAFT_ASSERT(rewritten_on_demand(pipeline, packs, bytes).value_or("") == source.value_or(""),
                 "skipping what no rule needs changed the result");
    return 0;
}
