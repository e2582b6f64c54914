"""Runs a function on NumPy arrays in a framework, for `graft.testing`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Function = Callable[..., Any]


@dataclass(frozen=True)
class Run:
    dtype: str
    #: The result, the gradient of each input, and each input afterwards.
    arrays: dict[str, Array]


def cotangent(shape: tuple[int, ...]) -> Array:
    """Weights that every dtype holds exactly. Under a plain sum, a softmax or a norm would have no gradient."""
    return np.asarray(np.random.default_rng(0).integers(-8, 9, shape) / 8)


def run_torch(function: Function, inputs: Mapping[str, Array], rounded: str, dtype: str) -> Run:
    import torch

    def array(tensor: Any) -> Array:
        return np.asarray(tensor.detach().to(torch.float64).numpy())

    leaves = {
        name: torch.tensor(each).to(getattr(torch, rounded)).to(getattr(torch, dtype)).requires_grad_()
        for name, each in inputs.items()
    }
    copies = {name: leaf.clone() for name, leaf in leaves.items()}
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(0)
        result = function(**copies)
        if result.requires_grad:
            result.backward(torch.tensor(cotangent(tuple(result.shape))).to(result.dtype))
    arrays = {"the result": array(result)}
    for name, leaf in leaves.items():
        arrays[f"the gradient of {name}"] = np.zeros(leaf.shape) if leaf.grad is None else array(leaf.grad)
        arrays[f"{name} afterwards"] = array(copies[name])
    return Run(str(result.dtype), arrays)


def run_mindspore(function: Function, inputs: Mapping[str, Array], rounded: str, dtype: str) -> Run:
    import mindspore

    def array(tensor: Any) -> Array:
        return np.asarray(tensor.asnumpy(), dtype=np.float64)

    def tensor(values: Array) -> Any:
        return mindspore.Tensor(values, getattr(mindspore, rounded)).astype(getattr(mindspore, dtype))

    def weighed(*tensors: Any) -> Any:
        return (function(**dict(zip(inputs, tensors, strict=True))) * tensor(cotangent(result.shape))).sum()

    copies = {name: tensor(each) for name, each in inputs.items()}
    result = function(**copies)
    gradients = mindspore.grad(weighed, tuple(range(len(inputs))))(*map(tensor, inputs.values()))
    arrays = {"the result": array(result)}
    for name, gradient in zip(inputs, gradients if isinstance(gradients, tuple) else [gradients], strict=True):
        arrays[f"the gradient of {name}"] = array(gradient)
        arrays[f"{name} afterwards"] = array(copies[name])
    return Run(str(result.dtype), arrays)


@dataclass(frozen=True)
class Framework:
    #: Takes the function, its inputs, the dtype to round them to, and the dtype to compute in.
    run: Callable[[Function, Mapping[str, Array], str, str], Run]
    dtypes: tuple[str, ...]


# On a CPU, MindSpore has no bfloat16 kernels.
FRAMEWORKS = {
    "torch": Framework(run_torch, ("float32", "bfloat16")),
    "mindspore": Framework(run_mindspore, ("float32", "float16")),
}
