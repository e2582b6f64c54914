#pragma once

#include <graft/live/view/values.hpp>
#include <graft/python/syntax/operators.hpp>
#include <optional>

namespace graft::live::view {

/// Python's operators and built-in functions, on known values. Only those of built-in classes are ever run.
/// An operation that gives nothing has not been understood, and the caller lets its operands escape.
class Operations : public Tracker {
protected:
    using Tracker::Tracker;
    using Maybe = std::optional<Value>;

    Value boolean(bool truth, Basis basis) { return {Is::object, basis, 0, truth ? Py_True : Py_False}; }
    Maybe computed(PyObject* result, Basis basis) {
        if (result == nullptr) return PyErr_Clear(), Maybe{};
        return known(nb::steal(result), basis);
    }
    [[nodiscard]] bool inherits(nb::handle layer, const char* method) const {
        const Member member = class_member(layer.type(), nb::str{method});
        return !member.value || framework_.provides(member.owner);
    }

    std::optional<bool> truth(const Value& value) {
        if (value.is_scalar()) return PyObject_IsTrue(value.object.ptr()) != 0;
        if (!is_layer(value) || class_member(value.object.type(), nb::str{"__bool__"}).value) return {};
        if (!class_member(value.object.type(), nb::str{"__len__"}).value) return true;
        const std::optional<Values> all = elements(value);
        return all ? std::optional{!all->empty()} : std::nullopt;
    }

    /// The keys and the values of a dictionary of layers, or a layer's children.
    std::optional<std::pair<Values, Values>> items(const Value& value) {
        if (value.is != Is::object) return {};
        const bool plain = PyDict_CheckExact(value.object.ptr());
        if (!plain && !is_layer(value)) return {};
        std::pair<Values, Values> all;
        const nb::dict store = plain ? nb::borrow<nb::dict>(value.object) : framework_.children(value.object);
        for (const nb::handle key : nb::handle{store}) {
            all.first.push_back(known(key));
            all.second.push_back(plain ? changeable(entry(store, key)) : known(entry(store, key)));
        }
        return plain && !holds_layers(all.second) ? std::nullopt : std::optional{std::move(all)};
    }

    std::optional<Values> elements(const Value& value) {
        // Code that was handed a list or an iterator may have changed it.
        if (value.is == Is::sequence && !groups_[value.index].escaped) return groups_[value.index].values;
        if (value.is != Is::object) return {};
        if (PyList_CheckExact(value.object.ptr()) || PyTuple_CheckExact(value.object.ptr())) {
            Values all;
            const bool is_tuple = PyTuple_CheckExact(value.object.ptr());
            for (const nb::handle each : value.object)
                all.push_back(is_tuple ? known(each, is_scalar(each) ? value.basis : Basis::code) : changeable(each));
            return is_tuple || holds_layers(all) ? std::optional{std::move(all)} : std::nullopt;
        }
        const bool is_list = is_any(value.object, containers_);
        if (!is_list && !is_any(value.object, dictionaries_)) return {};
        for (const char* method : {"__iter__", "__getitem__", "__len__"}) {
            if (!inherits(value.object, method)) return {};
        }
        return is_list ? items(value)->second : items(value)->first;
    }

    Maybe subscript(const Value& object, const Value& index) {
        if (index.is != Is::object) return {};
        if (PyUnicode_CheckExact(index.object.ptr())) {
            const auto all = is_layer(object) && !inherits(object.object, "__getitem__") ? std::nullopt : items(object);
            for (std::size_t at = 0; all && at < all->first.size(); ++at) {
                const nb::handle key = all->first[at].object;
                if (PyUnicode_CheckExact(key.ptr()) && key.equal(index.object)) return all->second[at];
            }
            return {};
        }
        const std::optional<Values> all = elements(object);
        if (!all || !PyLong_CheckExact(index.object.ptr())) return {};
        const Py_ssize_t at = PyNumber_AsSsize_t(index.object.ptr(), nullptr);
        if (at < -std::ssize(*all) || at >= std::ssize(*all)) return {};
        const Value& element = (*all)[static_cast<std::size_t>(at < 0 ? at + std::ssize(*all) : at)];
        return element.is_scalar() ? element.relying_on(index.basis) : element;
    }

    Maybe binary(py::Operator op, const Value& left, const Value& right) {
        using Op = py::Operator;
        if (left.is != Is::object || right.is != Is::object) return {};
        PyObject* const a = left.object.ptr();
        PyObject* const b = right.object.ptr();
        const Basis basis = std::max(left.basis, right.basis);
        if ((op == Op::is || op == Op::is_not) && (a == Py_None || b == Py_None || PyBool_Check(b)))
            return boolean((a == b) == (op == Op::is), basis);
        if (is_enumerator(left.object) && left.object.type().is(right.object.type())) {
            if (op == Op::equal || op == Op::is) return boolean(a == b, basis);
            if (op == Op::not_equal || op == Op::is_not) return boolean(a != b, basis);
        }
        if (!left.is_scalar() || !right.is_scalar()) return {};
        switch (op) {
            case Op::add: return computed(PyNumber_Add(a, b), basis);
            case Op::sub: return computed(PyNumber_Subtract(a, b), basis);
            case Op::mul:
                return PyNumber_Check(a) && PyNumber_Check(b) ? computed(PyNumber_Multiply(a, b), basis) : Maybe{};
            case Op::floor_div: return computed(PyNumber_FloorDivide(a, b), basis);
            case Op::mod: return computed(PyNumber_Remainder(a, b), basis);
            case Op::equal: return computed(PyObject_RichCompare(a, b, Py_EQ), basis);
            case Op::not_equal: return computed(PyObject_RichCompare(a, b, Py_NE), basis);
            case Op::less: return computed(PyObject_RichCompare(a, b, Py_LT), basis);
            case Op::less_equal: return computed(PyObject_RichCompare(a, b, Py_LE), basis);
            case Op::greater: return computed(PyObject_RichCompare(a, b, Py_GT), basis);
            case Op::greater_equal: return computed(PyObject_RichCompare(a, b, Py_GE), basis);
            default: return {};
        }
    }

