#pragma once

// The core: trees, patterns, rules and pipelines. The range-v3 views are in <graft/tree/views.hpp>.

#include <graft/io/pipeline.hpp>
#include <graft/pattern/op.hpp>
#include <graft/rewrite/driver.hpp>
#include <graft/rewrite/rulebook.hpp>
#include <graft/tree/symbol_tree.hpp>
