#pragma once

// As much type inference as the rules need, for files that declare no intermediate types.

#include <algorithm>
#include <array>

#include "protos.hpp"

namespace onnx_opt {

/// What is known of a tensor's type.
struct Shape {
    static constexpr std::int64_t unknown = -1;

    std::int32_t element = onnx::TensorProto::UNDEFINED;
    std::int32_t rank = unknown;
    /// The extents of the first two axes.
    std::array<std::int64_t, 2> extents{unknown, unknown};
};

inline Shape shape_of(const onnx::TensorProto& tensor) {
    Shape shape{tensor.data_type(), tensor.dims_size()};
    std::copy_n(tensor.dims().begin(), std::min(shape.rank, 2), shape.extents.begin());
    return shape;
}

inline Shape shape_of(const onnx::ValueInfoProto& declared) {
    const onnx::TypeProto::Tensor& type = declared.type().tensor_type();
    Shape shape{type.elem_type()};
    if (type.has_shape()) shape.rank = type.shape().dim_size();
    for (int axis = 0; axis < std::min(shape.rank, 2); ++axis) {
        if (type.shape().dim(axis).has_dim_value()) shape.extents[axis] = type.shape().dim(axis).dim_value();
    }
    return shape;
}

/// Of the first result of a standard operator, from its first two operands.
inline Shape infer(const onnx::NodeProto& node, Shape a, Shape b) {
    const auto is_any = [&](std::initializer_list<std::string_view> types) {
        return std::find(types.begin(), types.end(), node.op_type()) != types.end();
    };
    if (is_any({"Identity", "Relu", "LeakyRelu", "Sigmoid", "Tanh", "Erf", "Gelu", "Exp", "Neg", "Sqrt", "Clip",
                "Softmax", "Dropout", "BatchNormalization", "LayerNormalization"}))
        return a;
    if (is_any({"Gemm", "Flatten"})) return {a.element, 2};
    if (is_any({"Add", "Sub", "Mul", "Div"}) && a.rank >= 0 && b.rank >= 0)
        return {a.element, std::max(a.rank, b.rank)};
    if (is_any({"MatMul"}) && a.rank >= 2 && b.rank >= 2) return {a.element, std::max(a.rank, b.rank)};
    if (is_any({"Reshape"}) && b.rank == 1 && b.extents[0] < 64) return {a.element, static_cast<int>(b.extents[0])};
    if (!is_any({"Transpose"})) return {};
    const onnx::AttributeProto* order = attribute(node, "perm");
    if (a.rank != 2) return {a.element, a.rank};
    if (order == nullptr || order->ints().empty() || order->ints(0) == 1) std::swap(a.extents[0], a.extents[1]);
    return a;
}

}  // namespace onnx_opt
