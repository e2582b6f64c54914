import textwrap

import pytest
from behaviour import behaviour
from harness import graft_opt

HEAD = "import torch\nimport torch.nn.functional as F\nfrom graft.rules import near, operation, rule\n"


def rule_file(pattern, replacement="fused(x)", captures="x", guard=None, more=""):
    names = ", ".join(each.partition(":")[0] for each in captures.split(", "))
    text = f"{HEAD}from lib import fused\n@rule\ndef r({captures}):\n    return {pattern}\n"
    text += f"@r.replacement\ndef _({names}):\n    return {replacement}\n"
    return text + (f"@r.guard\ndef _({names}):\n    return {guard}\n" if guard else "") + textwrap.dedent(more)


@pytest.fixture
def rewritten(tmp_path):
    def run(rules, expression):
        (tmp_path / "mine.py").write_text(rules)
        source = f"import math\nimport torch\nimport lib\ndef f(a, b):\n    return {expression}\n"
        result = graft_opt("--rules", "mine.py", "-", input=source.encode(), cwd=tmp_path).stdout.decode()
        return result.partition("def f(a, b):\n")[2].strip().removeprefix("return ")

    return run


@pytest.mark.parametrize(
    ("pattern", "matches", "misses"),
    [
        ("x * x.tanh()", ["torch.tanh(a) * a", "a.mul(other=a.tanh())"], ["a * b.tanh()", "a + a.tanh()"]),
        ("torch.exp(-x) + 1", ["1 + (-a).exp()"], ["1.0 + (-a).exp()", "1 + (+a).exp()"]),
        ("x + 'z'", ["a + 'z'"], ["'z' + a"]),
        ("x.mean(keepdim=True, dim=-1)", ["torch.mean(a, -1, True)"], ["a.mean(-1)", "a.mean(1, True)"]),
        ("x.sum(dtype=torch.float32)", ["a.sum(dtype=torch.float32)"], ["a.sum(dtype=torch.float16)", "a.sum()"]),
        (
            "x.reshape((1, -1)).exp()",
            ["torch.reshape(a, (1, -1)).exp()"],
            ["a.view((1, -1)).exp()", "a.reshape().exp()"],
        ),
        ("x.flatten(end_dim=1).exp()", ["a.flatten(end_dim=1).exp()"], ["a.flatten(1).exp()", "a.flatten(*b).exp()"]),
        ("x.exp() + torch.ones(3)", ["a.exp() + torch.ones(3)"], ["a.exp() + torch.zeros(3)"]),
        ("x.sum((1, 2))", ["a.sum(dim=(1, 2))"], ["a.sum((1, 3))"]),
        ("x.exp() / x.shape[-1]", ["a.exp() / a.shape[-1]"], ["a.exp() / a.other[-1]", "a.exp() / b.shape[-1]"]),
        ("x.exp() * near(1.4142, 1e-4)", ["math.sqrt(2) * a.exp()"], ["1.41 * a.exp()"]),
        ("x[..., 1:].exp()", ["a[..., 1:].exp()"], ["a[..., :1].exp()", "a[:, 1:].exp()", "a[..., 1::2].exp()"]),
        ("x[:].exp()", ["a[:].exp()"], ["a[...].exp()", "a[b:].exp()"]),
    ],
)
def test_a_pattern_matches_every_spelling_and_nothing_else(rewritten, pattern, matches, misses):
    assert [rewritten(rule_file(pattern), each) for each in matches] == ["lib.fused(a)"] * len(matches)
    assert [rewritten(rule_file(pattern), each) for each in misses] == misses


@pytest.mark.parametrize(
    "replacement",
    [
        "lib.fused(a, (a.shape[-1],), [None, 'x'], k=-1.5)",
        "(-a + 1).to(torch.float16) ** 2",
        "lib.fused(a)[..., :, 1:, :-1, ::2, 0:1 + 1:None] * 2",
        "lib.fused(a)[1:,] + lib.fused(a)[()]",
    ],
)
def test_a_replacement_is_written_as_it_stands(rewritten, replacement):
    spelled = replacement.replace("lib.", "").replace("(a", "(x").replace("-a", "-x")
    assert rewritten(rule_file("x.exp().log()", spelled), "a.exp().log()") == replacement


