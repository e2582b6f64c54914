#pragma once

// Words for the last two axes of a tensor in a chain of matrix products, however they are numbered.

#include <graft/pattern/either.hpp>
#include <graft/python/python.hpp>

namespace graft::torch {

/// An axis counted from the end. From the front it matches only if the rule's root is a `bmm`, which has three.
struct Axis : py::LeafWord {
    int from_end = -1;

    template <class Names>
    bool match(Matcher<py::Module>& matcher, ValueId value, py::Then next) const {
        const py::Module& module = matcher.tree();
        const std::optional<py::Scalar> given = py::scalar_of(module, value);
        const bool has_three = py::is_operation(module, matcher.nodes()[0], "torch.bmm");
        if (given && given->type == py::Literal::integer &&
            (given->number == from_end || (has_three && given->number == from_end + 3)))
            return next();
        return matcher.miss(module.producer(value), "the pattern needs one of the last axes here");
    }
};

constexpr Axis axis(int from_end) { return {{}, from_end}; }

/// Whether a node is `x.permute(0, ..., n - 1, n - 2)`.
inline bool permutes_last_two(const py::Module& module, NodeId node) {
    if (!py::is_operation(module, node, "torch.permute") || !py::is_tabled_method(module, module.source_of(node, 0)))
        return false;
    const std::size_t rank = module.operand_count(node) - 1;
    for (std::size_t place = 0; place < rank; ++place) {
        const std::size_t wanted = place + 2 < rank ? place : (2 * rank) - 3 - place;
        if (py::scalar_of(module, module.operand(node, place + 1)) !=
            py::Scalar{py::Literal::integer, static_cast<double>(wanted)})
            return false;
    }
    return rank >= 2;
}

template <class P>
struct Permuted : py::Wrapping<P> {
    template <class Names>
    bool match(Matcher<py::Module>& matcher, ValueId value, py::Then next) const {
        const py::Module& module = matcher.tree();
        const NodeId node = matcher.reach(value);
        if (!permutes_last_two(module, node)) return false;
        matcher.consume(node);
        matcher.consume(module.source_of(node, 0));
        return this->inner.template match<Names>(matcher, py::subject_of(module, node), next);
    }
};

/// With its last two axes swapped.
template <Pattern P>
constexpr auto transposed(P matrix) {
    return either(py::call<"torch.transpose">(matrix, axis(-2), axis(-1)),
                  py::call<"torch.transpose">(matrix, axis(-1), axis(-2)), py::attr<"mT">(matrix),
                  Permuted<P>{{matrix}});
}

}  // namespace graft::torch
