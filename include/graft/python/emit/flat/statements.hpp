#pragma once

#include <graft/python/emit/flat/obstacles.hpp>
#include <graft/python/emit/flat/simple_statements.hpp>
#include <graft/rewrite/report.hpp>

namespace graft::py::flat {

/// Control flow and definitions, and so a whole module.
class Statements : public SimpleStatements {
public:
    Statements(const Program& program, Report& report) : SimpleStatements(program), report_(report) {}

    Result<std::string> module() && {
        statements(program_.first(program_.body()));
        if (error_) return fail(*error_);
        return std::move(output_);
    }

private:
    void statements(NodeId at) {
        // Each manager of a `with` gets a level of its own, and there may be any number.
        if (depth_ > Lexer::max_indents)
            error_ = Error{"the flat form would have too many levels of indentation", program_.span(at)};
        while (at && !error_) at = statement(at);
    }
    void statements(const std::string& head, BlockId block) {
        suite(head, [&] { statements(program_.first(block)); });
    }

    NodeId statement(NodeId node) {
        switch (program_.kind(node)) {
            case Python::id<Function>:
            case Python::id<Class>: return definition(node);
            case Python::id<Assert>: assertion(node); break;
            case Python::id<If>: conditional(node); break;
            case Python::id<While>: while_loop(node); break;
            case Python::id<For>: for_loop(node); break;
            case Python::id<With>: with(node); break;
            case Python::id<Try>: try_block(node); break;
            case Python::id<Cases>: match(node); break;
            default: return simple_statement(node);
        }
        release();
        return program_.next(node);
    }

    [[nodiscard]] BlockId after(BlockId block) const { return program_.next_block(block); }
    [[nodiscard]] bool fits_head(BlockId test) const { return !frame_.flattens || is_single_step(program_, test); }

    /// The test of a statement. Its temporaries are released before either branch runs.
    std::string condition(NodeId value, Precedence loosest = Precedence::lambda) {
        if (!has_temporaries()) return take(value, loosest);
        const std::string truth = truth_of(value);
        std::string name = truth == code(value).text && code(value).is_temporary ? truth : flag();
        if (name != truth) write(name, " = ", truth);
        release();
        return name;
    }
    std::string unless(BlockId test) { return "if not " + condition(run(test), Precedence::logical_not); }

    void assertion(NodeId node) {
        const BlockId test = program_.first_block(node);
        const BlockId message = after(test);
        if (fits_head(test) && (!message || fits_head(message)))
            return write("assert ", given(test), message ? ", " + given(message) : "");
        suite("if __debug__", [&] {
            suite(unless(test), [&] {
                write("assert False", message ? ", " + take(run(message)) : "");
                forget_temporaries();
            });
        });
    }

    void conditional(NodeId node) {
        BlockId block = program_.first_block(node);
        statements("if " + condition(program_.source_of(node, 0)), block);
        for (block = after(block); block && after(block) && fits_head(block); block = after(after(block)))
            statements("elif " + given(block), after(block));
        if (!block) return;
        if (!after(block)) return statements("else", block);
        suite("else", [&] { remaining_branches(block); });
    }

    /// A flag tells that no test has held yet. Nested `else`s would soon be deeper than Python allows.
    void remaining_branches(BlockId block) {
        const BlockId third = after(after(block));
        if (!third || !after(third)) {
            statements("if " + condition(run(block)), after(block));
            if (third) statements("else", third);
            return;
        }
        const std::string is_open = flag();
        write(is_open, " = True");
        for (; block && after(block); block = after(after(block))) {
            suite("if " + is_open, [&] {
                suite("if " + condition(run(block)), [&] {
                    write(is_open, " = False");
                    statements(program_.first(after(block)));
                });
            });
        }
        if (block) statements("if " + is_open, block);
    }

    void while_loop(NodeId node) {
        const BlockId test = program_.first_block(node);
        const BlockId body = after(test);
        const BlockId otherwise = after(body);
        if (fits_head(test)) {
            statements("while " + given(test), body);
            if (otherwise) statements("else", otherwise);
            return;
        }
        const std::string has_ended = otherwise ? flag() : "";
        if (otherwise) write(has_ended, " = False");
        suite("while True", [&] {
            suite(unless(test), [&] {
                if (otherwise) write(has_ended, " = True");
                write("break");
            });
            statements(program_.first(body));
        });
        if (otherwise) statements("if " + has_ended, otherwise);
    }

