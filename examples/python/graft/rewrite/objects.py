"""What the paths in a function's code stand for. No code of the user's is run."""

import ast
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from graft._network import Network

_STEP = re.compile(r"\.?(\w+)|\[(-?\d+|'\w+'|\"\w+\")\]|\(\)")
UNKNOWN: Any = object()


@dataclass
class Built:
    """An object that the code makes each time it runs."""

    cls: type


def follow(network: Network, path: str, variable: Callable[[str], object], held: bool = False) -> Any:
    """With `held`, only through what layers themselves hold: not through their classes, or other objects."""
    steps = list(_STEP.finditer(path))
    if not steps or not steps[0][1] or sum(len(step[0]) for step in steps) != len(path):
        return UNKNOWN
    value = variable(steps[0][1])
    for step in steps[1:]:
        if value is UNKNOWN or isinstance(value, Built):
            return UNKNOWN
        if step[1]:
            value = _field(network, value, step[1]) if held else _member(network, value, step[1])
        elif step[2]:
            value = _element(network, value, ast.literal_eval(step[2]))
        else:
            value = Built(value) if isinstance(value, type) else UNKNOWN
    return value


def _field(network: Network, owner: Any, name: str) -> Any:
    if not network.framework.is_layer(owner):
        return UNKNOWN
    if name == "cell_list" and isinstance(owner, network.framework.sequences):
        # MindSpore's copy of the children, which follows their edits.
        return owner
    own = vars(owner)
    stores = (own.get(each, {}) for each in (*network.framework.stores, "_primitives"))
    return next((table[name] for table in (network.instance(owner).fields, own, *stores) if name in table), UNKNOWN)


def _member(network: Network, owner: Any, name: str) -> Any:
    if isinstance(owner, ModuleType):
        return vars(owner).get(name, UNKNOWN)
    if (value := _field(network, owner, name)) is UNKNOWN:
        value = inspect.getattr_static(owner, name, UNKNOWN)
    return UNKNOWN if inspect.isdatadescriptor(value) else value


def children_of(network: Network, container: Any) -> list[tuple[str, Any]]:
    if isinstance(container, list | tuple):
        return [(str(index), each) for index, each in enumerate(container)]
    edited = network.instance(container).children
    return list(vars(container)[network.framework.stores[0]].items() if edited is None else edited)


def _element(network: Network, container: Any, key: int | str) -> Any:
    framework = network.framework
    if type(container) not in (list, tuple) and not (
        framework.is_layer(container) and framework.is_library(getattr(type(container), "__getitem__", None))
    ):
        return UNKNOWN
    children = children_of(network, container)
    if isinstance(key, str):
        return dict(children).get(key, UNKNOWN)
    return children[key][1] if -len(children) <= key < len(children) else UNKNOWN
