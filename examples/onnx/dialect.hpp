#pragma once

// ONNX as a dialect. A kind that stands for an operator has that operator's name.

#include <onnx/onnx_pb.h>

#include <graft/tree/dialect.hpp>
#include <span>

namespace onnx_opt {

using namespace graft;

/// A graph's input, or an initialiser that a caller or training may replace.
struct Input : Kind<"input", Pinned> {};
struct Output : Kind<"output", Operands<1>, Results<0>, Pinned> {};
/// An optional operand that is left out.
struct Absent : Kind<"absent", Pinned> {};
/// An initialiser, or a Constant node.
struct Constant : Kind<"Constant", Pure> {
    const onnx::TensorProto* tensor = nullptr;
};

struct Identity : Kind<"Identity", Operands<1>, Pure, Transparent> {};
struct Add : Kind<"Add", Operands<2>, Pure, Commutative> {};
struct Mul : Kind<"Mul", Operands<2>, Pure, Commutative> {};
struct Div : Kind<"Div", Operands<2>, Pure> {};
struct Erf : Kind<"Erf", Operands<1>, Pure> {};
struct Gelu : Kind<"Gelu", Operands<1>, Pure> {};
struct MatMul : Kind<"MatMul", Operands<2>, Pure> {};
struct Gemm : Kind<"Gemm", Operands<3>, Pure> {};
struct Transpose : Kind<"Transpose", Operands<1>, Pure> {
    /// Empty means that the axes are reversed.
    std::span<const std::int64_t> order;
};
struct Conv : Kind<"Conv", Operands<3>, Pure> {
    /// Has its strides, padding and so on.
    const onnx::NodeProto* attributes = nullptr;
};
/// In inference mode.
struct BatchNorm : Kind<"BatchNormalization", Operands<5>, Pure> {
    float epsilon = 0;
};

/// Any other operator, with a block for each subgraph. It may be random, so it is never removed or merged.
struct Other : Kind<"other", Operands<variadic>, Results<variadic>, Pinned, Blocks> {
    std::uint32_t result_count = 0;
};

using Onnx = Dialect<Input, Output, Absent, Constant, Identity, Add, Mul, Div, Erf, Gelu, MatMul, Gemm, Transpose, Conv,
                     BatchNorm, Other>;

}  // namespace onnx_opt
