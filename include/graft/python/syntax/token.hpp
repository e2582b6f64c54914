#pragma once

#include <graft/python/syntax/operators.hpp>
#include <graft/support/span.hpp>
#include <graft/support/symbol.hpp>

namespace graft::py {

enum class Tok : std::uint8_t {
    end,
    // In the order of `reserved_words`.
    kw_false,
    kw_none,
    kw_true,
    kw_and,
    kw_as,
    kw_assert,
    kw_async,
    kw_await,
    kw_break,
    kw_class,
    kw_continue,
    kw_def,
    kw_del,
    kw_elif,
    kw_else,
    kw_except,
    kw_finally,
    kw_for,
    kw_from,
    kw_global,
    kw_if,
    kw_import,
    kw_in,
    kw_is,
    kw_lambda,
    kw_nonlocal,
    kw_not,
    kw_or,
    kw_pass,
    kw_raise,
    kw_return,
    kw_try,
    kw_while,
    kw_with,
    kw_yield,
    name,
    integer,
    real,
    imaginary,
    string,
    bytes,
    format_start,
    template_start,
    format_text,
    format_end,
    newline,
    indent,
    dedent,
    op,
    augmented,
    tilde,
    assign,
    walrus,
    arrow,
    bang,
    colon,
    semicolon,
    comma,
    dot,
    ellipsis,
    open_round,
    close_round,
    open_square,
    close_square,
    open_curly,
    close_curly,
    invalid,
};

/// Interned first, so that a keyword's symbol is its Tok and the others have fixed symbols too.
inline constexpr auto reserved_words = std::to_array<std::string_view>({
    "False",    "None",   "True",  "and",  "as",     "assert",   "async",   "await", "break", "class",
    "continue", "def",    "del",   "elif", "else",   "except",   "finally", "for",   "from",  "global",
    "if",       "import", "in",    "is",   "lambda", "nonlocal", "not",     "or",    "pass",  "raise",
    "return",   "try",    "while", "with", "yield",  "match",    "case",    "type",  "_",
});

consteval Symbol reserved(std::string_view word) {
    return Symbol{static_cast<std::size_t>(std::find(reserved_words.begin(), reserved_words.end(), word) -
                                           reserved_words.begin()) +
                  1};
}
static_assert(reserved("yield").index == static_cast<std::uint32_t>(Tok::kw_yield));

struct Token {
    Tok kind = Tok::end;
    /// For a token that can continue an expression, its binary operator; for `augmented`, the one before `=`.
    Operator op = Operator::none;
    Symbol symbol{};
    Span span{};
};

}  // namespace graft::py
