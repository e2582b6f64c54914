import ast
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from graft._core import editing
from graft._network import Method, Network
from graft.rewrite.node import Node
from graft.rewrite.objects import UNKNOWN, Built, decide
from graft.rewrite.scopes import Body, Container, has_source
from graft.rewrite.values import NodeType, require, require_each


@dataclass
class Position:
    node: Node
    before_node: bool


@dataclass
class _Forest:
    """What the trees of one network share."""

    network: Network
    leaves: tuple[type, ...]
    descend: bool
    trees: dict[int, "SymbolTree"] = field(default_factory=dict)


class SymbolTree:
    """The code of one layer, as nodes. Make one with `create`."""

    def __init__(self, forest: _Forest, layer: Any, entry: str | None = None) -> None:
        self._forest = forest
        self.network = forest.network
        self.instance = self.network.instance(layer)
        self.names = editing.Namer()
        self._bodies: dict[Method, Body] = {}
        self._containers: dict[int, Container] = {}
        self._parents: list[SymbolTree] = []
        self._observers: list[Callable[[SymbolTree], None]] = []
        self._modified = False
        self._file_name = "./network_define.py"
        method = self.instance.method(entry)
        if method is None:
            raise ValueError(f"{type(layer).__name__} has no Python method '{entry or self.network.framework.entry}'")
        self._entry = self.body(method, None)
        forest.trees[id(layer)] = self

    @classmethod
    def create(
        cls, network: Any, *, entry: str | None = None, leaves: Sequence[type] = (), descend: bool = False
    ) -> "SymbolTree":
        """Layers of the classes `leaves` get no sub-tree. With `descend`, the framework's own layers get one."""
        return cls(_Forest(Network(network), tuple(leaves), descend), network, entry)

    def is_own(self, definition: Any) -> bool:
        """Whether a function is the user's, and not the framework's or Python's."""
        package = (definition.__module__ or "").partition(".")[0]
        return package not in sys.stdlib_module_names and (
            self._forest.descend or not self.network.framework.is_library(definition)
        )

    def type_of(self, value: Any, is_sub_net: bool | None = None) -> NodeType:
        framework = self.network.framework
        if isinstance(value, Built):
            return (
                NodeType.CallPrimitive
                if any(each.__module__ == "mindspore.ops.primitive" for each in value.cls.__mro__)
                else NodeType.Unknown
            )
        if type(value) in (list, tuple):
            return NodeType.CellContainer if value and all(map(framework.is_layer, value)) else NodeType.Unknown
        if not framework.is_layer(value):
            return NodeType.CallPrimitive if framework.is_primitive(value) else NodeType.Unknown
        if is_sub_net is False or isinstance(value, self._forest.leaves):
            return NodeType.CallCell
        if framework.is_sequential(value) or framework.is_list(value):
            return NodeType.CellContainer
        method = (
            self.network.instance(value).method()
            if self._forest.descend or is_sub_net or not framework.is_library(type(value))
            else None
        )
        return (
            NodeType.Tree
            if method and (is_sub_net or self.is_own(method.function)) and has_source(method)
            else NodeType.CallCell
        )

    def body(self, method: Method, caller: Node | None) -> Body:
        if method not in self._bodies:
            body = self._bodies[method] = Body(self, method, caller)
            for handle in body.function.nodes(True):
                body.node(handle)
        return self._bodies[method]

    def container(self, caller: Node) -> Container:
        if id(caller.instance) not in self._containers:
            self._containers[id(caller.instance)] = Container(self, caller)
        return self._containers[id(caller.instance)]

    def sub_tree(self, layer: Any) -> "SymbolTree":
        tree = self._forest.trees.get(id(layer)) or SymbolTree(self._forest, layer)
        if self not in tree._parents:
            tree._parents.append(self)
        return tree

    def changed(self) -> None:
        trees = [self]
        for tree in trees:
            tree._modified = True
            trees += [each for each in tree._parents if each not in trees]
        for tree in trees:
            for observer in tree._observers:
                observer(self)

    def add_observer(self, observer: Callable[["SymbolTree"], None]) -> None:
        """It is called with the tree that was edited: this one, or one below it."""
        self._observers.append(observer)

    def is_modified(self) -> bool:
        return self._modified

    def get_handler(self) -> "SymbolTree":
        return self

    def get_origin_network(self) -> Any:
        return self.instance.original

    def nodes(self, all_nodes: bool = False) -> Iterator[Node]:
        """The nodes as they were when the loop began, less those erased since."""
        require("all_nodes", all_nodes, bool)
        return (each for each in (self.all_nodes() if all_nodes else self._entry.nodes()) if each.get_symbol_tree())

    def all_nodes(self, subtree_nodes: bool = True) -> list[Node]:
        """Scope by scope, and then tree by tree."""
        require("subtree_nodes", subtree_nodes, bool)
        nodes: dict[Node, None] = {}
        trees, known = [self], {self}
        while trees:
            scopes, below = [trees.pop()._entry.nodes()], []
            while scopes:
                for node in scopes.pop():
                    if node in nodes:
                        continue
                    nodes[node] = None
                    if node.nested or node.type in (NodeType.ControlFlow, NodeType.Python):
                        scopes.append(node.nodes())
                    elif subtree_nodes and node.type is NodeType.Tree and node.get_sub_tree() not in known:
                        below.append(node.get_sub_tree())
                        known.add(below[-1])
            trees += reversed(below)
        return list(nodes)

    def get_node(self, node_name: str) -> Node | None:
        require("node_name", node_name, str)
        for body in self._bodies.values():
            if handle := body.function.find(node_name) or body.function.find(f"{body.self_name}.{node_name}"):
                return body.node(handle)
        return next(
            (node for each in self._containers.values() for node in each.nodes() if node.name == node_name), None
        )

    def get_inputs(self) -> list[Node]:
        return [each for each in self._entry.nodes() if each.type is NodeType.Input]

    def _found(self, node: Node | str) -> Node:
        require("node", node, Node, str)
        found = self.get_node(node) if isinstance(node, str) else node
        if found is None or found.get_symbol_tree() is None:
            raise RuntimeError(f"{node!r} is not in the tree")
        return found

    def _own(self, node: Node | str) -> Node:
        if (found := self._found(node)).get_symbol_tree() is not self:
            raise ValueError(f"'{found.get_full_name()}' is in another tree")
        return found

    def before(self, node: Node | str) -> Position:
        return Position(self._found(node), True)

    def after(self, node: Node | str) -> Position:
        return Position(self._found(node), False)

    def insert(self, position: Position, node: Node) -> Node:
        require("position", position, Position)
        _require_new(node)
        base = self._own(position.node)
        following = base if position.before_node else base.get_next()
        if following and following.type is NodeType.Input and (position.before_node or node.type is not NodeType.Input):
            raise RuntimeError("no node can go before or between parameters")
        if place := base.placed():
            body, handle = place
            self._write(
                body, node, lambda code: body.function.insert(handle, not position.before_node, code, node.name)
            )
        elif isinstance(base.scope, Container):
            base.scope.insert(base, not position.before_node, node)
        self.changed()
        return node

    def append_node(self, node: Node, scope: Node | None = None) -> Node:
        """At the end of a scope, by default the entry method, but before its `return`."""
        _require_new(node)
        inner = (self._own(scope).nested or scope.scope) if scope else self._entry
        if isinstance(inner, Container):
            inner.insert(None, True, node)
        elif inner:
            body, owner = inner, scope.handle if scope and not scope.nested else None
            self._write(body, node, lambda code: body.function.append(code, owner, node.name))
        self.changed()
        return node

    def _write(self, body: Body, node: Node, put: Callable[[str], editing.Node]) -> None:
        fields, imported, count = dict(self.instance.fields), dict(body.imported), len(body.preamble)
        try:
            handle = (body.function.add_parameter if node.type is NodeType.Input else put)(node.spelled(body))
        except ValueError:
            for key in self.instance.fields.keys() - fields.keys():
                del self.instance.fields[key]
            body.imported, body.preamble = imported, body.preamble[:count]
            raise
        if node.type is NodeType.Python:
            node.type = NodeType(handle.type)
        body.node(handle, node)

    def erase(self, node: Node | str) -> Node:
        found = self._found(node)
        if place := found.placed():
            place[0].function.erase(place[1])
        elif isinstance(found.scope, Container):
            found.scope.erase(found)
        _left(found)
        return found

    def replace(self, old_node: Node, new_nodes: Sequence[Node]) -> Node:
        """Returns the last new node."""
        require("old_node", old_node, Node)
        require_each("new_nodes", new_nodes, Node)
        tree = self._found(old_node).get_symbol_tree() or self
        if not new_nodes or len(set(new_nodes)) < len(new_nodes):
            raise ValueError("'new_nodes' must be one or more distinct nodes")
        for each in new_nodes:
            _require_new(each)
        last = old_node
        try:
            for each in new_nodes:
                last = tree.insert(tree.after(last), each)
        except (ValueError, TypeError):
            for each in new_nodes:
                if each.scope:
                    tree.erase(each)
            raise
        if isinstance(old_node.scope, Container):
            old_node.scope.erase(old_node, heir=new_nodes[0])
            _left(old_node)
        else:
            tree.erase(old_node)
        return last

    def set_output(self, index: int, return_value: str) -> Node:
        require("index", index, int)
        require("return_value", return_value, str)
        if index < 0:
            raise ValueError(f"there is no output {index}")
        node = self._entry.node(self._entry.function.set_output(index, return_value))
        self.changed()
        return node

    def unique_name(self, name: str = "output") -> str:
        """A variable name that none of this tree's functions has."""
        require("name", name, str)
        while True:
            found = self._entry.function.unique_name(name)
            if all(body is self._entry or body.function.unique_name(found) == found for body in self._bodies.values()):
                return found

    def unique_field_name(self, name: str) -> str:
        found, number = name, 0
        while (
            found in self.instance.fields
            or hasattr(type(self.instance.original), found)
            or hasattr(self.instance.original, found)
        ):
            found = f"{name}_{(number := number + 1)}"
        return found

    def add_custom_codes(self, code: str) -> None:
        """Imports, functions or other statements, whose names this tree's functions can then use."""
        ast.parse(code)
        for body in self._bodies.values():
            body.preamble.append(code)
        self.changed()

    def flatten_nodes(
        self, node: Node, erase_nodes_after_return: bool = False, *, erase_another_branch: bool = False
    ) -> None:
        require("node", node, Node)
        if not (place := self._found(node).placed()):
            raise ValueError(f"'{node.get_name()}' is not a branch")
        place[0].function.flatten(place[1], erase_another_branch, erase_nodes_after_return)
        place[0].tree.changed()

    def flatten_static_if_control_flow(self) -> None:
        """Keeps only the side that is taken of each `if` that the instance's constants decide, in sub-trees too."""
        nodes = self.all_nodes()
        assigned = {
            str(target).rpartition(".")[2] for node in nodes for target in node.get_targets() if "." in str(target)
        }
        for node in nodes:
            if not (place := node.placed()) or not place[1].is_branch:
                continue
            body, handle = place

            def look_up(path: str, body: Body = body) -> Any:
                first, *rest = path.split(".")
                return body.resolve(path) if first == body.self_name and assigned.isdisjoint(rest) else UNKNOWN

            header: Any = ast.parse(f"{handle.in_place} pass").body[0]
            if (truth := decide(header.test, look_up)) is None:
                continue
            if not truth and not (handle.next and handle.next.is_else):
                for each in node.nodes():
                    if each.placed():
                        self.erase(each)
                truth = True
            body.function.flatten(handle if truth or not handle.next else handle.next, True, True)
            body.tree.changed()

    def _family(self) -> list["SymbolTree"]:
        return list(dict.fromkeys(tree for node in self.all_nodes() if (tree := node.get_symbol_tree()))) or [self]

    def get_code(self) -> str:
        """The functions of this tree and of those below it."""
        return "\n\n".join(dict.fromkeys(body.code() for tree in self._family() for body in tree._bodies.values()))

    def get_network(self) -> Any:
        for tree in self._forest.trees.values():
            for method, body in tree._bodies.items():
                method.code = body.code() if body.function.is_modified() or body.preamble else None
        return self.network.build(self.instance)

    def get_node_tabulate(self, all_nodes: bool = False) -> str:
        rows = [["node type", "name", "codes", "arg providers", "target users"]]
        for node in self.nodes(all_nodes):
            providers = [[index, (each.get_name(), at)] for index, (each, at) in node.get_arg_providers().items()]
            users = [
                [index, [(each.get_name(), at) for each, at in edges]]
                for index, edges in node.get_target_users().items()
            ]
            rows.append(
                [str(node.type), node.get_name(), node.get_source_code().partition("\n")[0], str(providers), str(users)]
            )
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def print_node_tabulate(self, all_nodes: bool = False) -> None:
        print(self.get_node_tabulate(all_nodes))

    def dump(self) -> None:
        self.print_node_tabulate(True)

    def set_saved_file_name(self, file_name: str) -> None:
        require("file_name", file_name, str)
        self._file_name = file_name if file_name.endswith(".py") else f"{file_name}.py"

    def get_saved_file_name(self) -> str:
        return self._file_name

    def save_network_to_file(self) -> None:
        Path(self._file_name).write_text(self.get_code(), encoding="utf-8")


def _require_new(node: Node) -> None:
    require("node", node, Node)
    if node.scope:
        raise ValueError(f"'{node.get_name()}' has been inserted already")


def _left(node: Node) -> None:
    """A layer that is erased from a container can be inserted again."""
    scope = node.scope
    if isinstance(scope, Container):
        node.scope = None
    if scope:
        scope.tree.changed()
