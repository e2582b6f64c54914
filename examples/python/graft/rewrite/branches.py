"""Flattens the branches that an instance's constants decide. No code of the user's is run."""

import ast
import operator
from collections.abc import Callable
from typing import Any

from graft.rewrite.bodies import Body
from graft.rewrite.node import Node
from graft.rewrite.objects import UNKNOWN
from graft.rewrite.values import is_plain

_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def flatten_decided(nodes: list[Node], bodies: list[Body]) -> None:
    # The mode is no constant, and neither is a field that the network assigns as it runs.
    changing = {"training"} | {
        each.attr
        for text in {body.function.code() for body in bodies}
        for each in ast.walk(ast.parse(text))
        if isinstance(each, ast.Attribute) and not isinstance(each.ctx, ast.Load)
    }
    for node in nodes:
        if not (place := node.placed()) or not place[1].is_branch:
            continue
        body, handle = place

        def look_up(path: str, body: Body = body) -> Any:
            first, *rest = path.split(".")
            return body.resolve(path) if first == body.self_name and changing.isdisjoint(rest) else UNKNOWN

        header: Any = ast.parse(f"{handle.in_place} pass").body[0]
        if (truth := _decide(header.test, look_up)) is None:
            continue
        otherwise = handle.next if handle.next and handle.next.is_else else None
        for each in () if truth or otherwise else body.function.children(handle):
            if body.function.contains(each):
                body.function.erase(each)
        body.function.flatten(handle if truth else otherwise or handle, True, True)
        body.tree.forest.changed(body.tree)


def _decide(test: ast.expr, look_up: Callable[[str], Any]) -> bool | None:
    """The truth of a test made of literals, fields, comparisons, `not`, `and` and `or`; None if it is not known."""

    def value_of(node: ast.expr) -> Any:
        if isinstance(node, ast.Attribute):
            return look_up(ast.unparse(node))
        return node.value if isinstance(node, ast.Constant) else UNKNOWN

    match test:
        case ast.UnaryOp(op=ast.Not()):
            truth = _decide(test.operand, look_up)
            return None if truth is None else not truth
        case ast.BoolOp():
            for each in test.values:
                if (truth := _decide(each, look_up)) is not isinstance(test.op, ast.And):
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
