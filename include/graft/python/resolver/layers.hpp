#pragma once

// The classes of the frameworks that networks are built from.

#include <graft/python/resolver/names.hpp>

namespace graft::py {

inline bool is_network_base(std::string_view path) {
    return (is_under(path, "torch.nn") && last_part(path) == "Module") ||
           (is_under(path, "mindspore.nn") && last_part(path) == "Cell");
}

/// Whether calling this dotted name makes a layer, whether or not the table has it.
inline bool is_layer_class(std::string_view path) {
    const std::string_view name = last_part(path);
    const bool holds_tensors = name.find("Parameter") != name.npos || name.find("Buffer") != name.npos;
    return (is_under(path, "torch.nn") || is_under(path, "mindspore.nn")) && name[0] >= 'A' && name[0] <= 'Z' &&
           !holds_tensors;
}

inline Meaning::Container container_of(std::string_view path) {
    const std::string_view name = is_layer_class(path) ? last_part(path) : std::string_view{};
    if (name == "Sequential" || name == "SequentialCell") return Meaning::Container::sequence;
    if (name == "ModuleList" || name == "CellList") return Meaning::Container::list;
    return name == "ModuleDict" || name == "CellDict" ? Meaning::Container::dictionary : Meaning::Container::none;
}

}  // namespace graft::py
