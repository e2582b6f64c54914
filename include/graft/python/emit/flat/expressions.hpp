#pragma once

#include <graft/python/emit/flat/values.hpp>
#include <graft/python/emit/parameter_list.hpp>

namespace graft::py::flat {

/// Spells each node of an expression. Blocks stay expressions here.
class Expressions : public Values {
protected:
    explicit Expressions(const Program& program) : Values(program) {
        for (const NodeId node : all_nodes(program)) {
            if (is<Bind>(program, node) && is_walrus(program, node)) rebound_.at(program.variable_of(node)) = true;
        }
    }

    /// Whether a node is written elsewhere, as a part of something else, or not at all.
    [[nodiscard]] bool is_passed_over(NodeId node) const {
        if (program_.origins[node].quoting == Origin::Quoting::shown) return true;
        if (is<Field>(program_, node)) return program_.fields<Format>(parent_of(program_, node)).is_template;
        return is_bookkeeping(program_, node) || is_part(program_, node);
    }

    void evaluate(NodeId node) {
        if (is_passed_over(node)) return;
        if (is<Constant>(program_, node))
            return settle(node, self_contained(program_.text_of(node)), precedence_of(program_, node));
        // The label of `{x=}` has no opening, and comes back with its field.
        if (is<Text>(program_, node))
            return settle(node, opening_of(program_, node).empty() ? "" : std::string{program_.text_of(node)});
        if (is<Read, Load>(program_, node)) {
            const bool is_steady = is<Read>(program_, node) && !has(program_.effects(node), Effects::raises) &&
                                   !rebound_[program_.variable_of(node)];
            return is_steady ? settle(node, std::string{name_of(node)}) : queue(node, std::string{name_of(node)});
        }
        if (is_literal(program_, node)) return settle(node, operation(node), Precedence::unary);
        spill_operations();
        if (is<Starred, DoubleStarred>(program_, node))
            return queue(node, concat(is<Starred>(program_, node) ? "*" : "**", take(node, 0, Precedence::bit_or)));
        if (is<Field>(program_, node))
            return shows_its_text(program_, node) ? queue_operation(node, source_text(node)) : queue(node, field(node));
        queue_operation(node, program_.first_block(node) ? owner(node) : operation(node), level_of(node));
    }

    /// The value that a block gives, as one expression. It is empty if the block gives none.
    std::string given(BlockId block, Precedence loosest = Precedence::lambda) {
        return given_from(program_.first(block), loosest);
    }
    std::string given_from(NodeId at, Precedence loosest = Precedence::lambda) {
        return nested([&] {
            for (; !is<Give>(program_, at); at = program_.next(at)) evaluate(at);
            return program_.operand_count(at) > 0 ? take(at, 0, loosest) : "";
        });
    }

    /// The next target of `value`, as one expression. It moves `at` past it.
    std::string target(NodeId& at, NodeId value) {
        return nested([&] {
            for (; !is_target(program_, at) || program_.source_of(at, 0) != value; at = program_.next(at)) evaluate(at);
            const NodeId node = std::exchange(at, program_.next(at));
            if (!is<Unpack>(program_, node)) return place(node, 1);
            return elements(node, [&](std::uint32_t /*index*/) {
                const NodeId element = std::exchange(at, program_.next(at));
                const bool unpacks = is<Unpack>(program_, at) && program_.source_of(at, 0) == element;
                const std::string text = target(at, element);
                return unpacks && text != "()" ? concat('(', text, ')') : text;
            });
        });
    }

    /// The targets of an Unpack, with its star.
    template <class Spell>
    std::string elements(NodeId node, Spell element) {
        const Unpack unpack = program_.fields<Unpack>(node);
        std::string text;
        for (std::uint32_t index = 0; index < unpack.count; ++index)
            text += concat(index > 0 ? ", " : "", index == unpack.star ? "*" : "", element(index));
        return unpack.count == 0 ? "()" : text + (unpack.count == 1 ? "," : "");
    }

    /// The variable, attribute or item that a node sets or deletes; `object` is the index of that operand.
    std::string place(NodeId node, std::size_t object) {
        if (program_.variable_of(node)) return std::string{name_of(node)};
        std::string text = take(node, object, Precedence::atom);
        if (is<SetSubscript, DeleteSubscript>(program_, node)) return concat(text, '[', take(node, object + 1), ']');
        return concat(is_number(program_, program_.source_of(node, object)) ? concat('(', text, ')') : text, '.',
                      spelled(is<SetAttribute>(program_, node) ? program_.fields<SetAttribute>(node).name
                                                               : program_.fields<DeleteAttribute>(node).name));
    }

    /// The parameters of a Function or a Lambda, whose defaults start at operand `fallback`. It sets `at` to the body.
    std::string parameters(NodeId node, std::size_t fallback, NodeId& at) {
        ParameterList list;
        for (at = running(program_, program_.first(program_.first_block(node))); is<Parameter>(program_, at);) {
            const Parameter parameter = program_.fields<Parameter>(at);
            list.add(parameter.kind, concat(name_of(at), annotation(": ", at, Syntax::Parameter, 1),
                                            parameter.has_default ? '=' + take(node, fallback++) : ""));
            // A parameter that lives in memory is stored at once.
            const NodeId next = program_.next(at);
            const bool stores = is<Store>(program_, next) && program_.source_of(next, 0) == at;
            at = running(program_, stores ? program_.next(next) : next);
        }
        return list.text();
    }

