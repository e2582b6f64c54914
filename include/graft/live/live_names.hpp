#pragma once

#include <graft/live/library.hpp>
#include <graft/python/resolver/names.hpp>
#include <set>

namespace graft::live {

/// The live object behind a Meaning of LiveNames, or null.
inline nb::handle object_of(const py::Meaning* meaning) {
    return meaning != nullptr ? static_cast<const PyObject*>(meaning->subject) : nullptr;
}

/// Says what the names of one function are for one layer, by asking the objects.
class LiveNames final : public py::Names {
    using Meaning = py::Meaning;

public:
    /// `layer` is None for a plain function. `fields` are attributes that the layer is going to have.
    LiveNames(Library& library, const py::Source& source, nb::object function, nb::object layer, nb::object fields)
        : framework_(library.framework),
          vocabulary_(library.vocabulary()),
          function_(std::move(function)),
          layer_(std::move(layer)),
          fields_(std::move(fields)),
          class_name_(class_in(source)),
          changes_(library.changes) {
        for (py::AstId id{1}; id <= source.ast.root(); ++id.index) {
            const py::AstNode& node = source.ast[id];
            if (node.kind == py::Syntax::Attribute && node.has(py::AstNode::stored | py::AstNode::deleted))
                assigned_.insert(meant_by(source.name_of(id)));
            if (node.kind == py::Syntax::Global || node.kind == py::Syntax::Nonlocal) {
                for (const py::AstId name : source.ast.children(id)) assigned_.insert(meant_by(source.name_of(name)));
            }
            if (node.kind == py::Syntax::ClassDef) holder_ = node.span.begin;
        }
    }

    [[nodiscard]] const py::Spellings& spellings() const override { return vocabulary_->spellings(); }

    const Meaning* global(std::string_view spelled) override {
        const std::string name = meant_by(spelled);
        return is_assigned(name) ? nullptr : describe(variable_of(function_, to_str(name)));
    }

    const Meaning* module(std::string_view name) override {
        const nb::handle loaded = loaded_module(name);
        if (loaded || name.starts_with('.')) return describe(loaded);
        return &meanings_.emplace_back(Meaning{.is = Meaning::Is::named, .path = std::string{name}});
    }

    const Meaning* self(std::uint32_t class_offset) override {
        if (layer_.is_none() || class_offset != holder_) return nullptr;
        return make({.is = Meaning::Is::self, .sort = py::Sort::other}, layer_);
    }

    const Meaning* member(const Meaning& owner, std::string_view spelled) override {
        const nb::handle object = object_of(&owner);
        const std::string name = meant_by(spelled);
        if (is_assigned(name) || owner.sort == py::Sort::tensor || (object && is_disturbed(object))) return nullptr;
        const nb::str key = to_str(name);
        if (object.is(layer_) && entry(fields_, key)) return describe(entry(fields_, key));
        const Found found = object ? framework_->attribute(object, key) : Found{};
        const nb::handle value = found.is == Found::Is::value ? found.value : nb::handle{};
        if (owner.is != Meaning::Is::named || (object && !PyModule_Check(object.ptr()))) return describe(value);

        // What a module holds is known by that name, unless it is known better.
        const std::string path = concat(owner.path, '.', name);
        const Meaning* known = describe(value);
        const bool is_data = known != nullptr && known->is != Meaning::Is::named;
        if (is_data && known->sort != py::Sort::number && spellings().operation(path) == nullptr) return known;
        if (known != nullptr && !is_data && spellings().operation(path) == nullptr &&
            (PyModule_Check(value.ptr()) || !vocabulary_->path_of(value).empty()))
            return known;
        return make({.is = Meaning::Is::named, .sort = is_data ? known->sort : py::Sort::unknown, .path = path}, value);
    }

