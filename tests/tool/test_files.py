"""Which files graft-opt takes."""

import json
import os
import subprocess

import pytest
from gated import FUSED, GATED, make
from harness import graft_opt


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


def test_a_folder_is_searched_past_pipes_and_loops_of_links(tmp_path):
    make(tmp_path, "a.py")
    os.mkfifo(tmp_path / "pipe.py")
    (tmp_path / "loop.py").symlink_to("loop.py")
    assert taken(tmp_path, ".") == ["a.py"]
    assert b"loop.py: cannot read: Too many levels" in graft_opt("loop.py", cwd=tmp_path, expect=2).stderr
