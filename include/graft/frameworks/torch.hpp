#pragma once

#include <graft/python/resolver/spellings.hpp>

namespace graft {

/// What is known of PyTorch. A call that is not here may do anything.
struct Torch {
    static py::Framework framework() { return {"torch", {{"torch.nn.functional", "F"}}}; }

    static constexpr Effects fresh = Effects::raises;
    static constexpr Effects view = Effects::raises | Effects::aliases;
    /// Draws random numbers or updates statistics, but its result is its own.
    static constexpr Effects stateful = Effects::raises | Effects::reads | Effects::writes;
    static constexpr std::string_view unary = "input, *, !out=None";
    static constexpr std::string_view anything = "input, ...";

    static constexpr auto rows = std::to_array<py::Row>({
        {"torch.mul; torch.multiply; .mul; .multiply; .mul_; *; *=", "input, other, *, !out=None"},
        {"torch.add; .add; .add_; +; +=", "input, other, *, alpha=1, !out=None"},
        {"torch.sub; torch.subtract; .sub; .subtract; .sub_; -; -=", "input, other, *, alpha=1, !out=None"},
        {"torch.div; torch.divide; .div; .divide; .div_; /; /=", "input, other, *, rounding_mode=None, !out=None"},
        {"torch.pow; .pow; .pow_; **; **=", "input, exponent, *, !out=None"},
        {"torch.matmul; .matmul; @", "input, other, *, !out=None"},
        {"torch.square; .square", unary},
        {"torch.sqrt; .sqrt; .sqrt_", unary},
        {"torch.rsqrt; .rsqrt; .rsqrt_", unary},
        {"torch.abs; .abs", unary},
        {"torch.exp; .exp", unary},
        {"torch.log; .log", unary},
        {"torch.erf; torch.special.erf; .erf", unary},
        {"torch.tanh; torch.nn.functional.tanh(input); .tanh; .tanh_; torch.nn.Tanh()()", unary},
        {"torch.sigmoid; torch.special.expit; torch.nn.functional.sigmoid(input); .sigmoid; .sigmoid_; "
         "torch.nn.Sigmoid()()",
         unary},
        {"torch.nn.functional.relu; torch.relu(input); .relu(input); torch.nn.ReLU(!inplace=False)()",
         "input, !inplace=False"},
        {"torch.nn.functional.silu; torch.nn.SiLU(!inplace=False)()", "input, !inplace=False"},
        {"torch.mean; .mean", "input, dim=None, keepdim=False, *, dtype=None, !out=None"},
        {"torch.sum; .sum", "input, dim=None, keepdim=False, *, dtype=None, !out=None"},
        {"torch.nn.functional.rms_norm", "input, normalized_shape, weight=None, eps=None"},
        {"torch.Tensor.size; .size", "input, dim=None", fresh, py::Sort::unknown},
        {"torch.clone; .clone", anything},
        {"torch.Tensor.to; .to; .type_as; .float; .half; .bfloat16; .double; .contiguous; .detach", anything, view},
        {"torch.reshape; .reshape; .view; .flatten; .squeeze; .unsqueeze; .expand; .permute; .transpose", anything,
         view},
        {"torch.tensor; torch.ones; torch.zeros; torch.full; torch.ones_like; torch.zeros_like", "...", fresh},
        {"torch.nn.Parameter; torch.nn.parameter.Parameter; torch.nn.Buffer; torch.as_tensor", "...", view},
        {"torch.nn.Linear(...)()", "input"},
        {"torch.nn.Conv1d(...)(); torch.nn.Conv2d(...)(); torch.nn.Conv3d(...)()", "input"},
        {"torch.nn.LayerNorm(...)(); torch.nn.GroupNorm(...)()", "input"},
        {"torch.nn.BatchNorm1d(...)(); torch.nn.BatchNorm2d(...)(); torch.nn.BatchNorm3d(...)()", "input", stateful},
    });
};

}  // namespace graft
