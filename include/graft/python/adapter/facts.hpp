#pragma once

// What fusion may conclude about values, given that operators and attribute reads write nothing.

#include <graft/python/adapter/sorts.hpp>

namespace graft::py {

/// The fields of a call with these operands: which tabled operation it is, if any, and so what it may do.
inline Call classify_call(const Program& program, std::span<const ValueId> operands) {
    const Spellings& table = program.names->spellings();
    const NodeId callee = program.producer(operands[0]);
    const Meaning* meaning = program.origins[callee].meaning;
    if (plain_layer(program, callee)) return {{}, {}, Effects::raises};
    SpellingId first;
    if (const SpellingId layer = layer_made_by(program, callee)) {
        first = layer;
    } else if (meaning != nullptr && meaning->is != Meaning::Is::unknown) {
        first = table.find(meaning->is == Meaning::Is::instance ? Spelling::Form::layer : Spelling::Form::function,
                           meaning->path);
    } else if (is<Attribute>(program, callee)) {
        const std::string_view method = program.source.symbols[program.fields<Attribute>(callee).name];
        first = table.find(Spelling::Form::method, method);
        const Meaning* receiver = program.origins[program.source_of(callee, 0)].meaning;
        const bool is_known = receiver != nullptr && receiver->is != Meaning::Is::unknown;
        if (first && (is_known || !fits(sort_of(program, program.operand(callee, 0)), Sort::tensor) ||
                      program.names->patches_tensors(method)))
            return {};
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

}  // namespace graft::py
