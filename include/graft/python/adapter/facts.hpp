#pragma once

// What fusion may conclude about values, given that operators and attribute reads write nothing.

#include <graft/python/adapter/arguments.hpp>

namespace graft::py {

/// Looks at no more than `budget` nodes.
inline Sort sort_of(const Program& program, ValueId value, int& budget) {
    while (budget-- > 0 && is_copy(program, program.producer(value)))
        value = program.operand(program.producer(value), 0);
    if (budget < 0) return Sort::unknown;
    const NodeId node = program.producer(value);
    if (const Meaning* meaning = program.origins[node].meaning) return meaning->sort;
    if (is<Constant>(program, node)) {
        const Literal literal = program.fields<Constant>(node).literal;
        return literal == Literal::integer || literal == Literal::real || literal == Literal::imaginary ? Sort::number
                                                                                                        : Sort::other;
    }
    if (is<Tuple, List, Set, Dict, Format, Comprehension, Lambda, Function, Class>(program, node)) return Sort::other;
    if (is<Call>(program, node)) {
        const SpellingId spelling = program.fields<Call>(node).spelling;
        return spelling ? program.names->spellings()[spelling].operation->result : Sort::unknown;
    }
    Sort sort = Sort::unknown;
    if (is<Merge, Unary>(program, node)) {
        for (std::size_t index = 0; index < program.operand_count(node) && budget > 0; ++index) {
            sort = sort | sort_of(program, program.operand(node, index), budget);
        }
    } else if (is<Conditional>(program, node)) {
        for (const BlockId arm : blocks_of(program, node))
            sort = sort | sort_of(program, program.operand(program.last(arm), 0), budget);
    } else if (is<Binary, InPlace>(program, node)) {
        const Sort right = sort_of(program, program.operand(node, 1), budget);
        const Sort left = sort_of(program, program.operand(node, 0), budget);
        if (!fits(left | right, Sort::number | Sort::other)) return Sort::tensor;
        sort = left == right ? left : Sort::unknown;
    }
    return sort;
}

inline Sort sort_of(const Program& program, ValueId value) {
    int budget = 16;
    return sort_of(program, value, budget);
}

/// The layer that calling `callee` makes, if making it has no effect: it has no weights to draw.
inline SpellingId plain_layer(const Program& program, NodeId callee) {
    const Spellings& table = program.names->spellings();
    const Meaning* meaning = program.origins[callee].meaning;
    const bool is_named = meaning != nullptr && meaning->is == Meaning::Is::named;
    const SpellingId layer = is_named ? table.find(Spelling::Form::layer, meaning->path) : SpellingId{};
    return layer && !table[layer].constructor.open ? layer : SpellingId{};
}

/// The fields of a call with these operands: which tabled operation it is, if any, and so what it may do.
inline Call classify_call(const Program& program, std::span<const ValueId> operands) {
    const Spellings& table = program.names->spellings();
    const NodeId callee = program.producer(operands[0]);
    const Meaning* meaning = program.origins[callee].meaning;
    if (plain_layer(program, callee)) return {{}, {}, Effects::raises};
    SpellingId first;
    if (is<Call>(program, callee)) {
        first = plain_layer(program, program.source_of(callee, 0));
    } else if (meaning != nullptr && meaning->is != Meaning::Is::unknown) {
        first = table.find(meaning->is == Meaning::Is::instance ? Spelling::Form::layer : Spelling::Form::function,
                           meaning->path);
    } else if (is<Attribute>(program, callee)) {
        first = table.find(Spelling::Form::method, program.source.symbols[program.fields<Attribute>(callee).name]);
        const Meaning* receiver = program.origins[program.source_of(callee, 0)].meaning;
        const bool is_known = receiver != nullptr && receiver->is != Meaning::Is::unknown;
        if (first && (is_known || !fits(sort_of(program, program.operand(callee, 0)), Sort::tensor))) return {};
    }
    Call call{{}, {}, Effects::none};
    for (SpellingId id = first; id; id = table[id].alternative) {
        if (!bind_arguments(program, table[id], operands.size(), [&](std::size_t index) { return operands[index]; }))
            continue;
        call.spelling = call.spelling ? call.spelling : id;
        call.effects = call.effects | table[id].effects();
    }
    return call.spelling ? call : Call{};
}

/// Whether an Attribute only names the method of a tabled call.
inline bool is_tabled_method(const Program& program, NodeId node) {
    if (!is<Attribute>(program, node) || !is_used(program, value_of(node))) return false;
    const NodeId user = *program.users(value_of(node)).begin();
    const SpellingId spelling =
        is<Call>(program, user) && program.source_of(user, 0) == node ? spelling_of(program, user) : SpellingId{};
    return spelling && program.names->spellings()[spelling].form == Spelling::Form::method;
}

/// The value that a view shows, or that an in-place operation changes.
inline ValueId subject_of(const Program& program, NodeId node) {
    const SpellingId spelling = is<Call>(program, node) ? spelling_of(program, node) : SpellingId{};
    const std::optional<Arguments> arguments =
        spelling ? bind_arguments(program, program.names->spellings()[spelling], node) : std::nullopt;
    return arguments && arguments->given[0].value ? arguments->given[0].value : program.operand(node, 0);
}

inline bool works_in_place(const Program& program, NodeId node) {
    const SpellingId spelling = spelling_of(program, node);
    return spelling && program.names->spellings()[spelling].in_place;
}

/// Whether nothing is written from one node to another. One of them may be in a branch that follows the other.
inline bool nothing_written_between(const Program& program, NodeId a, NodeId b) {
    if (program.before(b, a)) std::swap(a, b);
    while (program.block_of(b) != program.block_of(a)) {
        b = program.owner(program.block_of(b));
        if (!b || has(program.effects(b), Effects::writes) || info_of(program, b).deferred_blocks) return false;
    }
    return !program.next_writer(a, b);
}

/// Two reads of one variable or attribute, with no write between, are one value; so are two equal literals.
inline bool is_same_value(const Program& program, ValueId first, ValueId second) {
    for (;;) {
        const NodeId a = program.producer(original(program, first));
        const NodeId b = program.producer(original(program, second));
        if (a == b) return true;
        if (program.kind(a) != program.kind(b)) return false;
        if (is<Constant, Unary>(program, a))
            return scalar_of(program, first) && scalar_of(program, first) == scalar_of(program, second);
        if (is<Load>(program, a))
            return program.variable_of(a) == program.variable_of(b) && nothing_written_between(program, a, b);
        if (!is<Attribute>(program, a) || program.fields<Attribute>(a).name != program.fields<Attribute>(b).name)
            return false;
        if (!nothing_written_between(program, a, b)) return false;
        first = program.operand(a, 0);
        second = program.operand(b, 0);
    }
}

/// Whether `node` changes, in place, a fresh value that nothing can see afterwards but the nodes that `removes`
/// accepts.
template <class Removes>
bool is_private_write(const Program& program, NodeId node, Removes removes) {
    for (NodeId writer = node; works_in_place(program, writer);) {
        const NodeId maker = program.producer(original(program, subject_of(program, writer)));
        if (!is<Call, Binary, Unary, InPlace>(program, maker) || program.block_of(maker) != program.block_of(node))
            return false;
        Buffer<NodeId> copies;
        for (copies.push_back(maker); !copies.empty();) {
            for (NodeId user : program.users(value_of(copies.pop_back()))) {
                if (is_copy(program, user)) {
                    copies.push_back(user);
                    continue;
                }
                if (is_tabled_method(program, user)) user = *program.users(value_of(user)).begin();
                const bool only_looks = is<Call, Binary, Unary>(program, user) &&
                                        !has(program.effects(user), Effects::writes | Effects::aliases);
                const bool is_earlier = program.before(user, writer);
                // A matched node that ran later saw the new value, where the pattern means the old one.
                if (user != writer &&
                    !(is_earlier && (only_looks || (removes(user) && !works_in_place(program, user)))))
                    return false;
            }
        }
        if (!has(program.effects(maker), Effects::aliases)) return true;
        writer = maker;
    }
    return false;
}

}  // namespace graft::py
