"""CPython's own regression tests, run on the flat form of the standard library, and in flat form themselves."""

import ast
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from harness import graft_opt, package_folder
from syntax_oracle import parsed, python_files

LIBRARY = Path(sysconfig.get_path("stdlib"))
MODULES = """argparse base64 bisect cmd colorsys configparser contextlib copy csv dataclasses difflib fnmatch fractions
    getopt graphlib heapq html ipaddress json optparse plistlib pprint shlex string textwrap tomllib""".split()  # noqa: SIM905
LANGUAGE = """asyncgen augassign class contextlib_async decorators dictcomps except_star fstring grammar keywordonlyarg
    named_expressions patma positional_only_arg raise scope super with yield_from""".split()  # noqa: SIM905

RUNNER = """
import importlib, json, sys, unittest
report, module, tests = sys.argv[1:]
result = unittest.TestResult()
unittest.defaultTestLoader.loadTestsFromName(tests).run(result)
failed = sorted({getattr(test, "test_case", test).id().split(".", tests.count(".") + 1)[-1]
                 for test, _ in result.errors + result.failures})
with open(report, "w") as file:
    json.dump({"file": importlib.import_module(module).__file__, "ran": result.testsRun, "failed": failed}, file)
"""


def run_tests(folder, module, tests):
    """Modules in `folder` come before the library's."""
    folder.mkdir(exist_ok=True)
    command = [sys.executable, "-S", "-c", RUNNER, folder / "report.json", module, tests]
    subprocess.run(command, cwd=folder, env={**os.environ, "PYTHONPATH": str(folder)}, check=True, timeout=200)
    return json.loads((folder / "report.json").read_text())


def flatten(name, source, folder):
    folder.mkdir()
    if source.is_dir():
        shutil.copytree(source, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(source.with_suffix(".py"), folder / f"{name}.py")
    graft_opt("--emit", "flat", "--write", folder)


@pytest.mark.parametrize("module", MODULES)
def test_a_flat_module_passes_its_regression_tests(tmp_path, module):
    flatten(module, LIBRARY / module, tmp_path / "flat")
    flat = run_tests(tmp_path / "flat", module, f"test.test_{module}")
    assert Path(flat["file"]).is_relative_to(tmp_path)
    assert any("del _1" in path.read_text() for path in python_files(tmp_path / "flat"))
    assert flat["ran"] > 1
    if flat["failed"]:
        assert flat["failed"] == run_tests(tmp_path / "plain", module, f"test.test_{module}")["failed"]


@pytest.mark.parametrize("feature", LANGUAGE)
def test_the_tests_of_the_language_pass_in_flat_form(tmp_path, feature):
    flatten("subject", LIBRARY / "test" / f"test_{feature}", tmp_path / "flat")
    flat = run_tests(tmp_path / "flat", "subject", "subject")
    assert flat["ran"] > 1
    # Some look at their own line numbers or text.
    assert [name for name in flat["failed"] if "TestTracing" not in name and "traceback" not in name] == []


@pytest.mark.full
@pytest.mark.parametrize("package", ["stdlib", "torchvision", "timm", "mindcv"])
def test_the_flat_form_of_every_file_compiles(tmp_path, package):
    files = python_files(LIBRARY if package == "stdlib" else package_folder(package))
    sources = [source for path in files if parsed(source := path.read_bytes())]
    for number, source in enumerate(sources):
        (tmp_path / f"{number}.py").write_bytes(source)
    graft_opt("--emit", "flat", "--write", tmp_path)
    assert len(sources) > 50
    for number, source in enumerate(sources):
        assert compiles((tmp_path / f"{number}.py").read_bytes()) == compiles(source), source[:300]


def compiles(source):
    try:
        compile(ast.parse(source), "source.py", "exec", dont_inherit=True)
    except SyntaxError:
        return False
    return True
