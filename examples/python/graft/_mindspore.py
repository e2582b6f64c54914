"""MindSpore's live objects."""

import inspect
import itertools
from collections.abc import Collection, Iterable, Mapping
from typing import Any, ClassVar

import mindspore
import numpy
from mindspore import nn
from mindspore._c_expression import Cell_

from graft._framework import TRAINING, Framework, Layer, unfused_checkpoint


class FoldedBatchNorm(nn.Identity):  # type: ignore[misc]
    """Takes the place of a BatchNorm that is now part of a convolution."""

    def __init__(self, keys: Iterable[str]) -> None:
        super().__init__()
        #: What a checkpoint of the unfused network calls its mean.
        self.unfused_keys = tuple(keys)

    def add_flags(self, **flags: bool) -> Layer:
        if flags.get("training"):
            raise RuntimeError(TRAINING)
        return super().add_flags(**flags)

    def cells_and_names(self, cells: Any = None, name_prefix: str = "") -> Any:
        # load_param_into_net has no hook, and skips keys that it does not know. But it walks the whole network before
        # it loads anything, so its arguments can be checked from here.
        frame = inspect.currentframe()
        while frame is not None and frame.f_code is not _LOAD:
            frame = frame.f_back
        if frame is not None:
            _check_keys(frame.f_locals["net"], self.unfused_keys, frame.f_locals["parameter_dict"])
        return super().cells_and_names(cells, name_prefix)


_LOAD = inspect.unwrap(mindspore.load_param_into_net).__code__


def _check_keys(network: Layer, folded: tuple[str, ...], keys: Collection[str]) -> None:
    endings = tuple(f".{each}" for each in folded)
    if suspects := {key for key in keys if f".{key}".endswith(endings)}:
        own = {each.name for _, cell in FRAMEWORK.walk(network) for each in cell._params.values() if each is not None}
        if foreign := suspects - own:
            raise unfused_checkpoint(min(foreign))


def refuse_unfused(layer: Layer, state: Mapping[str, object], prefix: str, *_: object) -> None:
    for path, each in FRAMEWORK.walk(layer, prefix):
        if isinstance(each, FoldedBatchNorm):
            for key in (f"{path}moving_mean", f"{path}bn2d.moving_mean"):
                if key in state:
                    raise unfused_checkpoint(key)


def _statistics(norm: Layer) -> Layer:
    return getattr(norm, "bn2d", norm)


def _values(parameter: Any) -> Any:
    data = parameter.init_data() if parameter.has_init else parameter
    # NumPy has no bfloat16.
    wide = mindspore.Tensor(data).float() if data.dtype == mindspore.bfloat16 else data
    return wide.asnumpy().astype(numpy.float64)


def _is_on_device(tensor: Any) -> bool:
    """Asking for the address of one that is not would log an error."""
    try:
        tensor.untyped_storage()
    except RuntimeError as error:
        return "has no device" not in str(error)
    return True


