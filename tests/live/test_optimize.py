"""Source rules on live networks."""

import functools
import inspect

import graft
import mindspore
import pytest
import torch
from networks import assert_agree, randomised
from torch import nn
from torch import sigmoid as squash

X = torch.randn(2, 4, 3, 3)


def swish(x):
    return x * squash(x)


class Gate(nn.Module):
    def __init__(self, gate):
        super().__init__()
        self.gate = gate

    def forward(self, x):
        return self.gated(x)

    def gated(self, x):
        return x * self.gate(x)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(4, 4, 1), nn.BatchNorm2d(4))
        self.gates = nn.Sequential(*map(Gate, [nn.Sigmoid(), nn.Tanh(), torch.sigmoid, nn.Sigmoid()]))
        self.gates[3].gate.register_forward_hook(lambda _, __, y: y + 1)

    def forward(self, x):
        return swish(self.gates(self.stem(x)))


def test_each_instance_is_matched_as_it_is():
    old = randomised(Net())
    new, report = graft.optimize(old, rules=["torch"], report=True)
    assert_agree(new(X).detach(), old(X).detach())
    assert [each[:2] for each in report.rewrites] == [
        ("torch.conv_bn", ("stem.0", "stem.1")),
        *(("torch.silu", (path,)) for path in ("", "gates.0", "gates.2")),
    ]
    assert report.rewrites[1][2:] == (__file__, inspect.getsourcelines(swish)[1] + 1)
    assert "silu" in inspect.getsource(new.gates[0].gated) and type(new.gates[1]) is Gate


CHANGES = """
1 | self.other = nn.Tanh()
1 | self.look()
0 | self.swap()
0 | setattr(self, "gate", nn.Tanh())
0 | self.add_module("gate", nn.Tanh())
0 | self._modules["gate"] = nn.Tanh()
0 | self.gate.register_forward_hook(lambda layer, given, y: -y)
0 | self.gate.forward = torch.tanh
0 | self.rebind()
""".strip().splitlines()

CHANGING = """
act = torch.sigmoid
class Case(nn.Module):
    def __init__(self):
        super().__init__()
        self.gate = nn.Sigmoid()
    def look(self): return self.gate
    def swap(self): self.gate = nn.Tanh()
    def rebind(self):
        global act
        act = torch.tanh
    def forward(self, x):
        {}
        return x * {}(x)
"""


@pytest.mark.parametrize("rules", ["torch", "torch.silu"])
@pytest.mark.parametrize("case", CHANGES)
def test_what_the_running_network_changes_is_not_known(case, rules, tmp_path):
    count, statement = case.split(" | ")
    path = tmp_path / "case.py"
    path.write_text(CHANGING.format(statement, "act" if "rebind" in statement else "self.gate"))

    def make():
        exec(compile(path.read_text(), path, "exec"), scope := {"torch": torch, "nn": nn})
        return scope["Case"]()

    new, report = graft.optimize(make(), rules=rules, report=True)
    assert len(report.rewrites) == int(count)
    assert_agree(new(X), make()(X))


class Private(nn.Module):
    def __init__(self, own, other):
        super().__init__()
        self.__gate = own
        self.add_module("__gate", other)

    def forward(self, x):
        return x * self.__gate(x)


def test_a_private_name_is_the_one_of_its_class():
    old = nn.Sequential(Private(nn.Sigmoid(), nn.Tanh()), Private(nn.Tanh(), nn.Sigmoid()))
    new, report = graft.optimize(old, report=True)
    assert [each.layers for each in report.rewrites] == [("0",)]
    assert_agree(new(X), old(X))


def hidden(function):
    return functools.wraps(function)(lambda x, held=(function,): held[0](x))


@functools.cache
def cached_swish(x):
    return x * squash(x)


@hidden
def hidden_swish(x):
    return x * squash(x)


class Wrapped(nn.Module):
    def forward(self, x):
        return cached_swish(x) + hidden_swish(x) + swish(x)


def test_a_function_whose_decorator_cannot_be_kept_is_left():
    new, report = graft.optimize(Wrapped(), report=True)
    assert len(report.rewrites) == 1 and ["its decorator" in each.reason for each in report.refusals] == [True] * 2
    assert_agree(new(X), Wrapped()(X))


class Cell(mindspore.nn.Cell):
    def __init__(self, gate):
        super().__init__()
        self.gate = gate

    def construct(self, x):
        return x * self.gate(x)


@pytest.mark.parametrize("gate", [mindspore.nn.Sigmoid(), mindspore.ops.Sigmoid(), mindspore.ops.sigmoid])
def test_mindspore(gate):
    old, x = Cell(gate), mindspore.Tensor(X.numpy())
    new, report = graft.optimize(old, report=True)
    assert report.count("mindspore.silu") == 1
    assert_agree(new(x), old(x))


def test_a_rule_file(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(RULE_FILE)
    old = Gate(nn.Tanh())
    new, report = graft.optimize(old, rules=[path], report=True)
    assert report.count("mine.shrink") == 1
    assert_agree(new(X), old(X))


RULE_FILE = """
import torch
import torch.nn.functional as F
from graft.rules import rule

@rule
def shrink(x: torch.Tensor):
    return x * torch.tanh(x)

@shrink.replacement
def _(x):
    return x * (x - F.tanhshrink(x))
"""


@pytest.mark.parametrize(
    ("rule", "error", "message"),
    [
        ("torch.nothing", ValueError, "no rule or pack is called 'torch.nothing'"),
        ("mindspore.conv_bn", ValueError, "does not apply to a torch network"),
        ("missing.py", FileNotFoundError, "missing.py"),
        (3, TypeError, "a rule must be a name"),
    ],
)
def test_bad_rules(rule, error, message):
    with pytest.raises(error, match=message):
        graft.optimize(Net(), rules=[rule])
