"""PyTorch's live objects."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import torch
from torch import nn
from torch.nn.modules import module as internals

from graft._framework import TRAINING, Copy, Framework, Layer, unfused_checkpoint


class FoldedBatchNorm(nn.Identity):  # type: ignore[misc]
    """Takes the place of a BatchNorm that is now part of a convolution."""

    def train(self, mode: bool = True) -> Layer:
        if mode:
            raise RuntimeError(TRAINING)
        return super().train(mode)


def refuse_unfused(layer: Layer, state: Mapping[str, object], prefix: str, *_: object) -> None:
    for path, each in layer.named_modules(prefix=prefix[:-1], remove_duplicate=False):
        if isinstance(each, FoldedBatchNorm):
            for name in ("running_mean", "running_var", "weight", "bias"):
                if f"{path}.{name}" in state:
                    raise unfused_checkpoint(f"{path}.{name}")


def folded_weights(conv: Layer, norm: Layer) -> tuple[Any, Any]:
    old = conv.weight
    with torch.no_grad():
        wide = torch.promote_types(old.dtype, torch.float32)
        scale = torch.rsqrt(norm.running_var.to(wide) + norm.eps)
        if norm.weight is not None:
            scale = scale * norm.weight
        bias = ((0 if conv.bias is None else conv.bias) - norm.running_mean.to(wide)) * scale
        if norm.bias is not None:
            bias = bias + norm.bias
        weight = old * scale.reshape(-1, *[1] * (old.dim() - 1))
    return nn.Parameter(weight.to(old.dtype), old.requires_grad), nn.Parameter(bias.to(old.dtype), old.requires_grad)


def _extent(tensor: Any) -> tuple[int, int]:
    if tensor.layout != torch.strided or tensor.is_nested:
        return 0, 0
    # A tensor on the meta device, or one that only wraps others, has a storage at address 0.
    if (begin := tensor.data_ptr()) == tensor.storage_offset() * tensor.itemsize:
        return 0, 0
    if tensor.is_contiguous():
        return begin, begin + tensor.nbytes
    last = sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride(), strict=True))
    return begin, begin + (last + 1) * tensor.itemsize


def _rebind_hook(old: Any, copy: Copy) -> object:
    return internals._WrappedHook(copy(old.hook), copy(old.module()) if old.with_module else None)


class Torch(Framework):
    name = "torch"
    entry = "forward"
    base = nn.Module
    tensor = torch.Tensor
    sequences = (nn.Sequential,)
    lists = (nn.ModuleList,)
    dictionaries = (nn.ModuleDict,)
    stores = ("_modules", "_parameters", "_buffers")
    hooks = ("_forward_hooks", "_forward_pre_hooks", "_backward_hooks", "_backward_pre_hooks")
    unshared = ("_compiled_call_impl",)
    rebound: ClassVar = {**Framework.rebound, internals._WrappedHook: _rebind_hook}
    starts_training = True
    switch = "train"
    convolutions: ClassVar = {nn.Conv1d: 1, nn.Conv2d: 2, nn.Conv3d: 3}
    norms: ClassVar = {nn.BatchNorm1d: 1, nn.BatchNorm2d: 2, nn.BatchNorm3d: 3}
    keeps_unfolded = True
    placeholder = FoldedBatchNorm

    def blank(self, cls: type) -> Layer | None:
        return None if issubclass(cls, torch.jit.ScriptModule) else object.__new__(cls)

    def finish(self, original: Layer, network: Layer, copies: Iterable[Layer]) -> None:
        # Its hook and its weights are shared, so running either network would break the other.
        if lazy := [type(each).__name__ for each in copies if "_initialize_hook" in vars(each)]:
            raise ValueError(f"a {lazy[0]} has no weights yet: run the network once first")

    def derived_names(self, cls: type) -> tuple[str, str]:
        # transformers finds a model's outputs by the text of its class.
        return cls.__name__, cls.__qualname__

    def obstacle(self, conv: Layer, norm: Layer) -> str | None:
        buffers = norm._buffers
        if norm.training:
            return "the BatchNorm is in training mode"
        if buffers.get("running_mean") is None or buffers.get("running_var") is None:
            return "the BatchNorm keeps no running statistics"
        if conv.out_channels != norm.num_features:
            return "the layers have different numbers of channels"
        if type(conv._parameters.get("weight")) is not nn.Parameter or "bias" not in conv._parameters:
            return "the convolution's weights are not plain parameters"
        if internals._global_forward_hooks or internals._global_forward_pre_hooks:
            return "a hook is registered for all modules"
        return None

    def memory(self, tensor: Any) -> tuple[int, int]:
        with torch._C.DisableTorchFunction():
            return _extent(tensor)

    def stand_in(self, norm: Layer, path: str) -> Layer:
        made = FoldedBatchNorm()
        made.__dict__["training"] = False
        return made

    def fold(self, conv: Layer, norm: Layer) -> None:
        conv._parameters["weight"], conv._parameters["bias"] = folded_weights(conv, norm)

    def guard_loading(self, layer: Layer) -> None:
        layer.register_load_state_dict_pre_hook(refuse_unfused)


FRAMEWORK = Torch()
