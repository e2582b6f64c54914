#pragma once

// What part a node plays in its statement, told from its users.

#include <graft/python/adapter/program.hpp>

namespace graft::py::roles {

/// It only ties a variable's definitions together, and runs nothing.
inline bool is_bookkeeping(const Program& program, NodeId node) { return is<Merge, Undefined>(program, node); }

/// The first node from `node` on that runs.
inline NodeId running(const Program& program, NodeId node) {
    while (is_bookkeeping(program, node)) node = program.next(node);
    return node;
}

/// The node that takes the value of an expression. Later reads of what `:=` binds do not count.
inline NodeId parent_of(const Program& program, NodeId node) {
    for (const NodeId user : program.users(value_of(node))) {
        if (!is<Read, Merge, Unbind>(program, user)) return user;
    }
    return {};
}

inline bool is_walrus(const Program& program, NodeId node) {
    return is<Bind, Store>(program, node) && parent_of(program, node);
}

/// It assigns its first operand to something.
inline bool is_target(const Program& program, NodeId node) {
    return is<Bind, Store, SetAttribute, SetSubscript, Unpack>(program, node);
}

inline std::size_t count_targets(const Program& program, NodeId value) {
    std::size_t count = 0;
    for (const NodeId user : program.users(value_of(value)))
        count += is_target(program, user) && program.source_of(user, 0) == value ? 1 : 0;
    return count;
}

/// Whether several nodes take its value, as several targets do, or the two halves of an augmented assignment.
inline bool is_shared(const Program& program, NodeId node) {
    std::size_t count = 0;
    for (const NodeId user : program.users(value_of(node))) {
        if (!is<Read, Merge, Unbind>(program, user) && ++count > 1) return true;
    }
    return false;
}

/// A target that is made of names alone.
inline bool is_plain_target(const Program& program, NodeId target) {
    if (!is<Unpack>(program, target)) return is<Bind, Store>(program, target);
    const auto elements = program.users(value_of(target));
    return std::all_of(elements.begin(), elements.end(),
                       [&](NodeId element) { return is_plain_target(program, parent_of(program, element)); });
}

/// A call iterates over a lone `*argument` last, after it has evaluated its keywords.
inline bool is_lone_star(const Program& program, NodeId node) {
    const NodeId call = is<Starred>(program, node) ? parent_of(program, node) : NodeId{};
    return is<Call>(program, call) && program.source_of(call, 1) == node &&
           (program.operand_count(call) == 2 || is<Keyword, DoubleStarred>(program, program.source_of(call, 2)));
}

/// Syntax that has no value of its own, and can only be written within its parent.
inline bool is_part(const Program& program, NodeId node) {
    if (is<Keyword, Slice>(program, node)) return true;
    if (is<Tuple>(program, node)) {
        for (std::size_t index = 0; index < program.operand_count(node); ++index) {
            if (is<Slice>(program, program.source_of(node, index))) return true;
        }
    }
    if (!is<Format>(program, node)) return is_lone_star(program, node);
    const NodeId parent = parent_of(program, node);
    return is<Field>(program, parent) && program.source_of(parent, 0) != node;
}

/// A literal, with its sign.
inline bool is_literal(const Program& program, NodeId node) {
    if (!is<Unary>(program, node)) return is<Constant, Text>(program, node);
    const NodeId operand = program.source_of(node, 0);
    if (program.fields<Unary>(node).op != Operator::minus || !is<Constant>(program, operand)) return false;
    const Literal literal = program.fields<Constant>(operand).literal;
    return literal == Literal::integer || literal == Literal::real || literal == Literal::imaginary;
}

inline bool is_negation(const Program& program, NodeId node) {
    return is<Unary>(program, node) && program.fields<Unary>(node).op == Operator::logical_not;
}

/// Whether only the truth of a value matters. Python then jumps on each operand, and never tests the result again.
inline bool is_only_tested(const Program& program, NodeId node) {
    for (;;) {
        const NodeId parent = parent_of(program, node);
        if (!is<Give>(program, parent)) {
            if (!is<Logical>(program, parent) && !is_negation(program, parent))
                return is<If, Conditional, Filter>(program, parent);
            node = parent;
            continue;
        }
        node = program.owner(program.block_of(parent));
        if (is<Assert>(program, node)) return program.block_of(parent) == program.first_block(node);
        if (!is<Logical, Conditional>(program, node)) return is<If, While>(program, node);
    }
}

/// Whether an `and` or an `or` around this one goes on to ask for the truth of its result.
inline bool is_tested_again(const Program& program, NodeId node) {
    for (;;) {
        const NodeId parent = parent_of(program, node);
        if (!is<Give>(program, parent)) return is<Logical>(program, parent);
        node = program.owner(program.block_of(parent));
        if (!is<Logical>(program, node)) return false;
        if (program.next_block(program.block_of(parent))) return true;
    }
}

/// Whether a block that gives a value holds one operation at most, and so fits into the head of a statement.
inline bool is_single_step(const Program& program, BlockId block) {
    std::size_t operations = 0;
    for (const NodeId node : nodes_in(program, block)) {
        if (program.first_block(node) || is<Bind, Store>(program, node)) return false;
        const bool is_leaf = is<Read, Load, Give>(program, node) || is_literal(program, node);
        operations += is_leaf || is_bookkeeping(program, node) || is_part(program, node) ? 0 : 1;
    }
    return operations <= 1;
}

}  // namespace graft::py::roles
