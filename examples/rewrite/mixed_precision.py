"""Runs the linear layers in bfloat16: casts around each, then removes the pairs that cancel."""
# mypy: allow-subclassing-any

import copy
from collections import OrderedDict

import torch
from graft.rewrite import Node, PatternEngine, PatternNode, Replacement, SymbolTree
from torch import nn


class Lower(nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x.bfloat16()


class Raise(nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x.float()


class Net(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down, self.up, self.head = nn.Linear(8, 4), nn.Linear(4, 8), nn.Linear(8, 2)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.softmax(self.head(self.up(self.down(x)) + x), -1)


class Cancel(Replacement):
    def build(self, pattern: PatternNode, is_chain_pattern: bool, matched: OrderedDict[str, Node]) -> list[Node]:
        first, last = matched.values()
        return [Node.create_python(f"{last.get_targets()[0]} = {first.get_args()[0]}")]


net = Net()
tree = SymbolTree.create(net)
for node in tree.nodes():
    if node.get_instance_type() is nn.Linear:
        low = Node.create_call_cell(Lower(), [tree.unique_name("low")], node.get_args())
        layer = Node.create_call_cell(
            copy.deepcopy(node.get_instance()).bfloat16(), low.get_targets(), low.get_targets()
        )
        tree.replace(node, [low, layer, Node.create_call_cell(Raise(), node.get_targets(), low.get_targets())])
PatternEngine([Raise, Lower], Cancel()).apply(tree)
print(tree.get_code())

x = torch.randn(3, 8)
assert sum(node.get_instance_type() in (Lower, Raise) for node in tree.nodes()) == 4
torch.testing.assert_close(tree.get_network()(x), net(x), atol=0.03, rtol=0)
