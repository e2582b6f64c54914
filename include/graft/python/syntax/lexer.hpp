#pragma once

#include <cstring>
#include <graft/python/syntax/literals.hpp>
#include <graft/python/syntax/scanning.hpp>
#include <graft/python/syntax/source.hpp>

namespace graft::py {

/// Splits a whole text into tokens. They end with `end`; before it comes `invalid` if the text has an error,
/// so that the parser can report an earlier one first. Formatted strings are read as Python 3.12 reads them.
class Lexer {
public:
    /// CPython's own limits.
    static constexpr std::size_t max_brackets = 200;
    static constexpr std::size_t max_indents = 100;

    explicit Lexer(Source& source)
        : source_(source), text_(source.text->c_str()), end_(text_ + source.text->size()), names_(source.text->size()) {
        for (const std::string_view word : reserved_words) source_.symbols.borrow(word);
        tokens.reserve(source.text->size() / 5);
        source_.line_starts.reserve(source.text->size() / 64);
        source_.comments.reserve((source.text->size() / 256) + 16);
        indents_.push_back({});
        const char* end =
            read_tokens(start_line(text_ + (source.text->starts_with(byte_order_mark) ? byte_order_mark.size() : 0)));
        if (end != nullptr && !brackets_.empty())
            end = refuse(brackets_.back(), concat('\'', *brackets_.back(), "' was never closed"));
        if (end != nullptr) {
            if (!tokens.empty() && tokens.back().kind != Tok::newline) push(Tok::newline, end, 0);
            for (std::size_t level = 1; level < indents_.size(); ++level) push(Tok::dedent, end, 0);
        }
        // The parser looks ahead by up to two tokens.
        for (int spare = 0; spare < 3; ++spare) push(Tok::end, text_ + source.text->size(), 0);
    }

    Buffer<Token> tokens;
    Error error;

private:
    // Each reading function returns where it stopped, or null after an error.
    using At = const char*;

    struct Indent {
        std::uint32_t columns = 0;
        /// With tabs one column wide. Two lines must compare alike both ways.
        std::uint32_t characters = 0;
    };
    struct Quote {
        At opening;
        char mark;
        bool triple;
        bool raw;
        bool bytes;
    };

    [[nodiscard]] std::uint32_t offset(At at) const { return static_cast<std::uint32_t>(at - text_); }

    At push(Tok kind, At at, std::size_t length, Operator op = Operator::none, Symbol symbol = {}) {
        // Field by field: a copy of a whole Token would wait for the stores that made it.
        Token& token = *tokens.extend(1);
        token.kind = kind;
        token.op = op;
        token.symbol = symbol;
        token.span = {offset(at), offset(at + length)};
        return at + length;
    }

    [[gnu::cold, gnu::noinline]] At refuse(At at, std::string_view message) {
        error = {std::string{message}, {offset(at), offset(at)}};
        push(Tok::invalid, at, 0);
        return nullptr;
    }

    [[nodiscard]] bool has_window(At at) const { return static_cast<std::size_t>(end_ - at) >= Window::size; }

    [[nodiscard]] At after_spaces(At at) const {
        for (std::size_t count = Window::size; count == Window::size && has_window(at); at += count)
            count = Window{at}.leading_spaces();
        while (*at == ' ') ++at;
        return at;
    }

    static At after_line_end(At at) { return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1); }

    At read_comment(At at) {
        const At end = at + std::strcspn(at, "\r\n");
        source_.comments.push_back({offset(at), offset(end)});
        return end;
    }

