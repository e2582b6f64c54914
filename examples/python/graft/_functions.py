"""Turns the edited text of a function back into a function, in the place of the old one."""

import __future__

import ast
import copy
import hashlib
import linecache
from collections.abc import Callable, Mapping
from types import CellType, CodeType, FunctionType
from typing import Any, NamedTuple

from graft._core.live import undecorated

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_Definition = ast.FunctionDef | ast.AsyncFunctionDef


class Edit(NamedTuple):
    """The new text of a function, and the edits of the functions that it calls by their global names."""

    code: str
    callees: tuple[tuple[str, "Edit"], ...] = ()


def cells_of(function: FunctionType) -> dict[str, CellType]:
    return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))


def variable_of(function: FunctionType, name: str) -> object:
    cell = cells_of(function).get(name)
    return function.__globals__.get(name) if cell is None else _contents(cell)


def _contents(cell: CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def with_explicit_super(code: str, function: FunctionType) -> str:
    """The text with each `super()` given its class and its object."""
    owner = cells_of(function)["__class__"].cell_contents
    spelled = f"super({owner.__name__}, {function.__code__.co_varnames[0]})".encode()
    lines = code.encode().split(b"\n")
    calls = [
        each for each in ast.walk(ast.parse(code)) if isinstance(each, ast.Call) and ast.unparse(each) == "super()"
    ]
    for call in sorted(calls, key=lambda each: -each.col_offset):
        if call.end_lineno == call.lineno:
            line = lines[call.lineno - 1]
            lines[call.lineno - 1] = line[: call.col_offset] + spelled + line[call.end_col_offset :]
    return b"\n".join(lines).decode()


def apply(edit: Edit, decorated: object, name: str, owner: type | None) -> dict[str, Any]:
    """The new function under `name`, with the old one's decorators, and any methods that the text adds."""
    old = undecorated(decorated, name)
    assert old is not None
    # The text is registered for good, so that tracebacks, inspect and the frameworks' compilers can read it.
    filename = f"<graft {hashlib.sha1(edit.code.encode()).hexdigest()[:16]}>"
    linecache.cache[filename] = (len(edit.code), None, [f"{line}\n" for line in edit.code.split("\n")], filename)
    statements = ast.parse(edit.code, filename).body
    holder, target = [
        (outer, each)
        for outer in statements
        for each in (outer.body if isinstance(outer, ast.ClassDef) else [outer])
        if isinstance(each, _DEFINITIONS) and each.name == old.__code__.co_name
    ][-1]

    # New names live in the function's closure: its globals stay those of the user's module, which is not touched.
    cells = cells_of(old)
    before = old.__globals__ | {key: _contents(cell) for key, cell in cells.items()}
    scope = dict(before)
    exec(compile(ast.Module([each for each in statements if each is not holder], []), filename, "exec"), scope)
    for callee, inner in edit.callees:
        scope[callee] = apply(inner, variable_of(old, callee), callee, None)[callee]
    home = before.get("__class__")
    if isinstance(home, type) and f"super({home.__name__}, " in edit.code:
        scope[home.__name__] = home
    cells |= {key: CellType(value) for key, value in scope.items() if key not in before or before[key] is not value}
    cells.setdefault("__class__", CellType(owner))

    def evaluate(expression: ast.expr) -> Any:
        return eval(compile(ast.Expression(expression), filename, "eval"), scope)

    made: dict[str, Any] = {}
    codes = _compile(holder, [*cells], filename, old.__code__.co_flags & __future__.annotations.compiler_flag)
    for each in holder.body if isinstance(holder, ast.ClassDef) else [holder]:
        if isinstance(each, _DEFINITIONS):
            code = codes[each.name]
            function: Any = FunctionType(
                code, old.__globals__, None, None, tuple(map(cells.__getitem__, code.co_freevars))
            )
            _set_defaults(function, each, _defaults_of(old) if each is target else {}, evaluate)
            if each is target:
                _describe_as(function, old)
                made[name] = _rewrap(decorated, old, function)
            else:
                for decorator in reversed(each.decorator_list):
                    function = evaluate(decorator)(function)
                made[each.name] = function
    return made


def _compile(holder: Any, free: list[str], filename: str, flags: int) -> dict[str, CodeType]:
    """The code of a function, or of a class's methods, as if within a function that has the `free` variables."""
    factory: Any = ast.parse(f"def _({', '.join(free)}): global {holder.name}")
    factory.body[0].body[0 if holder.name in free else 1 :] = [holder]
    code: CodeType = compile(factory, filename, "exec", flags, dont_inherit=True)

    def inside(outer: CodeType) -> dict[str, CodeType]:
        return {each.co_name: each for each in outer.co_consts if isinstance(each, CodeType)}

    def defined(outer: CodeType) -> dict[str, CodeType]:
        # A generic function is within a scope for its type parameters.
        generics = [inside(each) for key, each in inside(outer).items() if key.startswith("<generic")]
        return inside(outer) | {key: each for generic in generics for key, each in generic.items()}

    codes = defined(inside(code)["_"])
    return defined(codes[holder.name]) if isinstance(holder, ast.ClassDef) else codes


def _defaults_of(function: FunctionType) -> dict[str, object]:
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    positional = zip(reversed(names), reversed(function.__defaults__ or ()), strict=False)
    return dict(positional) | (function.__kwdefaults__ or {})


def _set_defaults(
    function: FunctionType, syntax: _Definition, known: Mapping[str, object], evaluate: Callable[[ast.expr], object]
) -> None:
    """Old parameters keep their very objects, and no expression of the user's runs again."""
    given = syntax.args

    def value(parameter: ast.arg, default: ast.expr) -> object:
        return known[parameter.arg] if parameter.arg in known else evaluate(default)

    optional = (given.posonlyargs + given.args)[-len(given.defaults) :]
    function.__defaults__ = tuple(map(value, optional, given.defaults)) or None
    keywords = zip(given.kwonlyargs, given.kw_defaults, strict=True)
    function.__kwdefaults__ = {each.arg: value(each, default) for each, default in keywords if default} or None


def _describe_as(function: FunctionType, old: FunctionType) -> None:
    for name in ("__module__", "__name__", "__qualname__", "__doc__", "__annotations__"):
        setattr(function, name, getattr(old, name))
    vars(function).update(vars(old))
    vars(function).pop("__signature__", None)


def _rewrap(decorated: object, old: FunctionType, new: FunctionType) -> object:
    """Clones whatever leads from `decorated` to `old`. Running the decorators again could repeat their effects."""
    clones: dict[int, Any] = {id(old): new}

    def parts(wrapper: object) -> list[object]:
        if isinstance(wrapper, staticmethod | classmethod):
            return [wrapper.__func__]
        if isinstance(wrapper, type) or not callable(wrapper):
            return []
        held = [_contents(cell) for cell in getattr(wrapper, "__closure__", None) or ()]
        return [*held, *getattr(wrapper, "__dict__", {}).values()]

    def leads(wrapper: object, seen: set[int]) -> bool:
        if id(wrapper) in seen:
            return False
        seen.add(id(wrapper))
        return wrapper is old or any(leads(each, seen) for each in parts(wrapper))

    def clone(wrapper: Any) -> Any:
        if id(wrapper) in clones or not leads(wrapper, set()):
            return clones.get(id(wrapper), wrapper)
        if isinstance(wrapper, staticmethod | classmethod):
            return type(wrapper)(clone(wrapper.__func__))
        if isinstance(wrapper, FunctionType):
            olds = wrapper.__closure__ or ()
            cells = tuple(CellType() if leads(_contents(cell), set()) else cell for cell in olds)
            made = clones[id(wrapper)] = FunctionType(
                wrapper.__code__, wrapper.__globals__, None, wrapper.__defaults__, cells
            )
            made.__kwdefaults__ = wrapper.__kwdefaults__
            _describe_as(made, wrapper)
            for cell, before in zip(cells, olds, strict=True):
                if cell is not before:
                    cell.cell_contents = clone(before.cell_contents)
        else:
            made = clones[id(wrapper)] = copy.copy(wrapper)
            if made is wrapper:
                raise ValueError(f"{old.__qualname__} cannot be edited: its decorator {wrapper!r} cannot be copied")
        vars(made).update({key: clone(value) for key, value in vars(made).items()})
        return made

    return clone(decorated)
