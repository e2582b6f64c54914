#pragma once

// When an operation that works in place can be read as the one that does not.

#include <graft/python/adapter/constant.hpp>
#include <graft/python/adapter/facts.hpp>

namespace graft::py {

/// Whether nothing can see a change that `writer` makes to what `maker` made, other than through `writer`.
template <class Removes>
bool is_unseen(const Program& program, NodeId maker, NodeId writer, Removes removes) {
    // Under an `if` that goes with the match, the merge takes the old value only when the writer does not run.
    const NodeId branch =
        program.block_of(maker) != program.block_of(writer) ? program.owner(program.block_of(writer)) : NodeId{};
    if (branch && !(is<If>(program, branch) && removes(branch) && program.block_of(branch) == program.block_of(maker)))
        return false;
    Buffer<NodeId> copies;
    for (copies.push_back(maker); !copies.empty();) {
        for (NodeId user : program.users(value_of(copies.pop_back()))) {
            if (is_copy(program, user)) {
                copies.push_back(user);
                continue;
            }
            if (is_tabled_method(program, user)) user = *program.users(value_of(user)).begin();
            if (user == writer || (branch && is<Merge>(program, user) && removes(user))) continue;
            // Even a matched node may not come later, or be a view: it would see the new value, and the pattern means
            // the old.
            const bool only_looks =
                is<Call, Binary>(program, user) && !has(program.effects(user), Effects::writes | Effects::aliases);
            if (!only_looks || !program.before(user, writer)) return false;
        }
    }
    return true;
}

/// Whether `node` changes, in place, a fresh value that nothing can see afterwards but the nodes that `removes`
/// accepts.
template <class Removes>
bool is_private_write(const Program& program, NodeId node, Removes removes) {
    for (NodeId writer = node; works_in_place(program, writer);) {
        const NodeId maker = program.producer(original(program, subject_of(program, writer)));
        // `+x` is `x` itself.
        const bool negates = is<Unary>(program, maker) && program.fields<Unary>(maker).op == Operator::minus;
        if (!(negates || is<Call, Binary, InPlace>(program, maker)) || !is_unseen(program, maker, writer, removes))
            return false;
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

/// `a += b` keeps the dtype of `a`, where `a + b` takes the wider one. They agree if `b` is made of what `is_narrow`
/// accepts and of what `a` is made of.
template <class Removes, class IsNarrow>
bool keeps_dtype(const Program& program, NodeId writer, Removes removes, IsNarrow is_narrow) {
    const Buffer<ValueId> own = inputs_of(program, subject_of(program, writer), removes);
    const Buffer<ValueId> all = inputs_of(program, value_of(writer), removes);
    return std::all_of(all.begin(), all.end(), [&](ValueId input) {
        const auto is_input = [&](ValueId each) { return is_same_value(program, each, input); };
        return is_narrow(input) || std::any_of(own.begin(), own.end(), is_input);
    });
}

}  // namespace graft::py