@pytest.mark.parametrize(
    ("guard", "holds", "fails"),
    [
        ("0 < c <= 2", ["2", "0.5"], ["0", "3", "b", "None"]),
        ("not c == 2", ["3"], ["2.0", "b"]),
        ("c in (1, -1) or abs(c / 2 - 5) < 0.1", ["-1", "10.1"], ["2", "b"]),
        ("c is not None and c not in [4]", ["1"], ["None", "4", "b"]),
        ("c % 3 == 2 and c // 3 in (-1, 1)", ["-1", "5", "5.0"], ["-2", "2", "8"]),
        ("1 // c == 9 or 2**c == 0.5", ["0.1", "-1"], ["0", "0.125"]),
        ("9**c**c + 1 != 9**c**c", ["2"], ["9"]),
    ],
)
def test_a_guard_holds_only_where_it_is_known_to(rewritten, guard, holds, fails):
    rules = rule_file("x.exp() - c", "fused(x, c)", "x, c", guard)
    assert [rewritten(rules, f"a.exp() - {c}") for c in holds] == [f"lib.fused(a, {c})" for c in holds]
    assert [rewritten(rules, f"a.exp() - {c}") for c in fails] == [f"a.exp() - {c}" for c in fails]


def test_a_value_that_is_used_twice_is_computed_twice(rewritten):
    more = """
        def swapped(x):
            half = x.shape[-1] // 2
            return torch.cat((x[..., half:], x[..., :half]), -1)
    """
    result = rewritten(rule_file("x.exp().log()", "swapped(x)", more=more), "a.exp().log()")
    assert result == "torch.cat((a[..., a.shape[-1] // 2:], a[..., :a.shape[-1] // 2]), -1)"


@pytest.mark.parametrize(
    ("source", "result"),
    [
        ("(a - b) * 2, -( a - b ).T", "lib.fused(a, b) * 2, -lib.fused(a, b).T"),
        ("(a - b)if(b - a)else(a)", "lib.fused(a, b) if lib.fused(b, a) else(a)"),
        ("(\n        a - b\n    )", "(\n        lib.fused(a, b)\n    )"),
        ("(a - b  # why\n    )", "(lib.fused(a, b)  # why\n    )"),
        ("((a - b) - (b + a)) / 2", "lib.fused(lib.fused(a, b), b + a) / 2"),
    ],
)
def test_parentheses_go_with_the_operator_that_had_them(rewritten, source, result):
    assert rewritten(rule_file("x - y", "fused(x, y)", "x, y"), source) == result


@pytest.mark.parametrize(
    ("pattern", "replacement", "source", "result"),
    [
        (
            "x[y].exp()",
            "fused(x, y)",
            "a[((b)), 1].exp(), a[(b, 1)].exp()",
            "lib.fused(a, (((b)), 1)), lib.fused(a, (b, 1))",
        ),
        ("x - y", "y + x", "f'{a - {1}} {g(a - b)}'", "f'{ {1} + a} {g(b + a)}'"),
        ("x - y", "x + y", "(a - b) * 2", "(a + b) * 2"),
        ("x - y", "x + -y", "g(a) - b - (a - b - a) - b", "g(a) + -b + -(a + -b + -a) + -b"),
        ("x - y", "-y + x", "a - b - a.T", "-a.T + (-b + a)"),
        ("x - y", "fused(-x, y)", "g(1,\n      2) - b", "lib.fused(-g(1,\n      2), b)"),
    ],
)
def test_an_operand_keeps_its_meaning_in_its_new_place(rewritten, pattern, replacement, source, result):
    assert rewritten(rule_file(pattern, replacement, "x, y"), source) == result


