#pragma once

#include <graft/live/framework.hpp>

namespace graft::live {

/// Copies layers and the containers that they hold, and shares all else, weights above all. Whatever referred to a
/// layer refers to its copy.
class Copier {
public:
    /// Both dictionaries are by `id` of a layer: the class of its copy, and an object that takes its place as it is.
    Copier(const Framework& framework, nb::dict classes, const nb::dict& substitutes)
        : framework_(framework),
          classes_(std::move(classes)),
          blank_(framework.facts.attr("blank")),
          unshared_(nb::object{framework.facts.attr("unshared")}),
          rebound_(nb::object{framework.facts.attr("rebound")}) {
        for (const auto [address, substitute] : substitutes)
            copies_.emplace(static_cast<PyObject*>(PyLong_AsVoidPtr(address.ptr())), nb::borrow(substitute));
    }

    /// Each layer that was copied, with its copy.
    std::vector<std::pair<nb::handle, nb::handle>> layers;

    nb::object run(nb::handle root) {
        nb::object result = copy(root);
        for (; filled_ < layers.size(); ++filled_) fill(layers[filled_].first, layers[filled_].second);
        return result;
    }

private:
    void fill(nb::handle layer, nb::handle blank) {
        const nb::object old = dict_of(layer);
        const auto fresh = nb::borrow<nb::dict>(dict_of(blank));
        const nb::object initial = checked(PyDict_Copy(fresh.ptr()));
        for (const auto [name, value] : nb::borrow<nb::dict>(old)) fresh[name] = copy(value);
        for (const nb::handle name : unshared_) {
            if (const nb::handle own = entry(initial, name)) {
                fresh[name] = own;
            } else if (entry(fresh, name)) {
                nb::del(fresh[name]);
            }
        }
    }

    nb::object copy(nb::handle value) {
        PyObject* const it = value.ptr();
        if (is_scalar(value)) return nb::borrow(value);
        // Most are empty dictionaries of hooks, which only their layer holds.
        if (Py_REFCNT(it) == 1 && PyODict_CheckExact(it) && PyDict_GET_SIZE(it) == 0) return checked(PyODict_New());
        if (const auto known = copies_.find(it); known != copies_.end()) return known->second;
        const Nesting nesting{depth_};
        if (PyDict_CheckExact(it) || PyODict_CheckExact(it)) return copy_dictionary(value);
        if (PyList_CheckExact(it)) return extended(nb::borrow<nb::list>(remember(value, nb::list{})), value);
        if (PyTuple_CheckExact(it)) return nb::tuple{extended({}, value)};
        if (PySet_CheckExact(it)) return remember(value, checked(PySet_New(extended({}, value).ptr())));
        if (PyMethod_Check(it)) return copy_method(value);
        if (framework_.is_layer(value)) return copy_layer(value);
        const nb::handle rebind = entry(rebound_, value.type());
        if (!rebind) return nb::borrow(value);
        return remember(
            value, rebind(value, nb::cpp_function([this](nb::handle part) { return copy(part); }, nb::arg().none())));
    }

    nb::object remember(nb::handle old, nb::object made) {
        kept_.push_back(nb::borrow(old));
        return copies_[old.ptr()] = std::move(made);
    }

    nb::list extended(nb::list list, nb::handle elements) {
        for (const nb::handle each : elements) list.append(copy(each));
        return list;
    }

    nb::object copy_dictionary(nb::handle old) {
        nb::object made = remember(old, checked(PyDict_CheckExact(old.ptr()) ? PyDict_New() : PyODict_New()));
        // An OrderedDict has an order of its own.
        for (const nb::handle key : old) made[copy(key)] = copy(nb::object{old[key]});
        return made;
    }

    nb::object copy_layer(nb::handle layer) {
        const nb::handle given = entry(classes_, checked(PyLong_FromVoidPtr(layer.ptr())));
        nb::object blank = blank_(given ? given : layer.type());
        if (blank.is_none()) return nb::borrow(layer);
        layers.emplace_back(layer, blank);
        return remember(layer, std::move(blank));
    }

    /// A method of a layer becomes the copy's, edits included.
    nb::object copy_method(nb::handle method) {
        const nb::handle layer = PyMethod_GET_SELF(method.ptr());
        if (!framework_.is_layer(layer)) return nb::borrow(method);
        const nb::object made = copy(layer);
        nb::handle function = PyMethod_GET_FUNCTION(method.ptr());
        const nb::object name = nb::getattr(function, "__name__", nb::none());
        if (class_member(layer.type(), name).value.is(function) && derives(made.type(), layer.type()))
            function = class_member(made.type(), name).value;
        return checked(PyMethod_New(function.ptr(), made.ptr()));
    }

    const Framework& framework_;
    nb::dict classes_;
    nb::object blank_;
    nb::tuple unshared_;
    nb::object rebound_;
    std::unordered_map<PyObject*, nb::object> copies_;
    std::vector<nb::object> kept_;
    std::size_t filled_ = 0;
    int depth_ = 0;
};

}  // namespace graft::live
