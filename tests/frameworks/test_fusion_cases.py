import importlib
import json
import textwrap

import numpy as np
import pytest
from behaviour import behaviour
from harness import cases, graft_opt

HEADERS = {
    "torch": """
import torch
import torch as ops
import torch.nn.functional as F
class Case(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = 5 ** -0.5
        self.gain = torch.nn.Parameter(torch.ones(4))
        self.drop = torch.nn.Dropout(0.25)
        self.eval()
""",
    "mindspore": """
from mindspore import Tensor, mint, nn, ops
from mindspore.ops import operations as P
class Case:
    def __init__(self):
        self.cell = nn.Sigmoid()
        self.primitive = ops.Sigmoid()
""",
}
TENSORS = {"torch": "torch.tensor", "mindspore": "Tensor"}
PROGRAM = """
import math
import numpy as np
{header}
    def f(self, x, eps):
{body}
def f():
    x = {tensor}(np.random.default_rng(0).normal(0.5, 1, (2, 4, 4)).astype("float32"))
    return Case().f(x, 0.01), x
"""


def fuse(pack, source, report):
    after = graft_opt("--rules", pack, "--report", report, "-", input=source).stdout
    return after, sorted(each["rule"] for each in json.loads(report.read_text())["rewrites"])


def comments(source):
    return sorted(line.partition(b"#")[2] for line in source.splitlines() if b"#" in line)


@pytest.mark.parametrize(
    ("pack", "note", "body"),
    [
        pytest.param(pack, note, body, id=f"{pack}-{name}")
        for pack in HEADERS
        for name, note, body in cases("fusion.txt") + cases(f"fusion_{pack}.txt")
    ],
)
def test_case(pack, note, body, tmp_path):
    before = PROGRAM.format(header=HEADERS[pack], body=textwrap.indent(body, " " * 8), tensor=TENSORS[pack]).encode()
    after, fired = fuse(pack, before, tmp_path / "report.json")
    assert fired == [f"{pack}.{rule}" for rule in note.split() if rule != "nothing"], after.decode()
    expected = behaviour(before)
    assert expected[0][0] != "raised"
    assert behaviour(after) == expected, after.decode()
    assert comments(after) == comments(before)
    assert fuse(pack, after, tmp_path / "report.json") == (after, [])


def test_with_both_frameworks_only_a_named_one_is_fused(tmp_path):
    source = b"""
import mindspore, torch
def f(x):
    return x * x.sigmoid(), x * torch.sigmoid(x), x * mindspore.ops.sigmoid(x)
"""
    after, _ = fuse("torch,mindspore", source, tmp_path / "report.json")
    assert b"return x * x.sigmoid(), torch.nn.functional.silu(x), mindspore.ops.silu(x)" in after


def test_the_device_is_asked_through_one_definition(tmp_path):
    function = "def f(x): return x * ops.rsqrt(x.square().mean(-1, True) + 0.1)\n"
    after, fired = fuse("mindspore", f"from mindspore import ops\n{function * 2}".encode(), tmp_path / "report.json")
    assert len(fired) == 2
    assert after.count(b"constexpr") == 1
    assert after.startswith(
        b"from mindspore import ops\nimport mindspore as ms\nget_context = ops.constexpr(ms.get_context)\n"
    )
    guarded = f"try: from mindspore import ops\nexcept ImportError: pass\n{function}".encode()
    assert fuse("mindspore", guarded, tmp_path / "report.json") == (guarded, [])


COMPILED = {
    "torch": """
import torch
from typing import Optional
class Net(torch.nn.Module):
    def __init__(self, rate):
        super().__init__()
        self.drop = torch.nn.Dropout(rate)
    def forward(self, x, mask: Optional[torch.Tensor] = None):
        x = x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-5)
        scores = x @ x.transpose(-2, -1) / 2
        if mask is not None:
            scores = scores + mask
        return self.drop(scores.softmax(-1)) @ x
def f(x):
    return torch.jit.script(Net(0.1).eval())(torch.tensor(x), torch.eye(4)).numpy()
""",
    "mindspore": """
import mindspore
from mindspore import ops
@mindspore.jit
def net(x):
    x = x * ops.rsqrt(ops.mean(x * x, -1, True) + 1e-5)
    d = x - ops.mean(x, -1, True)
    return d / ops.sqrt(ops.mean(d * d, -1, True) + 1e-5) + x
def f(x):
    return net(mindspore.Tensor(x)).asnumpy()
""",
}


@pytest.mark.filterwarnings("ignore:`torch.jit.script`")
@pytest.mark.parametrize("pack", COMPILED)
def test_the_framework_can_still_compile_it(pack, tmp_path, monkeypatch):
    after, fired = fuse(pack, COMPILED[pack].encode(), tmp_path / "report.json")
    assert len(fired) == 2
    x = np.random.default_rng(0).normal(size=(2, 4, 4)).astype("float32")
    (tmp_path / f"{pack}_before.py").write_text(COMPILED[pack])
    (tmp_path / f"{pack}_after.py").write_bytes(after)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    outputs = [importlib.import_module(f"{pack}_{version}").f(x) for version in ("before", "after")]
    np.testing.assert_allclose(*outputs, atol=1e-5)
