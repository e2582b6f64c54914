#pragma once

#include <graft/python/emit/flat/branches.hpp>

namespace graft::py::flat {

/// Statements that own no statements. Each function returns the node to go on from.
class SimpleStatements : public Branches {
protected:
    using Branches::Branches;

    /// Also takes the nodes of expressions.
    NodeId simple_statement(NodeId node) {
        if (is_passed_over(node)) return program_.next(node);
        if (is_target(program_, node) && !is_walrus(program_, node)) return assignment(node);
        switch (program_.kind(node)) {
            case Python::id<InPlace>: return augmented(node);
            case Python::id<Import>: return import(node);
            case Python::id<Element>: break;
            case Python::id<Verbatim>: finish(verbatim(node)); break;
            case Python::id<Discard>: finish(take(node, 0, Precedence::none)); break;
            case Python::id<Unbind>:
            case Python::id<Delete>:
            case Python::id<DeleteAttribute>:
            case Python::id<DeleteSubscript>:
                spill_operations();
                finish("del " + place(node, 0));
                break;
            case Python::id<Break>: leave("break"); break;
            case Python::id<Continue>: leave("continue"); break;
            case Python::id<Return>:
                leave(program_.operand_count(node) > 0 ? "return " + take(node, 0) : "return");
                break;
            case Python::id<Raise>: raise(node); break;
            default:
                step(node);
                if (frame_.flattens && is_shared(program_, node)) share(node);
        }
        return program_.next(node);
    }

    /// The target of what a `for`, a `with` or a handler gives to its block; empty if it has none.
    /// It sets `at` to what follows the target, or to the target itself if that needs statements.
    std::string item_target(BlockId block, NodeId& at) {
        const NodeId item = at = running(program_, program_.first(block));
        if (!is<Item>(program_, item)) return {};
        at = program_.next(item);
        if (!frame_.flattens || is_plain_target(program_, parent_of(program_, item))) return target(at, item);
        held_in(item, flag());
        return code(item).text;
    }

private:
    void finish(const std::string& statement) {
        write(statement);
        release();
    }
    void leave(const std::string& statement) {
        write(statement);
        forget_temporaries();
    }

    /// Its users are written as separate statements, and a target may rebind the variable that it was read from.
    void share(NodeId node) {
        if (!is_literal(program_, node)) count_targets(program_, node) > 0 ? (void)pin(node) : spill_all();
    }

    void raise(NodeId node) {
        const std::size_t count = program_.operand_count(node);
        if (count < 2) return leave(count == 0 ? "raise" : "raise " + take(node, 0));
        spill_operations();
        leave(concat("raise ", take(node, 0), " from ", take(node, 1)));
    }

    NodeId assignment(NodeId node) {
        const NodeId value = program_.source_of(node, 0);
        if (frame_.flattens) return single_assignment(node, value);
        std::string targets;
        for (std::size_t left = count_targets(program_, value); left > 0; --left) {
            const std::string text = target(node, value);
            targets +=
                concat(is_annotated(node) ? annotated(text, std::exchange(node, program_.next(node))) : text, " = ");
        }
        write(targets, take(value, Precedence::none));
        return node;
    }

    NodeId single_assignment(NodeId node, NodeId value) {
        if (unassigned_ == 0) unassigned_ = count_targets(program_, value);
        if (is<Item>(program_, value)) adopt(code(value).text);
        NodeId next = node;
        std::string targets;
        if (!is<Bind, Store>(program_, node)) spill_operations();
        if (is<Unpack>(program_, node) && !is_plain_target(program_, node)) {
            std::vector<NodeId> results(program_.fields<Unpack>(node).count);
            for (const NodeId element : program_.users(value_of(node)))
                results[program_.fields<Element>(element).index] = element;
            targets = elements(node, [&](std::uint32_t index) {
                held_in(results[index], temporary());
                return code(results[index]).text;
            });
            unassigned_ += results.size();
            next = program_.next(node);
        } else {
            targets = target(next, value);
        }
        write(targets, " = ", take(value, Precedence::none));
        if (--unassigned_ == 0) release();
        return next;
    }

    NodeId augmented(NodeId node) {
        spill_operations();
        const NodeId old = program_.source_of(node, 0);
        const NodeId target = parent_of(program_, node);
        const std::string sign = concat(' ', about(program_.fields<InPlace>(node).op).text, "= ");
        if (!frame_.flattens || (is<Read, Load>(program_, old) && !code(old).is_temporary)) {
            finish(concat(take(old), sign, take(node, 1, Precedence::none)));
            return program_.next(target);
        }
        held_in(node, take(old));
        write(code(node).text, sign, take(node, 1));
        return target;
    }

    NodeId import(NodeId node) {
        const Import first = program_.fields<Import>(node);
        const AstId statement = program_.origins[node].statement;
        std::string names;
        // One statement loads all of its names before it binds any.
        do {
            const Import each = program_.fields<Import>(node);
            const NodeId binding = parent_of(program_, node);
            const std::string_view name = spelled(each.name ? each.name : each.module);
            const bool renames = binding && !each.gives_package && name_of(binding) != name;
            names += concat(names.empty() ? "" : ", ", name, renames ? concat(" as ", name_of(binding)) : "");
            node = program_.next(binding ? binding : node);
        } while (first.name && is<Import>(program_, node) && program_.origins[node].syntax &&
                 program_.origins[node].statement == statement && program_.fields<Import>(node).module == first.module);
        write(first.name ? concat("from ", spelled(first.module), ' ') : "", "import ", names);
        return node;
    }

    /// Whether a node is the annotation of the assignment before it.
    [[nodiscard]] bool is_annotated(NodeId node) const {
        const Ast& ast = program_.source.ast;
        const AstId syntax = is<Verbatim>(program_, node) ? program_.origins[node].syntax : AstId{};
        return ast.kind(syntax) == Syntax::AnnAssign && ast.child(syntax, 2);
    }

    /// Only a name without parentheses gets into `__annotations__`.
    [[nodiscard]] std::string annotated(const std::string& target, NodeId node) const {
        const Ast& ast = program_.source.ast;
        const bool enclosed = ast[ast.child(program_.origins[node].syntax, 0)].has(AstNode::parenthesised);
        return concat(enclosed ? concat('(', target, ')') : target, annotation(": ", node, Syntax::AnnAssign, 1));
    }

    std::string verbatim(NodeId node) {
        const Ast& ast = program_.source.ast;
        const AstId syntax = program_.origins[node].syntax;
        if (!syntax) return "pass";
        if (ast.kind(syntax) != Syntax::AnnAssign) return source_text(node);
        // The operands of any other target have been evaluated, and this stands for it with no effect.
        const AstId target = ast.child(syntax, 0);
        return annotated(ast.kind(target) == Syntax::Name ? std::string{program_.source.name_of(target)} : "().target",
                         node);
    }

    /// The targets that the current statement still has to assign.
    std::size_t unassigned_ = 0;
};

}  // namespace graft::py::flat
