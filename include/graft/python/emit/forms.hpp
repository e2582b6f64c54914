#pragma once

#include <graft/io/dot_emitter.hpp>
#include <graft/io/pipeline.hpp>
#include <graft/io/table_emitter.hpp>
#include <graft/python/emit/flat/flat_emitter.hpp>
#include <graft/python/emit/labels.hpp>

namespace graft::py {

/// The forms that show a module's graph.
using Forms = Emitters<FlatEmitter, TableEmitter<Labels>, DotEmitter<Labels>>;

}  // namespace graft::py
