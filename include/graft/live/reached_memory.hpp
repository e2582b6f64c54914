#pragma once

#include <nanobind/stl/pair.h>

#include <algorithm>
#include <graft/live/changes.hpp>
#include <graft/live/framework.hpp>
#include <map>

namespace graft::live {

/// The memory of the tensors and arrays that some objects lead to. Views and tied weights meet here, whatever their
/// names.
class ReachedMemory {
public:
    explicit ReachedMemory(const Framework& framework)
        : framework_(framework), memory_(framework.facts.attr("memory")) {}

    /// Adds all that code could get at from `root`, short of a module or the methods of a class.
    void reach(nb::handle root) {
        for (visit(root); searched_ < found_.size(); ++searched_) {
            const nb::handle object = found_[searched_];
            if (framework_.is_tensor(object)) {
                add(extent_of_tensor(object));
                // One of a derived class may wrap others.
                visit(dict_of(object));
            } else if (is_function(object)) {
                visit_function(object);
            } else if (PyType_Check(object.ptr())) {
                visit_class(object);
            } else if (!PyModule_Check(object.ptr())) {
                if (PyObject_CheckBuffer(object.ptr()) != 0) add(extent_of_array(object));
                visit_referents(object);
            }
        }
    }

    [[nodiscard]] bool includes(nb::handle tensor) const {
        if (seen_.contains(tensor.ptr())) return true;
        if (extents_.empty()) return false;
        const auto [begin, end] = extent_of_tensor(tensor);
        const auto next = extents_.upper_bound(begin);
        return begin != end && next != extents_.end() && next->second < end;
    }

private:
    using Extent = std::pair<std::uintptr_t, std::uintptr_t>;

    void visit(nb::handle object) {
        if (object && !is_scalar(object) && seen_.insert(object.ptr()).second) found_.push_back(nb::borrow(object));
    }

    void visit_function(nb::handle function) {
        if (framework_.provides(function)) return;
        visit(PyFunction_GET_CLOSURE(function.ptr()));
        for (const nb::handle each : defaults_of(function)) visit(each);
        visit_globals(PyFunction_GET_CODE(function.ptr()), PyFunction_GET_GLOBALS(function.ptr()));
    }

    void visit_globals(nb::handle code, nb::handle globals) {
        for (const nb::handle name : nb::tuple{code.attr("co_names")}) visit(entry(globals, name));
        for (const nb::handle constant : nb::tuple{code.attr("co_consts")}) {
            if (PyCode_Check(constant.ptr())) visit_globals(constant, globals);
        }
    }

    void visit_class(nb::handle type) {
        if (PyType_HasFeature(as_type(type), Py_TPFLAGS_HEAPTYPE) == 0 || framework_.provides(type)) return;
        visit(as_type(type)->tp_bases);
        for (const auto [name, value] : nb::borrow<nb::dict>(as_type(type)->tp_dict)) {
            if (Py_TYPE(value.ptr())->tp_descr_get == nullptr) visit(value);
        }
    }

    void visit_referents(nb::handle object) {
        const auto each = [](PyObject* referent, void* self) {
            static_cast<ReachedMemory*>(self)->visit(referent);
            return 0;
        };
        if (PyObject_IS_GC(object.ptr()) != 0) Py_TYPE(object.ptr())->tp_traverse(object.ptr(), each, this);
    }

    [[nodiscard]] Extent extent_of_tensor(nb::handle tensor) const { return nb::cast<Extent>(memory_(tensor)); }

    static Extent extent_of_array(nb::handle array) {
        Py_buffer buffer;
        if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_STRIDES) != 0) return PyErr_Clear(), Extent{};
        const auto first = reinterpret_cast<std::uintptr_t>(buffer.buf);
        Extent extent{first, first + static_cast<std::uintptr_t>(buffer.strides ? buffer.itemsize : buffer.len)};
        for (int axis = 0; buffer.strides != nullptr && axis < buffer.ndim; ++axis) {
            const Py_ssize_t span = (buffer.shape[axis] - 1) * buffer.strides[axis];
            (span < 0 ? extent.first : extent.second) += static_cast<std::uintptr_t>(span);
        }
        if (buffer.len == 0) extent = {};
        PyBuffer_Release(&buffer);
        return extent;
    }

    void add(Extent extent) {
        auto [begin, end] = extent;
        if (begin == end) return;
        for (auto met = extents_.lower_bound(begin); met != extents_.end() && met->second <= end;) {
            begin = std::min(begin, met->second);
            end = std::max(end, met->first);
            met = extents_.erase(met);
        }
        extents_.emplace(end, begin);
    }

    const Framework& framework_;
    nb::object memory_;
    Objects seen_;
    std::vector<nb::object> found_;
    std::size_t searched_ = 0;
    /// From the end of each to its beginning. No two touch.
    std::map<std::uintptr_t, std::uintptr_t> extents_;
};

}  // namespace graft::live
