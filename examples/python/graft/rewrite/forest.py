"""What the trees of one network share."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from graft._framework import is_primitive
from graft._network import Network
from graft.rewrite.objects import Built
from graft.rewrite.values import NodeType

if TYPE_CHECKING:
    from graft.rewrite.containers import Container
    from graft.rewrite.tree import SymbolTree


class Forest:
    def __init__(self, network: Network, leaves: tuple[type, ...], descend: bool) -> None:
        self.network = network
        self.lock = threading.RLock()
        #: Both by `id` of their layers.
        self.trees: dict[int, SymbolTree] = {}
        self.containers: dict[int, Container] = {}
        #: The `id` of each container that some code loops over or indexes.
        self.taken_apart: set[int] = set()
        self._leaves = leaves
        self._descend = descend
        self._undo: list[Callable[[], object]] | None = None
        self._edited: dict[SymbolTree, None] = {}

    def is_own(self, definition: Any) -> bool:
        """Whether a function is the user's, and not the framework's or Python's."""
        package = str(definition.__module__).partition(".")[0]
        return package not in sys.stdlib_module_names and (
            self._descend or not self.network.framework.is_library(definition)
        )

    def type_of(self, value: Any, is_sub_net: bool | None = None) -> NodeType:
        framework = self.network.framework
        if type(value) in (list, tuple):
            return NodeType.CellContainer if value and all(map(framework.is_layer, value)) else NodeType.Unknown
        if not framework.is_layer(value):
            cls = value.cls if isinstance(value, Built) else type(value)
            return NodeType.CallPrimitive if is_primitive(cls) else NodeType.Unknown
        if is_sub_net is False or isinstance(value, self._leaves):
            return NodeType.CallCell
        if framework.is_sequential(value) or framework.is_list(value):
            return NodeType.CellContainer
        if not (self._descend or is_sub_net) and framework.is_library(type(value)):
            return NodeType.CallCell
        method = self.network.instance(value).method()
        has_tree = method and (is_sub_net or self.is_own(method.function)) and not method.obstacle()
        return NodeType.Tree if has_tree else NodeType.CallCell

    @contextlib.contextmanager
    def edit(self) -> Iterator[None]:
        """Every edit is made within this. One that fails is undone, and observers hear of one when it is over."""
        with self.lock:
            if self._undo is not None:
                yield
                return
            self._undo = []
            try:
                yield
            except BaseException:
                for step in reversed(self._undo):
                    step()
                raise
            finally:
                self._undo, edited, self._edited = None, self._edited, {}
            for tree in edited:
                for observer in [each for above in tree.lineage() for each in above.observers]:
                    observer(tree)

    def on_failure(self, step: Callable[[], object]) -> None:
        assert self._undo is not None
        self._undo.append(step)

    def changed(self, tree: "SymbolTree") -> None:
        """Nothing that was done up to here is undone."""
        assert self._undo is not None
        self._undo.clear()
        self._edited[tree] = None
        for each in tree.lineage():
            each.modified = True
