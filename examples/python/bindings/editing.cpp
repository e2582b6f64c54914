#include <graft/live/bind_editing.hpp>

void bind_editing(nanobind::module_ part) { graft::live::bind_editing(std::move(part)); }
