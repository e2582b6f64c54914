"""Where nodes live: in the body of a function, or in a container of layers."""

import sys
from functools import partial
from types import FunctionType
from typing import TYPE_CHECKING, Any
from weakref import ref

from graft._core import editing
from graft._functions import variable_of
from graft._network import Method
from graft.rewrite.node import Node
from graft.rewrite.objects import UNKNOWN, Built, children_of, follow
from graft.rewrite.values import NodeType

if TYPE_CHECKING:
    from graft.rewrite.tree import SymbolTree


def _classify(body: "ref[Body]", path: str) -> int:
    # The collector cannot see through C++, so that must not hold the body.
    alive = body()
    return alive.tree.type_of(alive.resolve(path)).value if alive else 0


class Body:
    def __init__(self, tree: "SymbolTree", method: Method, caller: Node | None) -> None:
        self.tree = tree
        self.method = method
        self.caller = caller
        #: Statements for the top of the text, and what they bind.
        self.preamble: list[str] = []
        self.imported: dict[str, object] = {}
        code = method.function.__code__
        self.self_name = code.co_varnames[0] if method.layer is not None and code.co_argcount else None
        self._nodes: dict[int, Node] = {}
        self.function = editing.Function(method.text, bool(self.self_name), partial(_classify, ref(self)), tree.names)

    def resolve(self, path: str) -> Any:
        return follow(self.tree.network, path, self._variable)

    def _variable(self, name: str) -> object:
        if name == self.self_name:
            return self.method.layer
        found = self.imported.get(name) or variable_of(self.method.function, name)
        return UNKNOWN if found is None else found

    def node(self, handle: editing.Node, node: Node | None = None) -> Node:
        if handle.index not in self._nodes:
            node = self._nodes[handle.index] = node or Node(NodeType(handle.type))
            node.scope, node.handle = self, handle
            self.describe(node, handle)
        return self._nodes[handle.index]

    def describe(self, node: Node, handle: editing.Node) -> None:
        """Finds the object that a node calls, and what is nested in that."""
        if node.type not in (NodeType.CellContainer, NodeType.Tree) and not handle.is_call:
            return
        if node.instance is None and (found := self.resolve(handle.path)) is not UNKNOWN:
            node.instance = found
        if node.type is NodeType.CellContainer:
            node.nested = self.tree.container(node)
        elif node.type in (NodeType.CallFunction, NodeType.Python) and (
            method := self._helper(handle.path, node.instance)
        ):
            node.nested = self.tree.body(method, node)

    def _helper(self, path: str, callee: object) -> Method | None:
        instance = self.tree.instance
        owner, _, name = path.rpartition(".")
        if owner.startswith("super(") and self.method.owner:
            method = instance.method(name, after=self.method.owner)
        elif owner == self.self_name and isinstance(callee, FunctionType | staticmethod):
            method = None if name in vars(instance.original) or name in instance.fields else instance.method(name)
        elif not owner and isinstance(callee, FunctionType) and name not in self.imported:
            method = instance.function(self.method, name) if self.tree.is_own(callee) else None
        else:
            return None
        return method if method and self.tree.is_own(method.function) and has_source(method) else None

    def nodes(self) -> list[Node]:
        return [self.node(each) for each in self.function.nodes(False)]

    def hold(self, value: object, wanted: str = "") -> str:
        """How this function's code can reach an object: by an import, or else in a new field."""
        module, name = getattr(value, "__module__", None), getattr(value, "__name__", "")
        if isinstance(name, str) and isinstance(module, str) and getattr(sys.modules.get(module), name, None) is value:
            alias = next((key for key, each in self.imported.items() if each is value), None)
            if alias is None:
                alias = self.function.unique_name(name)
                self.imported[alias] = value
                self.preamble.append(f"from {module} import {name}" + f" as {alias}" * (alias != name))
            return alias
        if self.self_name is None:
            raise ValueError(f"'{self.method.name}' is no method, so it cannot reach a new {type(value).__name__}")
        fields = self.tree.instance.fields
        field = next((key for key, each in fields.items() if each is value), None)
        field = field or self.tree.unique_field_name(wanted or f"var_{type(value).__name__}")
        fields[field] = value
        return f"{self.self_name}.{field}"

    def code(self) -> str:
        try:
            return "".join(f"{each}\n" for each in self.preamble) + self.function.code()
        except ValueError as error:
            raise ValueError(f"in {self.method.function.__qualname__}: {error}") from None


def has_source(method: Method) -> bool:
    try:
        return bool(method.text)
    except (OSError, ValueError):
        return False


class Container:
    def __init__(self, tree: "SymbolTree", caller: Node) -> None:
        self.tree = tree
        self.caller = caller
        self.children: list[tuple[str, Node]] = []
        for key, layer in children_of(tree.network, caller.instance):
            if layer is not None:
                self.children.append((key, self._adopt(Node(NodeType.CallCell, layer))))

    def _adopt(self, node: Node) -> Node:
        node.scope = self
        node.name = self.tree.names.take(node.name or type(node.instance).__name__)
        node.type = self.tree.type_of(node.instance, node.is_sub_net)
        if node.type is NodeType.CellContainer:
            node.nested = self.tree.container(node)
        return node

    def nodes(self) -> list[Node]:
        return [node for _, node in self.children]

    def neighbour(self, node: Node, step: int) -> Node | None:
        index = self.nodes().index(node) + step
        return self.children[index][1] if 0 <= index < len(self.children) else None

    def check(self, node: Node | None) -> None:
        framework = self.tree.network.framework
        if not framework.is_layer(self.caller.instance):
            raise ValueError(f"'{self.caller.get_name()}' is a plain list, whose layers cannot be changed")
        if node and (isinstance(node.instance, Built) or not framework.is_layer(node.instance)):
            raise TypeError("a container holds only layers")

    def insert(self, base: Node | None, after: bool, node: Node) -> None:
        self.check(node)
        index = self.nodes().index(base) + after if base else len(self.children)
        key = self._adopt(node).name
        while key in dict(self.children) or hasattr(self.caller.instance, key):
            key += "_"
        self.children.insert(index, (key, node))
        self._publish()

    def erase(self, node: Node, heir: Node | None = None) -> None:
        """An heir takes over the key, and so the names of the weights."""
        self.check(None)
        key, _ = self.children.pop(self.nodes().index(node))
        self.children = [(key if each is heir else own, each) for own, each in self.children]
        self._publish()

    def _publish(self) -> None:
        self.tree.network.instance(self.caller.instance).children = [
            (key, node.instance) for key, node in self.children
        ]
