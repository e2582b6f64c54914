import inspect
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from graft._core import editing
from graft._framework import framework_of
from graft.rewrite.objects import Built
from graft.rewrite.values import NodeType, ScopedValue, read, require, require_each, spell

if TYPE_CHECKING:
    from graft.rewrite.scopes import Body, Container
    from graft.rewrite.tree import SymbolTree

Value = ScopedValue | str
Edges = list[list[tuple["Node", int]]]


def _named(value: Value) -> ScopedValue:
    return read(value) if isinstance(value, str) else value


class Node:
    """One operation. Until it is inserted it only describes one."""

    def __init__(self, node_type: NodeType, instance: Any = None, name: str = "") -> None:
        self.type = node_type
        self.instance = instance
        self.name = name
        self.is_sub_net: bool | None = None
        self.scope: Body | Container | None = None
        self.handle: editing.Node | None = None
        self.nested: Body | Container | None = None
        self._targets: list[ScopedValue] = []
        self._args: list[ScopedValue] = []
        self._kwargs: dict[str, ScopedValue] = {}
        self._form: Callable[[list[str]], str] | None = None
        self._attributes: dict[str, object] | None = None

    def _given(
        self, targets: Sequence[Value], args: Sequence[ScopedValue] | None, kwargs: dict[str, ScopedValue] | None
    ) -> "Node":
        require_each("targets", targets, ScopedValue, str)
        require_each("args", [] if args is None else args, ScopedValue)
        require("kwargs", {} if kwargs is None else kwargs, dict)
        require_each("kwargs", list((kwargs or {}).values()), ScopedValue)
        self._targets, self._args, self._kwargs = [*map(_named, targets)], list(args or ()), dict(kwargs or {})
        return self

    @staticmethod
    def create_call_cell(
        cell: Any,
        targets: Sequence[Value],
        args: Sequence[ScopedValue] | None = None,
        kwargs: dict[str, ScopedValue] | None = None,
        name: str = "",
        is_sub_net: bool = False,
    ) -> "Node":
        require("name", name, str)
        require("is_sub_net", is_sub_net, bool)
        is_primitive = any(each.__module__ == "mindspore.ops.primitive" for each in type(cell).__mro__)
        if not is_primitive:
            framework_of(type(cell))
        node = Node(
            NodeType.CallPrimitive if is_primitive else NodeType.Tree if is_sub_net else NodeType.CallCell, cell, name
        )
        node.is_sub_net = is_sub_net
        return node._given(targets, args, kwargs)

    @staticmethod
    def create_call_function(
        function: Callable[..., Any],
        targets: Sequence[Value],
        args: Sequence[ScopedValue] | None = None,
        kwargs: dict[str, ScopedValue] | None = None,
    ) -> "Node":
        if not inspect.isroutine(function) and not inspect.isclass(function):
            raise TypeError(f"'function' must be a function or a class, not {type(function).__name__}")
        name = function.__name__ if function.__name__.isidentifier() else "function"
        return Node(NodeType.CallFunction, function, name)._given(targets, args, kwargs)

    @staticmethod
    def create_call_method(
        method: str, targets: Sequence[Value], args: Sequence[ScopedValue], kwargs: dict[str, ScopedValue] | None = None
    ) -> "Node":
        """The first argument is the object."""
        node = Node(NodeType.CallFunction, None, method)._given(targets, args, kwargs)
        node._form = lambda texts: f"{texts[0]}.{method}({', '.join(texts[1:])})"
        return node

    @staticmethod
    def create_math_ops(operator: str, targets: Sequence[Value], args: Sequence[ScopedValue]) -> "Node":
        node = Node(NodeType.MathOps)._given(targets, args, None)

        def form(texts: list[str]) -> str:
            texts = [each if each.replace(".", "_").isidentifier() else f"({each})" for each in texts]
            return f"{operator} {texts[0]}" if len(texts) == 1 else f" {operator} ".join(texts)

        node._form = form
        return node

    @staticmethod
    def create_python(code: str, name: str = "") -> "Node":
        require("code", code, str)
        node = Node(NodeType.Python, None, name)
        node._form = lambda _: code
        return node

    @staticmethod
    def create_input(param_name: str, default: ScopedValue | None = None) -> "Node":
        require("param_name", param_name, str)
        return Node(NodeType.Input, None, f"input_{param_name}")._given(
            [param_name], [] if default is None else [default], None
        )

    def spelled(self, body: "Body") -> str:
        """The code of a node that is about to be inserted."""
        texts = [spell(each, body.hold) for each in self._args]
        texts += [f"{key}={spell(each, body.hold)}" if key else f"**{each}" for key, each in self._kwargs.items()]
        targets = ", ".join(map(str, self._targets))
        if self.type is NodeType.Input:
            return "=".join([targets, *texts])
        if self._form:
            value = self._form(texts)
        else:
            self.name = self.name or type(self.instance).__name__
            value = f"{body.hold(self.instance, self.name)}({', '.join(texts)})"
        return f"{targets} = {value}" if targets else value

    def placed(self) -> "tuple[Body, editing.Node] | None":
        """Its function and its handle there, if it is in one."""
        body: Any = self.scope
        return (body, self.handle) if self.handle and body and body.function.contains(self.handle) else None

    def _parent_call(self) -> "Node | None":
        return self.scope.caller if self.scope and not self.handle else None

    def _editable(self) -> "tuple[Body, editing.Node] | None":
        if self.scope and not self.placed():
            raise ValueError(
                f"'{self.get_name()}' " + ("has been erased" if self.handle else "gets its argument from its container")
            )
        return self.placed()

    def get_handler(self) -> "Node":
        return self

    def nodes(self) -> list["Node"]:
        """What a branch, a loop, a container or a function of the user's holds."""
        if self.nested:
            return self.nested.nodes()
        return (
            [place[0].node(each) for each in place[0].function.children(place[1])] if (place := self.placed()) else []
        )

    def get_name(self) -> str:
        return self.handle.name if self.handle else self.name

    def get_full_name(self) -> str:
        parent = self.get_parent()
        top = type(self.scope.tree.get_origin_network()).__name__ if self.scope else ""
        return f"{parent.get_full_name() if parent else top}.{self.get_name()}".lstrip(".")

    def get_parent(self) -> "Node | None":
        if (place := self.placed()) and place[1].owner:
            return place[0].node(place[1].owner)
        return self.scope.caller if self.scope else None

    def get_node_type(self) -> NodeType:
        return self.type

    def get_instance(self) -> Any:
        return None if isinstance(self.instance, Built) else self.instance

    def get_instance_type(self) -> type:
        return self.instance.cls if isinstance(self.instance, Built) else type(self.instance)

    def get_symbol_tree(self) -> "SymbolTree | None":
        return self.scope.tree if self.scope and (self.placed() or not self.handle) else None

    def get_sub_tree(self) -> "SymbolTree":
        if self.type is not NodeType.Tree:
            raise TypeError(f"'{self.get_name()}' is a {self.type}, and has no sub-tree")
        if not self.scope:
            raise AttributeError("a node has its sub-tree once it is inserted")
        return self.scope.tree.sub_tree(self.instance)

    def get_source_code(self) -> str:
        return place[0].function.text(place[1]) if (place := self.placed()) else ""

    def get_prev(self) -> "Node | None":
        return self._neighbour(-1)

    def get_next(self) -> "Node | None":
        return self._neighbour(1)

    def _neighbour(self, step: int) -> "Node | None":
        if place := self.placed():
            handle = place[1].next if step > 0 else place[1].previous
            return place[0].node(handle) if handle else None
        container: Any = self.scope
        return container.neighbour(self, step) if self._parent_call() else None

    def get_targets(self) -> list[ScopedValue]:
        if parent := self._parent_call():
            return parent.get_targets()
        return [*map(read, self.handle.targets)] if self.handle else list(self._targets)

    def get_args(self) -> list[ScopedValue]:
        if parent := self._parent_call():
            return parent.get_args()
        return [read(text) for key, text in self.handle.operands if key is None] if self.handle else list(self._args)

    def get_kwargs(self) -> dict[str, ScopedValue]:
        return (
            {key: read(text) for key, text in self.handle.operands if key is not None}
            if self.handle
            else dict(self._kwargs)
        )

    def get_normalized_args(self) -> dict[str, Any]:
        """The arguments by the names of the parameters that take them."""
        callee = self.instance
        if self.type in (NodeType.CallCell, NodeType.Tree, NodeType.CellContainer):
            callee = getattr(callee, framework_of(type(callee)).entry)
        elif self.nested and (layer := getattr(self.nested, "method", None)) and layer.layer is not None:
            callee = layer.function.__get__(layer.layer)
        return dict(inspect.signature(callee).bind_partial(*self.get_args(), **self.get_kwargs()).arguments)

    def _edges(self, forward: bool) -> Edges:
        if place := self.placed():
            body, handle = place
            lists = body.function.users(handle) if forward else body.function.providers(handle)
            return [[(body.node(edge.node), edge.index) for edge in edges] for edges in lists]
        neighbour = self._neighbour(1 if forward else -1)
        return [[(neighbour, 0)] if neighbour else [], []]

    def get_inputs(self) -> list["Node"]:
        return [node for edges in self._edges(False) for node, _ in edges]

    def get_users(self) -> list["Node"]:
        return list(dict.fromkeys(node for edges in self._edges(True) for node, _ in edges))

    def get_arg_providers(self) -> dict[int, tuple["Node", int]]:
        """Where several nodes may provide an argument this gives one; `get_inputs` gives all."""
        return {index: edges[-1] for index, edges in enumerate(self._edges(False)[:-1]) if edges}

    def get_target_users(self, index: int = -1) -> Any:
        require("index", index, int)
        users = dict(enumerate(self._edges(True)[:-1]))
        return users if index == -1 else users.get(index, [])

    def set_arg(self, index: int, arg: Value) -> None:
        require("index", index, int)
        require("arg", arg, ScopedValue, str)
        count, keywords = len(self.get_args()), list(self.get_kwargs())
        if not 0 <= index < count + len(keywords):
            raise ValueError(f"'{self.get_name()}' has no argument {index}")
        if place := self._editable():
            place[0].function.set_argument(place[1], index, spell(arg, place[0].hold))
            place[0].tree.changed()
        elif index < count:
            self._args[index] = _named(arg)
        else:
            self._kwargs[keywords[index - count]] = _named(arg)

    def set_arg_by_node(self, arg_idx: int, src_node: "Node", out_idx: int | None = None) -> None:
        require("src_node", src_node, Node)
        targets = src_node.get_targets()
        if self.scope and src_node.scope is not self.scope:
            raise ValueError(f"'{src_node.get_name()}' is not in the function of '{self.get_name()}'")
        if out_idx is None and len(targets) != 1:
            raise ValueError(f"'{src_node.get_name()}' has {len(targets)} targets, so 'out_idx' is needed")
        if not 0 <= (out_idx or 0) < len(targets):
            raise ValueError(f"'{src_node.get_name()}' has no target {out_idx}")
        self.set_arg(arg_idx, targets[out_idx or 0])

    def set_kwarg(self, key: str, arg: Value) -> None:
        """Adds the keyword if the call does not have it."""
        require("arg", arg, ScopedValue, str)
        if place := self._editable():
            place[0].function.set_keyword(place[1], key, spell(arg, place[0].hold))
            place[0].tree.changed()
        else:
            self._kwargs[key] = _named(arg)

    def append_kwarg(self, kwarg: dict[str, ScopedValue]) -> None:
        for key, value in kwarg.items():
            self.set_kwarg(key, value)

    def set_target(self, index: int, target: Value) -> None:
        if place := self._editable():
            place[0].function.set_target(place[1], index, str(target))
            place[0].tree.changed()
        else:
            self._targets[index] = _named(target)

    def set_func_name(self, callee: Value) -> None:
        """Makes a call in a tree call something else."""
        if not (place := self._editable()):
            raise ValueError("the node is in no tree")
        body, handle = place
        body.function.retarget(handle, spell(callee, body.hold))
        self.type, self.instance, self.nested = NodeType(handle.type), None, None
        body.describe(self, handle)
        body.tree.changed()

    def get_attributes(self) -> dict[str, object]:
        if self._attributes is None:
            fields = getattr(self.get_instance(), "__dict__", {})
            self._attributes = {key: value for key, value in fields.items() if not key.startswith("_")}
            self._attributes["cls"] = self.get_instance_type()
        return self._attributes

    def get_attribute(self, key: str) -> object:
        require("key", key, str)
        return self.get_attributes().get(key)

    def set_attribute(self, key: str, value: object) -> None:
        require("key", key, str)
        self.get_attributes()[key] = value

    def __repr__(self) -> str:
        return f"<Node {self.get_name()}: {self.type.name}>"
