#pragma once

// Python source as a tree: the adapter, the static resolver, the pattern words and the source emitter.

#include <graft/graft.hpp>
#include <graft/python/adapter/adapter.hpp>
#include <graft/python/emit/source_emitter.hpp>
#include <graft/python/resolver/static_resolver.hpp>
#include <graft/python/words/access.hpp>
#include <graft/python/words/call.hpp>