@pytest.mark.parametrize(
    ("imports", "replacement"),
    [
        ("", "abs(x) + len(x.shape)"),
        ("import numpy as np", "x + np.add.reduce([1, 2]).item()"),
        ("from fractions import Fraction", "x + float(Fraction.from_float(0.5))"),
        ("import sys", "x + sys.float_info.radix.real"),
        ("from xml.sax import saxutils", "x + len(saxutils.escape('<'))"),
    ],
)
def test_what_a_replacement_names_can_be_imported(tmp_path, imports, replacement):
    rules = rule_file("x.exp().log()", replacement, more=imports)
    (tmp_path / "mine.py").write_text(rules)
    source = b"def f(x): return x.exp().log()"
    result = graft_opt("--rules", "mine.py", "-", input=source, cwd=tmp_path).stdout
    assert b"builtins" not in result
    assert behaviour(result) == behaviour(f"{imports}\ndef f(x): return {replacement}")


def test_an_effect_at_the_start_of_a_chain_keeps_its_turn(rewritten):
    result = rewritten(rule_file("x - y", "-y + x", "x, y"), "g(a) - b - b - a.T")
    assert " - " not in result
    assert result.index("g(a)") < result.index("a.T")


def test_nothing_is_lifted_above_a_branch_that_assigns(rewritten):
    expression = "h(g(a) or (b := a), g(b) - a.T)"
    assert rewritten(rule_file("x - y", "-y + x", "x, y"), expression) == expression


def test_a_capture_takes_only_a_value(rewritten):
    source = "a[1:].exp(), a[:, 1].exp(), a[(*b,)].exp()"
    assert rewritten(rule_file("x[i].exp()", "fused(x, i)", "x, i"), source) == source.replace(
        "a[(*b,)].exp()", "lib.fused(a, (*b,))"
    )


def test_a_result_that_python_could_not_read_is_an_error(tmp_path):
    (tmp_path / "mine.py").write_text(rule_file("x - y", "fused(x, y)", "x, y"))
    run = graft_opt("--rules", "mine.py", "-", input=b"def f(a): return a" + b" - a" * 300, cwd=tmp_path, expect=2)
    assert b"would not be valid Python: too many nested parentheses" in run.stderr


def test_helpers_that_double_each_other_are_stopped(tmp_path):
    helpers = "def f0(x): return x\n" + "".join(f"def f{i + 1}(x): return f{i}(f{i}(x))\n" for i in range(40))
    (tmp_path / "mine.py").write_text(rule_file("f40(x).exp()", more=helpers))
    assert b"expand to too much" in graft_opt("--rules", "mine.py", "-", input=b"", cwd=tmp_path, expect=2).stderr


def test_very_many_rules(rewritten):
    rule = "@rule\ndef r{0}(x): return x.exp() - {0}\n@r{0}.replacement\ndef _(x): return x / {0}\n"
    assert rewritten(HEAD + "".join(map(rule.format, range(50_000))), "a.exp() - 49999") == "a / 49999"


def test_an_annotation_blocks_a_known_mismatch(rewritten):
    rules = rule_file("x.exp() - c", "fused(x, c)", "x: torch.Tensor, c: float")
    assert rewritten(rules, "a.exp() - b") == "lib.fused(a, b)"
    assert rewritten(rules, "a.exp() - b.exp()") == "a.exp() - b.exp()"


def test_helpers_constants_and_further_patterns(rewritten):
    more = """
        POWER = 2
        def squared(value):
            return value ** POWER
        @r.pattern
        def _(x):
            e = x.exp()
            return e * e
    """
    rules = rule_file("squared(value=x.exp())", more=more)
    assert rewritten(rules, "a.exp().pow(2), b.exp() * b.exp()") == "lib.fused(a), lib.fused(b)"


def test_operations_of_ones_own(rewritten):
    more = """
        @operation("lib.scale", "lib.ops.scale", method="scaled", layer="lib.Scale")
        def scale(input, by=1.0, inplace=False): ...
    """
    rules = rule_file("scale(x, c).exp()", "fused(x, c)", "x, c", more=more)
    assert rewritten(rules, "lib.ops.scale(a, by=b).exp()") == "lib.fused(a, b)"
    assert rewritten(rules, "a.scaled().exp()") == "lib.fused(a, 1.0)"
    assert rewritten(rules, "lib.Scale(3)(a).exp()") == "lib.fused(a, 3)"
    assert rewritten(rules, "lib.scale(a, 2, True).exp()") == "lib.scale(a, 2, True).exp()"


