#pragma once

#include <graft/tool/front_end.hpp>
#include <graft/tool/pipeline_engine.hpp>

namespace graft {

/// The whole of a tool like graft-opt, for the adapter and the emitter of a Pipeline, and the rules that `--rules`
/// chooses from. `More` are further emitters, which `--emit` chooses by their `name`, and a reader of rule files.
/// Folders are searched for the adapter's `extension`.
template <class P, class... More>
int opt_main(int argc, char** argv, Rulebook<typename P::Document> known, P pipeline = {}) {
    tool::PipelineEngine<P> engine{std::move(known), std::move(pipeline)};
    (engine.add(More{}), ...);
    return opt_main(argc, argv, engine);
}

}  // namespace graft
