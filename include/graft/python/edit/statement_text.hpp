#pragma once

// What the syntax tree does not say of a statement's text.

#include <graft/python/edit/record.hpp>
#include <graft/python/syntax/source.hpp>

namespace graft::py::edit {

/// The white space before a statement that starts its line.
inline std::string_view indentation(std::string_view text, std::uint32_t offset) {
    const std::size_t start = offset == 0 ? 0 : text.find_last_not_of(" \t", offset - 1) + 1;
    return text.substr(start, offset - start);
}

/// After the `=` that follows `offset`.
inline std::uint32_t value_start(std::string_view text, std::size_t offset) {
    while (text[offset = text.find_first_of("=#", offset)] == '#') offset = text.find_first_of("\r\n", offset);
    return static_cast<std::uint32_t>(text.find_first_not_of(" \t", offset + 1));
}

/// With a mark for the first `margin` characters of the indentation of each further logical line.
inline std::string marked(const Source& source, Span span, std::size_t margin) {
    std::string text;
    const Buffer<std::uint32_t>& starts = source.line_starts;
    for (const auto* each = std::upper_bound(starts.begin(), starts.end(), span.begin);
         each != starts.end() && *each < span.end; ++each) {
        const std::size_t width = indentation(*source.text, *each).size();
        const auto line = static_cast<std::uint32_t>(*each - width);
        text += concat(Span{span.begin, line}.in(*source.text), margin_mark);
        span.begin = line + static_cast<std::uint32_t>(std::min(width, margin));
    }
    return text += span.in(*source.text);
}

/// That of its class in Python's `ast`.
inline const char* name_of_statement(Syntax kind) {
    constexpr auto names = std::to_array<std::pair<Syntax, const char*>>({{Syntax::FunctionDef, "FunctionDef"},
                                                                          {Syntax::ClassDef, "ClassDef"},
                                                                          {Syntax::Delete, "Delete"},
                                                                          {Syntax::AnnAssign, "AnnAssign"},
                                                                          {Syntax::TypeAlias, "TypeAlias"},
                                                                          {Syntax::Match, "Match"},
                                                                          {Syntax::Raise, "Raise"},
                                                                          {Syntax::Try, "Try"},
                                                                          {Syntax::Assert, "Assert"},
                                                                          {Syntax::Import, "Import"},
                                                                          {Syntax::ImportFrom, "ImportFrom"},
                                                                          {Syntax::Global, "Global"},
                                                                          {Syntax::Nonlocal, "Nonlocal"},
                                                                          {Syntax::Pass, "Pass"},
                                                                          {Syntax::Break, "Break"},
                                                                          {Syntax::Continue, "Continue"}});
    const auto* found = std::ranges::find(names, kind, &std::pair<Syntax, const char*>::first);
    return found == names.end() ? "Expr" : found->second;
}

}  // namespace graft::py::edit
