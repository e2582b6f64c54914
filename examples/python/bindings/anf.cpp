#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>

#include <graft/anf/find.hpp>
#include <graft/anf/forms.hpp>
#include <graft/live/objects.hpp>

namespace {

namespace nb = nanobind;
using namespace graft;
using live::or_raise;

struct Source {
    py::Module module;
};

NodeId root(const anf::Module& module) { return module.first(module.body()); }

anf::Module lower(const Source& source, std::string_view name, std::uint32_t line, std::string_view scope) {
    anf::Module module =
        anf::lower(source.module, std::array{or_raise(anf::find_function(source.module, name, line))}, scope);
    if (!module.refusals.empty()) throw nb::value_error(module.refusals[0].message.c_str());
    or_raise(anf::verify(module));
    return module;
}

nb::list nodes(const anf::Module& module) {
    const Lines lines = module.lines();
    nb::list rows;
    for (const NodeId node : all_nodes(module)) {
        nb::list operands;
        for (std::size_t index = 0; index < module.operand_count(node); ++index)
            operands.append(module.source_of(node, index).index);
        const anf::Origin origin = module.origins[node];
        const Position at = lines.locate(origin.span.begin);
        rows.append(nb::make_tuple(node.index, info_of(module, node).name, anf::details(module, node),
                                   nb::tuple(operands), module.owner(module.block_of(node)).index,
                                   module.symbols[origin.name], module.symbols[origin.scope], at.line, at.column));
    }
    return rows;
}

/// `choose` gives, for a parameter's name, the free variable to apply to it, or an empty string.
void wrap_parameters(anf::Module& module, const nb::callable& choose) {
    anf::wrap_parameters(module, root(module), [&](Place place, NodeId parameter) {
        const auto wrapper = nb::cast<std::string>(choose(module.symbols[module.origins[parameter].name]));
        return wrapper.empty() ? value_of(parameter)
                               : anf::apply_named(module, place, wrapper, parameter, anf::Space::closure);
    });
}

}  // namespace

void bind_anf(nb::module_ part) {
    part.def("runtime", [](std::string_view name) { return anf::runtime(name); });
    nb::class_<Source>(part, "Source")
        .def("__init__",
             [](Source* self, std::string bytes) { new (self) Source{or_raise(anf::read({{}, std::move(bytes)}))}; })
        .def_prop_ro("runtime_name", [](const Source& self) { return anf::runtime_name(self.module.source.symbols); })
        .def("lower", lower);
    nb::class_<anf::Module>(part, "Graph")
        .def("nodes", nodes)
        .def("wrap_parameters", wrap_parameters)
        .def("set_flag", [](anf::Module& self, const std::string& name,
                            AttributeValue value) { self.annotate(root(self)).attributes[name] = std::move(value); })
        .def("text", [](const anf::Module& self) { return anf::to_text(self); })
        .def("dot", [](const anf::Module& self) { return or_raise(anf::to_dot(self)); })
        .def("definition",
             [](const anf::Module& self, std::string runtime, std::string_view name, const std::string& indentation) {
                 return anf::Definitions{self, std::move(runtime)}.bare(root(self), name, indentation);
             });
}
