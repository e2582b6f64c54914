#pragma once

#include <graft/graft.hpp>

namespace nn {
using namespace graft;
using namespace graft::captures;

struct Conv : Kind<"conv", Operands<2>, Pure> {
    int stride = 1;
};
struct BatchNorm : Kind<"batch_norm", Operands<2>, Pure> {};
struct Relu : Kind<"relu", Operands<1>, Pure> {};
struct MatMul : Kind<"matmul", Operands<2>, Pure> {};
struct Add : Kind<"add", Operands<2>, Pure> {};
struct Gelu : Kind<"gelu", Operands<1>, Pure> {};
struct Mul : Kind<"mul", Operands<2>, Pure> {};
struct Sigmoid : Kind<"sigmoid", Operands<1>, Pure> {};
struct Transpose : Kind<"transpose", Operands<1>, View> {};
struct Param : Kind<"param", Pinned> {};
struct Output : Kind<"output", Operands<1>, Results<0>, Pinned> {};
struct ConvBn : Kind<"conv_bn", Operands<3>, Pure> {};
struct ConvBnRelu : Kind<"conv_bn_relu", Operands<3>, Pure> {};
struct Linear : Kind<"linear", Operands<3>, Pure> {};
struct LinearGelu : Kind<"linear_gelu", Operands<3>, Pure> {};
struct Silu : Kind<"silu", Operands<1>, Pure> {};

/// The kinds are in the order of workload::Code.
template <class... More>
using With = Dialect<Conv, BatchNorm, Relu, MatMul, Add, Gelu, Mul, Sigmoid, Transpose, Param, Output, ConvBn,
                     ConvBnRelu, Linear, LinearGelu, Silu, More...>;
using Nn = With<>;

inline constexpr auto six = rules(rule<"conv_bn">(op<BatchNorm>(op<Conv>(x, w), p)).to(op<ConvBn>(x, w, p)),
                                  rule<"conv_bn_relu">(op<Relu>(op<ConvBn>(x, w, p))).to(op<ConvBnRelu>(x, w, p)),
                                  rule<"linear">(op<Add>(op<MatMul>(x, w), b)).to(op<Linear>(x, w, b)),
                                  rule<"linear_gelu">(op<Gelu>(op<Linear>(x, w, b))).to(op<LinearGelu>(x, w, b)),
                                  rule<"silu">(op<Mul>(x, op<Sigmoid>(x))).to(op<Silu>(x)),
                                  rule<"transposes">(op<Transpose>(op<Transpose>(x))).to(x));

Result<Report> rewrite_with_decoys(SymbolTree<Nn>& tree);

}  // namespace nn
