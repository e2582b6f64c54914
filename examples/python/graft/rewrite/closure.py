"""Whether a match can be computed at its root alone."""

import re

from graft.rewrite.node import Node
from graft.rewrite.values import NodeType, ScopedValue

_NAME = re.compile(r"(?<![\w.])\w+")


def is_closed(root: Node, nodes: set[Node]) -> bool:
    """Its values go whole to its own nodes and to no others, and nothing between them may change their arguments."""
    rest = nodes - {root}
    if not nodes or any(node.get_parent() is not root.get_parent() for node in rest):
        return False
    if container := root.container():
        return not rest or container.is_chain()
    if not all(_is_inner(node, nodes) for node in rest):
        return False
    between: list[Node] = []
    node = root.get_prev()
    while rest and node:
        if node in rest:
            rest.remove(node)
            names = _names_in(_arguments(node))
            if any(_may_change(each, names) for each in between):
                return False
        else:
            between.append(node)
        node = node.get_prev()
    return not rest


def _arguments(node: Node) -> list[ScopedValue]:
    return [*node.get_args(), *node.get_kwargs().values()]


def _names_in(values: list[ScopedValue]) -> set[str]:
    return {name for value in values for name in _NAME.findall(str(value))}


def _is_inner(node: Node, match: set[Node]) -> bool:
    targets = node.get_targets()
    if not all(str(target).isidentifier() for target in targets):
        return False
    for index, target in enumerate(targets):
        for user, at in node.get_target_users(index):
            # `y.T` and `*y` use `y` too.
            passed = _arguments(user)[at : at + 1]
            if user not in match or passed != [target]:
                return False
    return True


def _may_change(node: Node, names: set[str]) -> bool:
    targets = node.get_targets()
    if node.type in (NodeType.ControlFlow, NodeType.Python) or not all(str(each).isidentifier() for each in targets):
        return True
    if not names.isdisjoint(map(str, targets)):
        return True
    if not node.scope or not node.handle or not node.handle.is_call:
        return False
    # Any value may be another name for an argument, so no write in place is let through.
    kwargs = node.get_kwargs()
    if node.handle.callee.endswith("_") or node.get_attribute("inplace") or {"inplace", "out"} & {*kwargs}:
        return True
    framework = node.scope.tree.instance.framework
    is_known = node.instance is None or framework.is_library(type(node.instance)) or framework.is_library(node.instance)
    is_opaque = not is_known or node.nested or any(each.value is True for each in node.get_args())
    return bool(is_opaque) and not names.isdisjoint(_names_in(_arguments(node)))
