"""Limits on address space and processor time, far above what linear steps need, stop any quadratic one."""

import random
import resource
import subprocess

import pytest
from harness import graft_opt, program
from large_sources import SHAPES


def limit():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


FORMS = ["source", "flat", "anf", "anf-python", "anf-dot", "table", "dot"]
USUAL = ["flat", "anf-python"]


def limited(source, *options, cwd=None):
    command = [program("graft-opt"), "-j1", *options, "-"]
    return subprocess.run(command, input=source.encode(), cwd=cwd, capture_output=True, preexec_fn=limit)


@pytest.mark.parametrize(
    "form", [pytest.param(each, marks=() if each in USUAL else pytest.mark.full) for each in FORMS]
)
@pytest.mark.parametrize("shape", SHAPES)
def test_a_large_source_is_rewritten_and_written(shape, form):
    source = SHAPES[shape](100_000 if shape == "statements" else 40_000)
    run = limited(source, "--rules", "torch.silu", "--emit", form)
    assert run.returncode == 0, run.stderr
    assert form not in ("source", *USUAL) or len(run.stdout) > len(source) / 2
    assert b"sigmoid" not in run.stdout


@pytest.mark.parametrize("link", [" - x", " - g(x)", " - x + x", " - (x - x)"])
def test_a_rule_fires_at_every_link_of_a_chain(link, tmp_path):
    rules = "from graft.rules import rule\n@rule\ndef r(x, y): return x - y\n@r.replacement\ndef _(x, y): return x + -y"
    (tmp_path / "mine.py").write_text(rules)
    run = limited("def f(x): return x" + link * 100_000, "--rules", "mine.py", cwd=tmp_path)
    assert run.stdout.count(b" + -") == link.count("-") * 100_000, run.stderr


@pytest.mark.parametrize("form", FORMS)
def test_very_many_managers_are_written_or_refused(form):
    run = limited("def f(x):\n with " + "g() as x, " * 50_000 + "x: pass\n", "--emit", form)
    assert b"too many levels" in run.stderr if form == "flat" else run.returncode == 0


def test_a_function_is_not_lowered_past_the_deepest_indentation():
    source = "".join(" " * depth + "if x:\n" for depth in range(97)) + " " * 97 + "def f(x): return lambda: x or 1\n"
    assert limited(source, "--emit", "anf-python").stdout.decode() == source


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("step", ["-", "not ", "x ** ", "lambda: ", "x if x else "])
def test_nesting_is_taken_up_to_its_limit_and_then_refused(step, form):
    def source(depth):
        return f"def f(x):\n return {step * depth}x\n".encode()

    assert graft_opt("--emit", form, "-", input=source(5990)).stdout
    assert b"nested too deeply" in graft_opt("--emit", form, "-", input=source(100_000), expect=2).stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"(" * 100_000, b"too many nested parentheses"),
        (b"f'{" * 100_000, b"too many nested parentheses"),
        (b"".join(b" " * depth + b"if x:\n" for depth in range(200)), b"too many levels of indentation"),
        (b"\xff" + random.Random(0).randbytes(1 << 20), b"invalid UTF-8"),
    ],
    ids=["brackets", "fields", "indentation", "binary"],
)
def test_what_is_beyond_a_limit_is_refused_clearly(source, message):
    assert message in graft_opt("-", input=source, expect=2).stderr