    /// Reads to the end of the text or, inside a formatted string, of the field's expression.
    [[gnu::flatten]] At read_tokens(At at, std::size_t field_depth = 0) {
        using enum Operator;
        while (at != nullptr) {
            while (*at == ' ') ++at;
            if (is_name_byte(*at)) {
                at = is_digit(*at) ? read_number(at) : read_word(at);
                continue;
            }
            if (field_depth > 0 && brackets_.size() == field_depth && (*at == '}' || *at == ':')) return at;
            switch (*at) {
                case '\0': return at;
                case '\t':
                case '\f': ++at; break;
                case '\r':
                case '\n':
                    at = brackets_.empty() ? start_line(push(Tok::newline, at, after_line_end(at) - at))
                                           : after_spaces(at + 1);
                    break;
                case '#': at = read_comment(at); break;
                case '\\': at = read_continuation(at); break;
                case '"':
                case '\'': at = read_string(at, at); break;
                case '(': at = open(Tok::open_round, at); break;
                case '[': at = open(Tok::open_square, at); break;
                case '{': at = open(Tok::open_curly, at); break;
                case ')': at = close(Tok::close_round, at, '('); break;
                case ']': at = close(Tok::close_square, at, '['); break;
                case '}': at = close(Tok::close_curly, at, '{'); break;
                case ',': at = push(Tok::comma, at, 1); break;
                case ';': at = push(Tok::semicolon, at, 1); break;
                case '~': at = push(Tok::tilde, at, 1); break;
                case '.': at = read_dot(at); break;
                case ':': at = at[1] == '=' ? push(Tok::walrus, at, 2) : push(Tok::colon, at, 1); break;
                case '=': at = at[1] == '=' ? push(Tok::op, at, 2, equal) : push(Tok::assign, at, 1); break;
                case '!': at = at[1] == '=' ? push(Tok::op, at, 2, not_equal) : push(Tok::bang, at, 1); break;
                case '-': at = at[1] == '>' ? push(Tok::arrow, at, 2) : read_arithmetic(at, 1, sub); break;
                case '+': at = read_arithmetic(at, 1, add); break;
                case '%': at = read_arithmetic(at, 1, mod); break;
                case '@': at = read_arithmetic(at, 1, matmul); break;
                case '|': at = read_arithmetic(at, 1, bit_or); break;
                case '^': at = read_arithmetic(at, 1, bit_xor); break;
                case '&': at = read_arithmetic(at, 1, bit_and); break;
                case '*': at = at[1] == '*' ? read_arithmetic(at, 2, pow) : read_arithmetic(at, 1, mul); break;
                case '/': at = at[1] == '/' ? read_arithmetic(at, 2, floor_div) : read_arithmetic(at, 1, div); break;
                case '<': at = read_angle(at, left_shift, less_equal, less); break;
                case '>': at = read_angle(at, right_shift, greater_equal, greater); break;
                default: return refuse(at, "invalid character");
            }
        }
        return nullptr;
    }

    At read_arithmetic(At at, std::size_t length, Operator op) {
        return at[length] == '=' ? push(Tok::augmented, at, length + 1, op) : push(Tok::op, at, length, op);
    }
    At read_angle(At at, Operator doubled, Operator or_equal, Operator alone) {
        if (at[1] == at[0]) return read_arithmetic(at, 2, doubled);
        return at[1] == '=' ? push(Tok::op, at, 2, or_equal) : push(Tok::op, at, 1, alone);
    }
    At read_dot(At at) {
        if (is_digit(at[1])) return read_number(at);
        return at[1] == '.' && at[2] == '.' ? push(Tok::ellipsis, at, 3) : push(Tok::dot, at, 1);
    }
    [[gnu::noinline]] At read_continuation(At at) {
        if (at[1] != '\0' && !is_line_end(at[1]))
            return refuse(at, "unexpected character after line continuation character");
        if (at[1] == '\0' || *after_line_end(at + 1) == '\0')
            return refuse(at, "unexpected end of file after a line continuation");
        return after_line_end(at + 1);
    }

    At open(Tok kind, At at) {
        if (brackets_.size() == max_brackets) return refuse(at, "too many nested parentheses");
        brackets_.push_back(at);
        return push(kind, at, 1);
    }
    [[gnu::cold, gnu::noinline]] At mismatch(At at) {
        if (brackets_.empty()) return refuse(at, concat("unmatched '", *at, "'"));
        return refuse(at, concat("closing '", *at, "' does not match opening '", *brackets_.back(), "'"));
    }
    At close(Tok kind, At at, char opening) {
        if (brackets_.empty() || *brackets_.back() != opening) return mismatch(at);
        brackets_.pop_back();
        return push(kind, at, 1);
    }

