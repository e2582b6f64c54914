"""Each way to get graft, from outside the checkout. The C++ consumer is the tool in the guide to rule files."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT

MODEL = "import torch\ndef f(h):\n    return h / (h.abs() + 1), h * h.sigmoid()\n"


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, (done.stdout + done.stderr)[-4000:]
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, as a git repository of its own."""
    folder = tmp_path_factory.mktemp("graft")
    shutil.copytree(ROOT, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*", "build", "__pycache__"))
    run("git", "init", "--initial-branch=main", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=All", cwd=folder)
    return folder


def configured(repository, folder):
    run("cmake", "-S", repository, "-B", folder / "graft", "-G", "Ninja", "-DGRAFT_EXAMPLES=OFF")
    return folder / "graft"


def installed(repository, folder):
    run("cmake", "--install", configured(repository, folder), "--prefix", folder / "first")
    return f"-DCMAKE_PREFIX_PATH={(folder / 'first').rename(folder / 'moved')}"


def archived(repository, folder):
    run("cpack", "-B", folder, cwd=configured(repository, folder))
    (archive,) = folder.glob("*.tar.gz")
    run("tar", "xf", archive, cwd=folder)
    return f"-DCMAKE_PREFIX_PATH={str(archive).removesuffix('.tar.gz')}"


def as_subdirectory(repository, folder):
    return f"-DSUBDIRECTORY={repository}"


def fetched(repository, folder):
    return f"-DREPOSITORY={repository.as_uri()}"


@pytest.mark.parametrize(
    "way", [installed, *(pytest.param(each, marks=pytest.mark.full) for each in (archived, as_subdirectory, fetched))]
)
def test_a_cmake_project_builds_its_own_tool(repository, tmp_path, way):
    project = shutil.copytree(Path(__file__).parent / "project", tmp_path / "project")
    (project / "main.cpp").write_text(
        re.search(r"```cpp\n(.*?)```", (ROOT / "docs/rule-files.md").read_text(), re.S)[1]
    )
    run("cmake", "-S", project, "-B", tmp_path / "build", "-G", "Ninja", way(repository, tmp_path))
    run("cmake", "--build", tmp_path / "build")
    result = run(tmp_path / "build/my-opt", "--rules", "mine", "-", input=MODEL)
    assert result == MODEL.replace("h / (h.abs() + 1)", "torch.nn.functional.softsign(h)")


@pytest.mark.full
def test_pip_makes_a_wheel_from_git_that_installs_and_runs(repository, tmp_path):
    """`pip install git+...` takes the same two steps. Without optimisation they are several times as quick."""
    pip = [sys.executable, "-m", "pip"]
    quick = ["--no-build-isolation", "--config-settings=cmake.define.CMAKE_CXX_FLAGS_RELEASE=-O0"]
    run(*pip, "wheel", "--no-deps", *quick, f"git+{repository.as_uri()}", cwd=tmp_path)
    site = tmp_path / "site"
    run(*pip, "install", "--no-deps", "--target", site, *tmp_path.glob("*.whl"))
    assert "silu(h)" in run(site / "bin/graft-opt", "--rules", "torch", "-", input=MODEL)
    (tmp_path / "use.py").write_text(
        "import graft._core, graft.testing\n"
        "def gated(h):\n"
        "    return h * h.sigmoid()\n"
        "import torch\n"
        "print(graft._core.__file__, graft.testing.check_rewrite(gated, 'torch'))\n"
    )
    printed = run(sys.executable, "use.py", cwd=tmp_path, env={"PYTHONPATH": str(site), "PATH": str(site / "bin")})
    assert printed.startswith(str(site / "graft")) and "silu(h)" in printed
