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

/// Parses each file and each function once.
class Sources {
public:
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

    const Result<File>& file(const std::string& path, nb::handle function) {
        auto known = files_.find(path);
        if (known == files_.end()) known = files_.emplace(path, load(path, function)).first;
        return known->second;
    }

    static Result<File> load(const std::string& path, nb::handle function) {
        const nb::object lines =
            nb::module_::import_("linecache")
                .attr("getlines")(to_str(path), nb::handle{PyFunction_GET_GLOBALS(function.ptr())});
        std::string text;
        std::vector<std::uint32_t> starts;
        for (const nb::handle each : lines) {
            const std::string_view line = text_of(each);
            starts.push_back(static_cast<std::uint32_t>(text.size()));
            // The text is decoded already, so a declaration of its encoding must go.
            text += starts.size() <= 2 && !py::declared_encoding(std::string{line}).empty() ? "\n" : line;
        }
        if (text.empty()) return fail(concat(path, " is not a file"));
        Result<py::Source> source = py::parse(std::move(text));
        if (!source) return fail(source.error().describe(path));
        return File{std::move(*source), std::move(starts)};
    }

    Result<Definition> read(nb::handle function, nb::handle code, bool as_method) {
        std::string path{text_of(code.attr("co_filename"))};
        const Result<File>& whole = file(path, function);
        GRAFT_TRY(whole);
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
        if (!source || !function_in(*source, name) || !has_names(*source, code)) return changed();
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

        std::string result;
        for (std::size_t line = first_line; line < file.line_starts.size() && file.line_starts[line] < end; ++line) {
            const std::uint32_t start = file.line_starts[line];
            bool quoted = false;
            for (py::AstId id = ast.first_in(function); id < function && !quoted; ++id.index) {
                const py::Syntax kind = ast.kind(id);
                quoted = ast[id].span.begin < start && start < ast[id].span.end &&
                         (kind == py::Syntax::Constant || kind == py::Syntax::FormatString);
            }
            std::string_view piece = text.substr(start, text.find('\n', start) - start);
            if (!quoted && !piece.empty() && piece.starts_with(old)) {
                piece.remove_prefix(old.size());
                result += indented ? "    " : "";
            }
            (result += piece) += '\n';
        }
        return result;
    }

    /// Whether the text has all the names that the running code uses.
    static bool has_names(const py::Source& source, nb::handle code) {
        bool all = true;
        const nb::object names = code.attr("co_varnames") + code.attr("co_names");
        for (const nb::handle each : names) {
            const std::string_view name = text_of(each);
            // A tool such as pytest has added code of its own.
            if (name.find('@') != std::string_view::npos) return true;
            all &= name.find("__") != std::string_view::npos || source.symbols.find(name) ||
                   source.text->find(name) != std::string::npos;
        }
        return all;
    }

    std::map<std::string, Result<File>> files_;
    std::map<std::pair<PyObject*, bool>, Result<Definition>> definitions_;
};

}  // namespace graft::live
