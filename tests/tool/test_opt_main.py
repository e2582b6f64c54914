import json
import subprocess

from harness import graft_opt

GATED = "import torch\ndef f(x):\n    return x * torch.sigmoid(x)\n"
FUSED = "import torch\ndef f(x):\n    return torch.nn.functional.silu(x)\n"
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


def test_write_keeps_modes_and_links(tmp_path):
    write(tmp_path, a=GATED)
    (tmp_path / "a.py").chmod(0o750)
    (tmp_path / "link.py").symlink_to("a.py")
    graft_opt("--rules", "torch", "--write", "link.py", "a.py", cwd=tmp_path)
    assert (tmp_path / "link.py").is_symlink()
    assert ((tmp_path / "a.py").read_text(), (tmp_path / "a.py").stat().st_mode & 0o777) == (FUSED, 0o750)


def test_mistakes_exit_with_2(tmp_path):
    write(tmp_path, a=GATED, b=GATED)
    assert b"no rule or pack is called 'torch.sil'" in graft_opt("--rules", "torch.sil", tmp_path, expect=2).stderr
    assert b"missing.py: cannot read: No such file" in graft_opt(tmp_path / "missing.py", expect=2).stderr
    assert b"there are 2 files" in graft_opt(tmp_path, expect=2).stderr
    assert b"PATH is required" in graft_opt(expect=2).stderr
