#include <graft/anf/forms.hpp>
#include <graft/frameworks/mindspore.hpp>
#include <graft/frameworks/torch.hpp>
#include <graft/python/emit/forms.hpp>
#include <graft/python/python.hpp>
#include <graft/python/rule_files/rule_files.hpp>
#include <graft/tool/pipeline_engine.hpp>

using namespace graft;

Rulebook<py::Module> all_packs();

/// It lasts until the process ends, which frees its memory faster than destructors would.
tool::Engine& python_engine() {
    using Source = Pipeline<py::Adapter<py::StaticResolver<Torch, MindSpore>>, py::SourceEmitter>;
    static auto* const engine = new tool::PipelineEngine<Source>{all_packs()};
    engine->add(py::Forms{});
    engine->add(anf::Forms{});
    engine->add(py::RuleFiles{});
    for (const char* rule : {"torch.conv_bn", "mindspore.conv_bn"})
        engine->withhold({rule, "folds weights, so it needs a live network: use graft.optimize in Python"});
    return *engine;
}
