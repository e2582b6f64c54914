"""The accessors and edits that mindspore.rewrite keeps private, and code that is easy to get wrong."""

import types

import pytest
import torch
from graft.rewrite import Node, NodeType, PatternEngine, PatternNode, Replacement, ScopedValue, SymbolTree, VarNode
from torch import nn
from written import network

X = torch.linspace(-2, 2, 8).reshape(2, 4)
name, value = ScopedValue.create_naming_value, ScopedValue.create_variable_value


@pytest.fixture
def tree_of(tmp_path):
    def make(lines, parameters="x", prelude="", **fields):
        fields = {"a": nn.Tanh(), "b": nn.Sigmoid()} | fields
        return SymbolTree.create(network(tmp_path, lines, parameters, prelude, **fields))

    return make


def result(tree, *more):
    return tree.get_network()(X.clone(), *more)


def test_places_and_text(tree_of):
    tree = tree_of("y = self.a(x) / if x.dim(): /  y = self.s(y) / return y", s=nn.Sequential(nn.ELU(), nn.ReLU()))
    elu, a, s = map(tree.get_node, ["ELU", "a", "s"])
    assert elu.get_full_name() == "Net.if_node.s.ELU" and elu.get_parent() is s
    assert (elu.get_prev(), elu.get_next()) == (None, tree.get_node("ReLU"))
    assert (a.get_prev().get_name(), a.get_next().get_source_code()) == ("input_x", "dim_var = x.dim()")
    assert tree.get_node("if_node").get_handler().nodes() == [s]
    assert a.get_normalized_args() == {"input": name("x")}
    assert elu.get_attribute("alpha") == 1.0 and elu.get_attributes()["cls"] is nn.ELU
    elu.set_attribute("alpha", 2)
    assert (elu.get_attribute("alpha"), elu.get_instance().alpha) == (2, 1.0)


def test_a_call_is_pointed_elsewhere(tree_of):
    tree = tree_of("y = self.a(x) / return self.b(y)", s=nn.Sequential(nn.ELU()))
    a, b = tree.get_node("a"), tree.get_node("b")
    assert a.get_attribute("cls") is nn.Tanh
    a.set_func_name(name("s", "self"))
    b.set_func_name(value(torch.abs))
    assert (a.get_node_type(), a.get_attribute("cls")) == (NodeType.CellContainer, nn.Sequential)
    assert (b.get_node_type(), b.get_instance()) == (NodeType.CallFunction, torch.abs)
    assert torch.equal(result(tree), nn.ELU()(X).abs())


def test_new_nodes_keep_the_precedence_of_their_arguments(tree_of):
    tree = tree_of("return x")
    tree.append_node(Node.create_call_method("clamp", ["x"], [name("x - 1")], {"min": value(-2)}))
    tree.append_node(Node.create_math_ops("-", ["x"], [name("x + 1")]))
    tree.append_node(Node.create_math_ops("**", ["k"], [value(-2), value(2)]))
    tree.append_node(Node.create_call_function(torch.relu, ["relu"], [name("x")]))
    assert tree.append_node(Node.create_python("x = self.a(relu)")).get_node_type() is NodeType.CallCell
    tree.set_output(0, "x * k")
    assert torch.equal(result(tree), (-((X - 1).clamp(min=-2) + 1)).relu().tanh() * 4)


def test_custom_codes_reach_helpers_and_not_the_module(tree_of):
    tree = tree_of("return half(x)", prelude="def half(x):\n    return x / 2\n")
    tree.add_custom_codes("import math\ndef relu(x):\n    return x + math.pi")
    tree.insert(tree.before("binop_div"), Node.create_python("x = relu(x)"))
    tree.insert(tree.before("binop_div"), Node.create_call_function(torch.relu, ["x"], [name("x - 3")]))
    assert torch.equal(result(tree), (X + torch.pi - 3).relu() / 2)
    assert "math" not in tree.get_origin_network().forward.__globals__


