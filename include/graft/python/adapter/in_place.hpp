#pragma once

// When an operation that works in place can be read as the one that does not.

#include <graft/python/adapter/constant.hpp>
#include <graft/python/adapter/facts.hpp>

namespace graft::py {

/// Whether `node` changes, in place, a fresh value that nothing can see afterwards but the nodes that `removes`
/// accepts.
template <class Removes>
bool is_private_write(const Program& program, NodeId node, Removes removes) {
    for (NodeId writer = node; works_in_place(program, writer);) {
        const NodeId maker = program.producer(original(program, subject_of(program, writer)));
        // `+x` is `x` itself.
        const bool negates = is<Unary>(program, maker) && program.fields<Unary>(maker).op == Operator::minus;
        if (!(negates || is<Call, Binary, InPlace>(program, maker)) ||
            program.block_of(maker) != program.block_of(node))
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

/// The values that the nodes which `removes` accepts compute `value` from, other than constants.
template <class Removes>
Buffer<ValueId> inputs_of(const Program& program, ValueId value, Removes removes) {
    Buffer<ValueId> inputs;
    Buffer<ValueId> pending;
    for (pending.push_back(value); !pending.empty();) {
        const ValueId next = pending.pop_back();
        const NodeId node = program.producer(original(program, next));
        if (!removes(node) || is<Attribute, Subscript, Load>(program, node)) {
            if (!scalar_of(program, next) && !constant_of(program, next)) inputs.push_back(next);
            continue;
        }
        for (std::size_t index = 0; index < program.operand_count(node); ++index) {
            const NodeId operand = program.source_of(node, index);
            if (index > 0 || !is<Call>(program, node)) {
                pending.push_back(value_of(operand));
            } else if (is_tabled_method(program, operand)) {
                pending.push_back(program.operand(operand, 0));
            }
        }
    }
    return inputs;
}

/// `a += b` keeps the dtype of `a`, where `a + b` takes the wider one. They agree if `b` is made of numbers and of what
/// `a` is made of.
template <class Removes, class IsNumber>
bool keeps_dtype(const Program& program, NodeId writer, Removes removes, IsNumber is_number) {
    const Buffer<ValueId> own = inputs_of(program, subject_of(program, writer), removes);
    const Buffer<ValueId> all = inputs_of(program, value_of(writer), removes);
    return std::all_of(all.begin(), all.end(), [&](ValueId input) {
        const auto is_input = [&](ValueId each) { return is_same_value(program, each, input); };
        return is_number(input) || std::any_of(own.begin(), own.end(), is_input);
    });
}

}  // namespace graft::py