    /// Only the table's: a live function is always lowered whole.
    std::span<const std::string_view> identifiers(const py::Operation& operation) override {
        return operation.identifiers;
    }

private:
    [[nodiscard]] std::string meant_by(std::string_view name) const { return py::mangle(class_name_, name); }
    [[nodiscard]] bool is_assigned(const std::string& name) const {
        return assigned_.contains(name) || changes_.assigned.contains(name);
    }
    [[nodiscard]] bool is_disturbed(nb::handle object) const {
        return changes_.disturbed.contains(object.ptr()) ||
               (framework_->is_layer(object) && changes_.disturbed.contains(framework_->children(object).ptr()));
    }

    const Meaning* make(Meaning meaning, nb::handle object) {
        meaning.subject = object.ptr();
        kept_.push_back(nb::borrow(object));
        return &meanings_.emplace_back(std::move(meaning));
    }

    [[nodiscard]] std::string path_of(nb::handle definition) const {
        if (const std::string_view tabled = vocabulary_->path_of(definition); !tabled.empty())
            return std::string{tabled};
        // A wrapper can take the name of what it wraps.
        const std::string path = concat(text_of(nb::getattr(definition, "__module__", nb::none())), '.',
                                        text_of(nb::getattr(definition, "__qualname__", nb::none())));
        return spellings().operation(path) == nullptr ? path : concat(path, ".<other>");
    }

    const Meaning* describe(nb::handle object) {
        if (!object) return nullptr;
        PyObject* const it = object.ptr();
        if (framework_->is_tensor(object)) return make({.sort = py::Sort::tensor}, object);
        if (PyFloat_Check(it) || (PyLong_Check(it) && !PyBool_Check(it)))
            return make({.sort = py::Sort::number}, object);
        if (is_scalar(object) || PyTuple_Check(it) || PyList_Check(it) || PyDict_Check(it))
            return make({.sort = py::Sort::other}, object);
        if (PyModule_Check(it)) {
            return make(
                {.is = Meaning::Is::named, .path = std::string{text_of(entry(dict_of(object), to_str("__name__")))}},
                object);
        }
        if (is_function(object) || PyType_Check(it) || PyCFunction_Check(it) || !vocabulary_->path_of(object).empty())
            return make({.is = Meaning::Is::named, .path = path_of(object)}, object);
        return describe_instance(object);
    }

    const Meaning* describe_instance(nb::handle object) {
        const bool is_layer = framework_->is_layer(object);
        if (is_layer && framework_->is_intercepted(object)) return make({.sort = py::Sort::other}, object);
        Meaning instance{.is = Meaning::Is::instance, .path = path_of(object.type())};
        const py::SpellingId tabled = spellings().find(py::Spelling::Form::layer, instance.path);
        if (is_layer || tabled) instance.sort = py::Sort::other;
        if (!tabled) return make(std::move(instance), object);
        // Any other object counts as disturbed as soon as it is called.
        if ((is_layer && is_disturbed(object)) || shadows_method(object) ||
            changes_.assigned.contains(std::string{text_of(framework_->entry_name)}))
            return make({.sort = py::Sort::other}, object);
        // A layer keeps its constructor's arguments under their own names.
        for (const py::Signature::Entry& parameter : spellings()[tabled].constructor.entries) {
            const Found found = framework_->attribute(object, to_str(parameter.name));
            const bool is_literal =
                found.is == Found::Is::value && is_scalar(found.value) && !is_assigned(std::string{parameter.name});
            instance.arguments.push_back(
                {std::string{parameter.name}, is_literal ? nb::repr(found.value).c_str() : ""});
        }
        return make(std::move(instance), object);
    }

    std::shared_ptr<const Framework> framework_;
    std::shared_ptr<const Vocabulary> vocabulary_;
    nb::object function_;
    nb::object layer_;
    nb::object fields_;
    std::string class_name_;
    const Changes& changes_;
    /// Where the outermost class begins.
    std::uint32_t holder_ = 0;
    /// What the function itself changes has no one meaning.
    std::set<std::string, std::less<>> assigned_;
    std::deque<Meaning> meanings_;
    std::vector<nb::object> kept_;
};

}  // namespace graft::live
