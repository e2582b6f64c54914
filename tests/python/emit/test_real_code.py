"""The standard library, which no emitter was written for, means the same after each."""

import ast
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from harness import graft_opt, program
from traces import traces

pytestmark = pytest.mark.filterwarnings("ignore")
LIBRARY = Path(sysconfig.get_path("stdlib"))
SOME = pytest.mark.parametrize("names", ["[a-c]*.py", pytest.param("[d-s]*.py", marks=pytest.mark.full)])
TOOLS = {
    "flat": ["graft-opt", "--emit", "flat"],
    "lowered": ["graft-opt", "--emit", "anf-python"],
    "optimised": ["small-compiler"],
}
# Each becomes an operator that binds more or less tightly.
SWAPS = {"-": "|", "%": "**", "==": "@", "/": ">", "//": "<<"}


def copies(names, folder):
    """A temporary can outlive the value that it stands for, which `__del__` would see."""
    return {
        path: Path(shutil.copy(path, folder)) for path in LIBRARY.glob(names) if b"__del__" not in path.read_bytes()
    }


@SOME
@pytest.mark.parametrize("tool", TOOLS)
def test_functions_do_the_same_things_in_the_same_order(tool, names, tmp_path):
    files = copies(names, tmp_path)
    name, *options = TOOLS[tool]
    subprocess.run([program(name), *options, "--write", tmp_path], check=True, timeout=200)
    events = 0
    for original, result in files.items():
        expected = traces(original.read_bytes())
        assert traces(result.read_bytes()) == expected, original
        events += sum(map(len, expected.values()))
    assert events > 10_000


class WithoutOperators(ast.NodeTransformer):
    def visit_BinOp(self, node):
        return ast.Tuple([self.visit(node.left), self.visit(node.right)])

    def visit_Compare(self, node):
        return ast.Tuple([self.visit(each) for each in (node.left, *node.comparators)])


def grouping(path):
    return ast.dump(WithoutOperators().visit(ast.parse(path.read_bytes())))


@SOME
def test_other_operators_keep_the_grouping(names, tmp_path):
    rule = "@rule\ndef r{0}(x, y): return x {1} y\n@r{0}.replacement\ndef _(x, y): return x {2} y\n"
    rules = [rule.format(number, *swap) for number, swap in enumerate(SWAPS.items())]
    (tmp_path / "mine.py").write_text("from graft.rules import rule\n" + "".join(rules))
    files = copies(names, tmp_path)
    graft_opt("--rules", tmp_path / "mine.py", "--write", tmp_path)
    changed = {original: result for original, result in files.items() if result.read_bytes() != original.read_bytes()}
    assert len(changed) > len(files) / 2
    assert [original for original, result in changed.items() if grouping(result) != grouping(original)] == []
