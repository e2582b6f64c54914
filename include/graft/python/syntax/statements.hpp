#pragma once

#include <graft/python/syntax/simple_statements.hpp>

namespace graft::py::parsing {

/// Compound statements, and so a whole module.
class Statements : public SimpleStatements {
public:
    Statements(Source& source, const Lexer& lexer) : SimpleStatements(source, lexer) {}

    void module() {
        const std::size_t start = mark();
        while (!at(Tok::end)) statement();
        gather(Syntax::Group, 0, start);
    }

private:
    void statement() {
        const std::uint32_t begin = here();
        const bool is_async = at(Tok::kw_async);
        switch (peek(is_async ? 1 : 0).kind) {
            case Tok::kw_def: return hold(definition());
            case Tok::kw_for: return hold(flagged(for_loop(begin), is_async ? AstNode::is_async : 0));
            case Tok::kw_with: return hold(flagged(with(begin), is_async ? AstNode::is_async : 0));
            default: break;
        }
        if (at(Tok::kw_if)) return hold(conditional());
        if (at(Tok::kw_class) || at(Operator::matmul)) return hold(definition());
        if (accept(Tok::kw_while))
            return hold(ended(make(Syntax::While, begin, {named_expression(), suite(), clause(Tok::kw_else)})));
        if (accept(Tok::kw_try)) return hold(try_block(begin));
        if (at(reserved("match")) && line_ends_in_colon()) return hold(match());
        simple_statements();
    }

    AstId ended(AstId compound) {
        ast_[compound].span.end = line_end_;
        return compound;
    }

    template <class Item>
    void indented(Item item) {
        expect(Tok::indent, "an indented block");
        while (!accept(Tok::dedent) && !at(Tok::end)) item();
    }

    AstId suite() {
        const std::uint32_t begin = expect(Tok::colon, "':'").span.end;
        const std::size_t start = mark();
        accept(Tok::newline) ? indented([&] { statement(); }) : simple_statements();
        return ended(gather(Syntax::Group, begin, start));
    }

    AstId clause(Tok keyword) { return accept(keyword) ? suite() : AstId{}; }

    AstId conditional() {
        const std::uint32_t begin = here();
        const std::size_t start = mark();
        do {
            const std::uint32_t keyword = take().span.begin;
            hold(ended(make(Syntax::Branch, keyword, {named_expression(), suite()})));
        } while (at(Tok::kw_elif));
        hold(clause(Tok::kw_else));
        return ended(gather(Syntax::If, begin, start));
    }

    AstId for_loop(std::uint32_t begin) {
        accept(Tok::kw_async);
        take();
        const AstId target = targets();
        expect(Tok::kw_in, "'in'");
        return ended(make(Syntax::For, begin, {target, star_expressions(), suite(), clause(Tok::kw_else)}));
    }

    AstId with(std::uint32_t begin) {
        accept(Tok::kw_async);
        take();
        const std::size_t start = mark();
        const bool enclosed = at(Tok::open_round) && attempt([&] {
                                  take();
                                  separated(Tok::close_round, [&] { return with_item(); });
                                  return mark() > start && accept(Tok::close_round) && at(Tok::colon);
                              });
        for (bool more = !enclosed; more; more = accept(Tok::comma)) hold(with_item());
        hold(suite());
        return ended(gather(Syntax::With, begin, start));
    }

    AstId with_item() {
        const std::uint32_t begin = here();
        return make(Syntax::WithItem, begin,
                    {expression(), accept(Tok::kw_as) ? as_target(target_element(), AstNode::stored) : AstId{}});
    }

    AstId try_block(std::uint32_t begin) {
        const AstId body = suite();
        const std::size_t start = mark();
        const bool groups = at(Tok::kw_except) && peek(1).op == Operator::mul;
        const std::uint32_t first_handler = here();
        while (at(Tok::kw_except)) hold(handler(groups));
        const bool handles = mark() > start;
        const AstId handlers = gather(Syntax::Group, first_handler, start);
        const AstId otherwise = handles ? clause(Tok::kw_else) : AstId{};
        const AstId finally = clause(Tok::kw_finally);
        if (!handles && !finally) return refuse("expected 'except' or 'finally'");
        return flagged(ended(make(Syntax::Try, begin, {body, handlers, otherwise, finally})),
                       groups ? AstNode::starred : 0);
    }

    AstId handler(bool groups) {
        const std::uint32_t begin = take().span.begin;
        if (accept(Operator::mul) != groups) return refuse("'except' and 'except*' cannot be mixed");
        if (!groups && at(Tok::colon)) return ended(make(Syntax::Handler, begin, {{}, {}, suite()}));
        int types = 0;
        const AstId type = bare_tuple([&] { return ++types, expression(); });
        if (at(Tok::kw_as) && (types > 1 || (&peek())[-1].kind == Tok::comma))
            return refuse("several types need parentheses before 'as'");
        return ended(make(Syntax::Handler, begin, {type, accept(Tok::kw_as) ? binder() : AstId{}, suite()}));
    }

    /// No simple statement does, so this tells the statement `match` from a variable of that name.
    [[nodiscard]] bool line_ends_in_colon() const {
        std::size_t ahead = 1;
        while (peek(ahead).kind != Tok::newline && peek(ahead).kind != Tok::end) ++ahead;
        return peek(ahead - 1).kind == Tok::colon;
    }

    AstId match() {
        const std::uint32_t begin = take().span.begin;
        const std::size_t start = mark();
        const AstId subject = bare_tuple([&] { return star_named_expression(); });
        if (ast_.kind(subject) == Syntax::Starred)
            return refuse("a starred expression cannot stand here", ast_[subject].span);
        hold(subject);
        expect(Tok::colon, "':'");
        expect(Tok::newline, "a new line");
        indented([&] {
            const std::uint32_t keyword = here();
            if (!accept(reserved("case"))) refuse("expected 'case'");
            hold(ended(make(Syntax::Case, keyword,
                            {case_pattern(), accept(Tok::kw_if) ? named_expression() : AstId{}, suite()})));
        });
        return ended(gather(Syntax::Match, begin, start));
    }

    /// As in CPython, the span leaves out the decorators; their Group begins where the statement does.
    AstId definition() {
        const std::uint32_t first = here();
        const std::size_t start = mark();
        while (accept(Operator::matmul)) {
            hold(named_expression());
            expect(Tok::newline, "a new line after the decorator");
        }
        const AstId decorators = gather(Syntax::Group, first, start);
        const std::uint32_t begin = here();
        if (accept(Tok::kw_class))
            return ended(make(Syntax::ClassDef, begin, {decorators, binder(), type_parameters(), bases(), suite()}));

        const bool is_async = accept(Tok::kw_async);
        expect(Tok::kw_def, "'def' or 'class'");
        const AstId bound = binder();
        const AstId generics = type_parameters();
        expect(Tok::open_round, "'('");
        const AstId signature = parameters(Tok::close_round);
        expect(Tok::close_round, "',' or ')'");
        const AstId returns = accept(Tok::arrow) ? expression() : AstId{};
        const AstId function =
            ended(make(Syntax::FunctionDef, begin, {decorators, bound, generics, signature, returns, suite()}));
        return flagged(function, is_async ? AstNode::is_async : 0);
    }

    AstId bases() {
        const std::uint32_t begin = here();
        const std::size_t start = mark();
        if (accept(Tok::open_round)) arguments(begin, false);
        return gather(Syntax::Group, begin, start);
    }
};

}  // namespace graft::py::parsing
