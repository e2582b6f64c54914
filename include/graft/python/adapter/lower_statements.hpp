#pragma once

#include <graft/python/adapter/lower_simple.hpp>
#include <graft/python/resolver/survey.hpp>

namespace graft::py::lowering {

/// Control flow and definitions, and so a whole module.
class Statements : public SimpleStatements {
public:
    Statements(Program& program, const Scopes& scopes) : SimpleStatements(program, scopes) {}

    void module() {
        at_ = {program_.body(), Program::module_scope};
        program_.scope_of.at(at_.block) = at_.scope;
        program_.scopes[at_.scope].block = at_.block;
        suite(ast_.root());
        ssa_.finish();
    }

private:
    struct Loop {
        Ssa::Join exits;
        Ssa::Join repeats;
    };

    void suite(AstId group) {
        const bool is_in_function = program_.syntax_of(at_.scope) == Syntax::FunctionDef;
        for (const AstId id : ast_.children(group)) {
            at_.statement = id;
            if (scopes_.is_left_out(id)) {
                add(Verbatim{{}, Effects::unknown}, id);
                continue;
            }
            at_.resolves = is_in_function || scopes_.interest().in_head_of(id);
            statement(id);
        }
    }
    void suite_in(NodeId owner, AstId group) {
        if (group) in_block(owner, [&] { suite(group); });
    }

    void statement(AstId id) {
        switch (ast_.kind(id)) {
            case Syntax::FunctionDef: return function(id);
            case Syntax::ClassDef: return definition(id);
            case Syntax::If: return conditional(id);
            case Syntax::While:
            case Syntax::For: return loop(id);
            case Syntax::With: return with(id);
            case Syntax::Try: return try_block(id);
            case Syntax::Match: return match(id);
            case Syntax::Break:
            case Syntax::Continue: {
                const bool exits = ast_.kind(id) == Syntax::Break;
                exits ? add(Break{}, id) : add(Continue{}, id);
                if (loop_ != nullptr) ssa_.arrive(exits ? loop_->exits : loop_->repeats);
                ssa_.reachable = false;
                return;
            }
            default: return simple_statement(id);
        }
    }

    std::uint32_t hold_decorators(AstId id) {
        for (const AstId decorator : ast_.children(ast_.child(id, 0))) hold(expression(decorator));
        return ast_[ast_.child(id, 0)].child_count;
    }

    template <class Prologue>
    void body_of(NodeId node, AstId id, Prologue prologue) {
        if (const ScopeId scope = scopes_.scope(id)) {
            Loop* const outer = std::exchange(loop_, nullptr);
            in_scope(node, scope, [&] {
                prologue();
                suite(ast_.children(id).back());
            });
            loop_ = outer;
        }
        bind(ast_.child(id, 1), node, ast_.child(id, 1));
    }

    void function(AstId id) {
        const std::size_t start = mark();
        const std::uint32_t decorators = hold_decorators(id);
        hold_defaults(ast_.child(id, 3));
        const AstId outer = program_.scopes[at_.scope].syntax;
        const Function fields{{}, scopes_.scope(id), decorators, ast_[id].has(AstNode::is_async)};
        body_of(gather(fields, id, start), id, [&] {
            const bool is_method = ast_.kind(outer) == Syntax::ClassDef && self_parameter(program_.source, id);
            parameters(ast_.child(id, 3), is_method ? program_.names->self(ast_[outer].span.begin) : nullptr);
        });
    }

    void definition(AstId id) {
        const std::size_t start = mark();
        const std::uint32_t decorators = hold_decorators(id);
        hold_arguments(ast_.children(ast_.child(id, 3)));
        body_of(gather(Class{{}, scopes_.scope(id), decorators}, id, start), id, [] {});
    }

    /// Lowers a suite that leads to `done`, and goes back to where it started.
    void alternative(Ssa::Join& done, NodeId owner, AstId group) {
        const std::size_t start = ssa_.mark();
        const bool reachable = ssa_.reachable;
        suite_in(owner, group);
        ssa_.arrive(done);
        ssa_.rewind(start);
        ssa_.reachable = reachable;
    }

    void conditional(AstId id) {
        const auto parts = ast_.children(id);
        const NodeId node = add(If{}, id, {expression(ast_.child(parts[0], 0))});
        Ssa::Join done{ssa_.mark()};
        for (const AstId branch : parts.first(parts.size() - 1)) {
            if (branch != parts[0]) in_block(node, [&] { give(ast_.child(branch, 0)); });
            alternative(done, node, ast_.child(branch, 1));
        }
        alternative(done, node, parts.back());
        ssa_.land(done, at_.block);
    }

    void loop(AstId id) {
        const auto parts = ast_.children(id);
        const bool is_for = ast_.kind(id) == Syntax::For;
        const NodeId node =
            is_for ? add(For{{}, ast_[id].has(AstNode::is_async)}, id, {expression(parts[1])}) : add(While{}, id);
        const AstId body = parts[parts.size() - 2];
        const std::size_t entry = ssa_.mark();
        const bool reachable = ssa_.reachable;
        Loop here;
        Loop* const outer = std::exchange(loop_, &here);
        in_block(node, [&] {
            for (const AstId part : {parts[0], body}) open_variables(part);
            here.exits.mark = here.repeats.mark = ssa_.mark();
            if (!is_for) return give(parts[0]);
            assign(parts[0], add(Item{}, parts[0]));
            suite(body);
        });
        const std::size_t tested = is_for ? here.exits.mark : ssa_.mark();
        if (!is_for) suite_in(node, body);
        loop_ = outer;
        ssa_.arrive(here.repeats);

        ssa_.rewind(tested);
        ssa_.reachable = reachable && (is_for || program_.source.text_of(parts[0]) != "True");
        suite_in(node, parts.back());
        ssa_.arrive(here.exits);
        ssa_.close_loop(entry, here.repeats);
        ssa_.land(here.exits, at_.block);
    }

