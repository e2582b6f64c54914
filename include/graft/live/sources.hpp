#pragma once

// Finds the text of a live function, and makes it a module of its own.

#include <graft/live/objects.hpp>
#include <graft/python/syntax/parse.hpp>
#include <map>

namespace graft::live {

/// One function: `def f...`, or for a method `class C:` and the indented `def`.
struct Definition {
    py::Source source;
    std::string file;
    /// Add it to a line of `source` to get the line in `file`.
    std::int64_t line_shift = 0;
    nb::object code;
};

/// The FunctionDef of a Definition's text, edited or not: the last of this name, at the top or in a class there.
inline py::AstId function_in(const py::Source& source, std::string_view name) {
    const py::Ast& ast = source.ast;
    py::AstId found;
    for (const py::AstId outer : ast.children(ast.root())) {
        const bool is_class = ast.kind(outer) == py::Syntax::ClassDef;
        for (const py::AstId each : is_class ? ast.children(ast.children(outer).back()) : std::span{&outer, 1}) {
            if (ast.kind(each) == py::Syntax::FunctionDef && source.name_of(ast.child(each, 1)) == name) found = each;
        }
    }
    return found;
}

/// The name of the class in a Definition's text, or nothing.
inline std::string_view class_in(const py::Source& source) {
    std::string_view name;
    for (const py::AstId outer : source.ast.children(source.ast.root())) {
        if (source.ast.kind(outer) == py::Syntax::ClassDef) name = source.name_of(source.ast.child(outer, 1));
    }
    return name;
}

/// Parses each file and each function once.
class Sources {
public:
    /// `source_of` gives the text of a function's file, or raises ValueError.
    explicit Sources(nb::object source_of) : source_of_(std::move(source_of)) {}

    /// The result lasts as long as this object.
    const Result<Definition>& definition(nb::handle function, bool as_method) {
        const nb::handle code = PyFunction_GET_CODE(function.ptr());
        const std::pair key{code.ptr(), as_method};
        auto known = definitions_.find(key);
        if (known == definitions_.end()) {
            Result<Definition> made = read(function, code, as_method);
            if (!made) {
                made = fail(concat("cannot read the source of ", text_of(function.attr("__qualname__")), ": ",
                                   made.error().message));
            }
            known = definitions_.emplace(key, std::move(made)).first;
        }
        return known->second;
    }

private:
    struct File {
        py::Source source;
        std::vector<std::uint32_t> line_starts;
    };

    Result<const File*> file_of(nb::handle function, const std::string& path) {
        std::string text;
        try {
            text = text_of(source_of_(function));
        } catch (const nb::python_error& error) {
            if (!error.matches(PyExc_ValueError)) throw;
            return fail(nb::str{error.value()}.c_str());
        }
        if (const auto known = files_.find(text); known != files_.end()) return &known->second;
        std::vector<std::uint32_t> starts{0};
        for (std::uint32_t at = 0; at + 1 < text.size(); ++at) {
            if (text[at] == '\n') starts.push_back(at + 1);
        }
        Result<py::Source> source = py::parse(std::move(text));
        if (!source) return fail(source.error().describe(path));
        const std::string_view key = *source->text;
        return &files_.emplace(key, File{std::move(*source), std::move(starts)}).first->second;
    }

    Result<Definition> read(nb::handle function, nb::handle code, bool as_method) {
        std::string path{text_of(code.attr("co_filename"))};
        GRAFT_LET(whole, file_of(function, path));
        const std::string name{text_of(code.attr("co_name"))};
        if (name == "<lambda>") return fail("it is a lambda");
        const auto line = nb::cast<std::size_t>(code.attr("co_firstlineno"));
        const auto changed = [&] { return fail(concat(path, " has changed since it was imported")); };
        if (line == 0 || line > whole->line_starts.size()) return changed();

        const py::Ast& ast = whole->source.ast;
        const std::uint32_t begin = whole->line_starts[line - 1];
        py::AstId found;
        py::AstId holder;
        for (py::AstId id{1}; id <= ast.root() && !holder; ++id.index) {
            const py::AstNode& node = ast[id];
            if (node.kind == py::Syntax::ClassDef && found && node.span.contains(ast[found].span)) holder = id;
            if (node.kind == py::Syntax::FunctionDef && ast[ast.child(id, 1)].span.begin >= begin &&
                (!found || node.span.begin < ast[found].span.begin))
                found = id;
        }
        if (!found) return changed();

        // The class's name decides how private names are mangled; `_` mangles none.
        const std::string header =
            as_method || holder ? concat("class ", holder ? whole->source.name_of(ast.child(holder, 1)) : "_", ":\n")
                                : "";
        Result<py::Source> source = py::parse(header + reindented(*whole, found, line - 1, !header.empty()));
        if (!source || !function_in(*source, name)) return changed();
        return Definition{std::move(*source), std::move(path),
                          static_cast<std::int64_t>(line) - (header.empty() ? 1 : 2), nb::borrow(code)};
    }

    /// The lines of a function, indented or not as is wanted. Those within a string stay as they are.
    static std::string reindented(const File& file, py::AstId function, std::size_t first_line, bool indented) {
        const py::Ast& ast = file.source.ast;
        const std::string_view text = *file.source.text;
        const std::size_t begin = file.line_starts[first_line];
        const std::size_t end = std::min(text.find('\n', ast[function].span.end), text.size());
        const std::string_view old = text.substr(begin, text.find_first_not_of(" \t", begin) - begin);
        if (old.empty() != indented) return concat(text.substr(begin, end - begin), '\n');

        std::vector<bool> is_quoted(end - begin);
        for (py::AstId id = ast.first_in(function); id < function; ++id.index) {
            const Span span = ast[id].span;
            if (ast.kind(id) != py::Syntax::Constant && ast.kind(id) != py::Syntax::FormatString) continue;
            for (std::size_t at = std::max<std::size_t>(begin, span.begin + 1); at < span.end; ++at)
                is_quoted[at - begin] = true;
        }
        std::string result;
        for (std::size_t line = first_line; line < file.line_starts.size() && file.line_starts[line] < end; ++line) {
            const std::uint32_t start = file.line_starts[line];
            std::string_view piece = text.substr(start, text.find('\n', start) - start);
            if (!is_quoted[start - begin] && !piece.empty() && piece.starts_with(old)) {
                piece.remove_prefix(old.size());
                result += indented ? "    " : "";
            }
            (result += piece) += '\n';
        }
        return result;
    }

    nb::object source_of_;
    /// By their texts.
    std::map<std::string_view, File> files_;
    std::map<std::pair<PyObject*, bool>, Result<Definition>> definitions_;
};

}  // namespace graft::live
