"""python3 tests/fuzz/seeds.py FOLDER writes the first inputs of the fuzzers, to FOLDER/sources and FOLDER/rules."""

import itertools
import sys
import textwrap
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "fixtures"))

from harness import cases

IMPORTS = {
    "torch": "import math, torch, torch as ops, torch.nn as nn, torch.nn.functional as F",
    "mindspore": "import math, mindspore.ops.operations as P\nfrom mindspore import mint, nn, ops",
}
LAYER = """{imports}
class Case(nn.{base}):
    def __init__(self):
        self.scale, self.drop, self.cell = 0.5, nn.Dropout(0.1), nn.Sigmoid()
    def f(self, x, eps):
{body}"""
RULE = """from graft.rules import rule
from lib import new
@rule
def r(x, y): return {pattern}
@r.replacement
def _(x, y): return {replacement}
def unused():
{code}"""
BROAD = [
    ("x * y", "new(y, y)[x:] ** -x"),
    ("x + y", "y.real - (x, abs(y))[0]"),
    ("x[y]", "new(k=y) < x"),
    ("x * y", "y"),
    ("x + y", "not [x, 'y', y]"),
]


def sources():
    for file in ("flat", "functional", "new_syntax", "programs", "silu", "silu_edges", "findings"):
        yield from ((f"{file}-{name}", text) for name, _, text in cases(f"{file}.txt"))
    for pack, base in (("torch", "Module"), ("mindspore", "Cell")):
        for name, _, body in cases("fusion.txt") + cases(f"fusion_{pack}.txt"):
            yield f"{pack}-{name}", LAYER.format(imports=IMPORTS[pack], base=base, body=textwrap.indent(body, " " * 8))


def rules():
    yield from ((name, text) for name, _, text in cases("rule_files.txt"))
    # The target runs a file's rules on the file itself, where a function that no rule calls can hold any code.
    for (name, text), (pattern, replacement) in zip(sources(), itertools.cycle(BROAD), strict=False):
        yield name, RULE.format(pattern=pattern, replacement=replacement, code=textwrap.indent(text, " "))


if __name__ == "__main__":
    for kind in (sources, rules):
        folder = Path(sys.argv[1], kind.__name__)
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in kind():
            (folder / name).write_text(text)
