#pragma once

#include <graft/frameworks/formulas.hpp>
#include <graft/frameworks/mindspore.hpp>

namespace graft::mindspore {

using namespace py::words;
using formulas::eps;
using formulas::x;

struct Fused {
    static constexpr FixedString pack{"mindspore"};
    static constexpr FixedString functions{"mindspore.ops"};
    static constexpr FixedString fused{"mindspore.ops"};

    static constexpr auto last_axis = tuple(item(attr<"shape">(x), -1));
    static constexpr auto ones = call<"mindspore.ops.ones">(last_axis, attr<"dtype">(x));
    static constexpr auto zeros = call<"mindspore.ops.zeros">(last_axis, attr<"dtype">(x));

    static constexpr auto silu = call<"mindspore.ops.silu">(x);

    // MindSpore has a kernel for it only on Ascend, and raises elsewhere. Graph mode can ask for the device only
    // through `constexpr`.
    static constexpr auto rms_norm = if_else(
        call<"==">(call<"mindspore.ops.constexpr(mindspore.get_context)">("device_target"), "Ascend"),
        item(call<"mindspore.ops.rms_norm">(x, ones, eps), 0),
        call<"mindspore.ops.rsqrt">(call<"mindspore.ops.mean">(call<"mindspore.ops.square">(x), -1, true) + eps) * x);

    // So it is with `ops.layer_norm`, but the primitive runs on every device.
    static constexpr auto layer_norm = item(
        invoke(call<"mindspore.ops.LayerNorm">(-1, -1, eps), x, ones, zeros).with(py::Call{{}, {}, py::row::fresh}), 0);

    static constexpr std::string_view rms_norm_assumes =
        "equal within rounding; x is a floating-point tensor; eps is a float; fused on Ascend only";
    static constexpr std::string_view layer_norm_assumes =
        "equal within rounding; x is a floating-point tensor; eps is a float";
};

inline constexpr auto silu = formulas::silu<Fused>;
inline constexpr auto gelu = formulas::gelu<Fused>;
inline constexpr auto gelu_tanh = formulas::gelu_tanh<Fused>;
inline constexpr auto rms_norm = formulas::rms_norm<Fused>;
inline constexpr auto layer_norm = formulas::layer_norm<Fused>;

inline constexpr auto pack = rules(silu, gelu, gelu_tanh, rms_norm, layer_norm);

}  // namespace graft::mindspore
