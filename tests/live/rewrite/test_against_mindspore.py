"""graft.rewrite shows and does what mindspore.rewrite does."""

import mindspore as ms
import numpy as np
import pytest
from graft import rewrite as ours
from mindspore import nn, ops
from mindspore import rewrite as upstream


class Block(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc = nn.Dense(4, 4)
        self.relu = nn.ReLU()

    def construct(self, x):
        return self.relu(self.fc(x))


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc1 = nn.Dense(4, 4)
        self.relu = nn.ReLU()
        self.block = Block()
        self.neg = ops.Neg()
        self.act = nn.LeakyReLU()
        self.stack = nn.SequentialCell(nn.Dense(4, 4), nn.Tanh())
        self.layers = nn.CellList([nn.Sigmoid(), nn.Softsign()])
        self.flag = True

    def construct(self, x):
        x = self.relu(self.fc1(x))
        y = self.block(x)
        z = x + y
        z = self.neg(z)
        z = self.act(z)
        k = 2
        w = z
        w = self.stack(w)
        for layer in self.layers:
            w = layer(w)
        if self.flag:  # noqa: SIM108
            w = w * k
        else:
            w = w - k
        return w


X = ms.Tensor(np.linspace(-6, 6, 8, dtype=np.float32).reshape(2, 4))


def fresh():
    ms.set_seed(1)
    net = Net()
    for index, parameter in enumerate(net.get_parameters()):
        parameter.set_data(ms.Tensor(np.random.default_rng(index).normal(0, 0.5, parameter.shape), ms.float32))
    return net


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def test_names_and_types():
    seen = [
        [(n.get_name(), n.get_node_type().name) for n in api.SymbolTree.create(fresh()).nodes(True)]
        for api in (ours, upstream)
    ]
    assert seen[0] == seen[1]


@pytest.mark.parametrize("name", ["fc1", "relu", "block", "binop_add", "neg", "act", "name_assign"])
def test_arguments_and_edges(name):
    def facts(api):
        node = api.SymbolTree.create(fresh()).get_node(name)
        edges = [[each.get_name() for each in nodes] for nodes in (node.get_inputs(), node.get_users())]
        return [*map(str, node.get_args())], [*map(str, node.get_targets())], edges

    assert facts(ours) == facts(upstream)


def insert(api, tree):
    name = api.ScopedValue.create_naming_value("fc1_var")
    tree.insert(tree.after("fc1"), api.Node.create_call_cell(nn.Tanh(), [name], [name], name="squash"))


def erase(api, tree):
    tree.erase("neg")


def replace(api, tree):
    tree = tree.get_node("block").get_sub_tree()
    old = tree.get_node("relu")
    tree.replace(old, [api.Node.create_call_cell(nn.Tanh(), old.get_targets(), old.get_args())])


def rewire(api, tree):
    tree.get_node("binop_add").set_arg_by_node(1, tree.get_node("fc1"))


def container(api, tree):
    tree.erase(tree.get_node("Tanh"))


def flatten(api, tree):
    tree.flatten_static_if_control_flow()
    tree.erase("neg")
    assert not tree.get_node("if_node")


def function(api, tree):
    z = api.ScopedValue.create_name_values(["z"])
    tree.insert(tree.after("neg"), api.Node.create_call_function(ops.sin, z, z))


def retarget(api, tree):
    tree.get_node("act").get_handler().set_func_name(api.ScopedValue.create_naming_value("relu", "self"))


def output(api, tree):
    tree.set_output(0, "y")


def pattern(api, tree):
    class Swap(api.Replacement):
        def build(self, pattern, is_chain_pattern, matched):
            first, last = matched.values()
            return [api.Node.create_call_cell(nn.Softsign(), last.get_targets(), first.get_args())]

    assert api.PatternEngine([nn.Dense, nn.ReLU], Swap()).apply(tree)


@pytest.mark.parametrize(
    "edit", [insert, erase, replace, rewire, container, flatten, function, retarget, output, pattern]
)
def test_edits_give_the_same_network(edit):
    results = []
    for api in (ours, upstream):
        tree = api.SymbolTree.create(fresh())
        edit(api, tree)
        results.append(tree.get_network()(X).asnumpy())
    np.testing.assert_allclose(*results, rtol=1e-6)
    assert not np.allclose(results[0], fresh()(X).asnumpy())


@pytest.mark.parametrize("api", [ours, upstream])
def test_exception_types(api):
    tree = api.SymbolTree.create(fresh())
    node = api.Node.create_call_cell(nn.Tanh(), ["x"], api.ScopedValue.create_name_values(["x"]))
    with pytest.raises(RuntimeError):
        tree.insert(tree.before("input_x"), node)
    with pytest.raises(ValueError):
        tree.get_node("block").get_sub_tree().insert(tree.after("relu"), node)
    tree.insert(tree.after("relu"), node)
    with pytest.raises(ValueError):
        tree.insert(tree.after("relu"), node)
    with pytest.raises(TypeError):
        tree.get_node("relu").get_sub_tree()
    with pytest.raises(TypeError):
        api.SymbolTree.create(3)


class InPlace(nn.Cell):
    def construct(self, x):
        y = ops.Abs()(x)
        negate = ops.Neg()
        return negate(y)


def test_primitives_built_in_place():
    def facts(api):
        nodes = api.SymbolTree.create(InPlace()).nodes()
        return [
            (each.get_name(), each.get_instance_type())
            for each in nodes
            if each.get_node_type() is api.NodeType.CallPrimitive
        ]

    assert facts(ours) == facts(upstream) != []


def test_an_edited_network_compiles():
    tree = ours.SymbolTree.create(fresh())
    insert(ours, tree)
    expected = tree.get_network()(X).asnumpy()
    ms.set_context(mode=ms.GRAPH_MODE)
    try:
        np.testing.assert_allclose(tree.get_network()(X).asnumpy(), expected, rtol=1e-5)
    finally:
        ms.set_context(mode=ms.PYNATIVE_MODE)


@pytest.mark.parametrize("name", ["fc1", "relu", "block", "binop_add", "neg", "act"])
def test_other_accessors(name):
    def facts(api):
        node = api.SymbolTree.create(fresh()).get_node(name)
        providers = {index: (each.get_name(), at) for index, (each, at) in node.get_arg_providers().items()}
        users = [(each.get_name(), at) for each, at in node.get_target_users(0)]
        neighbours = node.get_handler().get_prev().get_name(), node.get_handler().get_next().get_name()
        return providers, users, neighbours, node.get_kwargs(), node.get_instance_type(), node.get_attribute("alpha")

    assert facts(ours) == facts(upstream)


def test_the_table(capsys):
    def rows(api):
        api.SymbolTree.create(fresh().block).print_node_tabulate()
        lines = capsys.readouterr().out.splitlines()
        return [line.split() for line in lines if line.startswith(("node type", "NodeType"))]

    assert rows(ours) == rows(upstream) != []


def test_a_layer_of_the_other_framework_is_refused():
    import torch

    tree = ours.SymbolTree.create(fresh())
    with pytest.raises(TypeError, match="no layer of mindspore"):
        tree.insert(tree.after("relu"), ours.Node.create_call_cell(torch.nn.ReLU(), ["x"]))


def test_a_network_that_is_itself_a_container():
    tree = ours.SymbolTree.create(nn.SequentialCell(nn.ReLU(), nn.Tanh()))
    tree.erase("ReLU")
    assert (tree.get_network()(X) == nn.Tanh()(X)).all()
