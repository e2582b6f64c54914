"""CPython judges what the fuzzer only parses: its seeds and findings, and the corpus if tests/fuzz/run has left one."""

import json
import runpy
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, program

SEEDS = runpy.run_path(Path(__file__).with_name("seeds.py"))["sources"]


def compiles(source):
    try:
        return bool(compile(source, "input.py", "exec", dont_inherit=True))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("form", ["source", "flat", "anf-python"])
def test_what_compiled_still_compiles(form, tmp_path):
    sources = {name: text.encode() for name, text in SEEDS()}
    sources |= {path.name: path.read_bytes() for path in (ROOT / "build" / "fuzz" / "emitters-corpus").glob("*")}
    files = {tmp_path / f"{name}.py": source for name, source in sources.items()}
    for path, source in files.items():
        path.write_bytes(source)
    options = ["--rules", "torch,mindspore", "--emit", form, "--write", "--report", tmp_path / "report.json"]
    run = subprocess.run([program("graft-opt"), *options, tmp_path], capture_output=True, timeout=200)
    assert run.returncode in (0, 2), run.stderr
    errors = json.loads((tmp_path / "report.json").read_text())["errors"]
    # A name is written in its normal form, which the file's encoding may lack.
    errors = [each for each in errors if "cannot hold" not in each["message"]]
    assert [each for each in errors if compiles(files[Path(each["file"])])] == []
    assert [path for path, source in files.items() if compiles(source) and not compiles(path.read_bytes())] == []
    assert sum(path.read_bytes() != source for path, source in files.items()) > 30
