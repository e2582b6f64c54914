#pragma once

// Looks at Python objects without running any code of theirs.

#include <nanobind/nanobind.h>

#include <array>
#include <graft/support/result.hpp>
#include <vector>

namespace graft::live {

namespace nb = nanobind;

template <class T>
T or_raise(Result<T> result) {
    if (!result) {
        const std::string& message = result.error().message;
        const Position at = result.error().position;
        throw nb::value_error(
            (at.line == 0 ? message : concat("line ", at.line, ':', at.column, ": ", message)).c_str());
    }
    if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// Takes over the result of a call to CPython.
inline nb::object checked(PyObject* result) {
    if (result == nullptr) throw nb::python_error();
    return nb::steal(result);
}

/// Counts one level of a search through data while it lasts. Python's own limit is no guard: MindSpore raises it.
class Nesting {
public:
    explicit Nesting(int& depth) : depth_(depth) {
        if (depth_ == deepest) throw nb::value_error("a layer's attributes are nested too deeply");
        ++depth_;
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth_; }

private:
    static constexpr int deepest = 2000;
    int& depth_;
};

inline nb::str to_str(std::string_view text) { return nb::str{text.data(), text.size()}; }

/// It lasts as long as the string. Empty for anything else.
inline std::string_view text_of(nb::handle string) {
    Py_ssize_t size = 0;
    const char* text = string && PyUnicode_Check(string.ptr()) ? PyUnicode_AsUTF8AndSize(string.ptr(), &size) : "";
    if (text == nullptr) throw nb::python_error();
    return {text, static_cast<std::size_t>(size)};
}

/// Null if there is no such key, or no dictionary.
inline nb::handle entry(nb::handle dictionary, nb::handle key) {
    return dictionary && PyDict_Check(dictionary.ptr()) ? PyDict_GetItem(dictionary.ptr(), key.ptr()) : nullptr;
}

/// An object's own attributes, or null.
inline nb::object dict_of(nb::handle object) {
    PyObject* found = PyObject_GenericGetDict(object.ptr(), nullptr);
    if (found == nullptr) PyErr_Clear();
    return nb::steal(found);
}

inline PyTypeObject* as_type(nb::handle type) { return reinterpret_cast<PyTypeObject*>(type.ptr()); }
inline bool derives(nb::handle type, nb::handle base) { return PyType_IsSubtype(as_type(type), as_type(base)) != 0; }
inline bool is_function(nb::handle object) { return object && PyFunction_Check(object.ptr()); }

/// The attributes and globals that a Python function names.
inline nb::object names_in(nb::handle function) { return nb::getattr(PyFunction_GET_CODE(function.ptr()), "co_names"); }

/// The tuple and the dictionary of a Python function's default arguments. Either may be null.
inline std::array<nb::handle, 2> defaults_of(nb::handle function) {
    return {PyFunction_GET_DEFAULTS(function.ptr()), PyFunction_GET_KW_DEFAULTS(function.ptr())};
}

/// None, a truth value, a number or a string, of exactly a built-in class.
inline bool is_scalar(nb::handle object) {
    PyObject* const it = object.ptr();
    return it == Py_None || PyBool_Check(it) || PyLong_CheckExact(it) || PyFloat_CheckExact(it) ||
           PyUnicode_CheckExact(it);
}

struct Member {
    nb::handle value{};
    /// The class that defines it; null for an object's own.
    nb::handle owner{};
};

/// What a class or its bases define. With `after`, only the classes that `super(after, ...)` looks at.
inline Member class_member(nb::handle type, nb::handle name, nb::handle after = {}) {
    for (const nb::handle each : nb::borrow<nb::tuple>(as_type(type)->tp_mro)) {
        if (after) {
            if (each.is(after)) after = {};
        } else if (const nb::handle found = entry(as_type(each)->tp_dict, name)) {
            return {found, each};
        }
    }
    return {};
}

/// Whether an attribute of the object itself takes the place of a method of its class.
inline bool shadows_method(nb::handle object) {
    const nb::object own = dict_of(object);
    if (!own) return false;
    for (const auto [name, value] : nb::borrow<nb::dict>(own)) {
        if (PyCallable_Check(value.ptr()) != 0 && is_function(class_member(object.type(), name).value)) return true;
    }
    return false;
}

/// The value of a function's free variable, or else of its global or the built-in.
inline nb::handle variable_of(nb::handle function, nb::handle name) {
    if (PyObject* closure = PyFunction_GET_CLOSURE(function.ptr())) {
        Py_ssize_t index = 0;
        const nb::object names = nb::getattr(PyFunction_GET_CODE(function.ptr()), "co_freevars");
        for (const nb::handle each : names) {
            if (each.equal(name)) return PyCell_GET(PyTuple_GET_ITEM(closure, index));
            ++index;
        }
    }
    const nb::handle global = entry(PyFunction_GET_GLOBALS(function.ptr()), name);
    return global ? global : entry(PyEval_GetBuiltins(), name);
}

/// A module that has been imported already.
inline nb::handle loaded_module(std::string_view name) { return entry(PyImport_GetModuleDict(), to_str(name)); }

/// The Python functions that a decorated definition of `name` consists of, from the outside in.
inline std::vector<nb::handle> wrapped_functions(nb::handle callable, nb::handle name) {
    const nb::str wrapped{"__wrapped__"};
    const auto inside = [&](nb::handle outer) -> nb::handle {
        if (const nb::handle declared = entry(dict_of(outer), wrapped)) return declared;
        PyObject* closure = is_function(outer) ? PyFunction_GET_CLOSURE(outer.ptr()) : nullptr;
        if (closure == nullptr || nb::getattr(PyFunction_GET_CODE(outer.ptr()), "co_name").equal(name)) return {};
        // A decorator that does not use functools.wraps holds the function, or another wrapper, in its closure.
        nb::handle wrapper;
        for (const nb::handle cell : nb::borrow<nb::tuple>(closure)) {
            const nb::handle held = PyCell_GET(cell.ptr());
            if (!is_function(held) || held.is(outer)) continue;
            if (held.attr("__name__").equal(name)) return held;
            if (PyFunction_GET_CLOSURE(held.ptr()) != nullptr) wrapper = held;
        }
        return wrapper;
    };
    std::vector<nb::handle> all;
    for (int depth = 0; depth <= 32 && callable; ++depth, callable = inside(callable)) {
        if (is_function(callable)) all.push_back(callable);
    }
    return all;
}

/// The function that was defined as `name`, under its decorators. Null if there is no Python function.
inline nb::handle undecorated(nb::handle callable, nb::handle name) {
    nb::handle found = is_function(callable) ? callable : nb::handle{};
    for (const nb::handle each : wrapped_functions(callable, name)) {
        if (nb::getattr(PyFunction_GET_CODE(each.ptr()), "co_name").equal(name)) found = each;
    }
    return found;
}

}  // namespace graft::live
