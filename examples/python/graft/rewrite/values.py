"""Arguments and targets, and their spelling in Python."""

import ast
import keyword
import math
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from graft._core import editing


class NodeType(Enum):
    Unknown = 0
    CallCell = 1
    CallPrimitive = 2
    CallModule = 3
    CallFunction = 4
    CallMethod = 5
    Python = 6
    Input = 7
    Output = 8
    Tree = 9
    CellContainer = 10
    MathOps = 11
    ControlFlow = 12


class ValueType(Enum):
    ConstantValue = 0
    TupleValue = 20
    ListValue = 21
    DictValue = 22
    NamingValue = 40
    CustomObjValue = 41
    UnsupportedValue = 50


def require(name: str, value: object, *types: type) -> None:
    if not isinstance(value, types) or (isinstance(value, bool) and bool not in types):
        wanted = " or ".join(each.__name__ for each in types)
        raise TypeError(f"'{name}' must be {wanted}, not {type(value).__name__}")


def require_each(name: str, values: Any, *types: type) -> None:
    require(name, values, list, tuple)
    for value in values:
        require(f"each of {name}", value, *types)


def is_plain(value: object) -> bool:
    """Whether it has a literal."""
    return value is None or type(value) in (bool, int, float, str)


def identifier_like(text: str) -> str:
    """A name that means the same in code, within a class too, as it does to `getattr`."""
    name = "".join(each if f"_{each}".isidentifier() else "_" for each in unicodedata.normalize("NFKC", text))
    name = f"_{name.lstrip('_')}" if name.startswith("__") or not name.isidentifier() else name
    return f"{name}_" if keyword.iskeyword(name) else name


@dataclass(unsafe_hash=True, repr=False)
class ScopedValue:
    type: ValueType
    scope: str = ""
    value: Any = None

    def __post_init__(self) -> None:
        require("type", self.type, ValueType)
        require("scope", self.scope, str)

    @classmethod
    def create_variable_value(cls, value: object) -> "ScopedValue":
        make = cls.create_variable_value
        if isinstance(value, ScopedValue):
            return value
        if is_plain(value):
            return cls(ValueType.ConstantValue, "", value)
        if type(value) is tuple:
            return cls(ValueType.TupleValue, "", tuple(map(make, value)))
        if type(value) is list:
            return cls(ValueType.ListValue, "", list(map(make, value)))
        if type(value) is dict:
            return cls(ValueType.DictValue, "", {make(key): make(each) for key, each in value.items()})
        return cls(ValueType.CustomObjValue, "", value)

    @classmethod
    def create_naming_value(cls, name: str, scope: str = "") -> "ScopedValue":
        require("name", name, str)
        return cls(ValueType.NamingValue, scope, name)

    @staticmethod
    def create_name_values(names: Sequence[str], scopes: Sequence[str] | None = None) -> list["ScopedValue"]:
        require_each("names", names, str)
        require_each("scopes", [] if scopes is None else scopes, str)
        pairs = zip(names, [""] * len(names) if scopes is None else scopes, strict=True)
        return [ScopedValue.create_naming_value(name, scope) for name, scope in pairs]

    def __repr__(self) -> str:
        return f"{self.scope}.{self.value}" if self.scope else str(self.value)


def spell(value: ScopedValue | str, hold: Callable[[object], str]) -> str:
    """One expression, fit to be an argument. `hold` keeps an object that has no literal, and says how to reach it."""
    if isinstance(value, str) or value.type in (ValueType.NamingValue, ValueType.UnsupportedValue):
        text = str(value)
        return f"*{editing.operand(text[1:])}" if text.startswith("*") else editing.operand(text)
    inner = value.value
    if value.type is ValueType.ConstantValue and is_plain(inner):
        return f"float('{inner}')" if isinstance(inner, float) and not math.isfinite(inner) else repr(inner)
    if value.type in (ValueType.ConstantValue, ValueType.CustomObjValue):
        return hold(inner)
    if value.type is ValueType.DictValue:
        return "{" + ", ".join(f"{spell(key, hold)}: {spell(each, hold)}" for key, each in inner.items()) + "}"
    elements = ", ".join(spell(each, hold) for each in inner)
    return f"[{elements}]" if value.type is ValueType.ListValue else f"({elements}{',' * (len(inner) == 1)})"


def read(text: str) -> ScopedValue:
    """An expression that is neither a name nor a literal keeps its text, so it can be passed on."""
    if text not in ("None", "True", "False") and all(part.isidentifier() for part in text.split(".")):
        scope, _, name = text.rpartition(".")
        return ScopedValue(ValueType.NamingValue, scope, name)
    try:
        value = ScopedValue.create_variable_value(ast.literal_eval(text))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        value = None
    return (
        value
        if value and value.type is not ValueType.CustomObjValue
        else ScopedValue(ValueType.UnsupportedValue, "", text)
    )
