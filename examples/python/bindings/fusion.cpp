#include <graft/frameworks/shipped.hpp>
#include <graft/live/rule_bindings.hpp>
#include <graft/python/rule_files/rule_files.hpp>

void bind_fusion(nanobind::module_ part) {
    graft::live::bind_rules(std::move(part), graft::shipped_rules(), &graft::py::read_rule_file);
}
