import json
import subprocess

import pytest
from gated import FUSED, GATED
from harness import graft_opt

ESCAPES = "import torch\ndef f(x):\n    s = torch.sigmoid(x)\n    return x * s, s\n"


def write(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.py").write_text(text)


def test_prints_one_result_and_leaves_the_file(tmp_path):
    write(tmp_path, a=GATED)
    assert graft_opt("--rules", "torch", tmp_path / "a.py").stdout.decode() == FUSED
    assert graft_opt(tmp_path / "a.py").stdout.decode() == GATED == (tmp_path / "a.py").read_text()


def test_check_then_write(tmp_path):
    write(tmp_path, a=GATED, b=ESCAPES)
    assert (
        graft_opt("--rules", "torch", "--check", "-q", ".", cwd=tmp_path, expect=1).stderr == b"./a.py: would change\n"
    )
    graft_opt("--rules", "torch", "--write", "-j", 2, tmp_path)
    assert [(tmp_path / name).read_text() for name in ("a.py", "b.py")] == [FUSED, ESCAPES]
    graft_opt("--rules", "torch", "--check", tmp_path)


def test_git_applies_the_diff(tmp_path):
    write(tmp_path, a=GATED.rstrip(), **{"b c": GATED})
    diff = graft_opt("--rules", "torch", "--diff", ".", cwd=tmp_path).stdout
    subprocess.run(["git", "apply"], input=diff, cwd=tmp_path, check=True)
    assert [(tmp_path / name).read_text() for name in ("a.py", "b c.py")] == [FUSED.rstrip(), FUSED]


def test_a_bad_file_is_reported_and_the_rest_are_done(tmp_path):
    broken = GATED + "é = = 1\n"
    write(tmp_path, a=GATED, bad=broken, c=ESCAPES)
    names = ["a.py", "bad.py", "c.py"]
    run = graft_opt("--rules", "torch", "--write", "--report", "out.json", *names, cwd=tmp_path, expect=2)
    assert run.stderr.decode().splitlines()[0] == "bad.py:4:5: invalid syntax"
    assert [(tmp_path / name).read_text() for name in names] == [FUSED, broken, ESCAPES]
    reason = "escape: a value of the match is also used outside it"
    assert json.loads((tmp_path / "out.json").read_text()) == {
        "files": 3,
        "rewrites": [{"rule": "torch.silu", "file": "a.py", "line": 3}],
        "refusals": [{"rule": "torch.silu", "file": "c.py", "line": 4, "reason": reason}],
        "errors": [{"file": "bad.py", "line": 4, "message": "invalid syntax"}],
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--rules torch.sil .", "no rule or pack is called 'torch.sil';"),
        ("--rules silu .", "(there is 'torch.silu' or 'mindspore.silu')"),
        ("--rules a.py", "PATH is required"),
        ("--rules torch torch.silu a.py", "torch.silu: cannot read: No such file"),
        ("--report --check a.py", "--report: a value must come before --check"),
        ("--exclude --write a.py", "--exclude: a value must come before --write"),
        ("--report - --diff a.py", "--report - needs standard output to itself"),
        ("--write --check a.py", "cannot go with --write"),
        ("--exclude a.py a.py", "there is no .py file"),
        ("missing.py", "missing.py: cannot read: No such file"),
        (".", "there are 2 files"),
    ],
)
def test_a_mistake_is_named_and_exits_with_2(tmp_path, arguments, message):
    write(tmp_path, a=GATED, b=GATED)
    run = graft_opt(*arguments.split(), cwd=tmp_path, expect=2)
    assert message in run.stderr.decode() and run.stdout == b""


def test_a_list_may_have_spaces():
    assert graft_opt("--rules", "mindspore, torch,", "-", input=GATED.encode()).stdout.decode() == FUSED
