#include <nanobind/nanobind.h>

void bind_live(nanobind::module_ part) { part.doc() = "Live networks."; }
