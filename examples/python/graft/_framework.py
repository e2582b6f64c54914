"""What graft needs to know of a framework's live objects."""

import functools
import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, ClassVar, TypeAlias

Layer: TypeAlias = Any
Copy: TypeAlias = Callable[[Any], Any]


def _rebind_partial(old: "functools.partial[Any]", copy: Copy) -> object:
    made = functools.partial(copy(old.func), *copy(old.args), **copy(old.keywords))
    made.__dict__.update(vars(old))
    return made


class Framework(ABC):
    name: ClassVar[str]
    entry: ClassVar[str]
    base: ClassVar[type]
    tensor: ClassVar[type]
    sequences: ClassVar[tuple[type, ...]]
    lists: ClassVar[tuple[type, ...]]
    dictionaries: ClassVar[tuple[type, ...]]
    #: The dictionaries that a layer keeps attributes in. Its children's is the first.
    stores: ClassVar[tuple[str, ...]]
    #: Attributes that, when true, make a call do more than the entry method.
    hooks: ClassVar[tuple[str, ...]]
    #: Attributes that a copy does not take over.
    unshared: ClassVar[tuple[str, ...]]
    #: How to copy objects of other classes that may refer to a layer.
    rebound: ClassVar[Mapping[type, Callable[[Any, Copy], object]]] = {functools.partial: _rebind_partial}
    #: The mode of a layer that was just made.
    starts_training: ClassVar[bool]
    #: Whether its compiler takes `super()` to start from the object's class, which is wrong in a derived one.
    needs_explicit_super: ClassVar[bool] = False
    #: The method that sets the mode.
    switch: ClassVar[str]

    #: The exact classes that can be folded, with their numbers of spatial dimensions.
    convolutions: ClassVar[Mapping[type, int]]
    norms: ClassVar[Mapping[type, int]]
    #: Whether a stand-in can hold unfolded copies. MindSpore's would clash, as its checkpoints go by name.
    keeps_unfolded: ClassVar[bool] = False
    #: The class of what takes a folded norm's place.
    placeholder: ClassVar[type]

    def is_layer(self, value: object) -> bool:
        return isinstance(value, self.base)

    def is_library(self, definition: object) -> bool:
        return str(getattr(definition, "__module__", "")).partition(".")[0] == self.name

    def is_sequential(self, value: object) -> bool:
        """Whether calling it calls its children in order."""
        entry = getattr(type(value), self.entry, None)
        return any(isinstance(value, each) and entry is getattr(each, self.entry) for each in self.sequences)

    def is_list(self, value: object) -> bool:
        return isinstance(value, self.lists)

    def children(self, layer: Layer) -> dict[str, Layer]:
        return {name: child for name, child in layer.__dict__[self.stores[0]].items() if child is not None}

    def walk(self, root: Layer, prefix: str = "") -> Iterator[tuple[str, Layer]]:
        """Each layer once, with its first path and a closing dot."""
        seen: set[int] = set()
        pending = [(prefix, root)]
        while pending:
            path, layer = pending.pop()
            if id(layer) not in seen:
                seen.add(id(layer))
                yield path, layer
                pending += [(f"{path}{name}.", child) for name, child in reversed(self.children(layer).items())]

    def set_children(self, container: Layer, children: Iterable[tuple[str, Layer]]) -> None:
        store = container.__dict__[self.stores[0]]
        if self.is_list(container) and all(map(str.isdigit, store)):
            # A list finds a layer by the text of its index.
            children = [(str(index), layer) for index, (_, layer) in enumerate(children)]
        store.clear()
        store.update(children)

    def set_field(self, layer: Layer, name: str, value: object) -> None:
        for store in self.stores:
            if not (store == self.stores[0] and self.is_layer(value)):
                layer.__dict__[store].pop(name, None)
        if self.is_layer(value):
            layer.__dict__.pop(name, None)
            layer.__dict__[self.stores[0]][name] = value
        else:
            setattr(layer, name, value)

    @abstractmethod
    def blank(self, cls: type) -> Layer | None:
        """An object for a copy to fill, or None if layers of this class cannot be copied."""

    @abstractmethod
    def finish(self, original: Layer, network: Layer, copies: Iterable[Layer]) -> None:
        """Completes a new network."""

    @abstractmethod
    def derived_names(self, cls: type) -> tuple[str, str]:
        """The name and the qualified name of an edited class."""

    @abstractmethod
    def obstacle(self, conv: Layer, norm: Layer) -> str | None:
        """Why the weights of these layers cannot be folded."""

    @abstractmethod
    def memory(self, tensor: Any) -> tuple[int, int]:
        """The addresses that a tensor's values lie between. They are equal if it has none."""

    @abstractmethod
    def stand_in(self, norm: Layer, path: str) -> Layer:
        """What takes the place of a folded norm."""

    @abstractmethod
    def fold(self, conv: Layer, norm: Layer) -> None:
        """Gives a copy of a convolution new weights, which include the norm."""

    @abstractmethod
    def guard_loading(self, layer: Layer) -> None:
        """Makes a layer that holds folded ones refuse an unfused checkpoint."""


def framework_of(cls: type) -> Framework:
    """It imports only the framework that the class is of."""
    for base in cls.__mro__:
        package = str(base.__module__).partition(".")[0]
        if (package, base.__name__) in (("torch", "Module"), ("mindspore", "Cell")):
            found: Framework = importlib.import_module(f"graft._{package}").FRAMEWORK
            return found
    raise TypeError(f"a network or a layer must be a mindspore.nn.Cell or a torch.nn.Module, not {cls.__name__}")


def is_primitive(cls: type) -> bool:
    """Whether it is the class of one of MindSpore's operators."""
    return any(each.__module__ == "mindspore.ops.primitive" for each in cls.__mro__)


TRAINING = "a network with folded BatchNorm layers cannot be trained: train the original, and optimize it again"


def unfused_checkpoint(key: str) -> RuntimeError:
    return RuntimeError(
        f"the checkpoint has '{key}', but that BatchNorm was folded: load it into the original, and optimize it again"
    )


def switch_folded(layer: Layer, name: str, mode: bool = True) -> Layer:
    """Stands for `train` in each layer that holds folded ones, so that it fails before it changes anything."""
    if mode:
        raise RuntimeError(TRAINING)
    return getattr(type(layer), name)(layer, mode)
