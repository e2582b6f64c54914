import ast
import json
import subprocess

import pytest
from behaviour import behaviour
from harness import cases, graft_opt

NESTS = (ast.Lambda, ast.comprehension, ast.JoinedStr)


def emit(form, source, *options):
    return graft_opt("--emit", form, *options, "-", input=source.encode()).stdout.decode()


def inside(node, kinds):
    return [each for each in ast.walk(node) if isinstance(each, kinds)]


@pytest.mark.parametrize(
    "source", [pytest.param(text, id=name) for name, _, text in cases("programs.txt") + cases("flat.txt")]
)
def test_the_flat_form_behaves_as_the_source_does(source):
    assert behaviour(emit("flat", source)) == behaviour(source)


@pytest.mark.parametrize("source", [pytest.param(text, id=name) for name, _, text in cases("programs.txt")])
def test_a_flat_statement_has_one_operation(source):
    for function in inside(ast.parse(emit("flat", source)), ast.FunctionDef):
        for statement in inside(function, (ast.Assign, ast.AugAssign, ast.Return, ast.Expr)):
            operations = inside(statement, (ast.Call, ast.BinOp, ast.Attribute, ast.Subscript, ast.Compare, ast.BoolOp))
            assert len(operations) <= 1 or inside(statement, NESTS), ast.unparse(statement)


def test_a_function_that_stays_nested_is_reported(tmp_path):
    emit("flat", "\ndef f():\n    return locals()\n", "--report", tmp_path / "report.json")
    (refusal,) = json.loads((tmp_path / "report.json").read_text())["refusals"]
    assert (refusal["rule"], refusal["line"]) == ("flat", 2)


@pytest.mark.parametrize(
    "body",
    [
        "if abs(n) == 0: return 0\n" + "".join(f"elif abs(n) == {i}: return t({i})\n" for i in range(1, 500)),
        "return " + "".join(f"t({i}) if n == {i} else " for i in range(300)) + "n",
        "return " + " + ".join(["abs(n)"] * 900),
        "return " + " and ".join(["abs(n)"] * 2000),
        "".join(f"{' ' * i}if abs(abs(n)):\n" for i in range(95)) + " " * 95 + "return t(n and n)",
    ],
    ids=["elif", "conditional", "sum", "and", "nested"],
)
def test_long_and_deep_code_still_compiles(body):
    source = "def f():\n n = 250\n" + "".join(f" {line}\n" for line in body.splitlines())
    assert behaviour(emit("flat", source)) == behaviour(source)


def test_the_table_shows_edges_and_blocks():
    rows = [line.split() for line in emit("table", "def f(x):\n if x: x = -x\n return x\n").splitlines()]
    assert rows[0] == ["node", "kind", "label", "operands", "users", "effects"]
    assert ["%1", "parameter", "x", "%2", "%4", "%7"] in rows
    assert ["%7", "merge", "x", "%1", "%6", "%8"] in rows


def drawn_texts(source, form="dot"):
    picture = subprocess.run(["dot", "-Tjson"], input=emit(form, source), capture_output=True, text=True, check=True)
    assert picture.stderr == ""
    boxes = json.loads(picture.stdout)["objects"]
    return [step["text"] for box in boxes for step in box.get("_ldraw_", []) if step["op"] == "T"]


@pytest.mark.parametrize("literal", [r'"\"]; a -> b [x=\""', r"r'\N \G \l \\'", "'&lt; <b>&amp;</b> {a|b}'", "'é中'"])
@pytest.mark.parametrize("form", ["dot", "anf-dot"])
def test_text_stays_text_in_graphviz(literal, form):
    assert f"constant {literal}" in drawn_texts(f"def f(): return {literal}\n", form)


@pytest.mark.parametrize("form", ["table", "anf", "dot", "anf-dot"])
def test_control_characters_are_shown_as_escapes(form):
    source = "def f(): return '''a\nb\x1b[2J\x0c\x85\u2028\uffff'''\n"
    shown = r"'''a\nb\x1b[2J\x0c\xc2\x85\xe2\x80\xa8\xef\xbf\xbf'''"
    assert shown in ("".join(drawn_texts(source, form)) if form.endswith("dot") else emit(form, source))


@pytest.mark.parametrize("form", ["flat", "anf-python"])
def test_generated_names_are_none_that_the_file_has(form):
    names = "_1, _2, _\uff13, _\uff41nf, _anf2_start, _anf3_make, _e0, x_1, x_1_, x_2, then_3, iter, next, slice, super"
    source = f"""
{names} = range(15)
def g(x):
    a, b = [y for y in (x, -x)][::-1]
    return (lambda: (a, b, {names}))() if x else 0
def f(): return g(1), ({names})
"""
    assert behaviour(emit(form, source)) == behaviour(source)


def test_the_picture_names_layers():
    source = """
from torch import nn
class Block(nn.Module):
    def __init__(self):
        self.conv = nn.Conv2d(3, 3, 1)
    def forward(self, x):
        return self.conv(x) + x
"""
    assert {"function forward", "call self.conv: Conv2d", "binary +"} <= set(drawn_texts(source))
