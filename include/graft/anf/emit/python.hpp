#pragma once

#include <graft/anf/emit/definitions.hpp>
#include <graft/anf/emit/runtime.hpp>
#include <graft/python/emit/source_emitter.hpp>

namespace graft::anf {

/// A name for the runtime that no name in the text starts with.
inline std::string runtime_name(std::string_view text) {
    std::string name = "_anf";
    for (int number = 2; text.find(name) != std::string_view::npos; ++number) name = concat("_anf", number);
    return name;
}

/// The file that `module` was lowered from, with each lowered `def` running its graph. All else stays as it was.
inline Result<std::string> to_python(const Module& module, const py::Source& source) {
    using py::AstId;
    if (module.text != source.text) return fail("the functions were lowered from another source");
    const py::Ast& ast = source.ast;
    const py::Layout layout{source};
    std::map<std::uint32_t, AstId> definitions;
    for (AstId id{1}; id <= ast.root(); ++id.index) {
        if (ast.kind(id) == py::Syntax::FunctionDef) definitions[ast[id].span.begin] = id;
    }
    const std::string name = runtime_name(*source.text);
    std::string newline;
    std::optional<Definitions> writer;
    std::string text;
    std::uint32_t done = 0;
    const auto copy_to = [&](std::uint32_t offset) {
        text += Span{std::exchange(done, offset), offset}.in(*source.text);
    };

    for (const NodeId function : nodes_in(module, module.body())) {
        const Span whole = module.span(function);
        if (!definitions.contains(whole.begin) || whole.begin < done)
            return fail("only separate 'def' statements, in their order, can be written into their file", whole);
        if (!writer) {
            const auto statements = ast.children(ast.root());
            const AstId outer = *std::find_if(statements.begin(), statements.end(),
                                              [&](AstId each) { return ast[each].span.end > whole.begin; });
            const py::Layout::Patch above = layout.line_above(layout.span_of(outer).begin, "");
            newline = above.text.substr(above.text.find_first_of("\r\n"));
            writer.emplace(module, name, newline);
            copy_to(above.span.begin);
            text += runtime(name, newline);
        }
        const std::string margin = layout.line_above(whole.begin, "").text;
        const std::uint32_t first = layout.span_of(ast.child(ast.child(definitions[whole.begin], 5), 0)).begin;
        const std::uint32_t first_line = layout.line_above(first, "").span.begin;
        const bool on_own_line = first_line > whole.begin;
        copy_to(on_own_line ? first_line : first);
        const std::string body = writer->body(function, margin.substr(0, margin.size() - newline.size()));
        text += std::string_view{body}.substr(on_own_line ? newline.size() : 0);
        done = whole.end;
    }
    copy_to(static_cast<std::uint32_t>(source.text->size()));
    return py::encoded(source, std::move(text));
}

}  // namespace graft::anf
