#include <nanobind/nanobind.h>

#define GRAFT_PART(name) void bind_##name(nanobind::module_ part);
#include "parts.inc"
#undef GRAFT_PART

NB_MODULE(_core, core) {
#define GRAFT_PART(name) bind_##name(core.def_submodule(#name));
#include "parts.inc"
}
