#pragma once

// Finds the convolutions and norms that can be folded, and the fewest branches that must be fixed for that.

#include <graft/graft.hpp>
#include <graft/live/reached_memory.hpp>
#include <graft/live/view/view.hpp>

namespace graft::live {

struct Folding {
    struct Pair {
        nb::handle conv;
        nb::handle norm;
        /// Empty if it can be folded.
        std::string obstacle;
    };

    std::vector<Pair> pairs;
    Objects folded;
    std::map<view::Site, view::Decision> decisions;
    std::vector<nb::handle> unreadable{};
    /// Folded norms whose place must hold unfolded copies, and the code that is to use those.
    Objects spared{};
    std::map<view::Site, view::Patch> redirections{};
};

class ConvBn {
public:
    ConvBn(Library& library, nb::handle root)
        : viewer(library, root),
          framework_(*library.framework),
          convolutions_(framework_.facts.attr("convolutions")),
          norms_(framework_.facts.attr("norms")) {}

    view::Viewer viewer;

    Folding run() {
        Folding first = search();
        // A method such as `forward_intermediates` may need the value between two layers that `forward` only chains.
        const auto spare = [&](auto wanted) {
            spared_.clear();
            for (const Folding::Pair& pair : first.pairs) {
                const std::string name = pair.obstacle.empty() || !wanted(pair) ? "" : name_beside(pair);
                if (name.empty()) continue;
                spared_[pair.conv.ptr()] = name + ".unfolded_conv";
                spared_[pair.norm.ptr()] = name + ".unfolded_norm";
            }
            return !spared_.empty();
        };
        const auto can_fold = [&](const Folding::Pair& pair) {
            return obstacle({pair.conv.ptr(), pair.norm.ptr()}).empty();
        };
        if (!nb::cast<bool>(framework_.facts.attr("keeps_unfolded")) || !spare(can_fold)) return first;
        const Objects gained = search().folded;
        if (!spare([&](const Folding::Pair& pair) { return gained.contains(pair.norm.ptr()); })) return first;
        Folding second = search();
        for (const auto& [layer, path] : spared_) {
            if (!entry(norms_, nb::handle{layer}.type())) continue;
            if (!second.folded.contains(layer)) return first;
            second.spared.insert(layer);
        }
        return second;
    }

private:
    /// The norm's attribute, if one layer alone holds the two.
    std::string name_beside(const Folding::Pair& pair) {
        if (places_.empty()) {
            for (const auto& [layer, path] : viewer.layers) {
                for (const auto [name, child] : framework_.children(layer))
                    places_[child.ptr()].emplace_back(layer, name);
            }
        }
        std::string found;
        std::set<PyObject*> holders;
        for (const nb::handle child : {pair.conv, pair.norm}) {
            for (const auto& [holder, name] : places_[child.ptr()]) {
                holders.insert(holder.ptr());
                if (child.is(pair.norm) && PyUnicode_IsIdentifier(name.ptr()) == 1) found = text_of(name);
            }
        }
        return holders.size() == 1 ? found : "";
    }

    /// Its decisions are those that the folds depend on.
    Folding search() {
        Folding plain = attempt(view::Viewer::decides_nothing);
        std::set<view::Site> fixed;
        for (const auto& [site, decision] : plain.decisions) {
            if (!decision.varies) fixed.insert(site);
        }
        const auto is_left = [&](const auto& each) {
            return entry(norms_, each.first.type()) && !plain.folded.contains(each.first.ptr());
        };
        plain.decisions.clear();
        if (fixed.empty() || std::none_of(viewer.layers.begin(), viewer.layers.end(), is_left)) return plain;

        // A test that varies only in an arm that another test cuts off is given up too.
        Folding best;
        do {
            best = attempt([&](const view::Site& site) { return fixed.contains(site); });
        } while (std::erase_if(fixed, [&](const view::Site& site) {
                     return !best.decisions.contains(site) || best.decisions[site].varies;
                 }) > 0);
        if (best.folded.size() <= plain.folded.size()) return plain;
        const std::vector<view::Site> all{fixed.begin(), fixed.end()};
        release(all, fixed, best);
        std::erase_if(best.decisions, [&](const auto& each) { return !fixed.contains(each.first); });
        return best;
    }

    /// Leaves as many of `sites` undecided as it can without losing a fold.
    void release(std::span<const view::Site> sites, std::set<view::Site>& fixed, Folding& best) {
        std::set<view::Site> fewer = fixed;
        for (const view::Site& site : sites) fewer.erase(site);
        Folding tried = attempt([&](const view::Site& site) { return fewer.contains(site); });
        const auto holds = [&](const view::Site& site) {
            return tried.decisions.contains(site) && !tried.decisions[site].varies;
        };
        if (tried.folded.size() >= best.folded.size() && std::all_of(fewer.begin(), fewer.end(), holds)) {
            fixed = std::move(fewer);
            best = std::move(tried);
        } else if (sites.size() > 1) {
            release(sites.first(sites.size() / 2), fixed, best);
            release(sites.subspan(sites.size() / 2), fixed, best);
        }
    }

    Folding attempt(const std::function<bool(const view::Site&)>& may_decide) {
        return match(*viewer.view(may_decide, spared_));
    }

