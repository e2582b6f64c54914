#pragma once

#include <graft/python/syntax/lexer.hpp>

namespace graft::py {

/// The offset of each place where `word` stands in a text and is no part of a longer name.
template <class Visit>
void for_each_occurrence(std::string_view text, std::string_view word, Visit visit) {
    // A number can run into a keyword, but not into a name. Only ASCII is sure to continue one.
    const auto continues = [&](std::size_t at) {
        return at < text.size() && is_name_byte(text[at]) && (text[at] & 0x80) == 0;
    };
    for (std::size_t start = 0; !word.empty() && start < text.size(); start += Window::size) {
        const std::size_t last = start + word.size() - 1;
        if (last + Window::size <= text.size() &&
            !Window{&text[start]}.pairs(word.front(), Window{&text[last]}, word.back()))
            continue;
        for (std::size_t at = start; at < std::min(start + Window::size, text.size()); ++at) {
            if (text[at] == word.front() && text.substr(at).starts_with(word) && !continues(at - 1) &&
                !continues(at + word.size()))
                visit(static_cast<std::uint32_t>(at));
        }
    }
}

/// Whether the file has this identifier anywhere, even in a body that was skipped.
inline bool has_identifier(const Source& source, std::string_view name) {
    if (source.symbols.find(name)) return true;
    if (source.skipped.empty()) return false;
    if (!source.all_symbols) {
        bool occurs = false;
        for_each_occurrence(*source.text, name, [&](std::uint32_t /*offset*/) { occurs = true; });
        if (!occurs) return false;
        Source whole;
        whole.text = source.text;
        const Lexer lexer{whole};
        source.all_symbols = std::make_shared<const Symbols>(std::move(whole.symbols));
    }
    return static_cast<bool>(source.all_symbols->find(name));
}

/// Where the bodies of a module's classes, functions and methods lie. With it, a second reading can skip some.
struct Outline {
    /// Searching the text for each new name stays cheap below this size.
    static constexpr std::size_t max_text_size = std::size_t{1} << 20;

    /// Of the file as it was read.
    std::size_t size = 0;
    /// In order; a class comes before its methods.
    Buffer<Span> bodies;

    Outline() = default;
    /// It stays empty where searching the bytes could miss an identifier.
    explicit Outline(const Source& source) : size(source.text->size()) {
        if (source.encoding.empty() && !source.has_unicode_names && size <= max_text_size)
            add_bodies(source.ast, source.ast.root());
    }

private:
    static bool is_definition(Syntax kind) { return kind == Syntax::FunctionDef || kind == Syntax::ClassDef; }

    void add_bodies(const Ast& ast, AstId suite) {
        for (const AstId statement : ast.children(suite)) {
            if (!is_definition(ast.kind(statement))) continue;
            const AstId body = ast.children(statement).back();
            const AstId first = ast.child(body, 0);
            // A definition's span leaves out its decorators.
            bodies.push_back(
                {ast[is_definition(ast.kind(first)) ? ast.child(first, 0) : first].span.begin, ast[body].span.end});
            if (ast.kind(statement) == Syntax::ClassDef) add_bodies(ast, body);
        }
    }
};

}  // namespace graft::py
