"""Lowers a live function or network to A-normal form, where all control flow is functions."""

import __future__

import ast
import contextlib
import copy
import functools
import inspect
import itertools
import linecache
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any, NamedTuple, overload

from graft._core import anf as _core

__all__ = ["Function", "LoweringError", "Network", "Node", "lower"]

Flags = Mapping[str, bool | int | float | str]
Wrap = Callable[[str, str], Callable[[Any], Any] | None]

_BASE_MODULES = ("torch.nn.modules.module", "mindspore.nn.cell")


class LoweringError(ValueError):
    """A function has no source, or has something in it that the form cannot express."""


class Node(NamedTuple):
    id: int
    kind: str
    details: str
    operands: tuple[int, ...]
    function: int
    """The id of the function that it is in; 0 for the outermost one."""
    name: str
    scope: str
    line: int
    column: int


@dataclass(frozen=True)
class Function:
    """A lowered function. Calling it runs its graph, with the globals, cells and decorators of the original."""

    _graph: _core.Graph
    run: Callable[..., Any]

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self.run(*arguments, **keywords)

    def __str__(self) -> str:
        return self._graph.text()

    def dot(self) -> str:
        return self._graph.dot()

    def nodes(self) -> list[Node]:
        return [Node(*row) for row in self._graph.nodes()]


@dataclass(frozen=True)
class Network:
    """A copy of a network, sharing its weights, whose layers run their graphs. Keys are like `layer1.0.forward`."""

    network: Any
    functions: dict[str, Function]
    refusals: dict[str, str]

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self.network(*arguments, **keywords)

    def __str__(self) -> str:
        return "".join(map(str, self.functions.values()))


@overload
def lower(target: FunctionType | MethodType, *, flags: Flags | None = None, wrap: Wrap | None = None) -> Function: ...
@overload
def lower(target: Any, *, flags: Flags | None = None, wrap: Wrap | None = None) -> Any: ...
def lower(target: Any, *, flags: Flags | None = None, wrap: Wrap | None = None) -> Function | Network:
    """Gives a Function for a function or a method, and a Network for an `nn.Module` or an `nn.Cell`.

    `flags` are kept on each function. `wrap(scope, parameter)` may give a function to apply to that parameter on entry,
    such as a cast. The original is not changed.
    """
    if isinstance(target, (FunctionType, MethodType)):
        return _lower_function(target, "", flags or {}, wrap)
    if not isinstance(target, type) and any(base.__module__ in _BASE_MODULES for base in type(target).__mro__):
        return _lower_network(target, flags or {}, wrap)
    raise TypeError(f"expected a Python function, an nn.Module or an nn.Cell, not {type(target).__name__}")


def _lower_network(original: Any, flags: Flags, wrap: Wrap | None) -> Network:
    is_torch = hasattr(original, "named_modules")
    weights = [*original.parameters(), *original.buffers()] if is_torch else original.get_parameters()
    lowered = Network(copy.deepcopy(original, {id(weight): weight for weight in weights}), {}, {})
    for path, layer in lowered.network.named_modules() if is_torch else lowered.network.cells_and_names():
        names = ["forward" if is_torch else "construct"]
        for name in names:
            is_method = name == names[0] or isinstance(inspect.getattr_static(layer, name, None), FunctionType)
            method = getattr(layer, name) if is_method else None
            if method is None or getattr(method, "__module__", None) in _BASE_MODULES:
                continue
            key = f"{path}.{name}" if path else name
            try:
                function = lowered.functions[key] = _lower_function(method, path, flags, wrap)
            except LoweringError as error:
                lowered.refusals[key] = str(error)
                continue
            vars(layer)[name] = function.run
            fields = (node.details for node in function.nodes() if node.kind == "resolve")
            used = dict.fromkeys(field.removeprefix("self.") for field in fields if field.startswith("self."))
            names += [each for each in used if each not in names]
    return lowered


