"""What the paths in a function's code stand for. No code of the user's is run."""

import ast
import inspect
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from graft._network import Network

_STEP = re.compile(r"\.?(\w+)|\[(-?\d+|'\w+'|\"\w+\")\]|\(\)")
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
UNKNOWN: Any = object()


@dataclass
class Built:
    """An object that the code makes each time it runs."""

    cls: type


def follow(network: Network, path: str, variable: Callable[[str], object]) -> Any:
    steps = list(_STEP.finditer(path))
    if not steps or not steps[0][1] or sum(len(step[0]) for step in steps) != len(path):
        return UNKNOWN
    value = variable(steps[0][1])
    for step in steps[1:]:
        if value is UNKNOWN or isinstance(value, Built):
            return UNKNOWN
        if step[1]:
            value = member(network, value, step[1])
        elif step[2]:
            value = _element(network, value, ast.literal_eval(step[2]))
        else:
            value = Built(value) if isinstance(value, type) else UNKNOWN
    return value


def member(network: Network, owner: Any, name: str) -> Any:
    if isinstance(owner, ModuleType):
        return vars(owner).get(name, UNKNOWN)
    if network.framework.is_layer(owner):
        own = vars(owner)
        tables = (
            own.get(each, {}) for each in ("_modules", "_cells", "_parameters", "_params", "_buffers", "_primitives")
        )
        for table in (network.instance(owner).fields, own, *tables):
            if name in table:
                return table[name]
    value = inspect.getattr_static(owner, name, UNKNOWN)
    return UNKNOWN if inspect.isdatadescriptor(value) else value


def children_of(network: Network, container: Any) -> list[tuple[str, Any]]:
    if isinstance(container, list | tuple):
        return [(str(index), each) for index, each in enumerate(container)]
    edited = network.instance(container).children
    return list(network.framework.children(container).items()) if edited is None else edited


def _element(network: Network, container: Any, key: int | str) -> Any:
    if not network.framework.is_layer(container) and type(container) not in (list, tuple):
        return UNKNOWN
    children = children_of(network, container)
    if isinstance(key, str):
        return dict(children).get(key, UNKNOWN)
    return children[key][1] if -len(children) <= key < len(children) else UNKNOWN


def decide(test: ast.expr, look_up: Callable[[str], Any]) -> bool | None:
    """The truth of a test made of literals, fields, comparisons, `not`, `and` and `or`; None if it is not known."""

    def is_plain(value: object) -> bool:
        return value is None or type(value) in (bool, int, float, str)

    def value_of(node: ast.expr) -> Any:
        if isinstance(node, ast.Attribute):
            return look_up(ast.unparse(node))
        return node.value if isinstance(node, ast.Constant) else UNKNOWN

    match test:
        case ast.UnaryOp(op=ast.Not()):
            truth = decide(test.operand, look_up)
            return None if truth is None else not truth
        case ast.BoolOp():
            for each in test.values:
                if (truth := decide(each, look_up)) is not isinstance(test.op, ast.And):
                    return truth
            return isinstance(test.op, ast.And)
        case ast.Compare(ops=[op], comparators=[other]):
            left, right = value_of(test.left), value_of(other)
            if left is UNKNOWN or right is UNKNOWN:
                return None
            if isinstance(op, ast.Is | ast.IsNot) and (right is None or isinstance(right, bool)):
                return (left is right) == isinstance(op, ast.Is)
            ordered = isinstance(left, int | float) and isinstance(right, int | float)
            comparable = is_plain(left) and is_plain(right) and (ordered or isinstance(op, ast.Eq | ast.NotEq))
            return bool(_COMPARISONS[type(op)](left, right)) if comparable and type(op) in _COMPARISONS else None
    value = value_of(test)
    return bool(value) if is_plain(value) else None
