#pragma once

#include <graft/python/syntax/cursor.hpp>

namespace graft::py::parsing {

class Expressions : public Cursor {
protected:
    using Cursor::Cursor;

    AstId expression() {
        // Most are a lone name, which need not go down through the levels.
        if (at(Tok::name) && ends_expression(peek(1).kind)) return name(take());
        if (at(Tok::kw_lambda)) return nested([&] { return lambda(); });
        const std::uint32_t begin = here();
        const AstId body = operation(Precedence::logical_or);
        if (!accept(Tok::kw_if)) return body;
        const AstId test = operation(Precedence::logical_or);
        expect(Tok::kw_else, "'else' after 'if' expression");
        return make(Syntax::IfExp, begin, {body, test, nested([&] { return expression(); })});
    }

    AstId named_expression() {
        if (peek(1).kind != Tok::walrus || !at(Tok::name)) return expression();
        const std::uint32_t begin = here();
        const AstId target = flagged(name(take()), AstNode::stored);
        take();
        return make(Syntax::NamedExpr, begin, {target, expression()});
    }

    AstId starred(Precedence level = Precedence::bit_or) {
        const std::uint32_t begin = take().span.begin;
        return make(Syntax::Starred, begin, {level == Precedence::lambda ? expression() : operation(level)});
    }
    AstId star_expression() { return at(Operator::mul) ? starred() : expression(); }
    AstId star_named_expression() { return at(Operator::mul) ? starred() : named_expression(); }

    /// One element, or a tuple of them with no parentheses.
    template <class Element>
    AstId bare_tuple(Element element) {
        const std::uint32_t begin = here();
        const AstId first = element();
        if (!at(Tok::comma)) return first;
        const std::size_t start = mark();
        for (hold(first); accept(Tok::comma) && at_expression();) hold(element());
        return gather(Syntax::Tuple, begin, start);
    }
    AstId star_expressions() {
        return bare_tuple([&] { return star_expression(); });
    }
    AstId yield_or_expressions() { return at(Tok::kw_yield) ? yield() : star_expressions(); }

    AstId target_element() { return at(Operator::mul) ? starred() : operation(Precedence::bit_or); }
    AstId targets() {
        return as_target(bare_tuple([&] { return target_element(); }), AstNode::stored);
    }

    AstId as_target(AstId node, AstNode::Flag use) {
        const Syntax kind = ast_.kind(node);
        if (kind == Syntax::Tuple || kind == Syntax::List || (kind == Syntax::Starred && use == AstNode::stored)) {
            for (const AstId element : ast_.children(node)) as_target(element, use);
        } else if (kind != Syntax::Name && kind != Syntax::Attribute && kind != Syntax::Subscript) {
            return refuse(use == AstNode::stored ? "cannot assign to this expression" : "cannot delete this expression",
                          ast_[node].span);
        }
        return flagged(node, use);
    }

    [[nodiscard]] bool at_string() const { return peek().kind >= Tok::string && peek().kind <= Tok::template_start; }

    [[nodiscard]] bool at_expression() const {
        using enum Tok;
        const Tok kind = peek().kind;
        return (kind >= Tok::name && kind <= template_start) || (kind >= kw_false && kind <= kw_true) ||
               kind == open_round || kind == open_square || kind == open_curly || kind == tilde || kind == ellipsis ||
               kind == kw_not || kind == kw_lambda || kind == kw_await || at(Operator::sub) || at(Operator::add) ||
               at(Operator::mul);
    }

    /// An expression whose operators all bind at least as tightly as `loosest`.
    AstId operation(Precedence loosest) {
        const std::uint32_t begin = here();
        AstId left = at(Tok::name) ? trailers(name(take()), begin) : prefixed(loosest);
        for (;;) {
            const Operator op = peek().op;
            const Precedence level = about(op).precedence;
            if (level < loosest || at(Tok::augmented)) return left;
            if (level == Precedence::comparison) {
                left = comparison(left, begin);
            } else if (level < Precedence::comparison) {
                const std::size_t start = mark();
                for (hold(left); peek().op == op;) hold((take(), operation(tighter(level))));
                left = detailed(gather(Syntax::BoolOp, begin, start), op);
            } else {
                take();
                const AstId right = op == Operator::pow ? nested([&] { return operation(Precedence::unary); })
                                                        : operation(tighter(level));
                left = detailed(make(Syntax::BinOp, begin, {left, right}), op);
            }
        }
    }

