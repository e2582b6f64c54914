#include <graft/live/fold_bindings.hpp>

void bind_folding(nanobind::module_ part) { graft::live::bind_folding(std::move(part)); }
