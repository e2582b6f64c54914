#pragma once

#include <graft/live/view/walker.hpp>

namespace graft::live::view {

/// Every layer of a network once, with its first path.
inline std::vector<std::pair<nb::handle, std::string>> layers_of(const Framework& framework, nb::handle root) {
    std::vector<std::pair<nb::handle, std::string>> all{{root, ""}};
    Objects seen{root.ptr()};
    for (std::size_t next = 0; next < all.size(); ++next) {
        for (const auto [name, child] : framework.children(all[next].first)) {
            if (framework.is_layer(child) && seen.insert(child.ptr()).second)
                all.emplace_back(child, concat(all[next].second, next == 0 ? "" : ".", text_of(name)));
        }
    }
    return all;
}

/// All the ways in which a network's layers can come to be called.
class View final : public Walker {
public:
    View(const Framework& framework, Bodies& bodies, std::function<bool(const Site&)> may_decide)
        : Walker(framework, bodies, std::move(may_decide)) {}

    /// The root comes first, and each layer before its children.
    void build(std::span<const std::pair<nb::handle, std::string>> layers) {
        for (const auto& [layer, path] : layers) {
            if (!is_foldable(layer) && !entered.contains(layer.ptr())) escape(call_layer(layer, {}), true);
            if (!is_foldable(layer) && framework_.is_intercepted(layer)) follow_interceptors(layer);
            settle();
        }
        // What the other methods assign, as a setter does, is not assigned while the network runs.
        const auto while_running = changes.assigned;
        calls_only_ = true;
        for (const auto& [layer, path] : layers) {
            for (const Method& method : methods_of(layer.type())) {
                if (!inlined.contains({layer.ptr(), method.member.value.ptr()}) && names_foldable(layer, method))
                    escape(call_method(bound(layer, method.member), {.open = true}));
                changes.assigned = while_running;
            }
        }
    }

private:
    struct Method {
        Member member;
        nb::object names;
        /// Such as `__getitem__`, which runs without being named.
        bool is_special;
    };

    /// Special methods that make, copy or show a layer, and those that `attribute` allows for.
    static bool is_housekeeping(std::string_view name) {
        static const std::set<std::string_view> all{"__init__",      "__post_init__",    "__del__",      "__copy__",
                                                    "__deepcopy__",  "__getstate__",     "__setstate__", "__reduce__",
                                                    "__reduce_ex__", "__repr__",         "__str__",      "__dir__",
                                                    "__getattr__",   "__getattribute__", "__setattr__",  "__delattr__"};
        return all.contains(name);
    }

    void loosen(nb::handle layer, const Member& method) {
        if (!tried_.contains({layer.ptr(), method.value.ptr()})) loose_methods_.push_back(bound(layer, method));
    }

    /// Hooks and a class's own `__call__` are handed the layer, and so can use what it holds.
    void follow_interceptors(nb::handle layer) {
        for (const nb::handle hook : framework_.hooks_of(layer))
            escape(call(known(hook), {.positional = {known(layer)}, .open = true}), true);
        const Member own = class_member(layer.type(), nb::str{"__call__"});
        if (is_function(own.value) && !framework_.provides(own.owner)) loosen(layer, own);
    }

    /// Follows what has escaped, until nothing more does.
    void settle() {
        for (std::size_t mentions = 0;
             !loose_methods_.empty() || called_ < loose_layers_.size() || mentions != mentioned_.size();) {
            for (const Value& method : std::exchange(loose_methods_, {})) {
                if (tried_.emplace(method.object.ptr(), method.member.ptr()).second)
                    escape(call_method(method, {.open = true}), true);
            }
            while (called_ < loose_layers_.size()) escape(call_layer(loose_layers_[called_++], {}), true);
            mentions = mentioned_.size();
            if (std::exchange(checked_, {mentions, called_}) == std::pair{mentions, called_}) continue;
            for (std::size_t index = 0; index < called_; ++index) reach_into(loose_layers_[index]);
        }
    }

    /// Code that has lost track of a layer may still read its attributes by name, or apply an operator to it.
    void reach_into(nb::handle layer) {
        for (const Method& method : methods_of(layer.type())) {
            if (method.is_special) loosen(layer, method.member);
        }
        for (const std::string& name : mentioned_) {
            const Found found = framework_.attribute(layer, to_str(name));
            if (found.is == Found::Is::value) release(found.value, Reach::call);
            if (found.is == Found::Is::method || found.is == Found::Is::property) {
                if (!found.owner.is(framework_.base)) {
                    loosen(layer, found);
                } else if (name.ends_with("children") || name.ends_with("modules") ||
                           name.find("cells") != std::string::npos) {
                    release(layer, Reach::everything);
                }
            }
        }
    }

    /// The user's own methods, which anyone may call.
    const std::vector<Method>& methods_of(nb::handle type) {
        const auto [known, is_new] = methods_.try_emplace(type.ptr());
        if (!is_new) return known->second;
        for (const nb::handle owner : nb::borrow<nb::tuple>(as_type(type)->tp_mro)) {
            if (framework_.provides(owner) || as_type(owner)->tp_dict == nullptr) continue;
            for (const auto [name, value] : nb::borrow<nb::dict>(as_type(owner)->tp_dict)) {
                if (is_function(value) && !is_housekeeping(text_of(name)) && class_member(type, name).value.is(value))
                    known->second.push_back(
                        {{value, owner}, names_in(undecorated(value, name)), text_of(name).ends_with("__")});
            }
        }
        return known->second;
    }

    [[nodiscard]] bool names_foldable(nb::handle layer, const Method& method) const {
        const nb::dict children = framework_.children(layer);
        return std::any_of(method.names.begin(), method.names.end(), [&](nb::handle name) {
            const nb::handle child = entry(children, name);
            return child && (is_foldable(child) || is_any(child, containers_));
        });
    }

    std::size_t called_ = 0;
    std::pair<std::size_t, std::size_t> checked_;
    std::set<std::pair<PyObject*, PyObject*>> tried_;
    std::unordered_map<PyObject*, std::vector<Method>> methods_;
};

/// Makes views of one network.
class Viewer {
public:
    Viewer(Library& library, nb::handle root)
        : layers(layers_of(*library.framework, root)), library_(library), bodies_(library) {}

    std::vector<std::pair<nb::handle, std::string>> layers;

    /// What the network changes is only known after a walk, and must be known before one: it stays in the library.
    std::unique_ptr<View> view(const std::function<bool(const Site&)>& may_decide = decides_nothing,
                               const std::unordered_map<PyObject*, std::string>& spared = {}) {
        for (;;) {
            auto made = std::make_unique<View>(*library_.framework, bodies_, may_decide);
            made->changes = library_.changes;
            made->spared = spared;
            made->build(layers);
            if (made->changes.size() == library_.changes.size()) return made;
            library_.changes = made->changes;
        }
    }

    static bool decides_nothing(const Site& /*site*/) { return false; }

private:
    Library& library_;
    Bodies bodies_;
};

}  // namespace graft::live::view
