"""The code of one layer, as nodes to list and edit."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from graft._network import Network
from graft.rewrite.bodies import Body
from graft.rewrite.branches import flatten_decided
from graft.rewrite.containers import Container
from graft.rewrite.forest import Forest
from graft.rewrite.names import Names
from graft.rewrite.node import Node
from graft.rewrite.table import tabulate
from graft.rewrite.values import NodeType, require, require_each


@dataclass
class Position:
    node: Node
    before_node: bool


class SymbolTree(Names):
    """Make one with `create`."""

    def __init__(self, forest: Forest, layer: Any, entry: str | None = None) -> None:
        super().__init__(forest, layer)
        self.observers: list[Callable[[SymbolTree], None]] = []
        self.modified = False
        self._parents: dict[SymbolTree, None] = {}
        self._file_name = "./network_define.py"
        method = self.instance.method(entry)
        if method is None or self.instance.framework.base is method.owner:
            raise ValueError(f"{type(layer).__name__} has no Python method '{entry or self.instance.framework.entry}'")
        self._entry = Body(self, method, None)
        forest.trees[id(layer)] = self

    @classmethod
    def create(
        cls, network: Any, *, entry: str | None = None, leaves: Sequence[type] = (), descend: bool = False
    ) -> "SymbolTree":
        """Layers of the classes `leaves` get no sub-tree. With `descend`, the framework's own layers get one."""
        require("entry", entry, str, type(None))
        require_each("leaves", leaves, type)
        require("descend", descend, bool)
        return cls(Forest(Network(network), tuple(leaves), descend), network, entry)

    def sub_tree(self, layer: Any) -> "SymbolTree":
        with self.forest.lock:
            tree = self.forest.trees.get(id(layer)) or SymbolTree(self.forest, layer)
            tree._parents[self] = None
        return tree

    def lineage(self) -> list["SymbolTree"]:
        """This tree, and those above it."""
        trees = [self]
        for tree in trees:
            trees += [each for each in tree._parents if each not in trees]
        return trees

    def add_observer(self, observer: Callable[["SymbolTree"], None]) -> None:
        """It is called after each edit, with the tree that was edited: this one, or one below it."""
        if not callable(observer):
            raise TypeError(f"'observer' must be callable, not {type(observer).__name__}")
        self.observers.append(observer)

    def is_modified(self) -> bool:
        return self.modified

    def get_handler(self) -> "SymbolTree":
        return self

    def get_origin_network(self) -> Any:
        return self.instance.original

    def nodes(self, all_nodes: bool = False) -> Iterator[Node]:
        """The nodes as they were when the loop began, less those erased since."""
        require("all_nodes", all_nodes, bool)
        with self.forest.lock:
            listed = self.all_nodes() if all_nodes else self._entry.nodes()
        return (each for each in listed if each.get_symbol_tree())

    def all_nodes(self, subtree_nodes: bool = True) -> list[Node]:
        """Scope by scope, and then tree by tree."""
        require("subtree_nodes", subtree_nodes, bool)
        nodes: dict[Node, None] = {}
        trees, known = [self], {self}
        with self.forest.lock:
            while trees:
                scopes, below = [trees.pop()._entry.nodes()], []
                while scopes:
                    for node in (each for each in scopes.pop() if each not in nodes):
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
        with self.forest.lock:
            for body in self.bodies.values():
                if handle := body.function.find(node_name) or body.function.find(f"{body.self_name}.{node_name}"):
                    return body.node(handle)
            return self.layers.get(node_name)

    def get_inputs(self) -> list[Node]:
        return [self._entry.node(each) for each in self._entry.function.parameters()]

    def _found(self, node: Node | str) -> Node:
        """A node of any tree of this network."""
        require("node", node, Node, str)
        found = self.get_node(node) if isinstance(node, str) else node
        if found is None or (tree := found.get_symbol_tree()) is None:
            raise RuntimeError(f"{node!r} is not in the tree")
        if tree.forest is not self.forest:
            raise ValueError(f"'{found.get_full_name()}' is in another tree")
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
        with self.forest.edit():
            _require_new([node])
            base, after = self._own(position.node), not position.before_node
            following = base.get_next() if after else base
            if following and following.type is NodeType.Input:
                raise RuntimeError("no node can go before or between parameters")
            if container := base.container():
                container.insert(base, after, [node])
            elif (place := base.placed()) and node.type is NodeType.Input:
                place[0].add_parameter(node)
            elif place:
                place[0].write([node], functools.partial(place[0].function.insert, place[1], after))
        return node

    def append_node(self, node: Node, scope: Node | None = None) -> Node:
        """At the end of a scope, by default the entry method, but before its `return`."""
        with self.forest.edit():
            _require_new([node])
            inner, owner = self._entry, None
            if scope is not None:
                scope = self._own(scope)
                if isinstance(scope.nested, Container):
                    scope.nested.insert(None, True, [node])
                    return node
                if not (place := (scope.nested, None) if scope.nested else scope.placed()):
                    raise ValueError(f"'{scope.get_name()}' holds no nodes")
                inner, owner = place
            if node.type is NodeType.Input:
                inner.add_parameter(node)
            else:
                inner.write([node], lambda code, name: inner.function.append(code, owner, name))
        return node

    def erase(self, node: Node | str) -> Node:
        with self.forest.edit():
            found = self._found(node)
            if container := found.container():
                container.replace(found, [])
            elif place := found.placed():
                place[0].function.erase(place[1])
                self.forest.changed(place[0].tree)
        return found

    def replace(self, old_node: Node, new_nodes: Sequence[Node]) -> Node:
        """Returns the last new node."""
        require("old_node", old_node, Node)
        with self.forest.edit():
            _require_new(new_nodes)
            if any(each.type is NodeType.Input for each in (self._found(old_node), *new_nodes)):
                raise ValueError("a parameter can only be added or erased")
            if container := old_node.container():
                container.replace(old_node, new_nodes)
            elif place := old_node.placed():
                place[0].write(new_nodes, functools.partial(place[0].function.replace, place[1]))
        return new_nodes[-1]

    def set_output(self, index: int, return_value: str) -> Node:
        """Sets what the last `return` gives, or with an index above 0 that element of its tuple."""
        require("index", index, int)
        require("return_value", return_value, str)
        if index < 0:
            raise ValueError(f"there is no output {index}")
        with self.forest.edit():
            node = self._entry.node(self._entry.function.set_output(index, return_value))
            self.forest.changed(self)
        return node

    def add_custom_codes(self, code: str) -> None:
        """Imports, functions or other statements, whose names this tree's functions can then use."""
        require("code", code, str)
        with self.forest.edit():
            self.define(code)
            self.forest.changed(self)

    def flatten_nodes(
        self, node: Node, erase_nodes_after_return: bool = False, *, erase_another_branch: bool = False
    ) -> None:
        require("node", node, Node)
        with self.forest.edit():
            if not (place := self._found(node).placed()):
                raise ValueError(f"'{node.get_name()}' is not a branch")
            place[0].function.flatten(place[1], erase_another_branch, erase_nodes_after_return)
            self.forest.changed(place[0].tree)

    def flatten_static_if_control_flow(self) -> None:
        """Keeps only the side that is taken of each `if` that the instance's constants decide, in sub-trees too."""
        with self.forest.edit():
            flatten_decided(self.all_nodes(), self._all_bodies())

    def _all_bodies(self) -> list[Body]:
        trees = dict.fromkeys([self, *(tree for node in self.all_nodes() if (tree := node.get_symbol_tree()))])
        return [body for tree in trees for body in tree.bodies.values()]

    def get_code(self) -> str:
        """The functions of this tree and of those below it."""
        with self.forest.lock:
            return "\n\n".join(dict.fromkeys(body.code() for body in self._all_bodies()))

    def get_network(self) -> Any:
        with self.forest.lock:
            for tree in self.forest.trees.values():
                for method, body in tree.bodies.items():
                    method.code = body.code() if body.function.is_modified() or tree.custom_codes else None
            return self.forest.network.build(self.instance)

    def get_node_tabulate(self, all_nodes: bool = False) -> str:
        return tabulate(self.nodes(all_nodes))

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
        code = self.get_code()
        with open(self._file_name, "w", encoding="utf-8") as file:
            file.write(code)


def _require_new(nodes: Sequence[Node]) -> None:
    require_each("the new nodes", nodes, Node)
    if not nodes or len(set(nodes)) < len(nodes):
        raise ValueError("there must be one or more distinct new nodes")
    for node in nodes:
        if node.scope:
            raise ValueError(f"'{node.get_name()}' has been inserted already")
