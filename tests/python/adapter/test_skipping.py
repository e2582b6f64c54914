"""Among several files, graft-opt skips the definitions that no rule needs. That must never show."""

import pytest
from harness import cases, graft_opt

FUSES = "def f(x):\n    return x * x.sigmoid()\n"
HEAD = "import torch\n"
GATE = HEAD + "class Gate(torch.nn.Module):\n  def __init__(self): self.act = torch.nn.Sigmoid()\n"
OTHER = "class Other(torch.nn.Module):\n  def __init__(self): self.act = torch.nn.ReLU()\n"
CASES = {name: text for name, _, text in cases("silu.txt")}
SOURCES = {
    "a skipped body uses the customary name": "def g():\n    global F\n    F = 1\n" + FUSES,
    "a skipped body only mentions it": "def g():\n    '''F'''\n" + FUSES,
    "decorators, one-liners and semicolons": (
        "class A:\n  @d\n  def g(self): pass\n  @d\n  def h(self):\n    (a); b;  # c\n\n# d\n"
        "  def f(self, x):\n    return x * x.sigmoid()\nclass B:\n  @d\n  def g(self):\n    if a:\n      b"
    ),
    "a name is spelled another way": "def f(x):\n    return x * x.\uff53igmoid()\n",
    "an import goes before a skipped class": "class A:\n    x = 1\n" + FUSES,
    "a default value": HEAD + "def g(a=x * x.sigmoid()): pass\nclass A:\n  def h(self, a=x * x.sigmoid()): pass\n",
    "a decorator and a base": HEAD + "@d(x * x.sigmoid())\nclass A(x * x.sigmoid()): pass\n",
    "a method hides a global from a default": (
        "from torch import sigmoid\nclass A:\n  def sigmoid(x): pass\n  def g(self, a=x * sigmoid(x)): pass\n" + FUSES
    ),
    "a function renames it": "def f(x):\n  from torch import sigmoid as s\n  return x * s(x)\n",
    "a definition under a condition": HEAD + "if a:\n  def g(): pass\nelse:\n  def f(x): return x * x.sigmoid()\n",
    "an operator in place": HEAD + "def f(x):\n  s = x.sigmoid()\n  s *= x\n  return s\n",
    "an operator as a renamed function": "from torch import mul as m\ndef f(x): return m(x, x.sigmoid())\n",
    "an operator after a nested definition": "def f(x):\n  def g(): pass\n  class A: pass\n  return x * x.sigmoid()\n",
    "a root as a power": HEAD + "def f(x): return x / (x.square().mean(-1, True) + 1e-6) ** 0.5\n",
    "a product of matrices": HEAD + "def f(q, k, v): return (q @ k.mT).softmax(-1).bmm(v)\n",
    "a field": GATE + "  def forward(self, x): return x * self.act(x)\n",
    "a field of a base": GATE + "class B(Gate):\n  def forward(self, x): return x * self.act(x)\n",
    "a field of another object": GATE + OTHER + "  def forward(self, x): return x * Gate().act(x)\n",
    "self is bound again": GATE + OTHER + "  def forward(self, x):\n    self = Gate()\n    return x * self.act(x)\n",
    **CASES,
}


@pytest.mark.parametrize("name", SOURCES)
def test_a_file_among_others_is_rewritten_as_it_is_alone(tmp_path, name):
    path = tmp_path / "case.py"
    path.write_text(SOURCES[name])
    (tmp_path / "other.py").write_text("")
    alone = graft_opt("--rules", "torch", path).stdout
    assert alone != path.read_bytes() or name in CASES
    graft_opt("--rules", "torch", "--write", tmp_path)
    assert path.read_bytes() == alone


@pytest.mark.parametrize("elsewhere", ["def g():\n    import {}\n", "class A:\n    from {} import nn\n"])
@pytest.mark.parametrize(
    ("package", "body"),
    [("torch", "import torch.nn.functional as F\n    return F.silu(x)"), ("mindspore", "return x * x.sigmoid()")],
)
def test_an_import_counts_in_code_that_no_rule_needs(elsewhere, package, body):
    other = elsewhere.format(package)
    result = graft_opt("--rules", "torch.silu", "-", input=(other + FUSES).encode()).stdout.decode()
    assert result == f"{other}def f(x):\n    {body}\n"
