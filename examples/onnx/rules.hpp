#pragma once

#include <cmath>
#include <graft/graft.hpp>
#include <numbers>

#include "model.hpp"

namespace onnx_opt {

using captures::a, captures::b, captures::w, captures::x;
inline constexpr Capture<"conv"> conv;
inline constexpr Capture<"norm"> norm;
inline constexpr Capture<"bias"> bias;
inline constexpr Capture<"scale"> scale;
inline constexpr Capture<"shift"> shift;
inline constexpr Capture<"mean"> mean;
inline constexpr Capture<"variance"> variance;

/// Stages a float32 constant with `count` elements.
template <class Element>
Draft<ValueId> add_floats(Edit<Model>& edit, std::span<const std::int64_t> extents, std::size_t count,
                          Element element) {
    auto* tensor = edit.tree().make<onnx::TensorProto>();
    tensor->set_data_type(onnx::TensorProto::FLOAT);
    tensor->mutable_dims()->Add(extents.begin(), extents.end());
    tensor->mutable_float_data()->Reserve(static_cast<int>(count));
    for (std::size_t index = 0; index < count; ++index)
        tensor->mutable_float_data()->AddAlreadyReserved(static_cast<float>(element(index)));
    return edit.add(Constant{{}, tensor});
}

inline constexpr auto fold_norm = [](const auto& m, Edit<Model>& edit) {
    const auto& extents = m[w].tensor->dims();
    const Floats weights{*m[w].tensor};
    const Floats scales{*m[scale].tensor}, shifts{*m[shift].tensor}, means{*m[mean].tensor},
        variances{*m[variance].tensor};
    const Floats biases{m.has(bias) ? *m.find(bias)->tensor : *m[shift].tensor};
    const std::size_t channels = weights.size() > 0 && extents.size() > 2 ? static_cast<std::size_t>(extents[0]) : 0;
    for (const Floats& each : {scales, shifts, means, variances, biases}) {
        if (channels == 0 || each.size() != channels)
            return edit.decline("the weights are not float32 data in this file, with one statistic for each channel");
    }
    std::vector<double> gains(channels);
    for (std::size_t c = 0; c < channels; ++c) {
        gains[c] = scales[c] / std::sqrt(double{variances[c]} + m[norm].epsilon);
        if (!std::isfinite(gains[c])) return edit.decline("a channel's gain is not finite");
    }

    const std::size_t kernel = weights.size() / channels;
    const auto folded = add_floats(edit, {extents.data(), static_cast<std::size_t>(extents.size())}, weights.size(),
                                   [&](std::size_t index) { return weights[index] * gains[index / kernel]; });
    auto offsets = add_floats(edit, {extents.data(), 1}, channels, [&](std::size_t c) {
        return (((m.has(bias) ? double{biases[c]} : 0.0) - means[c]) * gains[c]) + shifts[c];
    });
    if (m.has(b) && !is<Absent>(m.tree(), m.tree().producer(*m.find(b)))) {
        const auto factors = add_floats(edit, {extents.data(), 1}, channels, [&](std::size_t c) { return gains[c]; });
        offsets = edit.add<Add>(edit.add<Mul>(*m.find(b), factors), offsets);
    }
    return edit.add(m[conv], m[x], folded, offsets);
};

inline constexpr auto fixed = op<Constant>();

inline constexpr auto conv_bn =
    rule<"onnx.conv_bn">(op<BatchNorm>(op<Conv>(x, fixed.as(w), either(fixed.as(bias), b)).as(conv), fixed.as(scale),
                                       fixed.as(shift), fixed.as(mean), fixed.as(variance))
                             .as(norm))
        .to(fold_norm)
        .assuming("equal within rounding");

/// Gemm multiplies two matrices of reals, and unlike Add never broadcasts the product to fit the addend.
inline bool fits_gemm(const Shape& left, const Shape& right, const Shape& addend) {
    const auto fits = [](std::int64_t extent, std::int64_t product) { return extent == 1 || product > 1; };
    const bool is_real = right.element == onnx::TensorProto::FLOAT || right.element == onnx::TensorProto::DOUBLE ||
                         right.element == onnx::TensorProto::FLOAT16;
    return is_real && left.rank == 2 && right.rank == 2 && addend.rank >= 0 && addend.rank <= 2 &&
           (addend.rank < 1 || fits(addend.extents[addend.rank - 1], right.extents[1])) &&
           (addend.rank < 2 || fits(addend.extents[0], left.extents[0]));
}

inline constexpr auto gemm = rule<"onnx.gemm">(op<Add>(op<MatMul>(x, w), b))
                                 .when([](const auto& m) {
                                     const auto& values = m.tree().values;
                                     return fits_gemm(values[m[x]].shape, values[m[w]].shape, values[m[b]].shape);
                                 })
                                 .to(op<Gemm>(x, w, b))
                                 .assuming("equal within rounding");

inline bool cancel(const Transpose& first, const Transpose& second) {
    const auto rank = static_cast<std::int64_t>(std::max(first.order.size(), second.order.size()));
    const auto source = [&](const Transpose& each, std::int64_t axis) -> std::int64_t {
        if (each.order.empty()) return rank - 1 - axis;
        return axis >= 0 && axis < std::ssize(each.order) ? each.order[static_cast<std::size_t>(axis)] : -1;
    };
    for (std::int64_t axis = 0; axis < rank; ++axis) {
        if (source(first, source(second, axis)) != axis) return false;
    }
    return true;
}

inline constexpr auto transposes = rule<"onnx.transposes">(op<Transpose>(keep(op<Transpose>(x).as(a))).as(b))
                                       .when([](const auto& m) { return cancel(m[a], m[b]); })
                                       .to(x)
                                       .assuming("exact");

/// A float32 of rank 0; one of a higher rank could change the result's shape.
constexpr auto scalar(double wanted) {
    return fixed.where([wanted](const Constant& found) {
        const Floats elements{*found.tensor};
        return found.tensor->dims().empty() && elements.size() == 1 &&
               Tolerance{.relative = 1e-6}.allows(elements[0], wanted);
    });
}

inline constexpr auto half = scalar(0.5);
inline constexpr auto gate = op<Add>(
    op<Erf>(either(op<Div>(x, scalar(std::numbers::sqrt2)), op<Mul>(x, scalar(1 / std::numbers::sqrt2)))), scalar(1));

inline constexpr auto gelu =
    rule<"onnx.gelu">(
        either(op<Mul>(op<Mul>(x, gate), half), op<Mul>(x, op<Mul>(gate, half)), op<Mul>(op<Mul>(x, half), gate)))
        .to([](const auto& m, Edit<Model>& edit) {
            return m.tree().opset >= 20 ? edit.add<Gelu>(m[x]) : edit.decline("Gelu needs operator set 20 or later");
        })
        .assuming("equal within rounding");

inline constexpr auto pack = rules(conv_bn, gemm, transposes, gelu);

}  // namespace onnx_opt
