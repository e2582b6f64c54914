#pragma once

#include <graft/python/adapter/facts.hpp>

namespace graft::py {

/// The Evaluation of an expression, which lies in one block.
struct Fragment : Evaluation {
    /// After `top` come the merges of what it assigns in its branches.
    NodeId last;

    Fragment(const Program& program, NodeId node) : Evaluation{node}, last(node) {
        Evaluation& known = program.longest_read;
        while (first != known.top && program.operand_count(first) > 0 && !is<Read>(program, first))
            first = program.source_of(first, 0);
        NodeId each = first;
        if (first == known.top) {
            Evaluation::operator=(known);
            each = skip(program, known.top);
        }
        top = node;
        while (first_block(program, top) && is<Merge>(program, program.next(last))) last = program.next(last);
        for (const NodeId end = skip(program, last); each != end; each = successor(program, each), ++size) {
            writes |= has(program.effects(each), Effects::writes);
            binds |= is<Bind>(program, each);
            harmless &= is_harmless(program, each);
        }
        const bool is_elsewhere = program.origins[known.top].statement != program.origins[top].statement;
        if (!first_block(program, top) && (size > known.size || is_elsewhere)) known = *this;
    }

    [[nodiscard]] bool is_quiet() const { return !writes && !binds; }

    /// Nested nodes too. `visit` may not edit the tree.
    template <class Visit>
    void for_each(const Program& program, Visit visit) const {
        for (NodeId node = first, end = skip(program, last); node != end; node = successor(program, node)) visit(node);
    }

    void move(Program& program, Place place) const {
        if (place.block == program.block_of(first) && (place.next == first || place.next == program.next(last))) return;
        for (NodeId node = first, end = program.next(last); node != end;)
            program.move(std::exchange(node, program.next(node)), place);
    }

    /// A name or a field that the resolver knows is taken to be there.
    static bool is_harmless(const Program& program, NodeId node) {
        const Meaning* meaning = program.origins[node].meaning;
        if (is<Load, Attribute, Subscript>(program, node))
            return meaning != nullptr && (meaning->is != Meaning::Is::unknown || !meaning->literal.empty());
        if (is<Unary>(program, node)) return scalar_of(program, value_of(node)).has_value();
        return !is<Bind>(program, node) && !has(program.effects(node), Effects::writes | Effects::raises);
    }
};

/// Whether writing an expression twice gives the same value twice: a literal, a name, or attributes of one.
inline bool is_repeatable(const Program& program, NodeId node) {
    if (is<Unary>(program, node)) return is<Constant>(program, program.source_of(node, 0));
    for (int depth = 0; depth < 8 && is<Attribute>(program, node); ++depth) node = program.source_of(node, 0);
    if (is<Constant>(program, node)) return program.text_of(node).find_first_of("\r\n") == std::string_view::npos;
    return is<Read, Load>(program, node);
}

/// Writes a repeatable expression again.
inline NodeId repeat(Program& program, NodeId node, Place place, Origin origin) {
    origin.meaning = program.origins[node].meaning;
    if (is<Load>(program, node)) return program.put(place, program.fields<Load>(node), {}, origin);
    if (is<Constant>(program, node)) {
        return program.put(
            place,
            Constant{{}, program.fields<Constant>(node).literal, program.source.symbols.intern(program.text_of(node))},
            {}, origin);
    }
    const NodeId inner = program.source_of(node, 0);
    const std::array operand{value_of(is<Read>(program, node) ? inner : repeat(program, inner, place, origin))};
    if (is<Read>(program, node)) return program.put(place, program.fields<Read>(node), operand, origin);
    if (is<Unary>(program, node)) return program.put(place, program.fields<Unary>(node), operand, origin);
    return program.put(place, program.fields<Attribute>(node), operand, origin);
}

/// Reads the variable that a Bind has just assigned.
inline NodeId read_back(Program& program, NodeId binding, Place place, Origin origin) {
    origin.meaning = program.origins[binding].meaning;
    return program.put(place, Read{{}, program.variable_of(binding)}, std::array{value_of(binding)}, origin);
}

/// Whether the variable of a Read may have another value at `place`, later in its block, once `is_gone` nodes are gone.
template <class IsGone>
bool may_be_rebound(const Program& program, NodeId read, NodeId place, IsGone is_gone) {
    const VariableId variable = program.variable_of(read);
    if (program.variables[variable].bindings <= 1 && is<Bind, Parameter>(program, program.source_of(read, 0)))
        return false;
    // Giving up costs only a temporary, and keeps far-apart matches linear.
    NodeId node = read;
    for (int budget = 2048; node && node != place && budget > 0; node = successor(program, node), --budget) {
        if (is<Bind, Unbind>(program, node) && program.variable_of(node) == variable && !is_gone(node)) return true;
    }
    return node != place;
}

}  // namespace graft::py
