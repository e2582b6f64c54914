#pragma once

#include <graft/live/changes.hpp>
#include <graft/live/framework.hpp>
#include <graft/live/sources.hpp>
#include <graft/python/resolver/spellings.hpp>

namespace graft::live {

/// The table of a framework, with the live object behind each of its dotted names.
class Vocabulary {
public:
    explicit Vocabulary(std::shared_ptr<const py::Spellings> table) : table_(std::move(table)) {
        for (const py::Operation& operation : table_->operations()) {
            for (const std::string_view name : operation.names) {
                if (const nb::handle object = resolve(name)) paths_.emplace(object.ptr(), name);
            }
        }
    }

    [[nodiscard]] const py::Spellings& spellings() const { return *table_; }

    /// Empty if the table does not have this function or class.
    [[nodiscard]] std::string_view path_of(nb::handle object) const {
        const auto found = paths_.find(object.ptr());
        return found == paths_.end() ? std::string_view{} : found->second;
    }

private:
    /// It imports nothing.
    static nb::handle resolve(std::string_view path) {
        const std::size_t dot = path.rfind('.');
        if (dot == std::string_view::npos) return loaded_module(path);
        const nb::handle outer = resolve(path.substr(0, dot));
        const nb::str name = to_str(path.substr(dot + 1));
        if (!outer) return {};
        return PyType_Check(outer.ptr()) ? class_member(outer, name).value : entry(dict_of(outer), name);
    }

    std::shared_ptr<const py::Spellings> table_;
    std::unordered_map<PyObject*, std::string_view> paths_;
};

/// What all the layers of one network share.
class Library {
public:
    using Table = std::shared_ptr<py::Spellings> (*)();

    Library(nb::object facts, nb::object source_of, Table table)
        : framework(std::make_shared<Framework>(std::move(facts))), sources(std::move(source_of)), table_(table) {}
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library() = default;

    std::shared_ptr<const Framework> framework;
    Sources sources;
    /// Empty until a view of the network has been made.
    Changes changes;

    /// Add rows before any tree is made.
    py::Spellings& spellings() {
        if (!spellings_) spellings_ = table_();
        return *spellings_;
    }

    std::shared_ptr<const Vocabulary> vocabulary() {
        spellings();
        if (!vocabulary_) vocabulary_ = std::make_shared<const Vocabulary>(spellings_);
        return vocabulary_;
    }

private:
    Table table_;
    std::shared_ptr<py::Spellings> spellings_;
    std::shared_ptr<const Vocabulary> vocabulary_;
};

}  // namespace graft::live
