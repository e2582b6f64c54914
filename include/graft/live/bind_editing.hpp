#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <graft/live/objects.hpp>
#include <graft/python/edit/function.hpp>

namespace graft::live {

namespace editing {

using namespace py::edit;

/// A method that gives a Result, as one that raises ValueError.
template <class T, class Class, class... Arguments>
auto raising(Result<T> (Class::*method)(Arguments...)) {
    return [method](Function& self, Arguments... arguments) { return or_raise((self.*method)(arguments...)); };
}
template <class T, class Class, class... Arguments>
auto raising(Result<T> (Class::*method)(Arguments...) const) {
    return [method](const Function& self, Arguments... arguments) { return or_raise((self.*method)(arguments...)); };
}

/// A function with the text around it. Python is called back only while the text is read, so no edit is ever seen, or
/// left, half done.
struct Text : Function {
    Text(const py::Source& source, py::AstId definition, bool is_method, Classifier classify,
         std::shared_ptr<Namer> names)
        : Function(source, definition, is_method, std::move(classify), std::move(names)), whole(*source.text) {
        classify_ = [](const std::string& /*path*/) { return NodeType::unknown; };
    }

    std::string whole;
};

/// At the top of a text, or in its last class.
inline py::AstId last_function(const py::Ast& ast) {
    for (py::AstId suite = ast.root(); !ast.children(suite).empty();) {
        const py::AstId last = ast.children(suite).back();
        if (ast.kind(last) == py::Syntax::FunctionDef) return last;
        if (ast.kind(last) != py::Syntax::ClassDef) break;
        suite = ast.children(last).back();
    }
    throw nb::value_error("the text does not end in a function");
}

inline void bind_nodes(nb::module_& module) {
    const auto record = [](const Node& node) -> const Record& { return (*node.listing)[node.id]; };
    const auto near = [](const Node& node, NodeId id) {
        return id && id != Listing::root ? std::optional{Node{node.listing, id}} : std::nullopt;
    };
    nb::class_<Node>(module, "Node")
        .def_prop_ro("index", [](const Node& node) { return node.id.index; })
        .def_prop_ro("name", [=](const Node& node) { return record(node).name; })
        .def_prop_ro("type", [=](const Node& node) { return static_cast<int>(record(node).type); })
        .def_prop_ro("path", [=](const Node& node) { return record(node).path; })
        .def_prop_ro(
            "callee",
            [=](const Node& node) { return record(node).form == Form::call ? record(node).operands[0].text : ""; })
        .def_prop_ro("targets", [=](const Node& node) { return record(node).targets; })
        .def_prop_ro("is_call", [=](const Node& node) { return record(node).form == Form::call; })
        .def_prop_ro("is_branch", [=](const Node& node) { return record(node).form == Form::branch; })
        .def_prop_ro("is_else", [=](const Node& node) { return record(node).form == Form::otherwise; })
        .def_prop_ro("owner", [=](const Node& node) { return near(node, record(node).owner); })
        .def_prop_ro("previous", [=](const Node& node) { return near(node, record(node).previous); })
        .def_prop_ro("next", [=](const Node& node) { return near(node, record(node).next); })
        .def_prop_ro("operands",
                     [=](const Node& node) {
                         std::vector<std::pair<std::optional<std::string>, std::string>> operands;
                         for (const Operand& each : record(node).operands) {
                             if (each.role == Operand::Role::argument) operands.emplace_back(std::nullopt, each.text);
                             if (each.role == Operand::Role::keyword) operands.emplace_back(each.keyword, each.text);
                         }
                         return operands;
                     })
        .def_prop_ro("in_place", [=](const Node& node) { return Printer{*node.listing}.value(node.id, false); });
    nb::class_<Edge>(module, "Edge").def_ro("node", &Edge::node).def_ro("index", &Edge::index);
}

}  // namespace editing

/// py::edit::Function, for `graft.rewrite`.
inline void bind_editing(nanobind::module_ module) {
    using namespace editing;
    bind_nodes(module);
    nb::class_<Namer>(module, "Namer").def(nb::init<>()).def("take", &Namer::take);
    module.def("check_name", [](std::string_view text) { or_raise(check_name(text)); });
    module.def("check_target", [](std::string_view text) { or_raise(check_target(text)); });
    module.def("check_statements", [](std::string text) { or_raise(statements_of(std::move(text))); });
    module.def("operand", [](std::string_view text) {
        Symbols unused;
        return or_raise(operand_of(text, true, unused)).text;
    });
    nb::class_<Function>(module, "Body")
        .def("nodes", &Function::nodes)
        .def("contains", &Function::contains)
        .def("unique_name", &Function::unique_name)
        .def("reserve_name", &Function::reserve_name)
        .def("parameters", &Function::parameters)
        .def("is_modified", &Function::is_modified)
        .def("find",
             [](const Function& self, const std::string& name) {
                 const Result<Node> found = self.find(name);
                 return found ? std::optional{*found} : std::nullopt;
             })
        .def("children", raising(&Function::children))
        .def("text", raising(&Function::text))
        .def("providers", raising(&Function::providers))
        .def("users", raising(&Function::users))
        .def("insert",
             [](Function& self, const Node& node, bool after, std::string code, std::string_view name) {
                 return or_raise(self.insert({node, after}, std::move(code), name));
             })
        .def("append", raising(&Function::append), nb::arg(), nb::arg().none(), nb::arg())
        .def("replace", raising(&Function::replace))
        .def("erase", raising(&Function::erase))
        .def("add_parameter", raising(&Function::add_parameter))
        .def("set_argument", raising(&Function::set_argument))
        .def("set_keyword", raising(&Function::set_keyword))
        .def("retarget", raising(&Function::retarget))
        .def("set_target", raising(&Function::set_target))
        .def("set_output", raising(&Function::set_output))
        .def("flatten", raising(&Function::flatten));
    nb::class_<Text, Function>(module, "Function")
        .def("__init__",
             [](Text* self, std::string text, bool is_method, std::function<int(const std::string&)> classify,
                std::shared_ptr<Namer> names) {
                 const py::Source source = or_raise(py::parse(std::move(text)));
                 new (self) Text{source, last_function(source.ast), is_method,
                                 [classify](const std::string& path) { return static_cast<NodeType>(classify(path)); },
                                 std::move(names)};
             })
        .def("code", [](const Text& self) {
            return std::string{self.whole}.replace(self.span().begin, self.span().end - self.span().begin,
                                                   or_raise(self.code()));
        });
}

}  // namespace graft::live
