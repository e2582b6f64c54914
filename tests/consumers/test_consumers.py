"""Each way to get graft, from outside the checkout. The C++ consumer is the tool in the guide to rule files."""

import re
import shutil
from pathlib import Path

import pytest
from checkout import repository_in, run
from harness import BUILD, ROOT

MODEL = "import torch\ndef f(h):\n    return h / (h.abs() + 1), h * h.sigmoid()\n"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return repository_in(tmp_path_factory.mktemp("graft"))


def consumer(folder, *options):
    """Configures the project, and gives its build folder."""
    project = shutil.copytree(Path(__file__).parent / "project", folder / "project")
    guide = (ROOT / "docs/rule-files.md").read_text()
    (project / "main.cpp").write_text(re.search(r"```cpp\n(.*?)```", guide, re.S)[1])
    run("cmake", "-S", project, "-B", folder / "build", "-G", "Ninja", *options)
    return folder / "build"


def configured(repository, folder, *options):
    run("cmake", "-S", repository, "-B", folder / "graft", "-G", "Ninja", "-DGRAFT_EXAMPLES=OFF", *options)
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
    build = consumer(tmp_path, way(repository, tmp_path))
    run("cmake", "--build", build)
    run(build / "core")
    result = run(build / "my-opt", "--rules", "mine", "-", input=MODEL)
    assert result == MODEL.replace("h / (h.abs() + 1)", "torch.nn.functional.softsign(h)")
    run("cmake", "--install", build, "--prefix", tmp_path / "theirs")
    assert [path.name for path in (tmp_path / "theirs").iterdir()] == ["bin"]


def test_a_missing_part_is_named(repository, tmp_path):
    run("cmake", "--install", configured(repository, tmp_path, "-DGRAFT_TOOL=OFF"), "--prefix", tmp_path / "prefix")
    with pytest.raises(AssertionError, match="graft::tool is not in this installation"):
        consumer(tmp_path, f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}")


CORE_LIBRARIES = {
    "boostorg/hana": ["boost/hana.hpp", "boost/hana"],
    "ericniebler/range-v3": ["range", "meta", "concepts", "std"],
    "TartanLlama/expected": ["tl"],
}


def test_missing_libraries_are_fetched_and_installed_with_graft(repository, tmp_path, monkeypatch):
    """Git is sent to local repositories, made of the headers that the tests were built with."""
    cache = (BUILD / "CMakeCache.txt").read_text()
    for name, parts in CORE_LIBRARIES.items():
        key = re.sub(r"\W", "_", name.lower())
        found = Path(re.search(rf"GRAFT_{key}_INCLUDE:PATH=(.*)", cache)[1])
        source = found if found.is_dir() else BUILD / f"_deps/{key}-src/include"
        mirror = tmp_path / f"mirrors/{name}.git"
        (mirror / "include").mkdir(parents=True)
        run("cp", "-R", "--parents", *parts, mirror / "include", cwd=source)
        tag = re.search(rf" {name} (\S+)\)", (ROOT / "CMakeLists.txt").read_text())[1]
        for command in (["init"], ["add", "."], ["commit", "--message=All"], ["tag", tag]):
            run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *command, cwd=mirror)
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{tmp_path.as_uri()}/mirrors/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")

    hidden = [f"-DCMAKE_FIND_ROOT_PATH={tmp_path / 'nothing'}", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"]
    graft = configured(repository, tmp_path, *hidden, "-DGRAFT_PYTHON=OFF", "-DGRAFT_TOOL=OFF")
    run("cmake", "--install", graft, "--prefix", tmp_path / "prefix")
    build = consumer(tmp_path, f"-Dgraft_DIR={tmp_path / 'prefix/share/cmake/graft'}", "-DCORE_ONLY=ON")
    run("cmake", "--build", build)
    run(build / "core")
    used = run("ninja", "-t", "deps", cwd=build)
    for header in ("boost/hana/type.hpp", "range/v3/view/filter.hpp", "tl/expected.hpp"):
        assert str(tmp_path / "prefix/include" / header) in used
