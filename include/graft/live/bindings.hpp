#pragma once

// What the Python package needs to give each layer a tree, and to build a new network.

#include <nanobind/stl/string.h>

#include <graft/live/copy.hpp>
#include <graft/live/trees.hpp>
#include <graft/python/resolver/static_resolver.hpp>

namespace graft::live {

template <class... Frameworks>
void bind_networks(nb::module_ module) {
    const auto construct = [](Library* library, nb::object facts, nb::object source_of) {
        const std::string name{text_of(facts.attr("name"))};
        Library::Table table = &py::spellings_of<>;
        ((table = Frameworks::framework().package == name ? &py::spellings_of<Frameworks> : table), ...);
        new (library) Library{std::move(facts), std::move(source_of), table};
    };
    const auto text = [](Library& library, nb::handle method) {
        const Result<Definition>& definition = definition_of(library, method);
        if (!definition) throw nb::value_error(definition.error().message.c_str());
        return *definition->source.text;
    };
    const auto copy = [](Library& library, nb::handle root, nb::dict classes, const nb::dict& substitutes) {
        Copier copier{*library.framework, std::move(classes), substitutes};
        copier.run(root);
        nb::dict copies;
        for (const auto& [old, made] : copier.layers) copies[checked(PyLong_FromVoidPtr(old.ptr()))] = made;
        return copies;
    };
    nb::class_<Library>(module, "Library").def("__init__", construct).def("text", text).def("copy", copy);
    module.def(
        "undecorated",
        [](nb::handle callable, nb::handle name) {
            const nb::handle found = undecorated(callable, name);
            return found ? nb::borrow(found) : nb::none();
        },
        nb::arg().none(), nb::arg());
}

}  // namespace graft::live
