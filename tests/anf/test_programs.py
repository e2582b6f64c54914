"""Lowered programs do what their source does, before and after the small compiler's rules."""

import ast
import json
import subprocess

import pytest
from behaviour import behaviour
from harness import cases, graft_opt, program
from random_programs import program as random_program

TOOLS = {"lowered": ("graft-opt", "--emit", "anf-python"), "optimised": ("small-compiler",)}
CASES = {name: text for file in ("programs.txt", "functional.txt") for name, _, text in cases(file)}
pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning")


def run(tool, *arguments, source=None):
    name, *options = TOOLS[tool]
    done = subprocess.run([program(name), *options, *arguments], input=source, capture_output=True, timeout=200)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def lowered(tool, source):
    return run(tool, "-", source=source.encode()).decode()


def loops_outside_the_runtime(source):
    statements = [each for each in ast.parse(source).body if not getattr(each, "name", "").startswith("_anf")]
    return [node for each in statements for node in ast.walk(each) if isinstance(node, (ast.For, ast.While))]


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("name", CASES)
def test_a_case_behaves_the_same(tool, name):
    result = lowered(tool, CASES[name])
    assert behaviour(result) == behaviour(CASES[name])
    assert "class _anf" in result
    assert not loops_outside_the_runtime(result)


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("seeds", [range(150), pytest.param(range(150, 1000), marks=pytest.mark.full)], ids=str)
def test_random_programs_behave_the_same(tool, seeds, tmp_path):
    sources = {tmp_path / f"{seed}.py": random_program(seed, plain=True) for seed in seeds}
    for path, source in sources.items():
        path.write_text(source)
    run(tool, "--write", "--report", tmp_path / "report.json", tmp_path)
    assert json.loads((tmp_path / "report.json").read_text())["refusals"] == []
    for path, source in sources.items():
        assert behaviour(path.read_text()) == behaviour(source), path.name


@pytest.mark.parametrize(
    ("statement", "what"),
    [
        ("try: pass\n    finally: pass", "'try'"),
        ("match x:\n        case 1: pass", "'match'"),
        ("yield", "'yield'"),
        ("class C: pass", "a class"),
        ("import os", "an import"),
        ("async def g(): pass", "'async'"),
        ("def g(y: x): pass", "an annotation that names a local variable"),
    ],
)
def test_a_refused_function_stays_and_is_reported(statement, what, tmp_path):
    refused = f"def kept(x):  # as it was\n    x += 1\n    {statement}\n"
    source = f"def f():\n    return 1\n{refused}"
    result = run("lowered", "--report", tmp_path / "report.json", "-", source=source.encode()).decode()
    assert result.endswith(refused)
    assert "return 1" not in result
    [refusal] = json.loads((tmp_path / "report.json").read_text())["refusals"]
    assert (refusal["rule"], refusal["line"]) == ("anf", 3)
    assert f"'kept' is not lowered: it has {what} at 5:" in refusal["reason"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("    ", "\t").rstrip().encode(),
        lambda text: f"# coding: latin-1\n{text}".encode("latin-1"),
    ],
    ids=["crlf", "tabs", "latin-1"],
)
def test_however_a_file_is_saved(save):
    source = save(
        '"""Text."""\nfrom __future__ import annotations\nclass C:\n    def g(self, n): return [n for _ in "ab"];\n'
        'def f():\n    return __doc__, C().g("""caf\xe9\n""")\n'
    )
    result = run("lowered", "-", source=source)
    assert behaviour(result) == behaviour(source)
    assert result.count(b"\r\n") in (0, result.count(b"\n"))


def test_long_functions_nest_no_deeper_than_python_allows():
    steps = "".join(f"    if n % {k + 2}: n += {k}\n" for k in range(1000))
    arms = "".join(f"    elif n == {k}: n = 0\n" for k in range(300))
    source = f"def f():\n    n = 7\n{steps}    if n < 0: n = 1\n{arms}    return n\n"
    assert behaviour(lowered("lowered", source)) == behaviour(source)


def each(form):
    return "".join(form.format(i=i) for i in range(40))


@pytest.mark.parametrize(
    "body",
    [
        " if n < 0: pass\n" + each(" elif n == {i}: v{i} = t(n)\n"),
        " if n: u = 1\n else: u = 2\n if n < 0: u = 3\n"
        + each(" elif n == {i}: u = v{i} = 4\n")
        + " else: u = 5\n t(u)\n",
        " t(n" + each(" and (v{i} := n - {i})") + ")\n",
        " t(-1" + each(" < (v{i} := {i} % (n + 1))") + ")\n",
        " while True:\n" + each("  v{i} += 1\n  if v{i} > n: break\n"),
        " for k in range(n):\n"
        + each("  v{i} += k\n  if k == {i}: continue\n  if v{i} > 99: break\n")
        + " else: del v3\n",
    ],
    ids=["elif", "dead-before", "and", "comparisons", "breaks", "continues"],
)
def test_many_variables_on_many_paths_go_through_cells(body):
    source = "def g(n):\n" + each(" v{i} = {i}\n") + body + " return " + each("v{i}, ")
    source += "\ndef f():\n return [t(g(n)) for n in (45, 39, 17, 3, 0)]\n"
    assert behaviour(lowered("lowered", source)) == behaviour(source)
    assert b"cell(" in graft_opt("--emit", "anf", "-", input=source.encode()).stdout


def test_a_function_that_is_compiled_from_its_source_keeps_it(tmp_path):
    source = "import torch\n@torch.jit.script\ndef f(x):\n    return x + 1\n"
    assert run("lowered", "--report", tmp_path / "report.json", "-", source=source.encode()).decode() == source
    [refusal] = json.loads((tmp_path / "report.json").read_text())["refusals"]
    assert "a decorator that reads its source at 2:2" in refusal["reason"]
    assert b"binary[+]" in run("optimised", "--emit", "anf", "-", source=source.encode())


def test_rules_on_the_source_come_first():
    source = "from torch import sigmoid\ndef f(x):\n    return x * sigmoid(x)\n"
    result = run("lowered", "--rules", "torch.silu", "-", source=source.encode()).decode()
    assert "silu" in result
    assert behaviour(result) == behaviour(source)


def test_graphviz_draws_the_graph():
    drawing = run("optimised", "--emit", "anf-dot", "-", source=CASES["while-test-runs-each-time"].encode())
    picture = subprocess.run(["dot", "-Tsvg"], input=drawing, capture_output=True, check=True, timeout=60).stdout
    assert b"switch" in picture
    assert b"getattr append" in picture


def test_the_small_compiler_leaves_only_the_work():
    source = """\
def f(x):
    def scaled(v, by):
        if by > 1:
            return v * by
        return v
    a, b = x, 2.5 * 2 - 7 // 2
    pair = (a, b)
    return scaled(pair[0], pair[-1]) if not b < 0 else print("never")
"""
    text = run("optimised", "--emit", "anf", "-", source=source.encode()).decode()
    lines = [line.split("  #")[0].strip() for line in text.strip().splitlines()]
    assert lines == ["function f(%x.1):", "%2 = binary[*](%x.1, 2.0)", "return(%2)"]