    void for_loop(NodeId node) {
        const BlockId body = program_.first_block(node);
        NodeId at;
        suite(concat(program_.fields<For>(node).is_async ? "async for " : "for ", item_target(body, at), " in ",
                     take(node, 0)),
              [&] { statements(at); });
        if (after(body)) statements("else", after(body));
    }

    /// ` as target`, if the block takes an item.
    std::string alias(BlockId block, NodeId& at) {
        std::string text = item_target(block, at);
        const NodeId item = running(program_, program_.first(block));
        if (text.empty()) return text;
        const bool is_tuple =
            is<Unpack>(program_, parent_of(program_, item)) && !code(item).is_temporary && text != "()";
        return is_tuple ? concat(" as (", text, ')') : concat(" as ", text);
    }

    void with(NodeId node) {
        // `with (a, b):` would name two managers.
        const bool is_tuple = is<Tuple>(program_, program_.source_of(node, 0));
        NodeId at;
        suite(concat(program_.fields<With>(node).is_async ? "async with " : "with ",
                     is_tuple ? concat('(', take(node, 0), ')') : take(node, 0), alias(program_.first_block(node), at)),
              [&] { statements(at); });
    }

    void try_block(NodeId node) {
        const Try fields = program_.fields<Try>(node);
        const BlockId body = program_.first_block(node);
        statements("try", body);
        BlockId block = after(fields.has_else ? after(body) : body);
        for (; block && after(block); block = after(after(block))) {
            const std::string type = given(block);
            NodeId at;
            suite(concat(fields.groups ? "except*" : "except", type.empty() ? "" : " ", type, alias(after(block), at)),
                  [&] { statements(at); });
        }
        if (fields.has_else) statements("else", after(body));
        if (fields.has_finally) statements("finally", block);
    }

    void match(NodeId node) {
        suite("match " + take(node, 0), [&] {
            for (BlockId test = program_.first_block(node); test; test = after(after(test))) {
                const NodeId pattern = running(program_, program_.first(test));
                NodeId at = program_.next(pattern);
                while (is<Element>(program_, at)) at = program_.next(program_.next(at));
                const std::string guard = given_from(at);
                statements(concat("case ", self_contained(source_text(pattern)), guard.empty() ? "" : " if ", guard),
                           after(test));
            }
        });
    }

    NodeId definition(NodeId node) {
        const bool is_class = is<Class>(program_, node);
        const NodeId binding = parent_of(program_, node);
        const std::uint32_t decorators =
            is_class ? program_.fields<Class>(node).decorators : program_.fields<Function>(node).decorators;
        if (!program_.first_block(node)) {
            error_ = Error{"the flat form needs the whole graph, and this function has none", program_.span(node)};
            return {};
        }
        spill_operations();
        std::vector<std::string> above;
        for (std::size_t index = 0; index < decorators; ++index) above.push_back(take(node, index));
        NodeId body = program_.first(program_.first_block(node));
        std::string head = concat(name_of(binding), type_parameters(program_, node));
        if (is_class) {
            const std::string bases = take_all(node, decorators);
            head = concat("class ", head, bases.empty() ? "" : concat('(', bases, ')'));
        } else {
            head = concat(program_.fields<Function>(node).is_async ? "async def " : "def ", head, '(',
                          parameters(node, decorators, body), ')', annotation(" -> ", node, Syntax::FunctionDef, 4));
        }
        for (const std::string& decorator : above) write('@', decorator);
        suite(head, [&] {
            const Frame outer = std::exchange(frame_, {.flattens = !is_class && can_flatten(node)});
            statements(body);
            frame_ = outer;
        });
        release();
        return program_.next(binding);
    }

    bool can_flatten(NodeId function) {
        const std::string_view reason = obstacle(program_, function, depth_);
        if (!reason.empty())
            report_.refusals.push_back({.rule = "flat",
                                        .reason = Reason::spelling,
                                        .message = std::string{reason},
                                        .span = program_.span(function)});
        return reason.empty();
    }

    Report& report_;
};

}  // namespace graft::py::flat
