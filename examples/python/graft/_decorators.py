"""Puts a new function in the place of an old one, under the same decorators."""

import copy
import functools
from types import CellType, FunctionType
from typing import Any


def cells_of(function: FunctionType) -> dict[str, CellType]:
    return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))


def contents(cell: CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def describe_as(function: FunctionType, old: FunctionType) -> None:
    for name in functools.WRAPPER_ASSIGNMENTS:
        setattr(function, name, getattr(old, name))
    vars(function).update(vars(old))
    vars(function).pop("__signature__", None)


def rewrap(decorated: object, old: FunctionType, new: FunctionType) -> Any:
    """Clones whatever leads from `decorated` to `old`. Running the decorators again could repeat their effects."""
    clones: dict[int, Any] = {id(old): new}

    def leads(wrapper: object, seen: set[int]) -> bool:
        if id(wrapper) in seen:
            return False
        seen.add(id(wrapper))
        return wrapper is old or any(leads(each, seen) for each in _parts(wrapper))

    def clone(wrapper: Any) -> Any:
        if id(wrapper) in clones or not leads(wrapper, set()):
            return clones.get(id(wrapper), wrapper)
        if isinstance(wrapper, staticmethod | classmethod):
            return type(wrapper)(clone(wrapper.__func__))
        made = clone_function(wrapper) if isinstance(wrapper, FunctionType) else copy.copy(wrapper)
        if made is wrapper or not any(leads(each, {id(wrapper)}) for each in _callees(wrapper)):
            raise ValueError(f"{old.__qualname__} cannot be replaced under its decorator, {wrapper!r}")
        clones[id(wrapper)] = made
        vars(made).update({key: clone(value) for key, value in vars(made).items()})
        return made

    def clone_function(wrapper: FunctionType) -> FunctionType:
        olds = wrapper.__closure__ or ()
        cells = tuple(CellType() if leads(contents(cell), set()) else cell for cell in olds)
        made = FunctionType(wrapper.__code__, wrapper.__globals__, None, wrapper.__defaults__, cells)
        clones[id(wrapper)] = made
        made.__kwdefaults__ = wrapper.__kwdefaults__
        describe_as(made, wrapper)
        for cell, before in zip(cells, olds, strict=True):
            if cell is not before:
                cell.cell_contents = clone(before.cell_contents)
        return made

    return clone(decorated)


def _parts(wrapper: object) -> list[object]:
    if isinstance(wrapper, staticmethod | classmethod):
        return [wrapper.__func__]
    if isinstance(wrapper, type) or not callable(wrapper):
        return []
    return [*_callees(wrapper), getattr(wrapper, "__dict__", {}).get("__wrapped__")]


def _callees(wrapper: object) -> list[object]:
    """What a wrapper may call. `__wrapped__` is only a note, unless its code reads that."""
    code = getattr(wrapper, "__code__", None) or getattr(type(wrapper).__call__, "__code__", None)
    reads_note = "__wrapped__" in getattr(code, "co_names", ())
    fields = [each for key, each in getattr(wrapper, "__dict__", {}).items() if key != "__wrapped__" or reads_note]
    return [*map(contents, getattr(wrapper, "__closure__", None) or ()), *fields]
