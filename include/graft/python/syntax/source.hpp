#pragma once

#include <graft/python/syntax/ast.hpp>
#include <memory>
#include <string>

namespace graft::py {

/// A parsed file.
struct Source {
    /// UTF-8, with its byte-order mark if it has one. Symbols and spans refer to it, in copies too.
    std::shared_ptr<const std::string> text;
    /// iconv's name for the declared encoding, and the bytes as they were read; both empty for UTF-8.
    std::string encoding;
    std::string encoded;
    Symbols symbols;
    Ast ast;
    Buffer<Span> comments;
    /// The first token of each logical line.
    Buffer<std::uint32_t> line_starts;
    /// Some name is not ASCII, so its text may differ from its symbol's.
    bool has_unicode_names = false;
    /// Definitions that no rule needed. The tree has a Pass for each, and `symbols` lacks their names.
    Buffer<Span> skipped;
    /// With those names too, once `has_identifier` has needed them.
    mutable std::shared_ptr<const Symbols> all_symbols;

    [[nodiscard]] std::string_view text_of(AstId node) const { return ast[node].span.in(*text); }
    [[nodiscard]] std::string_view name_of(AstId node) const { return symbols[ast[node].symbol]; }
};

}  // namespace graft::py