    /// Holds the arguments of a call or of a class, and reads the closing parenthesis.
    void arguments(std::uint32_t parenthesis, bool takes_generator) {
        const std::size_t start = mark();
        bool keywords = false;
        bool unpacked_keywords = false;
        separated(Tok::close_round, [&] {
            const std::uint32_t begin = here();
            if (at(Operator::mul)) {
                return unpacked_keywords ? refuse("iterable unpacking follows keyword unpacking")
                                         : starred(Precedence::lambda);
            }
            if (at(Operator::pow) || (at(Tok::name) && peek(1).kind == Tok::assign)) {
                const Symbol keyword = take().symbol;
                keyword ? (void)take() : (void)(unpacked_keywords = true);
                keywords = true;
                return named(make(Syntax::Keyword, begin, {expression()}), keyword);
            }
            const AstId value = named_expression();
            if (keywords) return refuse("positional argument follows keyword argument", ast_[value].span);
            if (!at_clause()) return value;
            const bool alone = takes_generator && mark() == start;
            const AstId generator = comprehension(Syntax::GeneratorExp, parenthesis, {value});
            if (!alone || !at(Tok::close_round))
                return refuse("a generator expression must be in parentheses", ast_[value].span);
            ast_[generator].span.end = peek().span.end;
            return generator;
        });
        expect(Tok::close_round, "',' or ')'");
    }

    AstId parameters(Tok last) {
        const std::uint32_t begin = here();
        const std::size_t start = mark();
        auto kind = ParameterKind::positional;
        bool defaults = false;
        bool slash = false;
        do {
            if (at(last)) break;
            if (kind == ParameterKind::variadic_keywords) return refuse("no parameter can follow '**'");
            if (at(Operator::div)) {
                if (std::exchange(slash, true) || kind != ParameterKind::positional || mark() == start)
                    return refuse("'/' is out of place");
                take();
                for (const AstId earlier : held(start)) detailed(earlier, ParameterKind::positional_only);
            } else if (accept(Operator::mul)) {
                if (std::exchange(kind, ParameterKind::keyword_only) != ParameterKind::positional)
                    return refuse("'*' may appear only once");
                if (at(Tok::name)) {
                    hold(parameter(ParameterKind::variadic, last));
                } else if (!at(Tok::comma) || peek(1).kind != Tok::name) {
                    return refuse("named parameters must follow a bare '*'");
                }
            } else {
                if (accept(Operator::pow)) kind = ParameterKind::variadic_keywords;
                const AstId added = parameter(kind, last);
                hold(added);
                if (kind == ParameterKind::positional && std::exchange(defaults, !!ast_.child(added, 2)) && !defaults) {
                    return refuse("a parameter without a default follows one with a default", ast_[added].span);
                }
            }
        } while (accept(Tok::comma));
        return gather(Syntax::Group, begin, start);
    }

    AstId atom() {
        switch (peek().kind) {
            case Tok::name: return name(take());
            case Tok::kw_none: return constant(Literal::none);
            case Tok::kw_true:
            case Tok::kw_false: return constant(Literal::boolean);
            case Tok::ellipsis: return constant(Literal::ellipsis);
            case Tok::integer: return constant(Literal::integer);
            case Tok::real: return constant(Literal::real);
            case Tok::imaginary: return constant(Literal::imaginary);
            case Tok::open_round: return parenthesised();
            case Tok::open_square: return display(take().span.begin, Syntax::List, Syntax::ListComp, Tok::close_square);
            case Tok::open_curly: return braced();
            case Tok::indent: return refuse("unexpected indent");
            default: return at_string() ? strings() : refuse("invalid syntax");
        }
    }

    AstId attribute(AstId object, std::uint32_t begin) {
        const Symbol field = expect(Tok::name, "a name after '.'").symbol;
        return named(make(Syntax::Attribute, begin, {object}), field);
    }

private:
    static bool ends_expression(Tok kind) {
        return kind == Tok::comma || kind == Tok::close_round || kind == Tok::assign || kind == Tok::newline ||
               kind == Tok::close_square || kind == Tok::colon;
    }

    AstId constant(Literal literal) { return detailed(ast_.add(Syntax::Constant, take().span, {}), literal); }

    AstId prefixed(Precedence loosest) {
        const std::uint32_t begin = here();
        Operator op = Operator::none;
        if (at(Tok::kw_not) && loosest <= Precedence::logical_not) op = Operator::logical_not;
        if (at(Operator::sub)) op = Operator::minus;
        if (at(Operator::add)) op = Operator::plus;
        if (at(Tok::tilde)) op = Operator::invert;
        if (op != Operator::none) {
            take();
            return detailed(make(Syntax::UnaryOp, begin, {nested([&] { return operation(about(op).precedence); })}),
                            op);
        }
        if (!accept(Tok::kw_await)) return trailers(atom(), begin);
        const std::uint32_t inner = here();
        return make(Syntax::Await, begin, {trailers(atom(), inner)});
    }

