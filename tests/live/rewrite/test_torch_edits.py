import copy
import runpy
from pathlib import Path

import pytest
import torch
from graft.rewrite import Node, NodeType, PatternEngine, Replacement, ScopedValue, SymbolTree
from torch import nn

X = torch.linspace(-2, 2, 8).reshape(2, 4)


def double(x):
    return x * 2


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(4)
        self.relu = nn.ReLU()
        self.stack = nn.Sequential(nn.Tanh(), nn.Linear(4, 4))

    def shift(self, x):
        return x + 1

    def forward(self, x):
        out = self.norm(x)
        out += x
        out = self.relu(out)
        return self.stack(double(self.shift(out)))


class Drop(Replacement):
    def build(self, pattern, is_chain_pattern, matched):
        nodes = list(matched.values())
        return [Node.create_call_cell(nn.ReLU(), nodes[-1].get_targets(), nodes[0].get_args())]


def test_a_chain_does_not_match_across_an_update():
    assert not PatternEngine([nn.LayerNorm, nn.ReLU], Drop()).apply(SymbolTree.create(Net()))


def test_a_replacement_that_matches_its_pattern_ends():
    assert PatternEngine([nn.ReLU], Drop()).apply(SymbolTree.create(Net()))


def test_helpers_are_scopes_and_the_original_stays():
    net = Net()
    before = net(X)
    tree = SymbolTree.create(net)
    heard = []
    tree.add_observer(heard.append)
    tree.get_node("binop_add").set_arg(1, ScopedValue.create_variable_value(3))
    tree.get_node("binop_mult").set_arg(1, "5")
    assert heard == [tree, tree]
    assert torch.equal(tree.get_network()(X), net.stack((torch.relu(net.norm(X) + X) + 3) * 5))
    assert torch.equal(net(X), before)


def test_a_container_keeps_its_keys():
    net = Net()
    tree = SymbolTree.create(net)
    tree.erase("Tanh")
    tree.insert(tree.after("Linear"), Node.create_call_cell(nn.Sigmoid(), []))
    new = tree.get_network()
    assert [type(each) for each in new.stack] == [nn.Linear, nn.Sigmoid]
    assert new.state_dict().keys() == net.state_dict().keys()


def test_objects_become_fields_and_functions_imports():
    net = Net()
    tree = SymbolTree.create(net)
    args = [ScopedValue.create_naming_value("x"), ScopedValue.create_variable_value(torch.ones(4))]
    tree.insert(tree.after("input_x"), Node.create_call_function(torch.maximum, ["x"], args))
    assert torch.equal(copy.deepcopy(tree.get_network())(X), net(X.clamp(min=1)))


def test_a_lost_definition_is_an_error():
    tree = SymbolTree.create(Net())
    node = tree.erase("norm")
    with pytest.raises(ValueError, match="'out' has no definition"):
        tree.get_code()
    with pytest.raises(ValueError, match="erased"):
        node.set_arg(0, "x")


def test_every_sub_tree_of_a_real_model():
    import torchvision

    net = torchvision.models.resnet18().eval()
    tree = SymbolTree.create(net)
    calls = [node for node in tree.nodes(True) if node.get_node_type() is NodeType.CallCell]
    for node in calls:
        owner = node.get_symbol_tree()
        owner.insert(owner.after(node), Node.create_call_cell(nn.Identity(), node.get_targets(), node.get_targets()))
    new, x = tree.get_network(), torch.randn(1, 3, 32, 32)
    assert sum(type(each) is nn.Identity for each in new.modules()) == len(calls) == 60
    assert torch.equal(new(x), net(x))


@pytest.mark.parametrize("name", ["mixed_precision", "quantisation", "threaded_parameter"])
def test_examples(name):
    """Each checks its own result."""
    runpy.run_path(str(Path(__file__).parents[3] / "examples" / "rewrite" / f"{name}.py"), run_name="__main__")
