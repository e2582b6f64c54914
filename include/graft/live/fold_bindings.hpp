#pragma once

#include <nanobind/stl/string.h>

#include <graft/live/conv_bn.hpp>

namespace graft::live {

/// What `graft.optimize` needs to fold a network: the pairs, the methods with branches fixed, and unreadable layers.
inline nb::tuple plan_folding(Library& library, nb::handle root) {
    ConvBn search{library, root};
    const Folding folding = search.run();
    std::unordered_map<PyObject*, const std::string*> paths;
    for (const auto& [layer, path] : search.viewer.layers) paths.emplace(layer.ptr(), &path);
    const auto path_of = [&](nb::handle layer) {
        return paths.contains(layer.ptr()) ? to_str(*paths[layer.ptr()]) : nb::str{""};
    };

    nb::list pairs;
    for (const Folding::Pair& each : folding.pairs)
        pairs.append(nb::make_tuple(each.conv, each.norm, path_of(each.conv), path_of(each.norm), each.obstacle,
                                    folding.spared.contains(each.norm.ptr())));

    std::map<view::Site, view::Patch> patches = folding.redirections;
    for (const auto& [site, decision] : folding.decisions)
        patches[site] = {decision.owner, decision.name, decision.outcome ? "True" : "False"};
    std::map<std::pair<const view::Body*, PyObject*>, std::vector<view::Site>> methods;
    for (const auto& [site, patch] : patches) methods[{site.body, site.layer}].push_back(site);
    nb::list fixes;
    for (auto& [method, sites] : methods) {
        const Definition& definition = *method.first->definition;
        const py::Source& source = definition.source;
        const auto span = [&](const view::Site& site) { return source.ast[site.syntax].span; };
        std::sort(sites.begin(), sites.end(), [&](const auto& a, const auto& b) {
            return std::pair{span(a).begin, span(b).end} < std::pair{span(b).begin, span(a).end};
        });
        const Lines lines{*source.text};
        std::string text;
        std::uint32_t done = 0;
        nb::list tests;
        for (const view::Site& site : sites) {
            if (span(site).begin < done) continue;
            text += Span{std::exchange(done, span(site).end), span(site).begin}.in(*source.text);
            text += concat(py::is_name_byte(text.back()) ? " " : "", patches[site].text,
                           py::is_name_byte((*source.text)[done]) ? " " : "");
            if (!folding.decisions.contains(site)) continue;
            const bool outcome = folding.decisions.at(site).outcome;
            tests.append(nb::make_tuple(to_str(source.text_of(site.syntax)), outcome, definition.file,
                                        lines.locate(span(site).begin).line + definition.line_shift));
        }
        const view::Patch& first = patches[sites[0]];
        fixes.append(nb::make_tuple(nb::handle{method.second}, path_of(method.second), first.owner, first.name,
                                    text + source.text->substr(done), tests));
    }

    nb::list unreadable;
    for (const nb::handle layer : folding.unreadable) {
        if (!library.framework->children(layer).empty()) unreadable.append(path_of(layer));
    }
    return nb::make_tuple(pairs, fixes, unreadable);
}

inline void bind_folding(nb::module_ module) {
    module.def("plan_folding", &plan_folding);
    module.def("find_changes", [](Library& library, nb::handle root) { view::Viewer{library, root}.view(); });
}

}  // namespace graft::live
