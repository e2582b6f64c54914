#include <graft/frameworks/shipped.hpp>

graft::Rulebook<graft::py::Module> all_packs() { return graft::shipped_rules(); }
