// Whatever parses has a valid graph before and after rewriting, every form can be written, and Python parses again.

#include <cstdio>
#include <graft/frameworks/torch_rules.hpp>
#include <graft/python/emit/forms.hpp>

using namespace graft;

namespace {

using Source = Pipeline<py::Adapter<py::StaticResolver<Torch>>, py::SourceEmitter>;
constexpr auto some_rules = rules(torch::silu, torch::rms_norm);

template <class T>
void require(const Result<T>& result) {
    if (result) return;
    std::fprintf(stderr, "%s\n", result.error().describe("input").c_str());
    std::abort();
}

/// As graft-opt does it for one of many files: surveyed, then read again with bodies skipped.
Result<std::string> rewritten_on_demand(Source pipeline, const py::Module& first, const std::string& bytes) {
    const auto summary = std::make_shared<const decltype(pipeline.adapter)::Summary>(pipeline.adapter.summarise(first));
    pipeline.adapter.learn(std::vector{summary});
    GRAFT_LET(module, pipeline.adapter.read_again({{}, bytes}, *summary, some_rules.demand()));
    GRAFT_TRY(pipeline.transform(module, some_rules, {}));
    return pipeline.emit(module);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    static const Source pipeline;
    const std::string bytes{data, size};
    Result<py::Module> module = pipeline.read({{}, bytes});
    if (!module) return -1;
    require(verify(*module));
    require(rewrite(*module, some_rules));
    require(verify(*module));

    // An encoding may not hold the text, and the flat form may pass a limit of nesting.
    const Result<std::string> source = pipeline.emit(*module);
    if (module->source.encoding.empty()) require(source);
    if (source) require(py::parse(*source));
    const Result<std::string> flat = py::FlatEmitter{}.emit(*module);
    if (!flat && flat.error().message.find("too many") == std::string::npos) require(flat);
    require(TableEmitter<py::Labels>{}.emit(*module));
    require(DotEmitter<py::Labels>{}.emit(*module));
    GRAFT_ASSERT(rewritten_on_demand(pipeline, *module, bytes).value_or("") == source.value_or(""),
                 "skipping what no rule needs changed the result");
    return 0;
}
