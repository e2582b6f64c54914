"""Among several files, graft-opt skips the bodies that no rule needs. That must never show."""

import pytest
from harness import cases, graft_opt

FUSES = "def f(x):\n    return x * x.sigmoid()\n"
SOURCES = {
    "a skipped body uses the customary name": "def g():\n    global F\n    F = 1\n" + FUSES,
    "a skipped body only mentions it": "def g():\n    '''F'''\n" + FUSES,
    "decorators, one-liners and semicolons": (
        "class A:\n  @d\n  def g(self): pass\n  @d\n  def h(self):\n    (a); b;  # c\n\n# d\n"
        "  def f(self, x):\n    return x * x.sigmoid()\nclass B:\n  @d\n  def g(self):\n    if a:\n      b"
    ),
    "a name is spelled another way": "def f(x):\n    return x * x.\uff53igmoid()\n",
    "an import goes before a skipped class": "class A:\n    x = 1\n" + FUSES,
    **{name: text for name, _, text in cases("silu.txt")},
}


@pytest.mark.parametrize("name", SOURCES)
def test_a_file_among_others_is_rewritten_as_it_is_alone(tmp_path, name):
    path = tmp_path / "case.py"
    path.write_text(SOURCES[name])
    (tmp_path / "other.py").write_text("")
    alone = graft_opt("--rules", "torch.silu", path).stdout
    graft_opt("--rules", "torch.silu", "--write", tmp_path)
    assert path.read_bytes() == alone
