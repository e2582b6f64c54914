"""Lowers a live function or network to A-normal form, where all control flow is functions."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any, NamedTuple, overload

from graft import _network
from graft._core import anf as _core
from graft._decorators import cells_of, describe_as, rewrap
from graft._sources import code_objects, future_flags, source_of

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
    planned = _network.Network(original)
    lowered = Network(planned.build(), {}, {})
    # A layer that cannot be copied is shared, with all that it holds.
    shared = {id(layer) for _, layer in planned.framework.walk(original)}
    for prefix, layer in planned.framework.walk(lowered.network):
        path, names = prefix[:-1], [] if id(layer) in shared else [planned.framework.entry]
        for name in names:
            member = vars(layer).get(name, vars(planned.owners(type(layer), None).get(name, object)).get(name))
            is_method = name == names[0] or isinstance(member, FunctionType)
            method = getattr(layer, name) if is_method else None
            if method is None or getattr(method, "__module__", None) in _BASE_MODULES:
                continue
            key = prefix + name
            try:
                function = lowered.functions[key] = _lower_function(method, path, flags, wrap)
            except LoweringError as error:
                lowered.refusals[key] = str(error)
                continue
            layer.__dict__[name] = function.run
            fields = (details for _, kind, details, *_ in function._graph.nodes() if kind == "resolve")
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
        source = _parsed(source_of(function))
        graph = source.lower(code.co_name, code.co_firstlineno, scope)
    except ValueError as error:
        raise LoweringError(f"{code.co_filename}:{code.co_firstlineno}: {error}") from None

    runtime = source.runtime_name
    cells = cells_of(function)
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
    made = _compiled(text, f"<lowered {function.__qualname__}>", future_flags(code))
    lowered = FunctionType(
        made, function.__globals__, None, function.__defaults__, tuple(cells[name] for name in made.co_freevars)
    )
    lowered.__kwdefaults__ = function.__kwdefaults__
    describe_as(lowered, function)
    try:
        run = rewrap(outer, function, lowered)
    except ValueError as error:
        raise LoweringError(str(error)) from None
    return Function(graph, MethodType(run, target.__self__) if isinstance(target, MethodType) else run)


_parsed = functools.lru_cache(maxsize=32)(_core.Source)


@functools.lru_cache(maxsize=128)
def _compiled(text: str, filename: str, flags: int) -> CodeType:
    """The layers of one class mostly give the same text."""
    _module, _outer, function, *_ = code_objects(compile(text, filename, "exec", flags, dont_inherit=True))
    return function


@functools.cache
def _runtime(name: str) -> object:
    names: dict[str, object] = {"__name__": __name__}
    exec(_core.runtime(name), names)
    return names[name]
