#pragma once

// The core: trees, patterns, rules and pipelines. The range-v3 views are in <graft/tree/views.hpp>.

#include <graft/io/pipeline.hpp>
#include <graft/pattern/associative.hpp>
#include <graft/pattern/constant.hpp>
#include <graft/pattern/either.hpp>
#include <graft/pattern/find.hpp>
#include <graft/pattern/op.hpp>
#include <graft/pattern/repeat.hpp>
#include <graft/pattern/roots.hpp>
#include <graft/rewrite/cleanup.hpp>
#include <graft/rewrite/outline.hpp>
#include <graft/rewrite/rewrite.hpp>
#include <graft/rewrite/runtime_rule.hpp>
#include <graft/tree/symbol_tree.hpp>
#include <graft/tree/transaction.hpp>
