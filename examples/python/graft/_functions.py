"""Turns the edited text of a function back into a function, in the place of the old one."""

import ast
import itertools
import linecache
import weakref
from collections.abc import Callable, Mapping
from types import CellType, CodeType, FunctionType
from typing import Any, NamedTuple

from graft._core.live import undecorated
from graft._decorators import cells_of, contents, describe_as, rewrap
from graft._sources import GENERATED, future_flags

_Definition = ast.FunctionDef | ast.AsyncFunctionDef
_serials = itertools.count(1)


class Edit(NamedTuple):
    """The new text of a function, and the edits of the functions that it calls by their global names."""

    code: str
    callees: tuple[tuple[str, "Edit"], ...] = ()
    #: The parameters whose defaults are to be taken from the text.
    new_defaults: tuple[str, ...] = ()


def variable_of(function: FunctionType, name: str) -> object:
    cell = cells_of(function).get(name) if function.__closure__ else None
    return function.__globals__.get(name) if cell is None else contents(cell)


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


def apply(edit: Edit, decorated: object, name: str, owner: type | None) -> Any:
    """The new function, with the old one's decorators."""
    old = undecorated(decorated, name)
    assert old is not None
    filename = f"{GENERATED}{old.__qualname__} {next(_serials)}>"
    *preamble, holder = ast.parse(edit.code, filename).body
    target: Any = holder.body[-1] if isinstance(holder, ast.ClassDef) else holder

    # New names live in the function's closure: its globals stay those of the user's module, which is not touched.
    cells = cells_of(old)
    before = old.__globals__ | {key: contents(cell) for key, cell in cells.items()}
    scope = dict(before)
    exec(compile(ast.Module(preamble, []), filename, "exec", dont_inherit=True), scope)
    for callee, inner in edit.callees:
        scope[callee] = apply(inner, variable_of(old, callee), callee, None)
    home = before.get("__class__")
    if isinstance(home, type) and f"super({home.__name__}, " in edit.code:
        scope[home.__name__] = home
    cells |= {key: CellType(value) for key, value in scope.items() if key not in before or before[key] is not value}
    cells.setdefault("__class__", CellType(owner))
    itself = CellType()
    if owner is None and scope.get(name) is decorated:
        cells[name] = itself

    code = _compile(holder, target.name, [*cells], filename, future_flags(old.__code__))
    # For as long as the code lasts, tracebacks, inspect and the frameworks' compilers can read its text.
    linecache.cache[filename] = (len(edit.code), None, [f"{line}\n" for line in edit.code.split("\n")], filename)
    weakref.finalize(code, linecache.cache.pop, filename, None)
    function = FunctionType(code, old.__globals__, None, None, tuple(cells[each] for each in code.co_freevars))
    kept = {key: value for key, value in _defaults_of(old).items() if key not in edit.new_defaults}
    _set_defaults(function, target, kept, lambda each: eval(compile(ast.Expression(each), filename, "eval"), scope))
    describe_as(function, old)
    itself.cell_contents = rewrap(decorated, old, function)
    return itself.cell_contents


def _compile(holder: Any, name: str, free: list[str], filename: str, flags: int) -> CodeType:
    """The code of a function, or of a class's method, as if within a function that has the `free` variables."""
    factory: Any = ast.parse(f"def _({', '.join(free)}): global {holder.name}")
    factory.body[0].body[0 if holder.name in free else 1 :] = [holder]
    code: CodeType = compile(factory, filename, "exec", flags, dont_inherit=True)
    for each in ["_", holder.name, name] if isinstance(holder, ast.ClassDef) else ["_", name]:
        # A generic function is within a scope for its type parameters.
        for wanted in (f"<generic parameters of {each}>", each):
            code = next((inner for inner in code.co_consts if getattr(inner, "co_name", None) == wanted), code)
    return code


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
