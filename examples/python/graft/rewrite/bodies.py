"""The body of a function, as nodes."""

import functools
import keyword
import sys
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import TYPE_CHECKING, Any

from graft._core import editing
from graft._functions import variable_of
from graft._network import Method
from graft.rewrite.containers import Container
from graft.rewrite.node import Node
from graft.rewrite.objects import UNKNOWN, follow
from graft.rewrite.values import NodeType, identifier_like

if TYPE_CHECKING:
    from graft.rewrite.tree import SymbolTree


class Body:
    def __init__(self, tree: "SymbolTree", method: Method, caller: Node | None) -> None:
        self.tree = tree
        self.method = method
        self.caller = caller
        code = method.function.__code__
        self.self_name = code.co_varnames[0] if method.layer is not None and code.co_argcount else None
        #: What edits have imported, by the names that it has here.
        self.imported: dict[str, Any] = {}
        self._is_sequential = tree.instance.framework.is_sequential(method.layer)
        self._nodes: dict[int, Node] = {}
        resolve = functools.cache(self.resolve)
        classify = functools.cache(lambda path: self._type_of(path, resolve(path)).value)
        self.function = editing.Function(method.text, bool(self.self_name), classify, tree.names)
        tree.bodies[method] = self
        tree.attributes.update(code.co_names)
        for name in tree.custom_names:
            self.function.reserve_name(name)
        for handle in self.function.nodes(True):
            self._adopt(Node(NodeType(handle.type)), handle, resolve)

    def resolve(self, path: str) -> Any:
        return follow(self.tree.forest.network, path, self._variable)

    def _type_of(self, path: str, value: object) -> NodeType:
        framework = self.tree.instance.framework
        # A container's own method loops over `self`.
        if value is self.method.layer and isinstance(value, framework.sequences + framework.lists):
            return NodeType.CellContainer
        found = self.tree.forest.type_of(value)
        # No edit within a layer that the new network shares with the original could have an effect.
        if found in (NodeType.Tree, NodeType.CellContainer) and not self._is_copied(path):
            return NodeType.CallCell if framework.is_layer(value) else NodeType.Unknown
        return found

    def _is_copied(self, path: str) -> bool:
        start = {self.self_name: self.method.layer}
        return follow(self.tree.forest.network, path, lambda name: start.get(name, UNKNOWN), held=True) is not UNKNOWN

    def _variable(self, name: str) -> object:
        if name == self.self_name:
            return self.method.layer
        found = self.imported.get(name) or variable_of(self.method.function, name)
        return UNKNOWN if found is None or name in self.tree.custom_names else found

    def node(self, handle: editing.Node) -> Node:
        if (known := self._nodes.get(handle.index)) is not None:
            return known
        with self.tree.forest.lock:
            return self._nodes.get(handle.index) or self.adopt_edited(Node(NodeType.Python), handle)

    def nodes(self) -> list[Node]:
        return [self.node(each) for each in self.function.nodes(False)]

    def adopt_edited(self, node: Node, handle: editing.Node) -> Node:
        """A node of the type Python takes the type that its code has."""
        if node.type is NodeType.Python:
            called = self._type_of(handle.path, self.resolve(handle.path)) if handle.is_call else NodeType.Unknown
            node.type = NodeType(handle.type) if called is NodeType.Unknown else called
        return self._adopt(node, handle, self.resolve)

    def _adopt(self, node: Node, handle: editing.Node, resolve: Callable[[str], Any]) -> Node:
        """Finds the object that a node calls, and what is nested in that."""
        self._nodes[handle.index] = node
        node.scope, node.handle = self, handle
        if not handle.is_call:
            if node.type in (NodeType.CallMethod, NodeType.CellContainer) and not self._is_sequential:
                self.tree.forest.taken_apart.update(id(resolve(text)) for _, text in handle.operands[:1])
            if node.type is not NodeType.CellContainer:
                return node
        if node.instance is None and (found := resolve(handle.path)) is not UNKNOWN:
            node.instance = found
        if node.type is NodeType.CellContainer:
            node.nested = Container.of(self.tree, node)
        elif node.type in (NodeType.CallFunction, NodeType.Python) and (method := self._helper(handle.path, node)):
            node.nested = self.tree.bodies.get(method) or Body(self.tree, method, node)
        return node

    def _helper(self, path: str, call: Node) -> Method | None:
        instance = self.tree.instance
        owner, _, name = path.rpartition(".")
        if owner == "super()" or (owner.startswith("super(") and self._is_own_super(owner)):
            method = instance.method(name, after=self.method.owner) if self.method.owner else None
        elif owner == self.self_name and isinstance(call.instance, FunctionType | staticmethod):
            method = None if name in vars(instance.original) or name in instance.fields else instance.method(name)
        elif not owner and isinstance(call.instance, FunctionType) and name not in self.imported:
            method = instance.function(self.method, name) if self.tree.forest.is_own(call.instance) else None
        else:
            return None
        return method if method and self.tree.forest.is_own(method.function) and not method.obstacle() else None

    def _is_own_super(self, call: str) -> bool:
        """`super(Base, self)` skips a class, so an edit of the next method would not be seen."""
        return self.resolve(call.removeprefix("super(").partition(",")[0]) is self.method.owner

    def hold(self, value: Any, wanted: str = "") -> str:
        """How this function's code can reach an object: by an import, or else in a new field."""
        if _is_importable(value):
            alias = next((key for key, each in self.imported.items() if each is value), None)
            if alias is None:
                alias = self.function.unique_name(identifier_like(value.__name__))
                self.imported[alias] = value
                self.tree.forest.on_failure(lambda: self.imported.pop(alias))
            return alias
        if self.self_name is None:
            raise ValueError(f"'{self.method.name}' is no method, so it cannot reach a new {type(value).__name__}")
        return f"{self.self_name}.{self.tree.field_for(value, wanted or f'var_{type(value).__name__}')}"

    def hold_default(self, value: object) -> str:
        if not _is_importable(value):
            raise ValueError(f"a default must be a literal, or something to import; not a {type(value).__name__}")
        return self.hold(value)

    def spell(self, node: Node) -> str:
        """The code of a node that is about to be inserted."""
        draft, targets = node.draft, node.draft.spell_targets()
        for target in draft.targets:
            self.function.reserve_name(str(target))
        if node.type is NodeType.Input:
            editing.check_name(targets)
            return "=".join([targets, *draft.spell_arguments(self.hold_default)])
        arguments = draft.spell_arguments(self.hold)
        if node.type in (NodeType.CallCell, NodeType.Tree) and not self.tree.instance.framework.is_layer(node.instance):
            raise TypeError(f"{type(node.instance).__name__} is no layer of {self.tree.instance.framework.name}")
        if draft.form:
            value = draft.form(arguments)
        else:
            value = f"{self.hold(node.instance, _name_of(node))}({', '.join(arguments)})"
        return f"{targets} = {value}" if targets else value

    def write(self, nodes: Sequence[Node], put: Callable[[str, str], editing.Node]) -> None:
        """`put` is given the code and the name of the first node; the others follow that. It is all or none."""
        codes = [self.spell(node) for node in nodes]
        for code in codes[1:]:
            editing.check_statements(code)
        handle = put(codes[0], _name_of(nodes[0]))
        self.adopt_edited(nodes[0], handle)
        for node, code in zip(nodes[1:], codes[1:], strict=True):
            handle = self.function.insert(handle, True, code, _name_of(node))
            self.adopt_edited(node, handle)
        self.tree.forest.changed(self.tree)

    def add_parameter(self, node: Node) -> None:
        self.write([node], lambda code, _: self.function.add_parameter(code))
        self.method.new_defaults.add(str(node.draft.targets[0]))

    def code(self) -> str:
        imports = [
            f"from {each.__module__} import {each.__name__}" + f" as {alias}" * (alias != each.__name__)
            for alias, each in self.imported.items()
        ]
        try:
            return "".join(f"{each}\n" for each in (*self.tree.custom_codes, *imports)) + self.function.code()
        except ValueError as error:
            raise ValueError(f"in {self.method.function.__qualname__}, {error}") from None


def _name_of(node: Node) -> str:
    return node.name or ("" if node.instance is None else type(node.instance).__name__)


def _is_importable(value: object) -> bool:
    module, name = getattr(value, "__module__", None), getattr(value, "__name__", None)
    if not isinstance(module, str) or not isinstance(name, str):
        return False
    is_spellable = all(each.isidentifier() and not keyword.iskeyword(each) for each in (*module.split("."), name))
    return is_spellable and getattr(sys.modules.get(module), name, None) is value