    /// Skips blank lines, and turns the indentation of the next into tokens.
    At start_line(At at) {
        for (;;) {
            const At line = at;
            at = after_spaces(at);
            Indent indent{offset(at) - offset(line), offset(at) - offset(line)};
            if (*at == '\t' || *at == '\f' || *at == '\\') [[unlikely]]
                at = read_odd_indent(at, indent);
            if (at == nullptr) return nullptr;
            if (*at == '#') at = read_comment(at);
            if (*at == '\0') return at;
            if (!is_line_end(*at)) return skip_statement(change_indent(at, indent));
            at = after_line_end(at);
        }
    }

    [[gnu::noinline]] At read_odd_indent(At at, Indent& indent) {
        Indent before_backslash;
        while (at != nullptr && (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\\')) {
            if (*at == '\\') {
                if (before_backslash.columns == 0) before_backslash = indent;
                at = read_continuation(at);
                continue;
            }
            indent = *at == '\f' ? Indent{}
                                 : Indent{*at == '\t' ? ((indent.columns / 8) + 1) * 8 : indent.columns + 1,
                                          indent.characters + 1};
            ++at;
        }
        if (before_backslash.columns > 0) indent = before_backslash;
        return at;
    }

    At change_indent(At at, Indent indent) {
        source_.line_starts.push_back(offset(at));
        if (indent.columns > indents_.back().columns) {
            if (indents_.size() == max_indents) return refuse(at, "too many levels of indentation");
            if (indent.characters <= indents_.back().characters)
                return refuse(at, "inconsistent use of tabs and spaces in indentation");
            indents_.push_back(indent);
            return push(Tok::indent, at, 0);
        }
        for (; indent.columns < indents_.back().columns; indents_.pop_back()) push(Tok::dedent, at, 0);
        if (indent.columns != indents_.back().columns)
            return refuse(at, "unindent does not match any outer indentation level");
        if (indent.characters != indents_.back().characters)
            return refuse(at, "inconsistent use of tabs and spaces in indentation");
        return at;
    }

    At skip_statement(At at) {
        if (skips_.empty() || at != text_ + skips_.front().begin) return at;
        const Span skipped = std::exchange(skips_, skips_.subspan(1)).front();
        return push(Tok::kw_pass, at, skipped.end - skipped.begin);
    }

    [[gnu::noinline]] At read_number(At at) {
        const ScannedNumber number = scan_number(at);
        return number.kind == Tok::invalid ? refuse(at, "invalid number literal")
                                           : push(number.kind, at, number.end - at);
    }

    /// A short ASCII name or a keyword, or else whatever `read_name` makes of it.
    At read_word(At at) {
        if (!has_window(at)) return read_name(at, at);
        const std::size_t length = Window{at}.leading_name();
        const char next = at[length];
        if (is_name_byte(next) || next == '"' || next == '\'') return read_name(at, at + length);
        return push_word(at, length, names_.borrow(source_.symbols, {at, length}));
    }

    At push_word(At at, std::size_t length, Symbol symbol) {
        const auto kind = static_cast<Tok>(std::min(symbol.index, static_cast<std::uint32_t>(Tok::name)));
        return push(kind, at, length, word_operators[static_cast<std::size_t>(kind)], symbol);
    }

    /// The name is ASCII up to `at`.
    [[gnu::noinline, gnu::flatten]] At read_name(const At begin, At at) {
        if (has_window(at)) at += Window{at}.leading_name();
        char seen = 0;
        for (; is_name_byte(*at); ++at) seen = static_cast<char>(seen | *at);
        const std::string_view name{begin, at};
        if ((*at == '"' || *at == '\'') && is_string_prefix(name)) return read_string(begin, at);
        return (seen & 0x80) != 0 ? push_unicode(name) : push_word(begin, name.size(), source_.symbols.borrow(name));
    }

    [[gnu::cold, gnu::noinline]] At push_unicode(std::string_view name) {
        const std::string normal = normal_name(name);
        if (normal.empty()) return refuse(name.data(), "invalid character in a name");
        source_.has_unicode_names = true;
        return push(Tok::name, name.data(), name.size(), Operator::none, source_.symbols.intern(normal));
    }

    static constexpr auto word_operators = [] {
        std::array<Operator, static_cast<std::size_t>(Tok::name) + 1> ops{};
        ops[reserved("and").index] = Operator::logical_and;
        ops[reserved("or").index] = Operator::logical_or;
        ops[reserved("is").index] = Operator::is;
        ops[reserved("in").index] = Operator::in;
        ops[reserved("not").index] = Operator::not_in;
        return ops;
    }();

    static bool has_letter(std::string_view prefix, char letter) {
        return std::any_of(prefix.begin(), prefix.end(), [letter](char c) { return (c | 0x20) == letter; });
    }
    static bool is_string_prefix(std::string_view name) {
        const bool typed = has_letter(name, 'b') || has_letter(name, 'f') || has_letter(name, 't');
        return name.size() == 1 ? typed || has_letter(name, 'r') || has_letter(name, 'u')
                                : name.size() == 2 && typed && has_letter(name, 'r');
    }

    static bool closes(const Quote& quote, At at) {
        return *at == quote.mark && (!quote.triple || (at[1] == *at && at[2] == *at));
    }
    At unterminated(const Quote& quote) { return refuse(quote.opening, "unterminated string literal"); }

    [[gnu::noinline, gnu::flatten]] At read_string(const At begin, At at) {
        const std::string_view prefix{begin, at};
        const Quote quote{begin, *at, at[1] == *at && at[2] == *at, has_letter(prefix, 'r'), has_letter(prefix, 'b')};
        const std::size_t marks = quote.triple ? 3 : 1;
        at += marks;
        if (has_letter(prefix, 'f') || has_letter(prefix, 't')) {
            push(has_letter(prefix, 'f') ? Tok::format_start : Tok::template_start, begin, at - begin);
            at = read_format(at, quote, false);
            return at != nullptr ? push(Tok::format_end, at, marks) : nullptr;
        }
        const std::array stops{quote.mark, '\\', quote.triple ? '\0' : '\n', '\r', '\0'};
        while (!closes(quote, at += std::strcspn(at, stops.data()))) {
            if (*at == '\0' || is_line_end(*at)) return unterminated(quote);
            at = *at == '\\' ? read_escape(at, quote) : at + 1;
            if (at == nullptr) return nullptr;
        }
        if (quote.bytes && std::any_of(begin, at, [](char c) { return (c & 0x80) != 0; })) {
            return refuse(begin, "bytes can only contain ASCII characters");
        }
        return push(quote.bytes ? Tok::bytes : Tok::string, begin, at + marks - begin);
    }

    At read_escape(At at, const Quote& quote) {
        if (at[1] == '\0') return unterminated(quote);
        if (quote.raw) return after_line_end(at + 1);
        const std::size_t length = escape_length(at, quote.bytes);
        return length > 0 ? at + length : refuse(at, "malformed escape in a string literal");
    }

    /// Reads texts and fields up to the closing quote, or to the brace that ends a field's format.
    At read_format(At at, const Quote& quote, bool in_field) {
        for (At text = at; at != nullptr;) {
            const bool brace = *at == '{' || *at == '}';
            if (brace && !in_field && at[1] == *at) {
                at += 2;
            } else if (brace || closes(quote, at) || (in_field && !quote.triple && is_line_end(*at))) {
                if (at != text) push(Tok::format_text, text, at - text);
                if (*at == '}' && !in_field) return refuse(at, "single '}' is not allowed in a formatted string");
                if (*at != '{') return at;
                text = at = read_field(at, quote);
            } else if (*at == '\0' || (!quote.triple && is_line_end(*at))) {
                return unterminated(quote);
            } else {
                at = *at == '\\' && at[1] != '{' && at[1] != '}' ? read_escape(at, quote) : at + 1;
            }
        }
        return nullptr;
    }

    [[gnu::noinline]] At read_field(At at, const Quote& quote) {
        at = open(Tok::open_curly, at);
        const std::size_t depth = brackets_.size();
        at = read_tokens(at, depth);
        if (at != nullptr && *at == ':') at = read_format(push(Tok::colon, at, 1), quote, true);
        if (at != nullptr && is_line_end(*at)) at = read_tokens(at, depth);
        if (at == nullptr) return nullptr;
        return *at == '}' ? close(Tok::close_curly, at, '{')
                          : refuse(brackets_.back(), "expected '}' to close this field");
    }

    Source& source_;
    At text_;
    At end_;
    NameCache names_;
    std::span<const Span> skips_ = source_.skipped.from(0);
    Buffer<At> brackets_;
    Buffer<Indent> indents_;
};

}  // namespace graft::py
