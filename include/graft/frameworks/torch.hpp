#pragma once

#include <graft/python/resolver/spellings.hpp>

namespace graft {

/// What is known of PyTorch. A call that is not here may do anything.
struct Torch {
    static py::Framework framework() {
        return {.package = "torch",
                .tensor = "torch.Tensor",
                .layers = {"torch.nn", "Module", "Sequential", "ModuleList", "ModuleDict", "forward"},
                .customary_names = {{"torch.nn.functional", "F"}}};
    }

    static constexpr std::string_view unary = "input, *, !out=None";
    static constexpr std::string_view anything = py::row::anything;
    static constexpr Effects view = py::row::view;

    // A method also takes `keepdims`, but so does NumPy's, whose arrays must not pass for tensors.
    static constexpr auto rows = std::to_array<py::Row>({
        {"torch.mul; torch.multiply; .mul; .multiply; .mul_; *; *=", "input, other, *, !out=None"},
        {"torch.add; .add; .add_; +; +=", "input, other, *, alpha=1, !out=None"},
        {"torch.sub; torch.subtract; .sub; .subtract; .sub_; -; -=", "input, other, *, alpha=1, !out=None"},
        {"torch.div; torch.divide; .div; .divide; .div_; /; /=", "input, other, *, rounding_mode=None, !out=None"},
        {"torch.pow; .pow; .pow_; **; **=", "input, exponent, *, !out=None"},
        {"torch.matmul; .matmul; @", "input, other, *, !out=None"},
        {"torch.bmm; .bmm", "input, mat2, *, !out=None"},
        {"torch.square; .square; .square_", unary},
        {"torch.sqrt; .sqrt; .sqrt_", unary},
        {"torch.rsqrt; .rsqrt; .rsqrt_", unary},
        {"torch.abs; .abs", unary},
        {"torch.exp; .exp", unary},
        {"torch.log; .log", unary},
        {"torch.logical_not; .logical_not", unary},
        {"torch.erf; torch.special.erf; .erf; .erf_", unary},
        {"torch.tanh; torch.nn.functional.tanh(input); .tanh; .tanh_; torch.nn.Tanh()()", unary},
        {"torch.sigmoid; torch.special.expit; torch.nn.functional.sigmoid(input); .sigmoid; .sigmoid_; "
         "torch.nn.Sigmoid()()",
         unary},
        {"torch.nn.functional.relu; torch.relu(input); .relu(input); torch.nn.ReLU(!inplace=False)()",
         "input, !inplace=False"},
        {"torch.nn.functional.silu; torch.nn.SiLU(!inplace=False)()", "input, !inplace=False"},
        {"torch.nn.functional.gelu; torch.nn.GELU(approximate='none')()", "input, *, approximate='none'"},
        {"torch.softmax; .softmax; torch.nn.functional.softmax(input, dim=None, _stacklevel=3, dtype=None); "
         "torch.nn.Softmax(dim=None)()",
         "input, dim|axis, dtype=None"},
        {"torch.masked_fill; .masked_fill; .masked_fill_", "input, mask, value"},
        {"torch.mean(input, dim|axis=None, keepdim|keepdims=False, *, dtype=None, !out=None); .mean",
         "input, dim|axis=None, keepdim=False, *, dtype=None, !out=None"},
        {"torch.sum; .sum", "input, dim|axis=None, keepdim=False, *, dtype=None, !out=None"},
        {"torch.var; .var", "input, dim|axis=None, unbiased=True, keepdim=False, *, correction=None, !out=None"},
        {"torch.clamp; .clamp", "input, min=None, max=None, *, !out=None"},
        {"torch.nn.functional.normalize", "input, p=2.0, dim=1, eps=1e-12, !out=None"},
        {"torch.nn.functional.linear", "input, weight, bias=None"},
        {"torch.nn.functional.rms_norm", "input, normalized_shape, weight=None, eps=None"},
        {"torch.nn.functional.layer_norm", "input, normalized_shape, weight=None, bias=None, eps=1e-05"},
        {"torch.nn.functional.scaled_dot_product_attention",
         "query, key, value, attn_mask=None, dropout_p=0.0, is_causal=False, *, scale=None, enable_gqa=False",
         py::row::stateful},
        // Outside training it gives its input back.
        {"torch.nn.functional.dropout", "input, p=0.5, training=True, !inplace=False", Effects::unknown},
        {"torch.Tensor.size; .size", "input, dim=None", py::row::fresh, py::Sort::unknown},
        {"torch.clone; .clone", anything},
        {"torch.cat", "tensors, dim|axis=0, *, !out=None"},
        {"torch.transpose; .transpose", "input, dim0, dim1", view},
        {"torch.Tensor.to; .to", "input, dtype=None, ...", view},
        {"torch.Tensor.type_as; .type_as", "input, other", view},
        {"torch.Tensor.float; .float", "input", view},
        {"torch.Tensor.contiguous; .contiguous", anything, view},
        {"torch.Tensor.half; .half", anything, view},
        {"torch.Tensor.bfloat16; .bfloat16", anything, view},
        {"torch.Tensor.double; .double", anything, view},
        {"torch.Tensor.detach; .detach", anything, view},
        {"torch.Tensor.view; .view", anything, view},
        {"torch.Tensor.expand; .expand", anything, view},
        {"torch.squeeze; .squeeze", anything, view},
        {"torch.unsqueeze; .unsqueeze", anything, view},
        {"torch.atleast_2d", "...", view},
        {"torch.permute; .permute", anything, view},
        {"torch.reshape; .reshape", anything, view},
        {"torch.flatten; .flatten", anything, view},
        {"torch.tensor; torch.ones; torch.zeros; torch.full; torch.ones_like; torch.zeros_like", "..."},
        {"torch.nn.Parameter; torch.nn.parameter.Parameter; torch.nn.Buffer; torch.as_tensor", "...", view},
        {"torch.nn.Linear(...)()", "input"},
        {"torch.nn.Conv1d(...)(); torch.nn.Conv2d(...)(); torch.nn.Conv3d(...)()", "input"},
        {"torch.nn.LayerNorm(...)(); torch.nn.GroupNorm(...)()", "input"},
        {"torch.nn.BatchNorm1d(...)(); torch.nn.BatchNorm2d(...)(); torch.nn.BatchNorm3d(...)()", "input",
         py::row::stateful},
    });
};

}  // namespace graft
