#pragma once

// Python asks an object for its truth once: in `if a and b`, a false `a` is not asked again by the `if`.

#include <graft/python/adapter/program.hpp>

namespace graft::anf::lowering {

/// What the user of an expression needs: its value, a stand-in that has the same truth, or the two.
enum class Need : std::uint8_t { value, truth, both };

inline Need need_of(const py::Program& source, NodeId node) {
    const auto users = source.users(value_of(node));
    if (users.begin() == users.end()) return Need::value;
    NodeId user = *users.begin();
    if (is<py::If, py::Conditional, py::Filter>(source, user)) return Need::truth;
    bool is_last = false;
    if (is<py::Give>(source, user)) {
        is_last = !source.next_block(source.block_of(user));
        const BlockId block = source.block_of(user);
        user = source.owner(block);
        if (is<py::If, py::While>(source, user)) return Need::truth;
        if (is<py::Assert>(source, user)) return block == source.first_block(user) ? Need::truth : Need::value;
    }
    const bool negates = is<py::Unary>(source, user) && source.fields<py::Unary>(user).op == py::Operator::logical_not;
    if (!negates && !is<py::Logical, py::Conditional>(source, user)) return Need::value;
    const Need outer = need_of(source, user);
    if (outer == Need::truth) return outer;
    const bool is_tested = is<py::Logical>(source, user) && (!is_last || outer == Need::both);
    return is_tested && is<py::Logical>(source, node) ? Need::both : Need::value;
}

}  // namespace graft::anf::lowering
