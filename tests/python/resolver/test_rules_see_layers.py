"""What the resolver knows lets a rule fire, and the program behaves as before whether or not it did."""

import pytest
from behaviour import behaviour
from harness import graft_opt

NETWORK = """
from collections import OrderedDict
import torch
from torch import nn
def make():
    return nn.Sigmoid()
def swap(layers):
    layers[0] = nn.Tanh()
class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.act = nn.Sigmoid()
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        {init}
    def forward(self, x):
        {body}
def f(x):
    return Net()(x)
"""
LIST = "self.s = nn.ModuleList([nn.Sigmoid(), nn.Tanh()])"
RMS = "return x * torch.rsqrt(x.pow(self.n).mean(-1, keepdim=True) + 1e-6)"


@pytest.mark.parametrize(
    ("init", "body", "fires"),
    [
        ("pass", "return x * nn.Sigmoid()(x)", True),
        ("pass", "act = nn.Sigmoid(); return x * act(x)", True),
        ("pass", "act = make(); return x * act(x)", True),
        ("pass", "act = nn.Sigmoid(); act.forward = torch.tanh; return x * act(x)", False),
        ("pass", "act = nn.Sigmoid(); act.register_forward_hook(lambda *a: t(2)); return x * act(x)", False),
        ("pass", "s = nn.Sequential(nn.Sigmoid()); swap(s); return x * s[0](x)", False),
        ("self.a = self.b = nn.Sigmoid(); self.b.forward = torch.tanh", "return x * self.a(x)", False),
        ("self.act = make()", "return x * self.act(x)", True),
        ("self.block = Block()", "return x * self.block.act(x)", True),
        ("self.block = Block(); self.block.act = nn.Tanh()", "return x * self.block.act(x)", False),
        (LIST, "return x * self.s[0](x)", True),
        (LIST, "return x * self.s[-2](x)", True),
        (LIST, "return x * self.s[1](x)", False),
        (LIST, "return x * self.s[2](x)", False),
        (LIST + "; swap(self.s)", "return x * self.s[0](x)", False),
        (LIST + "; self.s.insert(0, nn.Tanh())", "return x * self.s[0](x)", False),
        (LIST + "; swap(getattr(self, 's'))", "return x * self.s[0](x)", False),
        (LIST + "; swap(self.get_submodule('s'))", "return x * self.s[0](x)", False),
        (LIST + "; swap(self.s.float())", "return x * self.s[0](x)", False),
        ("self.s = nn.ModuleDict({'a': nn.Sigmoid()})", "return x * self.s['a'](x)", True),
        ("self.s = nn.Sequential(OrderedDict([('a', nn.Sigmoid())]))", "return x * self.s.a(x)", True),
        ("self.n = 2", RMS, True),
        ("self.n = 2; self.n *= 2", RMS, False),
    ],
)
def test_rule(init, body, fires):
    before = NETWORK.format(init=init, body=body).encode()
    after = graft_opt("--rules", "torch", "-", input=before).stdout
    assert (after != before) == fires
    assert behaviour(after) == behaviour(before)


def test_a_rule_sees_through_files(tmp_path):
    (tmp_path / "layers.py").write_text("import torch\ndef gate():\n    return torch.nn.Sigmoid()\n")
    (tmp_path / "base.py").write_text(
        "import layers\nclass Base:\n    def __init__(self):\n        self.act = layers.gate()\n"
    )
    net = "from base import Base\nclass Net(Base):\n    def forward(self, x):\n        return x * self.act(x)\n"
    (tmp_path / "net.py").write_text(net)
    assert b"silu(x)" in graft_opt("--rules", "torch", "--diff", tmp_path).stdout
    (tmp_path / "sub.py").write_text("import net\nclass Sub(net.Net):\n    act = abs\n")
    assert graft_opt("--rules", "torch", "--diff", tmp_path).stdout == b""


@pytest.mark.parametrize(
    ("patch", "fires"),
    [
        ("torch.Tensor.sigmoid = f", False),
        ("from torch import Tensor as T\nsetattr(T, name, f)", False),
        ("def g():\n import torch as t\n T = t.Tensor\n T.sigmoid = f", False),
        ("torch.Tensor.tanh = f", True),
    ],
)
def test_a_method_that_another_file_patches_is_unknown(tmp_path, patch, fires):
    (tmp_path / "patch.py").write_text(f"import torch\n{patch}\n")
    (tmp_path / "model.py").write_text("import torch\ndef f(x): return x * x.sigmoid()\n")
    assert (b"silu" in graft_opt("--rules", "torch", "--diff", tmp_path).stdout) == fires


@pytest.mark.parametrize(
    ("use", "fires"),
    [
        ("hook(net.act)", False),
        ("hook(model.SHARED)", False),
        ("[hook(m) for m in net.modules() if isinstance(m, torch.nn.Sigmoid)]", False),
        ("class Sub(model.Net):\n def watch(self): hook(self.act)", False),
        ("hook(net.other)", True),
    ],
)
def test_a_layer_that_another_file_may_hook_is_unknown(tmp_path, use, fires):
    (tmp_path / "probe.py").write_text(f"import model, torch\ndef hook(m): m.register_forward_hook(f)\n{use}\n")
    (tmp_path / "model.py").write_text(
        "from torch import nn\nSHARED = nn.Sigmoid()\nclass Net(nn.Module):\n def __init__(self): self.act = SHARED\n"
        " def forward(self, x): return x * self.act(x)\n"
    )
    assert (b"silu" in graft_opt("--rules", "torch", "--diff", tmp_path).stdout) == fires
