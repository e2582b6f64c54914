"""Edit a live network by hand, with the names of `mindspore.rewrite`, for MindSpore and PyTorch."""

from graft.rewrite.node import Node
from graft.rewrite.patterns import PatternEngine, PatternNode, Replacement, VarNode
from graft.rewrite.tree import SymbolTree
from graft.rewrite.values import NodeType, ScopedValue, ValueType

__all__ = [
    "Node",
    "NodeType",
    "PatternEngine",
    "PatternNode",
    "Replacement",
    "ScopedValue",
    "SymbolTree",
    "ValueType",
    "VarNode",
]