    Maybe unary(py::Operator op, const Value& operand) {
        if (op == py::Operator::minus && operand.is_scalar())
            return computed(PyNumber_Negative(operand.object.ptr()), operand.basis);
        const std::optional<bool> known_truth = op == py::Operator::logical_not ? truth(operand) : std::nullopt;
        return known_truth ? boolean(!*known_truth, operand.basis) : Maybe{};
    }

    /// A method of the framework's own that only lists what a layer holds.
    Maybe listing(std::string_view name, const Value& layer) {
        if (name == "parameters" || name == "get_parameters") return Value{Is::weights, Basis::code, 0, layer.object};
        const auto all = items(layer);
        if (!all) return {};
        if (is_any(layer.object, dictionaries_)) {
            if (name == "keys" || name == "values")
                return group(Is::sequence, name == "keys" ? all->first : all->second);
            if (name == "items") return zipped({all->first, all->second});
        }
        if (name != "children" && name != "cells" && name != "named_children") return {};
        // These give each layer once.
        Values names;
        Values layers;
        Objects seen;
        for (std::size_t at = 0; at < all->first.size(); ++at) {
            if (!is_layer(all->second[at]) || !seen.insert(all->second[at].object.ptr()).second) continue;
            names.push_back(all->first[at]);
            layers.push_back(all->second[at]);
        }
        return as_iterator(name == "named_children" ? zipped({names, layers}) : group(Is::sequence, layers));
    }

    Maybe builtin(std::string_view name, const Values& arguments) {
        if (arguments.empty()) return {};
        const Value& first = arguments[0];
        if (name == "next" && first.is == Is::weights) return first;
        if (name == "str" && arguments.size() == 1 && first.is_scalar())
            return computed(PyObject_Str(first.object.ptr()), first.basis);
        if (name == "range") return range(arguments);
        if (name == "isinstance" && arguments.size() == 2 && is_layer(first)) return is_instance(first, arguments[1]);
        if (name != "len" && name != "list" && name != "tuple" && name != "reversed" && name != "enumerate" &&
            name != "zip")
            return {};
        std::vector<Values> lists;
        for (const Value& each : arguments) {
            std::optional<Values> all = elements(each);
            if (!all || (name != "zip" && arguments.size() > 1)) return {};
            lists.push_back(std::move(*all));
        }
        if (name == "len")
            return known(nb::int_{lists[0].size()}, first.is == Is::sequence ? first.basis : Basis::code);
        if (name == "list" && !holds_layers(lists[0])) return {};
        if (name == "list" || name == "tuple") return group(Is::sequence, lists[0]);
        if (name == "reversed") return as_iterator(group(Is::sequence, {lists[0].rbegin(), lists[0].rend()}));
        if (name == "enumerate") {
            lists.insert(lists.begin(), Values{});
            for (std::size_t at = 0; at < lists[1].size(); ++at) lists[0].push_back(known(nb::int_{at}));
        }
        return as_iterator(zipped(lists));
    }

private:
    /// A member of an Enum, which equals no other.
    static bool is_enumerator(nb::handle object) {
        const auto member = [&](const char* name) { return class_member(object.type(), nb::str{name}).value; };
        return member("_member_map_") && !is_function(member("__eq__")) && !is_function(member("__ne__"));
    }

    /// A number beside the layers of a list or a dictionary may change as the network runs.
    Value changeable(nb::handle element) { return is_scalar(element) ? Value{} : known(element); }

    /// Any other list or dictionary is data, which may change as the network runs.
    [[nodiscard]] bool holds_layers(const Values& all) const {
        const auto layer = [&](const Value& each) { return is_layer(each); };
        return std::ranges::any_of(all, [&](const Value& each) {
            return each.is == Is::sequence ? std::ranges::any_of(groups_[each.index].values, layer) : layer(each);
        });
    }

    Value zipped(const std::vector<Values>& lists) {
        Values rows;
        const auto has = [&](const Values& list) { return rows.size() < list.size(); };
        while (std::all_of(lists.begin(), lists.end(), has)) {
            Values row;
            for (const Values& list : lists) row.push_back(list[rows.size()]);
            rows.push_back(group(Is::sequence, std::move(row)));
        }
        return group(Is::sequence, std::move(rows));
    }

    Maybe range(const Values& arguments) {
        nb::list bounds;
        for (const Value& each : arguments) {
            if (!each.is_scalar()) return {};
            bounds.append(each.object);
        }
        const Maybe made =
            computed(PyObject_CallObject(reinterpret_cast<PyObject*>(&PyRange_Type), nb::tuple{bounds}.ptr()), {});
        if (!made) return {};
        Values all;
        for (const nb::handle each : made->object) {
            if (all.size() == 1024) return {};
            all.push_back(known(each));
        }
        return group(Is::sequence, std::move(all), Basis::setting);
    }

    /// Nothing if folding the layer would change the answer.
    Maybe is_instance(const Value& layer, const Value& classes) {
        bool before = false;
        bool after = false;
        for (const Value& each : elements(classes).value_or(Values{classes})) {
            if (each.is != Is::object || !PyType_CheckExact(each.object.ptr())) return {};
            before |= derives(layer.object.type(), each.object);
            after |= derives(framework_.facts.attr("placeholder"), each.object);
        }
        return before != after && entry(norms_, layer.object.type()) ? Maybe{} : boolean(before, layer.basis);
    }
};

}  // namespace graft::live::view
