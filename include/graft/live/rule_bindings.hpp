#pragma once

// Source rules on live networks. An extension of your own offers its rules to `graft.optimize` with `export_rules`.

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <graft/live/trees.hpp>
#include <graft/python/python.hpp>

namespace graft::live {

using Rules = Rulebook<py::Module>;

/// Extensions that were built with different layouts of a rule must not exchange them.
inline constexpr const char* rules_capsule = "graft.rules 0.1";

/// An object that `graft.optimize` takes among its `rules`.
inline nb::capsule export_rules(const Rules& rules) {
    return {new Rules{rules}, rules_capsule, [](void* held) noexcept { delete static_cast<Rules*>(held); }};
}

inline const Rules& imported_rules(nb::handle capsule) {
    if (PyCapsule_IsValid(capsule.ptr(), rules_capsule) == 0)
        throw nb::type_error(
            "a rule must be a name, a rule file, or C++ rules that were built for this version of graft");
    return *static_cast<const Rules*>(PyCapsule_GetPointer(capsule.ptr(), rules_capsule));
}

/// The method's new text or None, and a (rule, line, reason) for each rewrite and refusal. A rewrite has no reason.
inline nb::tuple rewrite_method(Library& library, nb::handle method, nb::handle rules) {
    const nb::object code = method.attr("code");
    py::Module tree =
        or_raise(code.is_none() ? tree_of(library, method) : tree_of(library, method, std::string{text_of(code)}));
    const Report report = or_raise(rewrite(tree, imported_rules(rules), {.record = true}));
    const Lines lines = tree.lines();
    const auto line_of = [&, shift = definition_of(library, method)->line_shift](Span span) {
        return lines.locate(span.begin).line + shift;
    };
    nb::list events;
    for (const Rewrite& each : report.rewrites) events.append(nb::make_tuple(each.rule, line_of(each.span), ""));
    for (const Refusal& each : report.refusals)
        events.append(nb::make_tuple(each.rule, line_of(each.span), each.message));
    if (report.total == 0) return nb::make_tuple(nb::none(), events);
    return nb::make_tuple(or_raise(py::SourceEmitter{}.emit(tree)), events);
}

/// `read_file` turns an Input into rules, and may add to the table.
template <class ReadFile>
void bind_rules(nb::module_ module, const Rules& shipped, ReadFile read_file) {
    module.def("named", [shipped](const std::vector<std::string>& names) {
        return export_rules(or_raise(shipped.select(names)));
    });
    module.def("read", [read_file](Library& library, const std::string& path, const nb::bytes& bytes) {
        Result<Rules> rules = read_file(Input{path, std::string{bytes.c_str(), bytes.size()}}, library.spellings());
        if (!rules) throw nb::value_error(rules.error().describe(path).c_str());
        return export_rules(*rules);
    });
    module.def("joined", [](const nb::list& books) {
        std::vector<Rules::Entry> all;
        for (const nb::handle book : books) {
            for (const Rules::Entry& entry : imported_rules(book).entries()) all.push_back(entry);
        }
        return export_rules(Rules{std::move(all)});
    });
    module.def("rewrite_method", &rewrite_method);
}

}  // namespace graft::live