def test_defaults_follow_edits(tree_of):
    tree = tree_of("return x * k + j", "x, k=2, j=1")
    tree.get_node("input_k").set_arg(0, value(5))
    tree.erase("input_j")
    tree.append_node(Node.create_input("j", value(7)))
    assert torch.equal(result(tree), X * 5 + 7)


def test_saving(tree_of, tmp_path):
    tree = tree_of("return x  # größe")
    tree.set_saved_file_name(str(tmp_path / "saved"))
    tree.save_network_to_file()
    assert (tmp_path / "saved.py").read_text("utf-8") == tree.get_code() and "größe" in tree.get_code()


@pytest.mark.parametrize(
    "lines",
    [
        "y = z = self.a(x) / return y + z",
        "y, = self.a(x[:1]) / return y",
        "(y, *_), z = self.a(x) / return y + z",
        "p, q = [x], {} / return self.a(*p, **q, **{})",
        "return self.a(x).sum()if x.dim()else x",
        "return[self.a(x)]and[self.a(x)][0]",
    ],
)
def test_a_call_can_be_made_again_from_its_parts(tree_of, lines):
    tree = tree_of(lines)
    for node in tree.nodes():
        if node.get_instance_type() is nn.Tanh:
            tree.replace(
                node, [Node.create_call_cell(nn.Tanh(), node.get_targets(), node.get_args(), node.get_kwargs())]
            )
        elif node.get_node_type() is not NodeType.Input:
            tree.insert(tree.after(node), Node.create_python("pass"))
    assert torch.equal(result(tree), tree.get_origin_network()(X))


def test_a_recursive_helper_is_edited_at_every_depth(tree_of):
    tree = tree_of("return up(x, 3)", prelude="def up(x, n):\n    if n:\n        x = up(x, n - 1)\n    return x + 1\n")
    tree.get_node("binop_add").set_arg(1, "10")
    assert torch.equal(result(tree), X + 10 + 10 + 10 + 10)


def test_a_helper_whose_decorator_cannot_be_kept_is_no_scope(tree_of):
    tree = tree_of("return cached(x)", prelude="import functools\n@functools.cache\ndef cached(x):\n    return x + 1\n")
    assert tree.get_node("cached").nodes() == []


def test_a_layer_that_is_not_copied_has_nothing_to_edit(tree_of):
    prelude = "loose = nn.Sequential(nn.ReLU())\n"
    tree = tree_of("return loose(self.box.s(x))", prelude=prelude, box=types.SimpleNamespace(s=nn.Sequential(nn.ELU())))
    assert [tree.get_node(each).get_node_type() for each in ("loose", "s")] == [NodeType.CallCell] * 2


def test_an_edited_list_is_numbered_anew(tree_of):
    layers = nn.ModuleList([nn.Tanh(), nn.ELU(), None, nn.ReLU()])
    tree = tree_of("for each in self.all: /  x = each(x) if each else x / return self.all[2](x - 1)", all=layers)
    tree.erase("Tanh")
    assert torch.equal(result(tree), (nn.ELU()(X).relu() - 1).relu())


def test_a_container_that_two_layers_hold_gets_the_edits_of_both(tree_of, tmp_path):
    shared = nn.Sequential(nn.Tanh(), nn.ELU(), nn.ReLU())
    tree = tree_of("return self.inner(self.s(x))", s=shared, inner=network(tmp_path, "return self.s(x)", s=shared))
    tree.erase("Tanh")
    tree.erase(tree.get_node("inner").get_sub_tree().get_node("s").nodes()[-1])
    assert torch.equal(result(tree), nn.ELU()(nn.ELU()(X)))


def test_only_constants_decide_branches(tree_of):
    lines = "if self.off: /  x = -x / try: self.seen = True / finally: pass / if self.seen: /  x = x + 1"
    tree = tree_of(f"{lines} / if self.training: /  x = x * 2 / return x", off=False, seen=False)
    tree.flatten_static_if_control_flow()
    assert "self.off" not in tree.get_code()
    assert torch.equal(tree.get_network().eval()(X), X + 1)


