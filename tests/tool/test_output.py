"""What graft-opt shows to people."""

import json
import os
import pty
import subprocess

import pytest
from gated import GATED
from harness import graft_opt, program

ESCAPES = "import torch\ndef f(x):\n\té = torch.sigmoid(x)\n\treturn é, x * é\n"


def on_terminal(*arguments, **environment):
    reader, writer = pty.openpty()
    command = [program("graft-opt"), *arguments]
    subprocess.run(command, stdout=writer, stderr=writer, env={"TERM": "xterm", **environment}, check=True, timeout=60)
    shown = os.read(reader, 1 << 16)
    os.close(reader)
    os.close(writer)
    return shown


@pytest.mark.parametrize(
    ("expression", "said"),
    [
        ("x * y * 0.5 * (1 + x / 2)", ""),
        ("x * 0.4 * (1 + torch.erf(x / 2**0.5))", "torch.gelu: shape: the constants come to another number"),
        ("x * 0.5 * (1 + torch.erf(y / 2**0.5))", "torch.gelu: shape: the pattern needs the same value"),
        ("x * torch.rsqrt(x.pow(2).sum(-1, keepdim=True) + 1e-6)", "rms_norm: shape: the pattern needs 'torch.mean'"),
    ],
)
def test_explain_tells_of_near_misses_and_not_of_all_arithmetic(expression, said):
    source = f"import torch\ndef f(x, y):\n    return {expression}\n".encode()
    told = graft_opt("--rules", "torch", "--explain", "-q", "-", input=source).stderr.decode()
    assert said in told if said else told == ""


def test_a_refusal_within_new_code_has_the_place_of_what_that_replaced():
    source = b"from mindspore import ops\ndef f(x):\n    return x * ops.rsqrt(ops.mean(x * x, -1, True) + 1e-6)\n"
    told = graft_opt("--rules", "mindspore.rms_norm", "--explain", "-", input=source).stderr
    assert told.startswith(b"<stdin>:3:12: mindspore.rms_norm: declined")


def test_explain_points_at_the_match(tmp_path):
    (tmp_path / "a.py").write_text(ESCAPES)
    lines = graft_opt("--rules", "torch.silu", "--explain", "a.py", cwd=tmp_path).stderr.decode().splitlines()
    assert lines[0].startswith("a.py:4:12: torch.silu: escape: ")
    assert lines[1:3] == ["    4 |  return é, x * é", "      |            ^~~~~"]
    assert "note: this is in the way" in lines[3]


def test_an_excerpt_is_short_and_has_no_control_characters():
    line = "x = ['\x1b[2J', " + "1, " * 500 + "= 2, '\x1b[2J']\n"
    message, text, caret = graft_opt("-", input=line.encode(), expect=2).stderr.decode().splitlines()
    assert message.startswith("<stdin>:1:1514: ")
    assert len(text) < 200 and "\x1b" not in text and text[caret.index("^")] == "="


def test_the_summary_counts_by_rule(tmp_path):
    for name, text in {"a": GATED, "b": GATED, "c": ESCAPES, "d": "("}.items():
        (tmp_path / f"{name}.py").write_text(text)
    assert graft_opt("--rules", "torch", "--write", tmp_path, expect=2).stderr.decode().splitlines()[-2:] == [
        "torch.silu: 2 rewrites; refused: 1 escape",
        "2 of 4 files changed, 1 error; --explain shows the refusals",
    ]


def test_colour_is_for_terminals(tmp_path):
    (tmp_path / "a.py").write_text(GATED)
    diff = ["--rules", "torch", "--diff", tmp_path]
    assert b"\x1b[32m+    return torch.nn" in on_terminal(*diff)
    assert b"\x1b" not in on_terminal(*diff, NO_COLOR="1") + on_terminal(*diff, "--color=never")
    assert b"\x1b" not in graft_opt(*diff).stdout
    assert b"\x1b[31m-    return x *" in graft_opt(*diff, "--color=always").stdout


def test_help_version_and_the_list_of_rules():
    assert b"--explain" in graft_opt("--help").stdout
    assert graft_opt("--version").stdout.startswith(b"graft-opt 0.")
    assert b"mindspore.silu\n" in graft_opt("--list-rules").stdout
    name, assumptions = graft_opt("--list-rules", "--rules", "torch.silu").stdout.decode().splitlines()
    assert name == "torch.silu" and "rounding" in assumptions


@pytest.mark.parametrize("rule", ["torch.conv_bn", "mindspore.conv_bn"])
def test_rules_that_need_weights_say_so(rule):
    assert b"needs a live network" in graft_opt("--rules", rule, "-", input=b"", expect=2).stderr
    assert rule.encode() not in graft_opt("--list-rules").stdout


def test_any_name_stays_text_in_the_report(tmp_path):
    names = ['a"\\\n.py', os.fsdecode(b"b\xff.py")]
    for name in names:
        (tmp_path / name).write_text(GATED)
    report = json.loads(graft_opt("--rules", "torch", "--report", "-", *names, cwd=tmp_path).stdout)
    assert [each["file"] for each in report["rewrites"]] == [names[0], "b\ufffd.py"]
