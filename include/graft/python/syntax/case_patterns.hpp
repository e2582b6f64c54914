#pragma once

#include <graft/python/syntax/expressions.hpp>

namespace graft::py::parsing {

/// The patterns of a `match` statement.
class CasePatterns : public Expressions {
protected:
    using Expressions::Expressions;

    AstId case_pattern() {
        const std::uint32_t begin = here();
        const AstId first = element();
        if (!at(Tok::comma)) return alone(first);
        const std::size_t start = mark();
        for (hold(first); accept(Tok::comma) && !at(Tok::colon) && !at(Tok::kw_if);) hold(element());
        return gather(Syntax::MatchSequence, begin, start);
    }

private:
    AstId alone(AstId node) {
        return ast_.kind(node) == Syntax::MatchStar ? refuse("a star pattern needs a sequence", ast_[node].span) : node;
    }
    AstId capture() { return at(reserved("_")) ? refuse("'_' cannot be a target here") : binder(); }
    AstId capture_or_wildcard() { return accept(reserved("_")) ? AstId{} : binder(); }

    AstId element() {
        const std::uint32_t begin = here();
        return accept(Operator::mul) ? make(Syntax::MatchStar, begin, {capture_or_wildcard()}) : pattern();
    }

    AstId pattern() {
        const std::uint32_t begin = here();
        AstId node = closed_pattern();
        if (at(Operator::bit_or)) {
            const std::size_t start = mark();
            for (hold(node); accept(Operator::bit_or);) hold(closed_pattern());
            node = gather(Syntax::MatchOr, begin, start);
        }
        return accept(Tok::kw_as) ? make(Syntax::MatchAs, begin, {node, capture()}) : node;
    }

    AstId closed_pattern() {
        const std::uint32_t begin = here();
        if (accept(Tok::open_round)) return sequence(begin, Tok::close_round);
        if (accept(Tok::open_square)) return sequence(begin, Tok::close_square);
        if (accept(Tok::open_curly)) return mapping(begin);
        if (at(Tok::kw_none) || at(Tok::kw_true) || at(Tok::kw_false))
            return ast_.add(Syntax::MatchSingleton, take().span, {});
        if (!at(Tok::name)) return make(Syntax::MatchValue, begin, {literal()});
        if (at(reserved("_")) || (peek(1).kind != Tok::dot && peek(1).kind != Tok::open_round)) {
            return make(Syntax::MatchAs, begin, {{}, capture_or_wildcard()});
        }
        const AstId path = dotted();
        return accept(Tok::open_round) ? instance(path, begin) : make(Syntax::MatchValue, begin, {path});
    }

    AstId dotted() {
        const std::uint32_t begin = here();
        AstId node = name(take());
        while (accept(Tok::dot)) node = attribute(node, begin);
        return node;
    }

    AstId literal() {
        if (at_string() || at(Tok::kw_none) || at(Tok::kw_true) || at(Tok::kw_false)) return atom();
        const std::uint32_t begin = here();
        const bool negative = accept(Operator::sub);
        const bool real = at(Tok::integer) || at(Tok::real);
        if (!real && !at(Tok::imaginary)) return refuse("invalid pattern");
        const AstId number = negative ? detailed(make(Syntax::UnaryOp, begin, {atom()}), Operator::minus) : atom();
        if (!at(Operator::add) && !at(Operator::sub)) return number;
        const Operator op = take().op;
        if (!real || !at(Tok::imaginary)) return refuse("a complex literal is a real and an imaginary number");
        return detailed(make(Syntax::BinOp, begin, {number, atom()}), op);
    }

    AstId sequence(std::uint32_t begin, Tok last) {
        const std::size_t start = mark();
        if (!at(last)) {
            const AstId first = element();
            if (last == Tok::close_round && accept(last)) return alone(first);
            hold(first);
            if (accept(Tok::comma)) separated(last, [&] { return element(); });
        }
        expect(last, "',' or a closing bracket");
        return gather(Syntax::MatchSequence, begin, start);
    }

    AstId mapping(std::uint32_t begin) {
        const std::size_t start = mark();
        bool has_rest = false;
        separated(Tok::close_curly, [&] {
            if (has_rest) return refuse("'**' must come last");
            has_rest = accept(Operator::pow);
            if (has_rest) return capture();
            hold(at(Tok::name) && peek(1).kind == Tok::dot ? dotted() : literal());
            expect(Tok::colon, "':'");
            return pattern();
        });
        if (!has_rest) hold({});
        expect(Tok::close_curly, "',' or '}'");
        return gather(Syntax::MatchMapping, begin, start);
    }

    AstId instance(AstId type, std::uint32_t begin) {
        const std::size_t start = mark();
        hold(type);
        bool keywords = false;
        separated(Tok::close_round, [&] {
            if (!at(Tok::name) || peek(1).kind != Tok::assign)
                return keywords ? refuse("a positional pattern follows a keyword") : pattern();
            keywords = true;
            const Token& keyword = take();
            take();
            return named(make(Syntax::Keyword, keyword.span.begin, {pattern()}), keyword.symbol);
        });
        expect(Tok::close_round, "',' or ')'");
        return gather(Syntax::MatchClass, begin, start);
    }
};

}  // namespace graft::py::parsing