class MindSpore(Framework):
    name = "mindspore"
    entry = "construct"
    base = nn.Cell
    tensor = mindspore.Tensor
    sequences = (nn.SequentialCell,)
    lists = (nn.CellList,)
    dictionaries = (nn.CellDict,)
    stores = ("_cells", "_params", "_buffers", "_params_list")
    hooks = (
        *("_lazy_forward_hook", "_lazy_forward_pre_hook", "_lazy_backward_hook", "_lazy_backward_pre_hook"),
        *("has_bprop", "_shard_fn"),
    )
    unshared = (
        *("_compile_cache", "_phase_cache", "_create_time", "_compiled", "arguments_key", "_lazy_construct_sig"),
        *("_recompute_cell", "_is_check_and_refresh", "_exist_objs"),
    )
    starts_training = False
    needs_explicit_super = True
    switch = "set_train"
    convolutions: ClassVar = {nn.Conv1d: 1, nn.Conv2d: 2, nn.Conv3d: 3}
    norms: ClassVar = {nn.BatchNorm1d: 1, nn.BatchNorm2d: 2, nn.BatchNorm3d: 3}
    placeholder = FoldedBatchNorm

    def __init__(self) -> None:
        self._builds = itertools.count()

    def set_children(self, container: Layer, children: Iterable[tuple[str, Layer]]) -> None:
        super().set_children(container, children)
        if isinstance(container, nn.SequentialCell):
            container.__dict__["cell_list"] = list(container._cells.values())
            container.__dict__["_is_dynamic_name"] = [name.isdigit() for name in container._cells]

    def set_field(self, layer: Layer, name: str, value: object) -> None:
        super().set_field(layer, name, value)
        if isinstance(layer, nn.SequentialCell):
            self.set_children(layer, list(layer._cells.items()))

    def blank(self, cls: type) -> Layer | None:
        made = Cell_.__new__(cls)
        nn.Cell.__init__(made)
        return made

    def finish(self, original: Layer, network: Layer, copies: Iterable[Layer]) -> None:
        build = next(self._builds)
        for cell in copies:
            own = cell.__dict__
            if own["mixed_precision_type"] is not None:
                Cell_.set_mixed_precision_type(cell, own["mixed_precision_type"])
            if "_cell_init_args" in own:
                # Cells that were made with equal arguments share a compiled graph.
                own["_cell_init_args"] += f"{build}.{id(cell)}"
        # Graph mode needs distinct names, and would otherwise rename the weights that the original shares.
        named = {id(each) for _, cell in self.walk(original) for each in cell._params.values()}
        for path, cell in self.walk(network):
            for name, parameter in cell._params.items():
                if parameter is not None and id(parameter) not in named:
                    named.add(id(parameter))
                    parameter.name = path + name

    def derived_names(self, cls: type) -> tuple[str, str]:
        return f"{cls.__name__}Opt", f"{cls.__qualname__}Opt"

    def obstacle(self, conv: Layer, norm: Layer) -> str | None:
        inner = _statistics(norm)
        if inner.use_batch_statistics or (inner.training and inner.use_batch_statistics is None):
            return "the BatchNorm is in training mode"
        if conv.out_channels != inner.num_features or (conv.data_format == "NHWC") != (inner.format == "NHWC"):
            return "the layers have different channels"
        if conv.mixed_precision_type != norm.mixed_precision_type:
            return "the layers cast to different types"
        if inner is not norm and any(vars(inner).get(each) for each in self.hooks):
            return "a layer has a hook"
        return None

    def memory(self, tensor: Any) -> tuple[int, int]:
        # What `set_inputs` is given may have a negative size, and no values.
        if tensor.has_init or any(size < 0 for size in tensor._shape):
            return 0, 0
        # On a device, a view has the address of the tensor that it is of.
        begin = tensor.data_ptr() if _is_on_device(tensor) else tensor.asnumpy().ctypes.data
        return begin, begin + tensor.nbytes

    def stand_in(self, norm: Layer, path: str) -> Layer:
        inner = _statistics(norm)
        return FoldedBatchNorm([inner.moving_mean.name, f"{path}{'' if inner is norm else '.bn2d'}.moving_mean"])

    def fold(self, conv: Layer, norm: Layer) -> None:
        norm, old = _statistics(norm), conv.weight
        scale = _values(norm.gamma) / numpy.sqrt(_values(norm.moving_variance) + norm.eps)
        weight = _values(old) * scale.reshape(-1, *[1] * (old.ndim - 1))
        bias = ((_values(conv.bias) if conv.has_bias else 0) - _values(norm.moving_mean)) * scale + _values(norm.beta)
        conv.__dict__.pop("bias", None)
        conv.__dict__["has_bias"] = True
        for name, values in (("weight", weight), ("bias", bias)):
            conv._params[name] = mindspore.Parameter(
                mindspore.Tensor(values, old.dtype), old.name.removesuffix("weight") + name, old.requires_grad
            )

    def guard_loading(self, layer: Layer) -> None:
        layer.register_load_state_dict_pre_hook(refuse_unfused)


FRAMEWORK = MindSpore()
