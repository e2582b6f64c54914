#pragma once

#include <graft/python/syntax/lexer.hpp>
#include <initializer_list>
#include <optional>

namespace graft::py::parsing {

/// CPython's parser has this many frames. It fits a stack of 8 MB.
inline constexpr std::size_t max_nesting = 6000;

/// The parser's place in the tokens, and its means of making nodes. After an error it stands at `end` for good,
/// so no rule needs to check for one: every loop ends there, and the tree is thrown away.
class Cursor {
public:
    [[nodiscard]] const std::optional<Error>& error() const { return error_; }

protected:
    Cursor(Source& source, const Lexer& lexer)
        : source_(source), ast_(source.ast), lexer_(lexer), token_(lexer.tokens.data()) {
        ast_.reserve(lexer.tokens.size() * 3 / 4);
    }

    [[nodiscard]] const Token& peek(std::size_t ahead = 0) const { return token_[ahead]; }
    [[nodiscard]] bool at(Tok kind) const { return token_->kind == kind; }
    [[nodiscard]] bool at(Operator op) const { return token_->op == op && token_->kind == Tok::op; }
    [[nodiscard]] bool at(Symbol soft_keyword) const { return at(Tok::name) && token_->symbol == soft_keyword; }
    [[nodiscard]] std::uint32_t here() const { return token_->span.begin; }

    /// Only at a token that is known not to be `end`.
    const Token& take() { return *token_++; }
    template <class What>
    bool accept(What what) {
        if (!at(what)) return false;
        ++token_;
        return true;
    }
    const Token& expect(Tok kind, std::string_view text) { return at(kind) ? take() : missing(text); }
    [[gnu::cold, gnu::noinline]] const Token& missing(std::string_view text) {
        refuse(concat("expected ", text));
        return *token_;
    }

    [[gnu::cold]] AstId refuse(std::string_view message, Span span) {
        if (!error_) error_ = at(Tok::invalid) ? lexer_.error : Error{std::string{message}, span};
        token_ = lexer_.tokens.end() - 3;
        return {};
    }
    [[gnu::cold]] AstId refuse(std::string_view message) {
        // A bracket that is never closed makes later lines look wrong; the bracket is the better report.
        const bool unclosed = lexer_.error.message.ends_with("never closed") && lexer_.error.span.begin < here();
        return unclosed ? refuse(lexer_.error.message, lexer_.error.span) : refuse(message, token_->span);
    }

    /// Runs a rule that may not apply, and if it does not, leaves no trace of it.
    template <class Parse>
    bool attempt(Parse parse) {
        if (error_) return false;
        const Token* token = token_;
        const std::size_t nodes = ast_.size();
        const std::size_t held = pending_.size();
        if (parse() && !error_) return true;
        token_ = token;
        ast_.truncate(nodes);
        pending_.truncate(held);
        error_.reset();
        return false;
    }

    template <class Parse>
    AstId nested(Parse parse) {
        if (depth_ == max_nesting) return refuse("the expression is nested too deeply");
        ++depth_;
        const AstId node = parse();
        --depth_;
        return node;
    }

    /// A node from `begin` to the end of the last token.
    [[gnu::always_inline]] AstId make(Syntax kind, std::uint32_t begin, std::initializer_list<AstId> children = {}) {
        return ast_.add(kind, {begin, token_[-1].span.end}, {children.begin(), children.size()});
    }

    /// Children are held one by one, and `gather` makes a node of those held since `mark`.
    [[nodiscard]] std::size_t mark() const { return pending_.size(); }
    [[gnu::flatten]] void hold(AstId child) { pending_.push_back(child); }
    [[nodiscard]] std::span<const AstId> held(std::size_t mark) const { return pending_.from(mark); }
    [[gnu::flatten]] AstId gather(Syntax kind, std::uint32_t begin, std::size_t mark) {
        const std::uint32_t end = token_ == lexer_.tokens.data() ? begin : token_[-1].span.end;
        const AstId node = ast_.add(kind, {begin, std::max(begin, end)}, held(mark));
        pending_.truncate(mark);
        return node;
    }

    template <class Detail>
    AstId detailed(AstId node, Detail detail) {
        ast_[node].detail = static_cast<std::uint8_t>(detail);
        return node;
    }
    AstId named(AstId node, Symbol symbol) {
        ast_[node].symbol = symbol;
        return node;
    }
    AstId flagged(AstId node, int flags) {
        ast_[node].flags |= static_cast<std::uint8_t>(flags);
        return node;
    }

    [[gnu::always_inline]] AstId name(const Token& token) {
        return named(ast_.add(Syntax::Name, token.span, {}), token.symbol);
    }
    AstId binder(const Token& token) { return flagged(name(token), AstNode::stored | AstNode::binder); }
    AstId binder() { return binder(expect(Tok::name, "a name")); }

    /// Holds what `element` parses, with commas between, up to the token `last`.
    template <class Element>
    void separated(Tok last, Element element) {
        while (!at(last) && !at(Tok::end)) {
            hold(element());
            if (!accept(Tok::comma)) return;
        }
    }

    Source& source_;
    Ast& ast_;

private:
    const Lexer& lexer_;
    const Token* token_;
    Buffer<AstId> pending_;
    std::optional<Error> error_;
    std::size_t depth_ = 0;
};

}  // namespace graft::py::parsing
