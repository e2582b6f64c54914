#pragma once

#include <graft/anf/emit/definitions.hpp>
#include <graft/anf/emit/runtime.hpp>
#include <graft/python/emit/source_emitter.hpp>

namespace graft::anf {

/// A name for the runtime that the file does not have, by itself or with the endings that Definitions gives it.
inline std::string runtime_name(const Symbols& symbols) {
    std::string name = "_anf";
    for (int number = 2; symbols.find(name) || symbols.find(name + "_start") || symbols.find(name + "_make"); ++number)
        name = concat("_anf", number);
    return name;
}

/// The decorator of a `def` that compiles it from its source, as `torch.jit.script` does, and could not read its graph.
inline py::AstId source_reader(const py::Source& source, py::AstId definition) {
    constexpr std::array<std::string_view, 8> readers{
        "script",           "script_method", "script_if_tracing", "_script_if_tracing", "_overload",
        "_overload_method", "jit",           "ms_function"};
    for (const py::AstId decorator : source.ast.children(source.ast.child(definition, 0))) {
        const py::AstId named =
            source.ast.kind(decorator) == py::Syntax::Call ? source.ast.child(decorator, 0) : decorator;
        if (std::find(readers.begin(), readers.end(), source.name_of(named)) != readers.end()) return decorator;
    }
    return {};
}

/// The file that `module` was lowered from, with each lowered `def` running its graph. All else stays as it was,
/// and so does a function with a `source_reader`, which is added to `refusals`.
inline Result<std::string> to_python(const Module& module, const py::Source& source,
                                     std::vector<Refusal>* refusals = nullptr) {
    using py::AstId;
    if (module.text != source.text) return fail("the functions were lowered from another source");
    const py::Ast& ast = source.ast;
    const py::Layout layout{source};
    std::map<std::uint32_t, AstId> definitions;
    for (AstId id{1}; id <= ast.root(); ++id.index) {
        if (ast.kind(id) == py::Syntax::FunctionDef) definitions[ast[id].span.begin] = id;
    }
    const std::string name = runtime_name(source.symbols);
    const std::string_view newline = layout.newline();
    Definitions writer{module, name, newline};
    std::string text;
    std::uint32_t done = 0;
    const auto copy_to = [&](std::uint32_t offset) {
        text += Span{std::exchange(done, offset), offset}.in(*source.text);
    };

    for (const NodeId function : nodes_in(module, module.body())) {
        const Span whole = module.span(function);
        if (!definitions.contains(whole.begin) || whole.begin < done)
            return fail("only separate 'def' statements, in their order, can be written into their file", whole);
        if (const AstId reader = source_reader(source, definitions[whole.begin])) {
            // An overload only declares a signature, so nothing is left out.
            if (refusals != nullptr && !source.name_of(reader).starts_with("_overload")) {
                const std::string_view own = module.symbols[module.signature(function).qualified_name];
                refusals->push_back(
                    refusal(module.lines(), own, whole, "a decorator that reads its source", ast[reader].span));
            }
            continue;
        }
        if (text.empty()) {
            const auto statements = ast.children(ast.root());
            const AstId outer = *std::find_if(statements.begin(), statements.end(),
                                              [&](AstId each) { return ast[each].span.end > whole.begin; });
            copy_to(layout.line_above(whole_span(ast, outer).begin, "").span.begin);
            text += runtime(name, newline);
        }
        const std::string margin = layout.line_above(whole.begin, "").text;
        const std::uint32_t first = whole_span(ast, ast.child(ast.child(definitions[whole.begin], 5), 0)).begin;
        const std::uint32_t first_line = layout.line_above(first, "").span.begin;
        const bool on_own_line = first_line > whole.begin;
        copy_to(on_own_line ? first_line : first);
        const std::string body = writer.body(function, margin.substr(0, margin.size() - newline.size()));
        text += std::string_view{body}.substr(on_own_line ? newline.size() : 0);
        done = whole.end;
    }
    copy_to(static_cast<std::uint32_t>(source.text->size()));
    return py::encoded(source, std::move(text));
}

}  // namespace graft::anf