    Folding match(view::View& view) {
        using namespace view;
        static constexpr Capture<"conv"> conv;
        static constexpr Capture<"norm"> norm;
        static constexpr auto fold =
            rule<"conv_bn">(op<Norm>(op<Conv>(captures::x).as(conv)).as(norm)).to([](const auto& m, auto& edit) {
                return edit.add(Folded{{}, m[conv].layer, m[norm].layer}, m[captures::x]);
            });
        view::Tree& tree = view.tree;
        or_raise(rewrite(tree, rules(fold)));

        // Layers are replaced, not calls: so every call of both must have been folded, and with the same partner.
        std::vector<std::pair<PyObject*, PyObject*>> candidates;
        std::unordered_map<PyObject*, std::string_view> spoilt;
        std::unordered_map<PyObject*, PyObject*> partners;
        constexpr std::string_view shared = "a layer is also called apart from the other";
        for (const NodeId node : all_nodes(tree)) {
            if (is<Folded>(tree, node)) {
                const Folded& pair = tree.fields<Folded>(node);
                candidates.emplace_back(pair.conv, pair.norm);
                for (const auto& [one, other] : {std::pair{pair.conv, pair.norm}, std::pair{pair.norm, pair.conv}}) {
                    if (partners.try_emplace(one, other).first->second != other) spoilt.emplace(one, shared);
                }
            } else if (is<Conv>(tree, node)) {
                spoilt.emplace(tree.fields<Conv>(node).layer, shared);
            } else if (is<Norm>(tree, node)) {
                const NodeId operand = tree.producer(tree.operand(node, 0));
                const bool follows = is<Conv>(tree, operand);
                if (follows) candidates.emplace_back(tree.fields<Conv>(operand).layer, tree.fields<Norm>(node).layer);
                spoilt.emplace(tree.fields<Norm>(node).layer,
                               follows ? "the convolution's result is also used elsewhere" : shared);
            }
        }
        for (PyObject* const layer : view.blocked) spoilt.emplace(layer, "other code uses a layer, or its weights");

        Folding result{
            .pairs = {}, .folded = {}, .decisions = std::move(view.decisions), .unreadable = view.unreadable};
        result.redirections = std::move(view.redirections);
        std::set<std::pair<PyObject*, PyObject*>> seen;
        for (const auto& pair : candidates) {
            if (!seen.insert(pair).second) continue;
            const auto why = spoilt.find(spoilt.contains(pair.second) ? pair.second : pair.first);
            result.pairs.push_back(
                {pair.first, pair.second, why == spoilt.end() ? obstacle(pair) : std::string{why->second}});
        }
        refuse_reachable(result.pairs, view.loose_data);
        for (const Folding::Pair& pair : result.pairs) {
            if (pair.obstacle.empty()) result.folded.insert(pair.norm.ptr());
        }
        return result;
    }

    /// A fold copies the weights, and so would miss a write to them under another name.
    void refuse_reachable(std::vector<Folding::Pair>& pairs, const Objects& loose_data) const {
        Objects only_reading;
        std::vector<std::pair<Folding::Pair*, nb::handle>> copied;
        for (Folding::Pair& pair : pairs) {
            if (!pair.obstacle.empty()) continue;
            for (const nb::handle each : {pair.conv, pair.norm}) {
                // MindSpore's BatchNorm3d keeps its weights in a child.
                for (const auto& [layer, path] : view::layers_of(framework_, each)) {
                    only_reading.insert(layer.ptr());
                    for (const nb::handle weight : framework_.weights(layer)) copied.emplace_back(&pair, weight);
                }
            }
        }
        if (copied.empty()) return;
        ReachedMemory memory{framework_};
        for (PyObject* const object : loose_data) memory.reach(object);
        for (const auto& [layer, path] : viewer.layers) {
            if (only_reading.contains(layer.ptr())) continue;
            for (const nb::handle weight : framework_.weights(layer)) memory.reach(weight);
        }
        for (const auto& [pair, weight] : copied) {
            if (memory.includes(weight)) pair->obstacle = "other code can reach a layer's weights";
        }
    }

    const std::string& obstacle(std::pair<PyObject*, PyObject*> pair) {
        const auto [known, is_new] = obstacles_.try_emplace(pair);
        const nb::handle conv = pair.first;
        const nb::handle norm = pair.second;
        if (!is_new) return known->second;
        if (framework_.is_intercepted(conv) || framework_.is_intercepted(norm))
            return known->second = "a layer has a hook";
        if (shadows_method(conv) || shadows_method(norm)) return known->second = "a layer has a method of its own";
        if (!entry(convolutions_, conv.type()).equal(entry(norms_, norm.type())))
            return known->second = "the layers have different numbers of dimensions";
        return known->second = text_of(framework_.facts.attr("obstacle")(conv, norm));
    }

    const Framework& framework_;
    nb::object convolutions_;
    nb::object norms_;
    /// For each layer, what holds it and under which name.
    std::unordered_map<PyObject*, std::vector<std::pair<nb::handle, nb::handle>>> places_;
    std::unordered_map<PyObject*, std::string> spared_;
    std::map<std::pair<PyObject*, PyObject*>, std::string> obstacles_;
};

}  // namespace graft::live
