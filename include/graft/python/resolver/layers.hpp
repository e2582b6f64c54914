#pragma once

// What a dotted name is to the networks of its framework.

#include <graft/python/resolver/names.hpp>
#include <graft/python/syntax/characters.hpp>

namespace graft::py {

/// The framework's classes of layers, if calling this name makes one, whether or not the table has it.
inline const Framework::Layers* layers_with(const Spellings& table, std::string_view path) {
    const Framework* framework = table.framework_of(path);
    if (framework == nullptr || !is_under(path, framework->layers.module)) return nullptr;
    const std::string_view name = last_part(path);
    const bool holds_tensors = name.find("Parameter") != name.npos || name.find("Buffer") != name.npos;
    return is_capitalised(name) && !holds_tensors ? &framework->layers : nullptr;
}

inline bool is_network_base(const Spellings& table, std::string_view path) {
    const Framework::Layers* layers = layers_with(table, path);
    return layers != nullptr && last_part(path) == layers->base;
}

inline Meaning::Container container_of(const Spellings& table, std::string_view path) {
    const Framework::Layers* layers = layers_with(table, path);
    if (layers == nullptr) return Meaning::Container::none;
    if (last_part(path) == layers->sequence) return Meaning::Container::sequence;
    if (last_part(path) == layers->list) return Meaning::Container::list;
    return last_part(path) == layers->dictionary ? Meaning::Container::dictionary : Meaning::Container::none;
}

}  // namespace graft::py