class Fuse(Replacement):
    def build(self, pattern, is_chain_pattern, matched):
        first, last = matched.values()
        both = nn.Sequential(first.get_instance(), last.get_instance())
        return [Node.create_call_cell(both, last.get_targets(), first.get_args())]


CHAINS = """
1 | return self.b(self.a(x))
1 | y = self.a(x) / z = torch.cos(x) + x.sin() / return self.b(y) + z
1 | return self.s(x)
0 | return self.b(self.a(x).T)
0 | y = self.a(x[:1]) / return self.b(*y)
0 | y = self.a(x) / return self.b(y) + y
0 | y = self.a(x.T) / x = -x / return self.b(y) + x.T
0 | z = x / y = self.a(x) / w = z.add_(1) / return self.b(y)
0 | y = self.a(x) / w = F.relu(x, True) / return self.b(y)
0 | y = self.a(x) / w = torch.neg(x, out=x) / return self.b(y)
0 | y = self.a(x) / w = self.clamp(x) / return self.b(y)
0 | y = self.a(x) / if x.dim(): /  x = -x /  return self.b(y)
0 | for each in self.all: /  x = x + each(x) / return x
0 | for each in self.s: /  x = x + each(x) / return x
0 | return self.s(x) + self.s[0](x)
""".strip().splitlines()


@pytest.mark.parametrize("case", CHAINS)
def test_a_chain_matches_only_where_fusing_keeps_the_result(tree_of, case):
    fires, lines = case.split(" | ")
    pair = [nn.Tanh(), nn.Sigmoid()]
    tree = tree_of(lines, s=nn.Sequential(*pair), all=nn.ModuleList(pair), clamp=nn.Sequential(nn.ReLU(inplace=True)))
    assert PatternEngine([nn.Tanh, nn.Sigmoid], Fuse()).apply(tree) == int(fires)
    assert torch.equal(result(tree), tree.get_origin_network()(X.clone()))


class Residual(nn.Sequential):
    def forward(self, x):
        for each in self:
            x = x + each(x)
        return x


@pytest.mark.parametrize("container", [nn.Sequential, Residual])
def test_a_network_that_is_itself_a_container(container):
    tree = SymbolTree.create(container(nn.ReLU(), nn.Tanh(), nn.Sigmoid()))
    tree.erase("ReLU")
    assert PatternEngine([nn.Tanh, nn.Sigmoid], Fuse()).apply(tree) == (container is nn.Sequential)
    assert torch.equal(result(tree), container(nn.Tanh(), nn.Sigmoid())(X))


def test_a_pattern_with_two_inputs(tree_of):
    class First(Replacement):
        def build(self, pattern, is_chain_pattern, matched):
            arguments = [matched["a"].get_args()[0], matched["both"].get_args()[1]]
            return [Node.create_math_ops("-", matched["both"].get_targets(), arguments)]

    tree = tree_of("y = x * 3 / return self.both(self.a(x), y)", both=nn.MSELoss())
    assert PatternEngine(PatternNode("both", nn.MSELoss, [PatternNode("a", nn.Tanh), VarNode()]), First()).apply(tree)
    assert torch.equal(result(tree), X - X * 3)


@pytest.mark.parametrize("count", [10_000, pytest.param(100_000, marks=pytest.mark.full)])
def test_every_statement_of_a_very_large_function_is_edited(tree_of, count):
    tree = tree_of([*["x = self.step(x)"] * count, "return x"], step=nn.Identity())
    for node in tree.nodes():
        if node.get_node_type() is NodeType.CallCell:
            tree.replace(node, [Node.create_math_ops("+", node.get_targets(), [*node.get_args(), value(1)])])
    assert tree.get_node("return").get_inputs()[0].get_name() == f"binop_add_{count - 1}"
    assert tree.get_network()(0) == count
