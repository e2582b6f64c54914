"""One operation of a tree, or the description of one that is yet to be inserted."""

import contextlib
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from graft._core import editing
from graft._framework import framework_of, is_primitive
from graft.rewrite.drafts import Draft, Value, method_call, named, operation
from graft.rewrite.objects import Built
from graft.rewrite.values import NodeType, ScopedValue, read, require, spell

if TYPE_CHECKING:
    from graft.rewrite.bodies import Body
    from graft.rewrite.containers import Container
    from graft.rewrite.tree import SymbolTree

Edges = list[list[tuple["Node", int]]]
_Arguments = Sequence[ScopedValue] | None
_Keywords = dict[str, ScopedValue] | None


class Node:
    def __init__(self, node_type: NodeType, instance: Any = None, name: str = "", draft: Draft | None = None) -> None:
        require("name", name, str)
        self.type, self.instance, self.name, self._draft = node_type, instance, name, draft
        self.is_sub_net: bool | None = None
        #: What it is in, its handle if that is a function, and what it holds.
        self.scope: Body | Container | None = None
        self.handle: editing.Node | None = None
        self.nested: Body | Container | None = None
        self._attributes: dict[str, object] | None = None

    @staticmethod
    def create_call_cell(
        cell: Any,
        targets: Sequence[Value],
        args: _Arguments = None,
        kwargs: _Keywords = None,
        name: str = "",
        is_sub_net: bool = False,
    ) -> "Node":
        require("is_sub_net", is_sub_net, bool)
        node = Node(NodeType.CallPrimitive, cell, name, Draft(targets, args, kwargs))
        if not is_primitive(type(cell)):
            framework_of(type(cell))
            node.type, node.is_sub_net = NodeType.Tree if is_sub_net else NodeType.CallCell, is_sub_net
        return node

    @staticmethod
    def create_call_function(
        function: Callable[..., Any], targets: Sequence[Value], args: _Arguments = None, kwargs: _Keywords = None
    ) -> "Node":
        if not inspect.isroutine(function) and not inspect.isclass(function):
            raise TypeError(f"'function' must be a function or a class, not {type(function).__name__}")
        name = function.__name__ if function.__name__.isidentifier() else "function"
        return Node(NodeType.CallFunction, function, name, Draft(targets, args, kwargs))

    @staticmethod
    def create_call_method(
        method: str, targets: Sequence[Value], args: Sequence[ScopedValue], kwargs: _Keywords = None
    ) -> "Node":
        """The first argument is the object."""
        return Node(NodeType.CallFunction, None, method, Draft(targets, args, kwargs, method_call(method, len(args))))

    @staticmethod
    def create_math_ops(operator: str, targets: Sequence[Value], args: Sequence[ScopedValue]) -> "Node":
        return Node(NodeType.MathOps, draft=Draft(targets, args, None, operation(operator, len(args))))

    @staticmethod
    def create_python(code: str, name: str = "") -> "Node":
        require("code", code, str)
        return Node(NodeType.Python, None, name, Draft(form=lambda _: code))

    @staticmethod
    def create_input(param_name: str, default: ScopedValue | None = None) -> "Node":
        require("param_name", param_name, str)
        draft = Draft([ScopedValue.create_naming_value(param_name)], [] if default is None else [default])
        return Node(NodeType.Input, None, f"input_{param_name}", draft)

    @property
    def draft(self) -> Draft:
        """A layer that was erased from a container has an empty one."""
        self._draft = self._draft or Draft()
        return self._draft

    def placed(self) -> "tuple[Body, editing.Node] | None":
        """Its function and its handle there, if it is in one."""
        body: Any = self.scope
        return (body, self.handle) if self.handle and body.function.contains(self.handle) else None

    def container(self) -> "Container | None":
        scope: Any = self.scope
        return None if self.handle else scope

    @contextlib.contextmanager
    def _editing(self) -> "Iterator[tuple[Body, editing.Node]]":
        if not self.scope:
            raise ValueError(f"'{self.get_name()}' is in no tree")
        tree = self.scope.tree
        with tree.forest.edit():
            if not (place := self.placed()):
                why = "has been erased" if self.handle else "gets its arguments and targets from its container"
                raise ValueError(f"'{self.get_name()}' {why}")
            yield place
            tree.forest.changed(tree)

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
        return self._neighbour(False)

    def get_next(self) -> "Node | None":
        return self._neighbour(True)

    def _neighbour(self, forward: bool) -> "Node | None":
        if place := self.placed():
            handle = place[1].next if forward else place[1].previous
            return place[0].node(handle) if handle else None
        return container.neighbour(self, forward) if (container := self.container()) else None

    def get_targets(self) -> list[ScopedValue]:
        if container := self.container():
            return container.caller.get_targets()
        return [*map(read, self.handle.targets)] if self.handle else list(self.draft.targets)

    def get_args(self) -> list[ScopedValue]:
        if container := self.container():
            return container.caller.get_args()
        return [read(text) for key, text in self.handle.operands if key is None] if self.handle else [*self.draft.args]

    def get_kwargs(self) -> dict[str, ScopedValue]:
        """The key of `**rest` is "**rest"."""
        if not self.handle:
            return dict(self.draft.kwargs)
        return {key or f"**{text}": read(text) for key, text in self.handle.operands if key is not None}

    def get_normalized_args(self) -> dict[str, Any]:
        """The arguments by the names of the parameters that take them."""
        callee, args, kwargs = self.get_instance(), self.get_args(), self.get_kwargs()
        if self.type in (NodeType.CallCell, NodeType.Tree, NodeType.CellContainer) and callable(callee):
            callee = getattr(callee, framework_of(type(callee)).entry)
        elif (method := getattr(self.nested, "method", None)) and method.layer is not None:
            callee = method.function.__get__(method.layer)
        if not callable(callee) or any(str(each).startswith("*") for each in (*args, *kwargs)):
            raise ValueError(f"the parameters that take the arguments of '{self.get_name()}' are not known")
        return dict(inspect.signature(callee).bind_partial(*args, **kwargs).arguments)

    def _edges(self, forward: bool) -> Edges:
        if place := self.placed():
            body, handle = place
            lists = body.function.users(handle) if forward else body.function.providers(handle)
            return [[(body.node(edge.node), edge.index) for edge in edges] for edges in lists]
        neighbour = self._neighbour(forward)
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
        """Keyword arguments count after the positional ones."""
        require("arg", arg, ScopedValue, str)
        count, keywords = len(self.get_args()), list(self.get_kwargs())
        self._require_index("argument", index, count + len(keywords))
        if self.scope:
            with self._editing() as (body, handle):
                is_default = self.type is NodeType.Input
                body.function.set_argument(handle, index, spell(arg, body.hold_default if is_default else body.hold))
                body.method.new_defaults.update(handle.targets if is_default else ())
        elif index < count:
            self.draft.args[index] = named(arg)
        else:
            self.draft.kwargs[keywords[index - count]] = named(arg)

    def set_arg_by_node(self, arg_idx: int, src_node: "Node", out_idx: int | None = None) -> None:
        require("src_node", src_node, Node)
        if (src_node.scope and not src_node.get_symbol_tree()) or (self.scope and src_node.scope is not self.scope):
            raise ValueError(f"'{src_node.get_name()}' is not in the function of '{self.get_name()}'")
        targets = src_node.get_targets()
        if out_idx is None and len(targets) != 1:
            raise ValueError(f"'{src_node.get_name()}' has {len(targets)} targets, so 'out_idx' is needed")
        src_node._require_index("target", out_idx := 0 if out_idx is None else out_idx, len(targets))
        self.set_arg(arg_idx, targets[out_idx])

    def set_kwarg(self, key: str, arg: Value) -> None:
        """Adds the keyword if the call does not have it."""
        require("key", key, str)
        self.append_kwarg({key: arg})

    def append_kwarg(self, kwarg: Mapping[str, Value]) -> None:
        require("kwarg", kwarg, dict)
        for key, arg in kwarg.items():
            require("key", key, str)
            require("arg", arg, ScopedValue, str)
            editing.check_name(key)
        if not self.scope and self.type not in (NodeType.Input, NodeType.MathOps, NodeType.Python):
            self.draft.kwargs |= {key: named(arg) for key, arg in kwarg.items()}
            return
        with self._editing() as (body, handle):
            if not handle.is_call:
                raise ValueError(f"'{self.get_name()}' is not a call")
            for key, text in [(key, editing.operand(spell(arg, body.hold))) for key, arg in kwarg.items()]:
                body.function.set_keyword(handle, key, text)

    def set_target(self, index: int, target: Value) -> None:
        """Its readers are not renamed."""
        require("target", target, ScopedValue, str)
        self._require_index("target", index, len(self.get_targets()))
        if not self.scope:
            self.draft.targets[index] = named(target)
            return
        with self._editing() as (body, handle):
            body.function.set_target(handle, index, str(target))

    def set_func_name(self, callee: Value) -> None:
        """Makes a call in a tree call something else."""
        require("callee", callee, ScopedValue, str)
        with self._editing() as (body, handle):
            body.function.retarget(handle, spell(callee, body.hold))
            self.type, self.instance, self.nested, self._attributes = NodeType.Python, None, None, None
            body.adopt_edited(self, handle)

    def _require_index(self, what: str, index: int, count: int) -> None:
        require("index", index, int)
        if not 0 <= index < count:
            raise ValueError(f"'{self.get_name()}' has no {what} {index}")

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
