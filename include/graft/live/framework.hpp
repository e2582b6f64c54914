#pragma once

#include <graft/live/objects.hpp>
#include <unordered_map>
#include <vector>

namespace graft::live {

/// What reading an attribute gives.
struct Found : Member {
    enum class Is : std::uint8_t { missing, unknown, value, method, property };
    Is is = Is::missing;
};

/// How a framework lays its layers out. `facts` is a `graft._framework.Framework`.
class Framework {
public:
    explicit Framework(nb::object given)
        : facts(std::move(given)),
          name(facts.attr("name")),
          entry_name(facts.attr("entry")),
          base(facts.attr("base")),
          tensor_(facts.attr("tensor")),
          stores_(nb::object{facts.attr("stores")}),
          hooks_(nb::object{facts.attr("hooks")}) {}

    nb::object facts;
    nb::object name;
    nb::object entry_name;
    nb::object base;

    [[nodiscard]] bool is_layer(nb::handle object) const { return derives(object.type(), base); }
    [[nodiscard]] bool is_tensor(nb::handle object) const { return derives(object.type(), tensor_); }

    /// Whether the framework itself defines a class or a function.
    [[nodiscard]] bool provides(nb::handle definition) const {
        const nb::object module = nb::getattr(definition, module_, nb::none());
        return is_under(text_of(module), text_of(name));
    }

    /// A layer's children by name. Some may be None.
    [[nodiscard]] nb::dict children(nb::handle layer) const {
        const nb::handle found = entry(dict_of(layer), stores_[0]);
        return found && PyDict_Check(found.ptr()) ? nb::borrow<nb::dict>(found) : nb::dict{};
    }

    /// A layer's own parameters and buffers.
    [[nodiscard]] std::vector<nb::handle> weights(nb::handle layer) const {
        std::vector<nb::handle> all;
        const nb::object own = dict_of(layer);
        for (const nb::handle name : stores_) {
            const nb::handle store = entry(own, name);
            if (!store || !PyDict_Check(store.ptr())) continue;
            for (const auto [key, value] : nb::borrow<nb::dict>(store)) {
                if (is_tensor(value)) all.push_back(value);
            }
        }
        return all;
    }

    /// Whether calling a layer does more than its class's entry method, or something else.
    [[nodiscard]] bool is_intercepted(nb::handle layer) const {
        const nb::object own = dict_of(layer);
        for (const nb::handle each : hooks_) {
            const nb::handle hooks = entry(own, each);
            if (hooks && PyObject_IsTrue(hooks.ptr()) != 0) return true;
        }
        return entry(own, entry_name) || !class_member(layer.type(), call_).owner.is(base);
    }

    [[nodiscard]] nb::list hooks_of(nb::handle layer) const {
        nb::list all;
        for (const nb::handle each : hooks_) {
            const nb::handle hooks = entry(dict_of(layer), each);
            if (hooks && PyDict_Check(hooks.ptr())) all.extend(nb::borrow<nb::dict>(hooks).values());
        }
        return all;
    }

    /// Python's own search, up to where it would run code.
    [[nodiscard]] Found attribute(nb::handle object, nb::handle key) const {
        using Is = Found::Is;
        if (PyType_Check(object.ptr())) {
            const nb::handle enumerator = entry(class_member(object, nb::str{"_member_map_"}).value, key);
            return enumerator ? Found{{enumerator}, Is::value} : of_class(class_member(object, key), Is::value);
        }
        if (is_function(class_member(object.type(), getattribute_).value)) return {{}, Is::unknown};
        const Member inherited = class_member(object.type(), key);
        if (inherited.value && Py_TYPE(inherited.value.ptr())->tp_descr_set != nullptr)
            return of_class(inherited, Is::method);
        const nb::object own = dict_of(object);
        if (const nb::handle value = entry(own, key)) return {{value}, Is::value};
        if (inherited.value) return of_class(inherited, Is::method);
        const Member fallback = class_member(object.type(), getattr_);
        if (!fallback.value) return {{}, PyModule_Check(object.ptr()) ? Is::unknown : Is::missing};
        if (!fallback.owner.is(base)) return {{}, Is::unknown};
        for (const nb::handle store : stores_) {
            if (const nb::handle value = entry(entry(own, store), key)) return {{value}, Is::value};
        }
        return {};
    }

    /// `function` is what a plain function becomes.
    static Found of_class(Member member, Found::Is function) {
        using Is = Found::Is;
        if (!member.value) return {{}, Is::unknown};
        PyTypeObject* const type = Py_TYPE(member.value.ptr());
        if (type == &PyFunction_Type) return {member, function};
        if (type == &PyStaticMethod_Type) return {{member.value.attr("__func__").ptr(), member.owner}, Is::value};
        if (type == &PyProperty_Type && function == Is::method)
            return {{member.value.attr("fget").ptr(), member.owner}, Is::property};
        return {member, type->tp_descr_get == nullptr ? Is::value : Is::unknown};
    }

private:
    nb::object tensor_;
    /// The dictionaries that a layer keeps attributes in; its children's is the first.
    nb::tuple stores_;
    nb::tuple hooks_;
    nb::str module_{"__module__"};
    nb::str call_{"__call__"};
    nb::str getattr_{"__getattr__"};
    nb::str getattribute_{"__getattribute__"};
};

}  // namespace graft::live
