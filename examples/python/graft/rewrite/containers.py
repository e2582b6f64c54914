"""The layers of a container, as nodes."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from graft._framework import Layer
from graft.rewrite.node import Node
from graft.rewrite.objects import children_of
from graft.rewrite.values import NodeType

if TYPE_CHECKING:
    from graft.rewrite.tree import SymbolTree


class _Link:
    """One of a ring. A container may hold None, which has no node."""

    def __init__(self, key: str, node: Node | None, following: "_Link | None") -> None:
        self.key, self.node = key, node
        self.next = following or self
        self.previous: _Link = following.previous if following else self
        self.previous.next = self.next.previous = self


class Container:
    def __init__(self, tree: "SymbolTree", caller: Node) -> None:
        self.tree = tree
        self.caller = caller
        self._end = _Link("", None, None)
        self._links: dict[Node, _Link] = {}
        self._keys: set[str] = set()
        tree.forest.containers[id(caller.instance)] = self
        for key, layer in children_of(tree.forest.network, caller.instance):
            self._link(key, None if layer is None else self._adopt(Node(NodeType.CallCell, layer)), self._end)

    @staticmethod
    def of(tree: "SymbolTree", caller: Node) -> "Container":
        return tree.forest.containers.get(id(caller.instance)) or Container(tree, caller)

    def _adopt(self, node: Node) -> Node:
        node.scope = self
        node.name = self.tree.names.take(node.name or type(node.instance).__name__)
        self.tree.layers[node.name] = node
        node.type = self.tree.forest.type_of(node.instance, node.is_sub_net)
        if node.type is NodeType.CellContainer:
            node.nested = Container.of(self.tree, node)
        return node

    def _link(self, key: str, node: Node | None, following: _Link) -> None:
        link = _Link(key, node, following)
        self._keys.add(key)
        if node:
            self._links[node] = link

    def _walk(self, link: _Link, forward: bool = True) -> Iterator[_Link]:
        while (link := link.next if forward else link.previous) is not self._end:
            yield link

    def __iter__(self) -> Iterator[tuple[str, Layer]]:
        """The children that the new container is to have."""
        return ((link.key, link.node and link.node.instance) for link in self._walk(self._end))

    def nodes(self) -> list[Node]:
        return [link.node for link in self._walk(self._end) if link.node]

    def neighbour(self, node: Node, forward: bool) -> Node | None:
        return next((link.node for link in self._walk(self._links[node], forward) if link.node), None)

    def is_chain(self) -> bool:
        """Whether each layer's result goes to the next, and nowhere else."""
        forest, held = self.tree.forest, self.caller.instance
        return forest.network.framework.is_sequential(held) and id(held) not in forest.taken_apart

    def insert(self, base: Node | None, after: bool, nodes: Sequence[Node]) -> None:
        """With no `base`, at the end."""
        self._check(nodes)
        following = self._end if base is None else self._links[base].next if after else self._links[base]
        for node in nodes:
            key = self._adopt(node).name.replace(".", "_")
            while key in self._keys or hasattr(self.caller.instance, key):
                key += "_"
            self._link(key, node, following)
        self._changed()

    def replace(self, node: Node, heirs: Sequence[Node]) -> None:
        """The first heir takes over the key, and so the names of the weights. The node can be inserted again."""
        self.insert(node, True, heirs)
        link = self._links.pop(node)
        link.previous.next, link.next.previous = link.next, link.previous
        if heirs:
            link.next.key, link.key = link.key, link.next.key
        self._keys.remove(link.key)
        del self.tree.layers[node.name]
        node.scope = None

    def _check(self, nodes: Sequence[Node]) -> None:
        framework = self.tree.forest.network.framework
        if not framework.is_layer(self.caller.instance):
            raise ValueError(f"'{self.caller.get_name()}' is a plain list, whose layers cannot be changed")
        if not all(framework.is_layer(node.instance) for node in nodes):
            raise TypeError(f"a container holds only layers of {framework.name}")

    def _changed(self) -> None:
        self.tree.forest.network.instance(self.caller.instance).children = self
        self.tree.forest.changed(self.tree)
