#pragma once

#include <graft/live/library.hpp>
#include <graft/live/view/operations.hpp>
#include <graft/python/adapter/adapter.hpp>
#include <graft/python/resolver/static_resolver.hpp>

namespace graft::live::view {

/// The graph of a function, which all layers share: no name in it has a meaning.
struct Body {
    const Definition* definition;
    py::Module graph;
    BlockId block;
    std::string_view class_name{};

    /// The attribute or the global that a name in it stands for.
    [[nodiscard]] std::string meant_by(Symbol name) const { return py::mangle(class_name, graph.source.symbols[name]); }
};

class Bodies {
public:
    explicit Bodies(Library& library) : library_(library) {}

    /// Null if it has no source, or does not simply run from top to bottom.
    const Body* of(nb::handle function, bool as_method) {
        const auto [known, is_new] = bodies_.try_emplace({PyFunction_GET_CODE(function.ptr()), as_method});
        if (is_new) known->second = lower(function, library_.sources.definition(function, as_method));
        return known->second.get();
    }

private:
    struct Nameless final : py::Names {
        py::Spellings table;
        [[nodiscard]] const py::Spellings& spellings() const override { return table; }
        const py::Meaning* global(std::string_view) override { return nullptr; }
        const py::Meaning* member(const py::Meaning&, std::string_view) override { return nullptr; }
        const py::Meaning* module(std::string_view) override { return nullptr; }
        const py::Meaning* self(std::uint32_t) override { return nullptr; }
        std::span<const std::string_view> identifiers(const py::Operation&) override { return {}; }
    };

    std::unique_ptr<Body> lower(nb::handle function, const Result<Definition>& definition) {
        const nb::handle code = PyFunction_GET_CODE(function.ptr());
        if (!definition ||
            (nb::cast<int>(code.attr("co_flags")) & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR)) != 0)
            return nullptr;
        auto body = std::make_unique<Body>(Body{&*definition, py::Module{definition->file, definition->source}, {}});
        py::Module& graph = body->graph;
        graph.names = names_;
        py::lower(graph, nullptr);
        const py::AstId syntax = function_in(graph.source, text_of(code.attr("co_name")));
        body->class_name = class_in(graph.source);
        for (py::ScopeId scope{1}; scope.index < graph.scopes.size(); ++scope.index) {
            if (graph.scopes[scope].exposed) return nullptr;
            if (graph.scopes[scope].syntax == syntax) body->block = graph.scopes[scope].block;
        }
        return body;
    }

    Library& library_;
    std::shared_ptr<py::Names> names_ = std::make_shared<Nameless>();
    std::map<std::pair<PyObject*, bool>, std::unique_ptr<Body>> bodies_;
};

struct Arguments {
    Values positional{};
    std::vector<std::pair<std::string_view, Value>> keywords{};
    /// There may be others, so no parameter is known to have its default.
    bool open = false;
};

/// A function, as it is about to be inlined.
struct Callee {
    const Body* body = nullptr;
    nb::handle function;
    nb::handle layer;
    nb::handle owner;
    /// The attribute by which its class has it, if its text can be edited.
    nb::object name;
};

/// Attributes and calls: of layers, of helper methods and of functions that are handed a layer.
class Calls : public Operations {
public:
    /// Layers whose entry method was followed, and all methods that were.
    Objects entered;
    std::set<std::pair<PyObject*, PyObject*>> inlined;
    /// Why the code of a layer could not be followed.
    std::vector<nb::handle> unreadable;

    Calls(const Calls&) = delete;
    Calls& operator=(const Calls&) = delete;
    virtual ~Calls() = default;

protected:
    Calls(const Framework& framework, Bodies& bodies) : Operations(framework), bodies_(bodies) {}

    virtual Value run(const Callee& callee, const Arguments& arguments) = 0;

    [[nodiscard]] bool is_outermost() const { return active_.size() == 1; }

    void escape_all(const Arguments& arguments, bool exposed = false) {
        for (const Value& each : arguments.positional) escape(each, exposed);
        for (const auto& each : arguments.keywords) escape(each.second, exposed);
    }

    Value attribute(const Value& object, std::string_view name) {
        if (object.is == Is::weights && (name == "dtype" || name == "device")) return {};
        if (object.is == Is::object && !object.is_scalar() && !framework_.is_tensor(object.object)) {
            const Found found = framework_.attribute(object.object, to_str(name));
            if (const Maybe value = read(object, name, found)) return *value;
            if (PyModule_Check(object.object.ptr())) return {};
            escape(object, true);
        } else if (object.is == Is::super) {
            const Member member = class_member(object.object.type(), to_str(name), object.owner);
            // It leads only to the entry method, and that of an intercepted layer is followed with any arguments.
            if (name == "__call__" && member.owner.is(framework_.base) && framework_.is_intercepted(object.object))
                return {};
            if (is_function(member.value)) return bound(object.object, member);
        }
        mentioned_.emplace(name);
        escape(object, object.is == Is::super);
        return {};
    }