    AstId trailers(AstId node, std::uint32_t begin) {
        for (;;) {
            if (accept(Tok::dot)) {
                node = attribute(node, begin);
            } else if (at(Tok::open_round)) {
                const std::size_t start = mark();
                hold(node);
                arguments(take().span.begin, true);
                node = gather(Syntax::Call, begin, start);
            } else if (accept(Tok::open_square)) {
                const AstId index = slices();
                expect(Tok::close_square, "']'");
                node = make(Syntax::Subscript, begin, {node, index});
            } else {
                return node;
            }
        }
    }

    AstId comparison(AstId left, std::uint32_t begin) {
        const std::size_t start = mark();
        for (hold(left); about(peek().op).precedence == Precedence::comparison;) {
            const Token& token = take();
            Operator op = token.op;
            if (op == Operator::not_in) expect(Tok::kw_in, "'in' after 'not'");
            if (op == Operator::is && accept(Tok::kw_not)) op = Operator::is_not;
            hold(detailed(make(Syntax::Comparison, token.span.begin, {operation(Precedence::bit_or)}), op));
        }
        return gather(Syntax::Compare, begin, start);
    }

    AstId slices() {
        const std::uint32_t begin = here();
        const AstId first = slice();
        if (!at(Tok::comma) && ast_.kind(first) != Syntax::Starred) return first;
        const std::size_t start = mark();
        hold(first);
        if (accept(Tok::comma)) separated(Tok::close_square, [&] { return slice(); });
        return gather(Syntax::Tuple, begin, start);
    }

    AstId slice() {
        if (at(Operator::mul)) return starred(Precedence::lambda);
        if (peek(1).kind == Tok::walrus) return named_expression();
        const std::uint32_t begin = here();
        const auto bound = [&] {
            return at(Tok::colon) || at(Tok::comma) || at(Tok::close_square) ? AstId{} : expression();
        };
        const AstId lower = at(Tok::colon) ? AstId{} : expression();
        if (!accept(Tok::colon)) return lower;
        const AstId upper = bound();
        return make(Syntax::Slice, begin, {lower, upper, accept(Tok::colon) ? bound() : AstId{}});
    }

    AstId parenthesised() {
        const std::uint32_t begin = take().span.begin;
        if (!at(Tok::kw_yield)) return display(begin, Syntax::Tuple, Syntax::GeneratorExp, Tok::close_round);
        const AstId inner = yield();
        expect(Tok::close_round, "')'");
        return flagged(inner, AstNode::parenthesised);
    }

    /// What follows the opening bracket of a tuple, a list or a set, or of their comprehensions.
    AstId display(std::uint32_t begin, Syntax plain, Syntax comprehended, Tok last, AstId first = {}) {
        if (!first && accept(last)) return make(plain, begin);
        if (!first) first = star_named_expression();
        const bool unpacks = ast_.kind(first) == Syntax::Starred;
        if (at_clause()) {
            if (unpacks) return refuse("iterable unpacking cannot be used in a comprehension", ast_[first].span);
            return closed(comprehension(comprehended, begin, {first}), last);
        }
        if (plain == Syntax::Tuple && accept(last)) {
            return unpacks ? refuse("a starred expression cannot stand here", ast_[first].span)
                           : flagged(first, AstNode::parenthesised);
        }
        const std::size_t start = mark();
        hold(first);
        if (accept(Tok::comma)) separated(last, [&] { return star_named_expression(); });
        return closed(gather(plain, begin, start), last);
    }

    AstId closed(AstId node, Tok last) {
        const std::uint32_t end = expect(last, "',' or a closing bracket").span.end;
        ast_[node].span.end = end;
        return node;
    }

    AstId braced() {
        const std::uint32_t begin = take().span.begin;
        const std::size_t start = mark();
        if (!at(Operator::pow) && !at(Tok::close_curly)) {
            const bool can_be_key = !at(Operator::mul) && peek(1).kind != Tok::walrus;
            const AstId first = star_named_expression();
            if (!can_be_key || !accept(Tok::colon))
                return display(begin, Syntax::Set, Syntax::SetComp, Tok::close_curly, first);
            const AstId value = expression();
            if (at_clause()) return closed(comprehension(Syntax::DictComp, begin, {first, value}), Tok::close_curly);
            hold(first);
            hold(value);
        }
        if (mark() == start || accept(Tok::comma)) {
            separated(Tok::close_curly, [&] {
                if (accept(Operator::pow)) return hold({}), operation(Precedence::bit_or);
                hold(expression());
                expect(Tok::colon, "':' after a dictionary key");
                return expression();
            });
        }
        return closed(gather(Syntax::Dict, begin, start), Tok::close_curly);
    }