    /// The graph leaves annotations in the syntax. This is the child at `index` of a node's origin, after `sign`.
    [[nodiscard]] std::string annotation(std::string_view sign, NodeId node, Syntax origin, std::size_t index) const {
        const Ast& ast = program_.source.ast;
        const AstId syntax = program_.origins[node].syntax;
        const AstId child = ast.kind(syntax) == origin ? ast.child(syntax, index) : AstId{};
        if (!child) return {};
        const std::string_view text = program_.source.text_of(child);
        return ast[child].has(AstNode::parenthesised) ? concat(sign, '(', text, ')')
               : ast.kind(child) == Syntax::Starred   ? concat(sign, text)
                                                      : concat(sign, self_contained(text));
    }

    [[nodiscard]] std::string source_text(NodeId node) const {
        return std::string{program_.source.text_of(program_.origins[node].syntax)};
    }

private:
    [[nodiscard]] Precedence level_of(NodeId node) const {
        switch (program_.kind(node)) {
            case Python::id<Yield>: return Precedence::none;
            case Python::id<Lambda>: return Precedence::lambda;
            case Python::id<Conditional>: return Precedence::conditional;
            case Python::id<Logical>: return about(program_.fields<Logical>(node).op).precedence;
            case Python::id<Comparisons>: return Precedence::comparison;
            case Python::id<Await>: return Precedence::await;
            case Python::id<Unary>:
            case Python::id<Binary>: return precedence_of(program_, node);
            default: return Precedence::atom;
        }
    }

    [[gnu::noinline]] std::string operation(NodeId node) {
        switch (program_.kind(node)) {
            case Python::id<Bind>:
            case Python::id<Store>: return concat('(', name_of(node), " := ", take(node, 0), ')');
            case Python::id<Await>: return concat("await ", take(node, 0, Precedence::atom));
            case Python::id<Yield>:
                if (program_.operand_count(node) == 0) return "yield";
                return concat(program_.fields<Yield>(node).delegates ? "yield from " : "yield ", take(node, 0));
            case Python::id<Set>: return concat('{', take_all(node), '}');
            case Python::id<Dict>: return dictionary(node);
            case Python::id<Format>:
                if (program_.fields<Format>(node).is_template) return self_contained(source_text(node));
                return formatted_string(program_, node, [&](NodeId piece) { return take(piece); });
            default: break;
        }
        // A long sum or chain of calls grows at its end, and its start is not copied each time.
        const bool extends = is<Binary, Call, Attribute, Subscript>(program_, node) &&
                             !is<Constant>(program_, program_.source_of(node, 0));
        std::string start;
        const Result<std::string> rest = spell(program_, node, [&](std::size_t index) {
            std::string text = take(node, index, slot_of(program_, node, index).loosest);
            if (extends && index == 0) start.swap(text);
            return text;
        });
        if (!rest) error_ = rest.error();
        return std::move(start += rest.value_or(""));
    }

    std::string dictionary(NodeId node) {
        std::string text;
        for (std::size_t index = 0; index < program_.operand_count(node); ++index) {
            text += concat(index > 0 ? ", " : "", take(node, index));
            if (!is<DoubleStarred>(program_, program_.source_of(node, index)))
                text += concat(": ", take(node, ++index));
        }
        return concat('{', text, '}');
    }

    [[gnu::noinline]] std::string field(NodeId node) {
        const std::string value = take(node, 0, Precedence::logical_or);
        std::string text = concat(value.starts_with('{') ? "{ " : "{", value);
        if (const char conversion = program_.fields<Field>(node).conversion) text += concat('!', conversion);
        if (program_.operand_count(node) > 1) text += concat(':', take(node, 1));
        return text + '}';
    }

    std::string owner(NodeId node) {
        if (is<Comprehension>(program_, node)) return nested([&] { return comprehension(node); });
        if (is<Lambda>(program_, node)) {
            NodeId body;
            const std::string list = parameters(node, 0, body);
            return concat(list.empty() ? "lambda" : "lambda ", list, ": ", given_from(body));
        }
        const Precedence level = tighter(level_of(node));
        std::string text = take(node, 0, level);
        const BlockId first = program_.first_block(node);
        if (is<Conditional>(program_, node))
            return concat(given(first, level), " if ", text, " else ", given(program_.next_block(first)));
        for (const BlockId block : blocks_of(program_, node)) {
            const Operator op = is<Logical>(program_, node) ? program_.fields<Logical>(node).op
                                                            : program_.fields<Give>(program_.last(block)).comparison;
            text += concat(' ', about(op).text, ' ', given(block, level));
        }
        return text;
    }

    [[gnu::noinline]] std::string comprehension(NodeId node) {
        const Comprehension fields = program_.fields<Comprehension>(node);
        std::string clauses;
        NodeId at = program_.first(program_.first_block(node));
        while (!is<Give>(program_, at)) {
            const NodeId step = std::exchange(at, program_.next(at));
            if (is<Filter>(program_, step)) {
                clauses += concat(" if ", take(step, 0, Precedence::logical_or));
            } else if (is<Item, Clause>(program_, step)) {
                const bool is_first = is<Item>(program_, step);
                const bool is_async = is_first ? fields.is_async : program_.fields<Clause>(step).is_async;
                clauses += concat(is_async ? " async for " : " for ", target(at, step), " in ",
                                  take(is_first ? node : step, 0, Precedence::logical_or));
            } else {
                evaluate(step);
            }
        }
        const std::string_view brackets =
            fields.form == Syntax::ListComp ? "[]" : (fields.form == Syntax::GeneratorExp ? "()" : "{}");
        return concat(brackets[0], take(at, 0), fields.form == Syntax::DictComp ? ": " + take(at, 1) : "", clauses,
                      brackets[1]);
    }

    /// Variables that `:=` may bind between a read and its user.
    SideTable<VariableId, bool> rebound_;
};

}  // namespace graft::py::flat
