"""Which files graft-opt takes, and that writing them loses nothing."""

import json
import os
import resource
import signal
import subprocess

import pytest
from harness import graft_opt, program

GATED = "import torch\ndef f(x):\n    return x * torch.sigmoid(x)\n"
FUSED = "import torch\ndef f(x):\n    return torch.nn.functional.silu(x)\n"


def make(folder, *names, text=GATED):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def taken(folder, *arguments):
    report = json.loads(graft_opt("--rules", "torch", "--report", "-", *arguments, cwd=folder).stdout)
    return [each["file"].removeprefix("./") for each in report["rewrites"]]


def test_hidden_folders_and_environments_are_entered_only_by_name(tmp_path):
    make(tmp_path, "a.py", "a.txt", ".git/b.py", "env/pyvenv.cfg", "env/lib/c.py", "conda/conda-meta/x", "conda/d.py")
    (tmp_path / "loop").symlink_to(".")
    assert taken(tmp_path, ".") == ["a.py"]
    assert taken(tmp_path, ".git", "env") == [".git/b.py", "env/lib/c.py"]


@pytest.mark.parametrize(
    ("globs", "left"),
    [
        ("tests", ["a_pb2.py", "src/latests.py"]),
        ("./src/tests/", ["a_pb2.py", "src/latests.py", "tests/c.py"]),
        ("*_pb2.py,src", ["tests/c.py"]),
    ],
)
def test_excludes(tmp_path, globs, left):
    names = ["a_pb2.py", "src/latests.py", "src/tests/b.py", "tests/c.py"]
    make(tmp_path, *names)
    assert taken(tmp_path, "--exclude", globs, ".") == taken(tmp_path, "--exclude", globs, *names) == left


def test_a_file_is_taken_once_under_any_name(tmp_path):
    make(tmp_path, "src/b.py")
    (tmp_path / "src/a.py").symlink_to("b.py")
    assert taken(tmp_path, "src", "src/../src/b.py", tmp_path / "src/a.py") == ["src/b.py"]


@pytest.mark.parametrize("name", ["link.py", 'src/../src/é "x".py', "{}/src"])
def test_git_applies_the_diff_however_a_file_is_named(tmp_path, name):
    make(tmp_path, 'src/é "x".py', text=GATED.replace("\n", "\r\n"))
    (tmp_path / "link.py").symlink_to('src/é "x".py')
    diff = graft_opt("--rules", "torch", "--diff", name.format(tmp_path), cwd=tmp_path).stdout
    subprocess.run(["git", "apply"], input=diff, cwd=tmp_path, check=True)
    assert (tmp_path / "link.py").read_bytes() == FUSED.replace("\n", "\r\n").encode()


def test_a_read_only_file_is_left_and_the_rest_are_done(tmp_path):
    make(tmp_path, "a.py", "b.py")
    (tmp_path / "a.py").chmod(0o444)
    assert b"a.py: cannot write" in graft_opt("--rules", "torch", "--write", tmp_path, expect=2).stderr
    assert [(tmp_path / name).read_text() for name in ("a.py", "b.py")] == [GATED, FUSED]


def test_running_out_of_room_leaves_the_old_file_and_no_draft(tmp_path):
    make(tmp_path, "a.py")
    run = subprocess.run(
        [program("graft-opt"), "--rules", "torch", "--write", tmp_path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)),
        capture_output=True,
    )
    assert run.returncode == 2 and b"cannot write: File too large" in run.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [GATED]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_kill_while_writing_leaves_whole_files(tmp_path, stop):
    make(tmp_path, *(f"{number:03}.py" for number in range(300)))
    with subprocess.Popen([program("graft-opt"), "-q", "--rules", "torch", "--write", tmp_path]) as run:
        while (tmp_path / "000.py").read_text() == GATED and run.poll() is None:
            pass
        run.send_signal(stop)
    if stop == signal.SIGKILL:
        assert FUSED in {path.read_text() for path in tmp_path.glob("*.py")} <= {GATED, FUSED}
    else:
        assert [path.read_text() for path in tmp_path.iterdir()] == [FUSED] * 300


def test_an_unchanged_file_is_not_touched(tmp_path):
    make(tmp_path, "a.py", text=FUSED)
    os.utime(tmp_path / "a.py", (1, 1))
    graft_opt("--rules", "torch", "--write", tmp_path)
    assert (tmp_path / "a.py").stat().st_mtime == 1


def test_a_report_never_takes_the_place_of_source(tmp_path):
    make(tmp_path, "a.py", "b.py")
    assert b"is a source file" in graft_opt("--report", "a.py", "b.py", cwd=tmp_path, expect=2).stderr
    assert (tmp_path / "a.py").read_text() == GATED


def test_standard_input_comes_back_under_write(tmp_path):
    make(tmp_path, "a.py")
    assert graft_opt("--rules", "torch", "--write", "-", tmp_path, input=b"x = 1\n").stdout == b"x = 1\n"


@pytest.mark.parametrize("form", ["table", "dot", "anf", "anf-dot"])
def test_a_listing_never_takes_the_place_of_source(tmp_path, form):
    make(tmp_path, "a.py")
    assert b"not written" in graft_opt("--emit", form, "--write", tmp_path, expect=2).stderr
    assert (tmp_path / "a.py").read_text() == GATED