    Value call(const Value& callee, const Arguments& arguments) {
        if (is_layer(callee)) return call_layer(callee.object, arguments);
        if (callee.is == Is::method) return call_method(callee, arguments);
        const bool is_known = callee.is == Is::object;
        if (is_known && arguments.keywords.empty() && !arguments.open) {
            if (const Maybe value = call_builtin(callee.object, arguments.positional)) return *value;
        }
        const bool is_framework = is_known && framework_.provides(callee.object);
        const auto matters = [&](const Value& each) { return each.is != Is::unknown && !each.is_scalar(); };
        const bool is_handed = std::any_of(arguments.positional.begin(), arguments.positional.end(), matters) ||
                               std::any_of(arguments.keywords.begin(), arguments.keywords.end(),
                                           [&](const auto& each) { return matters(each.second); });
        if (is_known && is_handed && !is_framework && is_function(callee.object)) {
            if (const Maybe value = follow({bodies_.of(callee.object, false), callee.object, {}, {}, {}}, arguments))
                return *value;
        }
        escape(callee);
        escape_all(arguments, !is_framework);
        return {};
    }

    Value call_layer(nb::handle layer, Arguments arguments) {
        if (is_foldable(layer)) return call_foldable(layer, arguments);
        entered.insert(layer.ptr());
        const Member member = class_member(layer.type(), framework_.entry_name);
        const bool is_leaf = framework_.children(layer).empty() && !is_any(layer, containers_);
        if (!member.value || member.owner.is(framework_.base) || (is_leaf && framework_.provides(member.owner)))
            return escape_all(arguments), Value{};
        if (entry(dict_of(layer), framework_.entry_name)) release(layer, Reach::fields);
        // Anyone may call a layer, so nothing is concluded from the constants that this call passes.
        const bool intercepted = framework_.is_intercepted(layer);
        const auto forget = [&](Value& each) {
            if (intercepted || each.is_scalar()) escape(std::exchange(each, {}));
        };
        for (Value& each : arguments.positional) forget(each);
        for (auto& each : arguments.keywords) forget(each.second);
        arguments.open = true;
        const Value result = call_method(bound(layer, member), arguments);
        return intercepted ? (escape(result), Value{}) : result;
    }

    Value call_method(const Value& method, Arguments arguments) {
        const nb::handle layer = method.object;
        nb::object name = nb::getattr(method.member, "__name__", nb::none());
        const bool is_library = framework_.provides(method.owner);
        if (is_library && arguments.positional.empty() && arguments.keywords.empty() && !arguments.open) {
            if (const Maybe value = listing(text_of(name), known(layer))) return *value;
        }
        const nb::handle own = as_type(method.owner)->tp_dict;
        if (entry(own, framework_.entry_name).is(method.member)) name = framework_.entry_name;
        const nb::handle function = undecorated(method.member, name);
        const bool is_decorated = !method.member.is(function);
        if (is_decorated) {
            escape_all(std::exchange(arguments, {.open = true}));
            for (const nb::handle wrapper : wrapped_functions(method.member, name)) {
                if (!wrapper.is(function)) escape_named_by(wrapper, layer);
            }
        }
        if (function && !method.owner.is(framework_.base)) {
            Arguments all = arguments;
            all.positional.insert(all.positional.begin(), known(layer));
            const bool is_editable = !is_library && entry(own, name).is(method.member);
            inlined.emplace(layer.ptr(), method.member.ptr());
            const Callee callee{bodies_.of(function, true), function, layer, method.owner,
                                is_editable ? name : nb::object{}};
            if (const Maybe result = follow(callee, all)) return is_decorated ? (escape(*result), Value{}) : *result;
        }
        escape_all(arguments, true);
        if (!calls_only_ && !method.owner.is(framework_.base)) unreadable.push_back(layer);
        disturb(layer);
        release(layer, method.owner.is(framework_.base) ? Reach::everything : Reach::fields);
        lose_track_of(function);
        if (function) mention_all(function);
        return {};
    }

private:
    Maybe read(const Value& object, std::string_view name, const Found& found) {
        const nb::handle owner = object.object;
        if (is_foldable(owner)) {
            if (found.is != Found::Is::value) return {};
            if (framework_.is_tensor(found.value) && entry(convolutions_, owner.type()))
                return Value{Is::weights, Basis::code, 0, owner};
            const bool survives = entry(convolutions_, owner.type()) && name.find("bias") == std::string_view::npos &&
                                  (is_scalar(found.value) || PyTuple_Check(found.value.ptr()));
            return survives ? Maybe{Value{}} : Maybe{};
        }
        const bool of_layer = framework_.is_layer(owner);
        const Value method = bound(owner, found);
        if (name == "__class__") lose_track_of(owner.type());
        if (found.is == Found::Is::missing || name == "__class__") return Value{};
        if (found.is == Found::Is::method && of_layer) return method;
        if (found.is == Found::Is::property && of_layer && is_function(found.value)) return call_method(method, {});
        if (found.is != Found::Is::value) return {};
        const bool is_child = framework_.is_layer(found.value);
        // A layer that is reached through another kind of object is the original's, even in the new network.
        if (changes.assigned.contains(std::string{name}) || (is_child && !of_layer) ||
            (!is_child && changes.disturbed.contains(owner.ptr()) && !PyList_Check(found.value.ptr()) &&
             !PyTuple_Check(found.value.ptr()))) {
            release(found.value, Reach::fields);
            return Value{};
        }
        return known(found.value, std::max(object.basis, Basis::setting));
    }

