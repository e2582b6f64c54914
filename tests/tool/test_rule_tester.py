import math
import os

import pytest
import torch
from graft.testing import RuleMismatch, check_rewrite, check_rule_file
from harness import graft_opt, program
from mindspore import ops


def torch_silu(x):
    return x * torch.sigmoid(x)


def torch_gelu(x):
    return x * 0.5 * (1 + torch.erf(x / math.sqrt(2)))


def torch_gelu_tanh(x):
    return 0.5 * x * (1 + torch.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


def torch_rms_norm(x, eps: float):
    return x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + eps)


def torch_layer_norm(x, eps: float):
    d = x - x.mean(-1, keepdim=True)
    return d * torch.rsqrt(d.pow(2).mean(-1, keepdim=True) + eps)


def torch_attention(q, k, v):
    return torch.softmax(q @ k.transpose(-2, -1) * 0.3, -1) @ v


def mindspore_silu(x):
    return x * ops.sigmoid(x)


def mindspore_gelu(x):
    return x * 0.5 * (1 + ops.erf(x / math.sqrt(2)))


def mindspore_gelu_tanh(x):
    return 0.5 * x * (1 + ops.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


def mindspore_rms_norm(x, eps: float):
    return x * ops.rsqrt(x.pow(2).mean(-1, keep_dims=True) + eps)


def mindspore_layer_norm(x):
    d = x - x.mean(-1, keep_dims=True)
    return d * ops.rsqrt(d.pow(2).mean(-1, keep_dims=True) + 0.25)


SHIPPED = [line for line in graft_opt("--list-rules").stdout.decode().splitlines() if not line.startswith(" ")]


@pytest.fixture(autouse=True)
def built_tool(monkeypatch):
    monkeypatch.setenv("PATH", str(program("graft-opt").parent), prepend=os.pathsep)


@pytest.mark.parametrize("rule", SHIPPED)
def test_every_shipped_rule_passes(rule):
    function = globals()[rule.replace(".", "_")]
    assert function.__name__ in check_rewrite(function, rule, framework=rule.partition(".")[0])


def test_a_rule_that_does_not_fire_does_not_pass():
    with pytest.raises(ValueError, match="does not rewrite torch_gelu"):
        check_rewrite(torch_gelu, "torch.silu")


def gelu_file(folder, replacement):
    (folder / "mine.py").write_text(
        "import torch\nimport torch.nn.functional as F\nfrom graft.rules import near, rule\n"
        "@rule\ndef gelu(x):\n    return x * 0.5 * (1 + torch.erf(x / near(1.41421356237, 1e-6)))\n"
        f"@gelu.replacement\ndef _(x):\n    return {replacement}\n"
    )
    return folder / "mine.py"


def test_a_right_rule_passes(tmp_path):
    assert check_rule_file(gelu_file(tmp_path, "F.gelu(x)")) == ["gelu"]


@pytest.mark.parametrize("inputs", [{"framework": "jax"}, {"dtypes": "float32"}, {"dtypes": ["int8"]}])
def test_bad_inputs(tmp_path, inputs):
    with pytest.raises(ValueError, match="must be"):
        check_rule_file(gelu_file(tmp_path, "F.gelu(x)"), **inputs)


@pytest.mark.parametrize(
    ("replacement", "message"),
    [
        ("F.gelu(x, approximate='tanh')", "float32: the result is off by"),
        ("F.gelu(x.float())", "bfloat16: the pattern gives torch.bfloat16 and the replacement torch.float32"),
        ("F.gelu(x).detach()", "the gradient of x is off by"),
        ("F.gelu(x).unsqueeze(0)", "has the shape"),
        ("x.copy_(F.gelu(x.clone()))", "x afterwards is off by"),
        ("F.gelu(x) + 0 * x.log()", "is infinite or NaN in other places"),
    ],
)
def test_a_wrong_rule_fails(tmp_path, replacement, message):
    with pytest.raises(RuleMismatch, match=message):
        check_rule_file(gelu_file(tmp_path, replacement))
