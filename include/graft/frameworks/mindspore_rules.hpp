#pragma once

#include <graft/frameworks/mindspore.hpp>
#include <graft/python/python.hpp>

namespace graft::mindspore {

using namespace py::words;
using captures::x;

inline constexpr auto silu = rule<"mindspore.silu">(x * call<"mindspore.ops.sigmoid">(tensor(x)))
                                 .to(call<"mindspore.ops.silu">(x))
                                 .assuming("equal within rounding; x is a floating-point tensor");

inline constexpr auto pack = rules(silu);

}  // namespace graft::mindspore
