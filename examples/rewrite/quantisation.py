"""Fuses each convolution with its batch norm, then wraps it so that its output is rounded to a grid."""
# mypy: allow-subclassing-any

from collections import OrderedDict

import torch
import torchvision
from graft.rewrite import Node, PatternEngine, PatternNode, Replacement, SymbolTree
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval


class Quantised(nn.Module):
    def __init__(self, layer: nn.Module, step: float = 2**-10) -> None:
        super().__init__()
        self.layer, self.step = layer, step

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.fake_quantize_per_tensor_affine(self.layer(x), self.step, 0, -(2**15), 2**15 - 1)


class Fuse(Replacement):
    def build(self, pattern: PatternNode, is_chain_pattern: bool, matched: OrderedDict[str, Node]) -> list[Node]:
        conv, norm = matched.values()
        fused = fuse_conv_bn_eval(conv.get_instance(), norm.get_instance())
        return [Node.create_call_cell(fused, norm.get_targets(), conv.get_args())]


class Wrap(Replacement):
    def build(self, pattern: PatternNode, is_chain_pattern: bool, matched: OrderedDict[str, Node]) -> list[Node]:
        (conv,) = matched.values()
        return [Node.create_call_cell(Quantised(conv.get_instance()), conv.get_targets(), conv.get_args())]


net = torchvision.models.resnet18().eval()
tree = SymbolTree.create(net)
PatternEngine([nn.Conv2d, nn.BatchNorm2d], Fuse()).apply(tree)
PatternEngine([nn.Conv2d], Wrap()).apply(tree)
layers = [node.get_instance_type() for node in tree.nodes(all_nodes=True)]
print(layers.count(Quantised), "quantised layers")

x = torch.randn(1, 3, 32, 32)
assert (layers.count(Quantised), layers.count(nn.BatchNorm2d)) == (20, 0)
torch.testing.assert_close(tree.get_network()(x), net(x), atol=0.02, rtol=0)