    void open_variables(AstId root) {
        for (AstId id = ast_.first_in(root); id <= root; ++id.index) {
            if (ast_.kind(id) != Syntax::Name || !ast_[id].is_target()) continue;
            const Variable& variable = program_.variables[scopes_.variable(id)];
            if (variable.storage == Storage::ssa && variable.scope == at_.scope)
                ssa_.open_loop(scopes_.variable(id), at_.block);
        }
    }

    /// A manager may swallow an exception, so what follows can be reached from any point of the body.
    void with(AstId id) {
        const Context outer = at_;
        const auto parts = ast_.children(id);
        const NodeId manager = expression(ast_.child(parts[0], 0));
        const std::size_t start = ssa_.mark();
        const std::size_t watched = ssa_.watch();
        for (const AstId item : parts.first(parts.size() - 1)) {
            const With fields{{}, ast_[id].has(AstNode::is_async)};
            const NodeId node =
                item == parts[0] ? add(fields, id, {manager}) : add(fields, item, {expression(ast_.child(item, 0))});
            at_ = {program_.add_block(node), outer.scope};
            program_.scope_of.at(at_.block) = at_.scope;
            if (const AstId target = ast_.child(item, 1)) assign(target, add(Item{}, target));
        }
        suite(parts.back());
        at_ = outer;
        ssa_.assume_any(start, watched, ssa_.watched(), at_.block);
        ssa_.unwatch();
    }

    void try_block(AstId id) {
        const auto parts = ast_.children(id);
        const bool groups = ast_[id].has(AstNode::starred);
        const NodeId node = add(Try{{}, !!parts[2], !!parts[3], groups}, id);
        const std::uint32_t exits = loop_ != nullptr ? loop_->exits.paths : 0;
        const std::uint32_t repeats = loop_ != nullptr ? loop_->repeats.paths : 0;
        Ssa::Join done{ssa_.mark()};
        const std::size_t first = ssa_.watch();
        suite_in(node, parts[0]);
        const std::size_t after_body = ssa_.watched();
        alternative(done, node, parts[2]);

        const auto handlers = ast_.children(parts[1]);
        std::size_t previous_handler = 0;
        for (const AstId handler : handlers) {
            in_block(node, [&] {
                if (handler == handlers[0]) {
                    ssa_.assume_any(done.mark, first, after_body, at_.block);
                } else if (groups) {
                    // Several handlers of a group can run, one after the other.
                    ssa_.assume_any(ssa_.mark(), previous_handler, ssa_.watched(), at_.block);
                }
                previous_handler = ssa_.watched();
                give(ast_.child(handler, 0));
            });
            const std::size_t tested = ssa_.mark();
            in_block(node, [&] {
                if (const AstId name = ast_.child(handler, 1)) bind(name, add(Item{}, name), name);
                suite(ast_.child(handler, 2));
            });
            ssa_.arrive(done);
            ssa_.rewind(tested);
            ssa_.reachable = true;
        }

        if (parts[3]) {
            in_block(node, [&] {
                ssa_.assume_any(done.mark, first, ssa_.watched(), at_.block);
                suite(parts[3]);
            });
            // A jump out of the statement goes through here.
            if (loop_ != nullptr && loop_->exits.paths > exits) ssa_.arrive(loop_->exits);
            if (loop_ != nullptr && loop_->repeats.paths > repeats) ssa_.arrive(loop_->repeats);
            ssa_.reachable &= done.paths > 0;
        } else {
            ssa_.land(done, at_.block);
        }
        ssa_.unwatch();
    }

    void match(AstId id) {
        const NodeId node = add(Cases{}, id, {expression(ast_.child(id, 0))});
        Ssa::Join done{ssa_.mark()};
        Ssa::Join missed{ssa_.mark()};
        ssa_.arrive(missed);
        for (const AstId each : ast_.children(id).subspan(1)) {
            in_block(node, [&] {
                ssa_.land(missed, at_.block);
                missed = {ssa_.mark()};
                ssa_.arrive(missed);
                captures(ast_.child(each, 0));
                give(ast_.child(each, 1));
            });
            // What a pattern captured stays bound when its guard fails.
            if (ast_.child(each, 1)) ssa_.arrive(missed);
            alternative(done, node, ast_.child(each, 2));
        }
        ssa_.land(missed, at_.block);
        ssa_.arrive(done);
        ssa_.land(done, at_.block);
    }

    void captures(AstId pattern) {
        const NodeId tried = add(Case{}, pattern);
        std::uint32_t index = 0;
        for (AstId id = ast_.first_in(pattern); id <= pattern; ++id.index) {
            if (ast_[id].has(AstNode::stored)) bind(id, add(Element{{}, index++}, id, {tried}), id);
        }
    }

    Loop* loop_ = nullptr;
};

}  // namespace graft::py::lowering
