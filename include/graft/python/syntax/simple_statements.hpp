#pragma once

#include <graft/python/syntax/case_patterns.hpp>

namespace graft::py::parsing {

class SimpleStatements : public CasePatterns {
protected:
    using CasePatterns::CasePatterns;

    /// Holds each statement of one logical line.
    void simple_statements() {
        do {
            hold(simple_statement());
        } while (accept(Tok::semicolon) && !at(Tok::newline));
        if (!at(Tok::newline)) refuse("invalid syntax");
        line_end_ = (&peek())[error() ? 0 : -1].span.end;
        accept(Tok::newline);
    }

    AstId type_parameters() {
        const std::uint32_t begin = here();
        const std::size_t start = mark();
        if (accept(Tok::open_square)) {
            if (at(Tok::close_square)) refuse("a type parameter list cannot be empty");
            separated(Tok::close_square, [&] { return type_parameter(); });
            expect(Tok::close_square, "',' or ']'");
        }
        return gather(Syntax::Group, begin, start);
    }

    /// Where the last line of statements ended, and so each compound statement that ends with it.
    std::uint32_t line_end_ = 0;

private:
    AstId simple_statement() {
        const std::uint32_t begin = here();
        switch (peek().kind) {
            case Tok::kw_pass: return ast_.add(Syntax::Pass, take().span, {});
            case Tok::kw_break: return ast_.add(Syntax::Break, take().span, {});
            case Tok::kw_continue: return ast_.add(Syntax::Continue, take().span, {});
            case Tok::kw_return:
                return take(), make(Syntax::Return, begin, {at_expression() ? star_expressions() : AstId{}});
            case Tok::kw_assert:
                return take(), make(Syntax::Assert, begin, {expression(), accept(Tok::comma) ? expression() : AstId{}});
            case Tok::kw_raise:
                take();
                if (!at_expression()) return make(Syntax::Raise, begin, {{}, {}});
                return make(Syntax::Raise, begin, {expression(), accept(Tok::kw_from) ? expression() : AstId{}});
            case Tok::kw_global: return listed(Syntax::Global, [&] { return declared(); });
            case Tok::kw_nonlocal: return listed(Syntax::Nonlocal, [&] { return declared(); });
            case Tok::kw_import: return listed(Syntax::Import, [&] { return alias(true); });
            case Tok::kw_from: return import_from();
            case Tok::kw_del:
                return listed(Syntax::Delete,
                              [&] { return as_target(operation(Precedence::bit_or), AstNode::deleted); });
            default: return at(reserved("type")) && peek(1).kind == Tok::name ? type_alias() : assignment();
        }
    }

    template <class Element>
    AstId listed(Syntax kind, Element element) {
        const std::uint32_t begin = take().span.begin;
        const std::size_t start = mark();
        do {
            hold(element());
        } while (accept(Tok::comma) && (kind != Syntax::Delete || at_expression()));
        return gather(kind, begin, start);
    }

    AstId declared() { return flagged(name(expect(Tok::name, "a name")), AstNode::binder); }

    AstId assignment() {
        const std::uint32_t begin = here();
        AstId value = yield_or_expressions();
        if (at(Tok::assign)) {
            const std::size_t start = mark();
            for (; accept(Tok::assign); value = yield_or_expressions()) hold(as_target(value, AstNode::stored));
            hold(value);
            return gather(Syntax::Assign, begin, start);
        }
        if (!at(Tok::augmented) && !at(Tok::colon)) return make(Syntax::Expr, begin, {value});
        const Token& sign = take();
        const Syntax kind = ast_.kind(value);
        if (kind == Syntax::Tuple || kind == Syntax::List || kind == Syntax::Starred)
            return refuse("only a single target can stand here", ast_[value].span);
        const AstId target = as_target(value, AstNode::stored);
        if (sign.kind == Tok::augmented)
            return detailed(make(Syntax::AugAssign, begin, {target, yield_or_expressions()}), sign.op);
        return make(Syntax::AnnAssign, begin,
                    {target, expression(), accept(Tok::assign) ? yield_or_expressions() : AstId{}});
    }

    AstId type_alias() {
        const std::uint32_t begin = take().span.begin;
        const AstId alias = flagged(name(take()), AstNode::stored);
        const AstId generics = type_parameters();
        expect(Tok::assign, "'='");
        return make(Syntax::TypeAlias, begin, {alias, generics, expression()});
    }

    AstId type_parameter() {
        const std::uint32_t begin = here();
        auto kind = ParameterKind::positional;
        if (at(Operator::mul) || at(Operator::pow))
            kind = take().op == Operator::mul ? ParameterKind::variadic : ParameterKind::variadic_keywords;
        const AstId bound = binder();
        const AstId limit = kind == ParameterKind::positional && accept(Tok::colon) ? expression() : AstId{};
        AstId fallback;
        if (accept(Tok::assign)) fallback = kind == ParameterKind::variadic ? star_expression() : expression();
        return detailed(make(Syntax::TypeParameter, begin, {bound, limit, fallback}), kind);
    }

    void dotted_name() {
        expect(Tok::name, "a module's name");
        while (accept(Tok::dot)) expect(Tok::name, "a name after '.'");
    }

    /// The names and dots from this token up to here, as one symbol.
    Symbol path_from(const Token& first) {
        path_.clear();
        for (const Token* token = &first; token != &peek() && !error(); ++token)
            path_ += token->symbol ? source_.symbols[token->symbol] : token->span.in(*source_.text);
        const std::string_view written = std::string_view{*source_.text}.substr(first.span.begin, path_.size());
        return written == path_ ? source_.symbols.borrow(written) : source_.symbols.intern(path_);
    }

    /// With `as`, the bound Name ends where the alias does and begins after it.
    AstId alias(bool dotted) {
        const Token& first = peek();
        dotted ? dotted_name() : (void)expect(Tok::name, "a name to import");
        const Symbol imported = dotted ? path_from(first) : first.symbol;
        return named(make(Syntax::Alias, first.span.begin, {accept(Tok::kw_as) ? binder() : binder(first)}), imported);
    }

    AstId import_from() {
        const std::uint32_t begin = take().span.begin;
        const Token& first = peek();
        while (at(Tok::dot) || at(Tok::ellipsis)) take();
        if (&first == &peek() || at(Tok::name)) dotted_name();
        const Symbol module = path_from(first);
        expect(Tok::kw_import, "'import'");
        const std::size_t start = mark();
        if (const std::uint32_t star = here(); accept(Operator::mul)) {
            hold(make(Syntax::Alias, star, {AstId{}}));
        } else {
            const bool enclosed = accept(Tok::open_round);
            do {
                hold(alias(false));
            } while (accept(Tok::comma) && !(enclosed && at(Tok::close_round)));
            if (enclosed) expect(Tok::close_round, "',' or ')'");
        }
        return named(gather(Syntax::ImportFrom, begin, start), module);
    }

    std::string path_;
};

}  // namespace graft::py::parsing
