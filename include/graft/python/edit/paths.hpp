#pragma once

// What a path such as `self.blocks[0].conv` stands for in a method, by the module's resolver.

#include <charconv>
#include <graft/python/adapter/module.hpp>
#include <graft/python/edit/record.hpp>
#include <graft/python/resolver/survey.hpp>

namespace graft::py::edit {

/// `owner` is the function's class, if it has one.
inline const Meaning* meaning_of(const Module& module, std::string_view path, AstId function, AstId owner) {
    Names& names = *module.names;
    const Source& source = module.source;
    const AstId self = owner ? self_parameter(source, function) : AstId{};
    const Meaning* meaning = nullptr;
    bool is_first = true;
    for (std::string_view part : split(path, '.')) {
        const std::string_view name = part.substr(0, part.find_first_of("[("));
        if (!std::exchange(is_first, false)) {
            meaning = names.member(*meaning, name);
        } else {
            meaning = self && name == source.name_of(source.ast.child(self, 0))
                          ? names.self(source.ast[owner].span.begin)
                          : names.global(name);
        }
        for (part.remove_prefix(name.size()); meaning != nullptr && !part.empty();) {
            std::ptrdiff_t index = 0;
            const char* end = std::from_chars(part.data() + 1, part.data() + part.size(), index).ptr;
            meaning = part[0] == '[' && end > part.data() + 1 && *end == ']' ? child_at(*meaning, index) : nullptr;
            part.remove_prefix(std::min(part.find(']'), part.size() - 1) + 1);
        }
        if (meaning == nullptr) break;
    }
    return meaning;
}

inline NodeType type_of(const Module& module, std::string_view path, AstId function, AstId owner) {
    const bool is_built = path.ends_with("()");
    const Meaning* meaning = meaning_of(module, path.substr(0, path.size() - (is_built ? 2 : 0)), function, owner);
    if (meaning == nullptr || meaning->is != (is_built ? Meaning::Is::named : Meaning::Is::instance))
        return NodeType::unknown;
    if (is_under(meaning->path, "mindspore.ops")) return NodeType::call_primitive;
    if (is_built) return NodeType::unknown;
    if (meaning->container != Meaning::Container::none) return NodeType::cell_container;
    return meaning->entry ? NodeType::tree : NodeType::call_cell;
}

}  // namespace graft::py::edit