    Maybe call_builtin(nb::handle function, const Values& arguments) {
        if (!PyCFunction_Check(function.ptr()) && !PyType_CheckExact(function.ptr())) return {};
        const nb::object key = function.attr("__name__");
        if (!entry(PyEval_GetBuiltins(), key).is(function)) return {};
        const std::string_view name = text_of(key);
        if (name == "super" && arguments.size() == 2 && arguments[0].is == Is::object && is_layer(arguments[1]))
            return Value{Is::super, Basis::code, 0, arguments[1].object, {}, arguments[0].object};
        if ((name != "getattr" && name != "hasattr") || arguments.size() < 2 || !is_layer(arguments[0]) ||
            !arguments[1].is_scalar() || is_foldable(arguments[0].object))
            return builtin(name, arguments);
        const std::string_view field = text_of(arguments[1].object);
        const Found::Is is = framework_.attribute(arguments[0].object, arguments[1].object).is;
        const bool is_settled = (is == Found::Is::value || is == Found::Is::missing) &&
                                !changes.assigned.contains(std::string{field}) &&
                                !changes.disturbed.contains(arguments[0].object.ptr());
        if (name == "hasattr") return is_settled ? boolean(is == Found::Is::value, Basis::setting) : Value{};
        if (arguments.size() == 3 && is_settled && is == Found::Is::missing)
            return arguments[2].relying_on(Basis::setting);
        if (arguments.size() == 3) escape(arguments[2]);
        return attribute(arguments[0], field);
    }

    Value call_foldable(nb::handle layer, const Arguments& arguments) {
        const std::size_t count = arguments.positional.size() + arguments.keywords.size();
        const Value operand = count != 1                   ? Value{}
                              : arguments.keywords.empty() ? arguments.positional[0]
                                                           : arguments.keywords[0].second;
        if (entry(convolutions_, layer.type())) {
            escape_all(arguments);
            const NodeId node = tree.insert(Place{block_}, Conv{{}, layer.ptr()}, std::array{input_});
            return {Is::convolved, Basis::code, value_of(node).index};
        }
        if (operand.is != Is::convolved) escape_all(arguments);
        tree.insert(Place{block_}, Norm{{}, layer.ptr()},
                    std::array{operand.is == Is::convolved ? ValueId{operand.index} : input_});
        return {};
    }

    Maybe follow(const Callee& callee, const Arguments& arguments) {
        const std::pair key{callee.function.ptr(), callee.layer.ptr()};
        if (callee.body == nullptr || active_.size() == 100 ||
            std::find(active_.begin(), active_.end(), key) != active_.end())
            return {};
        for (const nb::handle each : defaults_of(callee.function)) lose_track_of(each);
        active_.push_back(key);
        const Value result = run(callee, arguments);
        active_.pop_back();
        return result.relying_on(Basis::call);
    }

    /// A decorator's code is not followed, but it may use the children and the methods that it names.
    void escape_named_by(nb::handle wrapper, nb::handle layer) {
        for (const nb::handle name : names_in(wrapper)) {
            const Found found = framework_.attribute(layer, name);
            if (found.is == Found::Is::value && framework_.is_layer(found.value)) escape(known(found.value), true);
            if (found.is == Found::Is::method && !framework_.provides(found.owner)) escape(bound(layer, found));
        }
    }

    void mention_all(nb::handle function) {
        for (const nb::handle name : names_in(function)) mentioned_.emplace(text_of(name));
    }

    Bodies& bodies_;
    std::vector<std::pair<PyObject*, PyObject*>> active_;
};

}  // namespace graft::live::view
