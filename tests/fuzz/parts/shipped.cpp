// Apart from the targets, since the packs take longest to compile and change least.

#include <graft/frameworks/shipped.hpp>

graft::Rulebook<graft::py::Module> all_packs() { return graft::shipped_rules(); }
