#pragma once

#include <graft/live/live_names.hpp>
#include <graft/python/adapter/adapter.hpp>

namespace graft::live {

/// `method` is a `graft._network.Method`.
inline const Result<Definition>& definition_of(Library& library, nb::handle method) {
    return library.sources.definition(method.attr("function"), !method.attr("owner").is_none());
}

/// The graph of a parsed text, with its names as they are for the method's own layer.
inline py::Module tree_of(Library& library, nb::handle method, py::Source source) {
    const nb::object function = method.attr("function");
    py::Module tree{std::string{text_of(function.attr("__code__").attr("co_filename"))}, std::move(source)};
    tree.names =
        std::make_shared<LiveNames>(library, tree.source, function, method.attr("layer"), method.attr("fields"));
    py::lower(tree, nullptr);
    return tree;
}

/// A tree of one layer's method. Layers of one class share its syntax, but not what its names mean.
inline Result<py::Module> tree_of(Library& library, nb::handle method) {
    const Result<Definition>& definition = definition_of(library, method);
    GRAFT_TRY(definition);
    return tree_of(library, method, definition->source);
}

/// The same from an edited text.
inline Result<py::Module> tree_of(Library& library, nb::handle method, std::string text) {
    GRAFT_LET(source, py::parse(std::move(text)));
    return tree_of(library, method, std::move(source));
}

}  // namespace graft::live