def _lower_function(target: Any, scope: str, flags: Flags, wrap: Wrap | None) -> Function:
    outer = target.__func__ if isinstance(target, MethodType) else target
    function = inspect.unwrap(outer)
    if not isinstance(function, FunctionType):
        raise LoweringError(f"{function!r} is not a Python function")
    code = function.__code__
    try:
        source = _source_of(function)
        graph = source.lower(code.co_name, code.co_firstlineno, scope)
    except ValueError as error:
        raise LoweringError(f"{code.co_filename}:{code.co_firstlineno}: {error}") from None

    runtime = source.runtime_name
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    cells[runtime] = CellType(_runtime(runtime))
    for name, value in flags.items():
        graph.set_flag(name, value)
    if wrap is not None:
        own_scope = Node(*graph.nodes()[0]).scope
        receiver = code.co_varnames[0] if isinstance(target, MethodType) and code.co_argcount else None

        def choose(parameter: str) -> str:
            wrapper = None if parameter == receiver else wrap(own_scope, parameter)
            if wrapper is None:
                return ""
            cells[f"{runtime}_wrap_{parameter}"] = CellType(wrapper)
            return f"{runtime}_wrap_{parameter}"

        graph.wrap_parameters(choose)

    text = f"def outer({', '.join(cells)}):\n{graph.definition(runtime, f'{runtime}_function', '    ')}"
    future = code.co_flags & __future__.annotations.compiler_flag
    _, _, made, *_ = _code_objects(
        compile(text, f"<lowered {function.__qualname__}>", "exec", future, dont_inherit=True)
    )
    run = _rewrapped(outer, _like(function, made, tuple(cells[name] for name in made.co_freevars)))
    return Function(graph, MethodType(run, target.__self__) if isinstance(target, MethodType) else run)


def _like(function: FunctionType, code: CodeType, cells: tuple[CellType, ...]) -> FunctionType:
    made = FunctionType(code, function.__globals__, function.__name__, function.__defaults__, cells)
    made.__kwdefaults__ = function.__kwdefaults__
    functools.update_wrapper(made, function)
    del made.__wrapped__  # type: ignore[attr-defined]
    return made


def _rewrapped(outer: Any, lowered: FunctionType) -> FunctionType:
    """Copies the decorators around a function, with `lowered` in its place."""
    if not hasattr(outer, "__wrapped__"):
        return lowered
    cells = getattr(outer, "__closure__", None) or ()
    holders = [_holds(cell, outer.__wrapped__) for cell in cells]
    if not any(holders):
        raise LoweringError(f"the decorator of '{lowered.__qualname__}' cannot be put around its lowered form")
    inner = _rewrapped(outer.__wrapped__, lowered)
    copied = tuple(CellType(inner) if holds else cell for cell, holds in zip(cells, holders, strict=True))
    made = _like(outer, outer.__code__, copied)
    vars(made)["__wrapped__"] = inner
    return made


def _holds(cell: CellType, value: object) -> bool:
    with contextlib.suppress(ValueError):
        return cell.cell_contents is value
    return False


def _code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_objects(constant)


def _source_of(function: FunctionType) -> _core.Source:
    code = function.__code__
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    if not text:
        raise ValueError(f"the source of '{function.__qualname__}' cannot be found")
    future = code.co_flags & __future__.annotations.compiler_flag
    with contextlib.suppress(SyntaxError):
        # A notebook compiles each statement by itself, which can give other bytecode.
        if any(code in _compiled(text, future, apart) for apart in (False, True)):
            return _parsed(text)
    raise ValueError(f"the file has changed since '{function.__qualname__}' was defined")


@functools.lru_cache(maxsize=32)
def _compiled(text: str, future: int, apart: bool) -> frozenset[CodeType]:
    parts: list[Any] = [ast.Module([each], []) for each in ast.parse(text).body] if apart else [text]
    modules = (compile(part, "<source>", "exec", future, dont_inherit=True) for part in parts)
    return frozenset(itertools.chain.from_iterable(map(_code_objects, modules)))


@functools.lru_cache(maxsize=32)
def _parsed(text: str) -> _core.Source:
    # The text is decoded already, so a declared encoding no longer applies.
    lines = text.split("\n", 2)
    return _core.Source("\n".join([re.sub(r"^\s*#.*", "", line) for line in lines[:2]] + lines[2:]))


@functools.cache
def _runtime(name: str) -> object:
    names: dict[str, object] = {"__name__": __name__}
    exec(_core.runtime(name), names)
    return names[name]
