#pragma once

#include <graft/frameworks/formulas.hpp>
#include <graft/frameworks/torch.hpp>
#include <graft/frameworks/torch_attention.hpp>

namespace graft::torch {

using namespace py::words;
using formulas::eps;
using formulas::x;

struct Fused {
    static constexpr FixedString pack{"torch"};
    static constexpr FixedString functions{"torch"};
    static constexpr FixedString fused{"torch.nn.functional"};

    static constexpr auto last_axis = tuple(item(attr<"shape">(x), -1));

    static constexpr auto silu = call<"torch.nn.functional.silu">(x);
    static constexpr auto silu_in_place = call<"torch.nn.functional.silu">(x, kw<"inplace">(true));
    static constexpr auto rms_norm = call<"torch.nn.functional.rms_norm">(x, last_axis, kw<"eps">(eps));
    static constexpr auto layer_norm = call<"torch.nn.functional.layer_norm">(x, last_axis, kw<"eps">(eps));

    static constexpr std::string_view rms_norm_assumes =
        "equal within rounding; x is a floating-point tensor; eps is a number; PyTorch 2.4 or later";
    static constexpr std::string_view layer_norm_assumes =
        "equal within rounding; x is a floating-point tensor; eps is a number";
};

inline constexpr auto silu = formulas::silu<Fused>;
inline constexpr auto gelu = formulas::gelu<Fused>;
inline constexpr auto gelu_tanh = formulas::gelu_tanh<Fused>;
inline constexpr auto rms_norm = formulas::rms_norm<Fused>;
inline constexpr auto layer_norm = formulas::layer_norm<Fused>;

inline constexpr auto pack = rules(silu, gelu, gelu_tanh, rms_norm, layer_norm, attention);

}  // namespace graft::torch
