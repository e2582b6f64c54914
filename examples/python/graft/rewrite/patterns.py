"""Patterns over the classes of layers, with replacements written in Python."""

from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Sequence
from types import NoneType

from graft.rewrite.closure import is_closed
from graft.rewrite.node import Node
from graft.rewrite.tree import SymbolTree
from graft.rewrite.values import NodeType, require, require_each

Match = OrderedDict[str, Node]
# Within PatternNode, `type` is a method.
Class = type


class PatternNode:
    def __init__(
        self, pattern_node_name: str, match_type: Class | None = None, inputs: Sequence["PatternNode"] | None = None
    ) -> None:
        require("pattern_node_name", pattern_node_name, str)
        require("match_type", match_type, Class, NoneType)
        self._name = pattern_node_name
        self._type = match_type
        self.set_inputs([] if inputs is None else inputs)

    @staticmethod
    def from_node(node: Node) -> "PatternNode":
        require("node", node, Node)
        return VarNode() if node.get_instance() is None else PatternNode(node.get_name(), node.get_instance_type())

    @staticmethod
    def create_pattern_from_node(node: Node) -> "PatternNode":
        pattern = PatternNode.from_node(node)
        if not isinstance(pattern, VarNode):
            pattern.set_inputs([PatternNode.create_pattern_from_node(each) for each in node.get_inputs()])
        return pattern

    @staticmethod
    def create_pattern_from_list(type_list: list[Class]) -> "PatternNode":
        require_each("type_list", type_list, type)
        if not type_list:
            raise ValueError("a chain needs at least one class")
        chain: list[PatternNode] = []
        for index, cls in enumerate(type_list):
            chain = [PatternNode(f"{index}-{cls}", cls, chain)]
        return chain[0]

    def add_input(self, node: "PatternNode") -> None:
        self.set_inputs([*self._inputs, node])

    def set_inputs(self, inputs: Sequence["PatternNode"]) -> None:
        require_each("inputs", inputs, PatternNode)
        self._inputs = list(inputs)

    def get_inputs(self) -> list["PatternNode"]:
        return self._inputs

    def match(self, node: Node) -> bool:
        require("node", node, Node)
        is_layer = node.get_node_type() in (NodeType.CallCell, NodeType.CallPrimitive, NodeType.Tree)
        return is_layer and node.get_instance_type() is self._type

    def name(self) -> str:
        return self._name

    def type(self) -> Class | None:
        return self._type


class VarNode(PatternNode):
    """Any node. It is no part of the match."""

    def __init__(self) -> None:
        super().__init__("placeholder")

    def match(self, node: Node) -> bool:
        return True


class Replacement(ABC):
    @abstractmethod
    def build(self, pattern: PatternNode, is_chain_pattern: bool, matched: Match) -> list[Node]:
        """The nodes that take the place of the match, in order; none to leave it."""

    def __call__(self, pattern: PatternNode, is_chain_pattern: bool, matched: Match) -> list[Node]:
        return self.build(pattern, is_chain_pattern, matched)


class PatternEngine:
    def __init__(self, pattern: PatternNode | list[type], replacement: Replacement | None = None) -> None:
        require("pattern", pattern, PatternNode, list)
        require("replacement", replacement, Replacement, NoneType)
        self._is_chain = isinstance(pattern, list)
        self._pattern = PatternNode.create_pattern_from_list(pattern) if isinstance(pattern, list) else pattern
        self._replacement = replacement

    def pattern(self) -> PatternNode:
        return self._pattern

    def apply(self, stree: SymbolTree) -> bool:
        """Tries each node that is there now once, in every scope and sub-tree, so it always ends."""
        require("stree", stree, SymbolTree)
        changed = False
        for root in stree.nodes(True):
            matched = Match()
            if (
                not self._replacement
                or not _match(self._pattern, root, matched)
                or not is_closed(root, {*matched.values()})
            ):
                continue
            # The replacement may change its dictionary, and even the tree.
            rest = [node for node in reversed(dict.fromkeys(matched.values())) if node is not root]
            if not (new_nodes := self._replacement(self._pattern, self._is_chain, matched)):
                continue
            with stree.forest.edit():
                if not all(node.get_symbol_tree() for node in rest):
                    raise RuntimeError(f"the replacement of '{root.get_name()}' has erased a node of its match")
                stree.replace(root, new_nodes)
                for node in rest:
                    stree.erase(node)
            changed = True
        return changed


def _match(pattern: PatternNode, node: Node, matched: Match) -> bool:
    if isinstance(pattern, VarNode):
        return True
    if not pattern.match(node):
        return False
    if wanted := pattern.get_inputs():
        inputs = node.get_inputs()
        if len(inputs) != len(wanted) or not all(_match(*pair, matched) for pair in zip(wanted, inputs, strict=True)):
            return False
    return matched.setdefault(pattern.name(), node) is node
