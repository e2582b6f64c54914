"""Gives a network a new parameter, `gain`, and passes it down to scale each activation."""
# mypy: allow-subclassing-any

import torch
from graft.rewrite import Node, NodeType, ScopedValue, SymbolTree
from torch import nn


class Inner(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.act = nn.ReLU()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + torch.neg(self.act(x))


class Outer(nn.Module):
    def __init__(self, inner: nn.Module) -> None:
        super().__init__()
        self.inner = inner

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return 1 + torch.abs(self.inner(x))


def thread(tree: SymbolTree) -> None:
    gain = ScopedValue.create_naming_value("gain")
    tree.insert(tree.after(tree.get_inputs()[-1]), Node.create_input("gain", ScopedValue.create_variable_value(1.0)))
    for node in tree.nodes():
        if node.get_node_type() is NodeType.Tree:
            node.append_kwarg({"gain": gain})
            thread(node.get_sub_tree())
        elif node.get_instance_type() is nn.ReLU:
            tree.insert(tree.after(node), Node.create_math_ops("*", node.get_targets(), [*node.get_targets(), gain]))


net = Outer(Outer(Inner()))
top = SymbolTree.create(net)
thread(top)
print(top.get_code())

x = torch.randn(5)
assert torch.equal(top.get_network()(x), net(x))
torch.testing.assert_close(top.get_network()(x, gain=3.0), 2 + (x - 3 * x.relu()).abs())