def test_a_further_spelling_serves_the_shipped_rules(tmp_path):
    (tmp_path / "ops.py").write_text(HEAD + '@operation("torch.sigmoid", "lib.squash")\ndef squash(t): ...\n')
    source = b"import torch, lib\ndef f(x):\n    return x * lib.squash(t=x), x * x.sigmoid()\n"
    assert graft_opt("--rules", "torch,ops.py", "-", input=source, cwd=tmp_path).stdout.count(b"silu(x)") == 2


def test_the_engine_keeps_its_guarantees(tmp_path):
    (tmp_path / "mine.py").write_text(rule_file("x * x.tanh()"))
    source = (
        b"def f(x):\n    t = x.tanh()\n    return x * t, t\ndef g(x):\n    t = x.tanh()\n    g(x)\n    return x * t\n"
    )
    run = graft_opt("--rules", "mine.py", "--explain", "-", input=source, cwd=tmp_path)
    assert run.stdout == source
    assert b":3:12: mine.r: escape" in run.stderr and b":7:12: mine.r: effect" in run.stderr


def test_a_rule_file_is_neither_run_nor_rewritten(tmp_path):
    rules = rule_file("x * torch.sigmoid(x)", more="RAN = open('ran', 'w')\n")
    (tmp_path / "mine.py").write_text(rules)
    graft_opt("--rules", "mine.py,torch", "--write", ".", cwd=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == [rules]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (rule_file("x *"), "7:15: "),
        (rule_file("y.exp()"), "7:12: 'y' is not a parameter"),
        (rule_file("F.nothing(x)"), "7:12: graft does not know the function 'torch.nn.functional.nothing'"),
        (rule_file("x.mean(dims=1)"), "7:19: graft knows no parameter 'dims'"),
        (rule_file("torch.mul(x)"), "7:12: 'torch.mul' needs the argument 'other'"),
        (rule_file("x.mul_(2)"), "7:12: write the plain operation"),
        (rule_file("x"), "6:5: a pattern must return the result of an operation"),
        (rule_file("x.exp()", captures="x, y"), "6:5: the pattern does not use 'y'"),
        (rule_file("x.exp()", "[y for y in x]"), "10:12: a rule cannot have this kind"),
        (rule_file("x.tanh()", "f(fused(x))", more="def f(e): return e * e"), "10:14: a replacement can use this"),
        (rule_file("x.tanh()", "f(x.exp())", more="def f(e): return e.mul_(2) * e"), "10:14: a replacement can use"),
        (rule_file("x.tanh()", "f(x)", more="def f(e):\n t = e.mul_(2)\n return e"), "12:6: what the function returns"),
        (rule_file("x.exp()", "fused(k=x, k=x)"), "10:23: "),
        (rule_file("x.exp()", guard="x.ndim == 2"), "13:12: a guard has only"),
        (rule_file("x.exp()", more="print(1)"), "11:1: a rule file has only"),
        (rule_file("x.exp()", more="def r(): ..."), "11:5: 'r' is defined twice"),
        (rule_file("x + A", more="A = A"), "11:5: this is nested too deeply, or is defined by itself"),
        (rule_file("x" + " + 1" * 2000), "7:12: this is nested too deeply"),
        (HEAD + "@rule\ndef r(x):\n    return x.exp()\n", "5:5: the rule has no replacement"),
        (HEAD + '@operation("a.b; c")\ndef f(x): ...\n', "4:12: this must be a dotted name"),
        (HEAD + '@operation("a.class")\ndef f(x): ...\n', "4:12: this must be a dotted name"),
        (HEAD + '@operation("a..b")\ndef f(x): ...\n', "4:12: this must be a dotted name"),
        (HEAD + '@operation("a.b", method="€")\ndef f(x): ...\n', "4:26: this must be a name"),
        ("", "1:1: the file has no @rule"),
    ],
    ids=lambda each: each[-30:],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, rules, message):
    (tmp_path / "mine.py").write_text(rules)
    run = graft_opt("--rules", "mine.py", "-", input=b"", cwd=tmp_path, expect=2)
    assert run.stderr.decode().startswith(f"mine.py:{message}")
