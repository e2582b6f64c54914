#pragma once

#include <graft/python/resolver/spellings.hpp>

namespace graft {

/// What is known of MindSpore. A call that is not here may do anything.
/// Each operation names its parameters as PyTorch's does, so that one pattern serves both.
struct MindSpore {
    static py::Framework framework() {
        return {.package = "mindspore",
                .tensor = "mindspore.Tensor",
                .layers = {"mindspore.nn", "Cell", "SequentialCell", "CellList", "CellDict", "construct"},
                .customary_names = {{"mindspore", "ms"}},
                .layers_also_in = {{"mindspore.ops", "mindspore.ops.operations"}}};
    }

    static constexpr std::string_view anything = py::row::anything;
    static constexpr Effects view = py::row::view;

    static constexpr auto rows = std::to_array<py::Row>({
        {"mindspore.ops.mul; mindspore.ops.multiply; mindspore.mint.mul; mindspore.ops.Mul()(input, other); .mul; "
         ".mul_; *; *=",
         "input, other"},
        {"mindspore.ops.add(input, other); mindspore.mint.add; mindspore.ops.Add()(input, other); .add; .add_(input, "
         "other); +; +=",
         "input, other, *, alpha=1"},
        {"mindspore.ops.sub(input, other); mindspore.ops.subtract; mindspore.mint.sub; "
         "mindspore.ops.Sub()(input, other); .sub; .sub_; -; -=",
         "input, other, *, alpha=1"},
        {"mindspore.ops.div; mindspore.ops.divide; mindspore.mint.div; mindspore.ops.Div()(input, other); "
         "mindspore.ops.RealDiv()(x:input, y:other); .div; .div_; /; /=",
         "input, other, *, rounding_mode=None"},
        {"mindspore.ops.pow; mindspore.mint.pow; mindspore.ops.Pow()(input, exponent); .pow; **; **=",
         "input, exponent"},
        {"mindspore.ops.matmul; mindspore.mint.matmul; .matmul(input, tensor2:other); @", "input, other"},
        {"mindspore.ops.square; mindspore.mint.square; mindspore.ops.Square()(); .square", "input"},
        {"mindspore.ops.sqrt(x:input); mindspore.mint.sqrt; mindspore.ops.Sqrt()(x:input); .sqrt", "input"},
        {"mindspore.ops.rsqrt; mindspore.mint.rsqrt; mindspore.ops.Rsqrt()(); .rsqrt", "input"},
        {"mindspore.ops.abs; mindspore.mint.abs; .abs", "input"},
        {"mindspore.ops.exp; mindspore.mint.exp; .exp", "input"},
        {"mindspore.ops.log; mindspore.mint.log; .log", "input"},
        {"mindspore.ops.erf; mindspore.mint.erf; mindspore.ops.Erf()(); .erf", "input"},
        {"mindspore.ops.tanh; mindspore.mint.tanh; mindspore.mint.nn.functional.tanh; mindspore.ops.Tanh()(); "
         "mindspore.nn.Tanh()(x:input); mindspore.mint.nn.Tanh()(); .tanh",
         "input"},
        {"mindspore.ops.sigmoid; mindspore.mint.sigmoid; mindspore.mint.nn.functional.sigmoid; "
         "mindspore.ops.Sigmoid()(); mindspore.nn.Sigmoid()(x:input); "
         "mindspore.mint.nn.Sigmoid()(); .sigmoid",
         "input"},
        {"mindspore.ops.relu; mindspore.mint.nn.functional.relu; mindspore.nn.ReLU()()", "input, !inplace=False"},
        {"mindspore.ops.silu(input); mindspore.mint.nn.functional.silu; mindspore.nn.SiLU()(x:input)",
         "input, !inplace=False"},
        {"mindspore.ops.gelu; mindspore.mint.nn.GELU(approximate='none')()", "input, approximate='none'"},
        {"mindspore.ops.mean(x:input, axis:dim=None, keep_dims:keepdim=False); mindspore.mint.mean; "
         "mindspore.ops.ReduceMean(keep_dims:keepdim=False)(x:input, axis:dim); .mean; "
         ".mean(input, axis:dim=None, keep_dims:keepdim=False)",
         "input, dim=None, keepdim=False, *, dtype=None"},
        {"mindspore.ops.sum; mindspore.mint.sum", "input, dim=None, keepdim=False, *, dtype=None"},
        // The two forms of the method differ in their default: only the one with `dim` or `keepdim` is unbiased.
        {"mindspore.ops.var(input, axis:dim=None, ddof:correction=0, keepdims:keepdim=False); mindspore.mint.var; "
         ".var; .var(input, axis:dim=None, ddof:correction=0, keepdims:keepdim=False)",
         "input, dim=None, *, correction=1, keepdim=False"},
        {"mindspore.ops.rms_norm", "x, gamma, epsilon=1e-06", py::row::fresh, py::Sort::other},
        {"mindspore.ops.layer_norm; mindspore.mint.nn.functional.layer_norm",
         "input, normalized_shape, weight=None, bias=None, eps=1e-05"},
        {"mindspore.ops.LayerNorm(begin_norm_axis=1, begin_params_axis=1, epsilon=1e-07)(input_x, gamma, beta)",
         "input_x, gamma, beta, begin_norm_axis=1, begin_params_axis=1, epsilon=1e-07", py::row::fresh,
         py::Sort::other},
        {"mindspore.ops.cast; .astype", "input, dtype, ...", view},
        {"mindspore.ops.reshape; .reshape", anything, view},
        {"mindspore.ops.transpose; .transpose", anything, view},
        {"mindspore.ops.permute; .permute", anything, view},
        {"mindspore.ops.squeeze; .squeeze", anything, view},
        {"mindspore.ops.expand_dims; .expand_dims", anything, view},
        {"mindspore.ops.ones; mindspore.ops.zeros; mindspore.ops.ones_like; mindspore.ops.zeros_like", "..."},
        {"mindspore.Tensor; mindspore.tensor; mindspore.Parameter; mindspore.common.parameter.Parameter", "...", view},
        {"mindspore.nn.Dense(...)(x)", "x"},
        {"mindspore.nn.Conv1d(...)(); mindspore.nn.Conv2d(...)(); mindspore.nn.Conv3d(...)()", "x"},
        {"mindspore.nn.LayerNorm(...)()", "input_x"},
        {"mindspore.nn.GroupNorm(...)()", "x"},
        {"mindspore.nn.BatchNorm1d(...)(); mindspore.nn.BatchNorm2d(...)()", "x", py::row::stateful},
    });
};

}  // namespace graft
