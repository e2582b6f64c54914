#pragma once

#include <graft/frameworks/torch.hpp>
#include <graft/python/python.hpp>

namespace graft::torch {

using namespace py::words;
using captures::x;
inline constexpr Capture<"eps"> eps;

inline constexpr auto silu = rule<"torch.silu">(x * call<"torch.sigmoid">(tensor(x)))
                                 .to(call<"torch.nn.functional.silu">(x))
                                 .assuming("equal within rounding; x is a floating-point tensor");

inline constexpr auto mean_square = call<"torch.mean">(call<"torch.pow">(tensor(x), 2), -1, true);

// A weight or a cast that follows stays outside: inside the fused call it would round differently.
inline constexpr auto rms_norm =
    rule<"torch.rms_norm">(x * call<"torch.rsqrt">((mean_square + number(eps)).either_order()))
        .to(call<"torch.nn.functional.rms_norm">(x, tuple(item(attr<"shape">(x), -1)), kw<"eps">(eps)))
        .assuming("equal within rounding; eps is a number; PyTorch 2.4 or later");

inline constexpr auto pack = rules(silu, rms_norm);

}  // namespace graft::torch