    [[nodiscard]] bool at_clause() const {
        return at(Tok::kw_for) || (at(Tok::kw_async) && peek(1).kind == Tok::kw_for);
    }

    AstId comprehension(Syntax kind, std::uint32_t begin, std::initializer_list<AstId> elements) {
        const std::size_t start = mark();
        for (const AstId element : elements) hold(element);
        while (at_clause()) {
            const std::uint32_t clause = here();
            const std::size_t parts = mark();
            const bool is_async = accept(Tok::kw_async);
            take();
            hold(targets());
            expect(Tok::kw_in, "'in'");
            hold(operation(Precedence::logical_or));
            // Python 3.8 takes a lambda here.
            while (accept(Tok::kw_if)) hold(at(Tok::kw_lambda) ? expression() : operation(Precedence::logical_or));
            hold(flagged(gather(Syntax::Clause, clause, parts), is_async ? AstNode::is_async : 0));
        }
        return gather(kind, begin, start);
    }

    AstId lambda() {
        const std::uint32_t begin = take().span.begin;
        const AstId signature = parameters(Tok::colon);
        expect(Tok::colon, "':'");
        return make(Syntax::Lambda, begin, {signature, expression()});
    }

    AstId parameter(ParameterKind kind, Tok last) {
        const std::uint32_t begin = here();
        const AstId bound = binder();
        AstId annotation;
        if (last != Tok::colon && accept(Tok::colon))
            annotation = kind == ParameterKind::variadic ? star_expression() : expression();
        const Span span = {begin, (&peek())[-1].span.end};
        const bool takes_default = kind != ParameterKind::variadic && kind != ParameterKind::variadic_keywords;
        const std::array children{bound, annotation, takes_default && accept(Tok::assign) ? expression() : AstId{}};
        return detailed(ast_.add(Syntax::Parameter, span, children), kind);
    }

    AstId yield() {
        const std::uint32_t begin = take().span.begin;
        if (accept(Tok::kw_from)) return make(Syntax::YieldFrom, begin, {expression()});
        return make(Syntax::Yield, begin, {at_expression() ? star_expressions() : AstId{}});
    }

    /// Adjacent literals are one node.
    AstId strings() {
        const Token& first = peek();
        const std::size_t start = mark();
        const auto family = [](Tok kind) { return kind == Tok::format_start ? Tok::string : kind; };
        bool formatted = false;
        for (const Token* token = &first;
             token->kind >= Tok::string && token->kind <= Tok::template_start && !formatted; ++token) {
            formatted = token->kind >= Tok::format_start;
        }
        while (at_string()) {
            if (family(peek().kind) != family(first.kind)) return refuse("cannot join literals of different types");
            if (peek().kind >= Tok::format_start) {
                const Token& opening = take();
                const AstId part = format(opening.span.begin);
                hold(named(closed(part, Tok::format_end), source_.symbols.borrow(opening.span.in(*source_.text))));
            } else {
                formatted ? hold(constant(Literal::string)) : (void)take();
            }
        }
        if (formatted)
            return gather(first.kind == Tok::template_start ? Syntax::TemplateStr : Syntax::JoinedStr, first.span.begin,
                          start);
        return detailed(make(Syntax::Constant, first.span.begin),
                        first.kind == Tok::bytes ? Literal::bytes : Literal::string);
    }

    AstId format(std::uint32_t begin) {
        const std::size_t start = mark();
        while (at(Tok::format_text) || at(Tok::open_curly))
            hold(at(Tok::open_curly) ? field() : ast_.add(Syntax::FormatText, take().span, {}));
        return gather(Syntax::FormatString, begin, start);
    }

    AstId field() {
        const Span brace = take().span;
        const AstId value = yield_or_expressions();
        const AstId label = accept(Tok::assign) ? ast_.add(Syntax::FormatText, {brace.end, here()}, {}) : AstId{};
        char conversion = 0;
        if (at(Tok::bang)) {
            const std::uint32_t expected = take().span.end;
            const Span given = expect(Tok::name, "a conversion after '!'").span;
            const std::string_view letter = given.in(*source_.text);
            if (given.begin != expected || (letter != "r" && letter != "s" && letter != "a"))
                return refuse("expected 'r', 's' or 'a' after '!'", given);
            conversion = letter[0];
        }
        const AstId layout = at(Tok::colon) ? format(take().span.begin) : AstId{};
        expect(Tok::close_curly, "'}'");
        return detailed(make(Syntax::FormattedValue, brace.begin, {value, label, layout}), conversion);
    }
};

}  // namespace graft::py::parsing
