import io
import re
import tokenize

import pytest
from behaviour import behaviour
from harness import cases, graft_opt

SAVED = {
    "lf": str.encode,
    "windows": lambda text: b"\xef\xbb\xbf" + text.encode().replace(b"\n", b"\r\n"),
    "tabs": lambda text: text.replace("    ", "\t").rstrip("\n").encode(),
    "gbk": lambda text: f"# -*- coding: gbk -*-\n# 激活\n{text}".encode("gbk"),
}


def fuse(source):
    return graft_opt("--rules", "torch.silu", "-", input=source).stdout


def comments(source):
    tokens = tokenize.tokenize(io.BytesIO(source).readline)
    return sorted(token.string for token in tokens if token.type == tokenize.COMMENT)


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(
    ("note", "text"),
    [pytest.param(note, text, id=name) for name, note, text in cases("silu.txt") + cases("silu_edges.txt")],
)
def test_case(note, text, saved):
    before = SAVED[saved](text)
    after = fuse(before)
    count = len(re.findall(rb"silu\(", after))
    assert note in ("fuses any", f"fuses {count}")
    assert count or after == before
    assert behaviour(after) == behaviour(before)
    assert comments(after) == comments(before)
    assert saved != "windows" or b"\n" not in after.replace(b"\r\n", b"")
    assert fuse(after) == after


def test_the_fused_function_is_not_made_to_call_itself(tmp_path):
    source = "import torch\ndef silu(x):\n    return x * torch.sigmoid(x)\n"
    for package in ("torch", "mine"):
        (tmp_path / package).mkdir()
        (tmp_path / package / "functional.py").write_text(source)
    graft_opt("--rules", "torch.silu", "--check", "torch", cwd=tmp_path)
    graft_opt("--rules", "torch.silu", "--check", "mine", cwd=tmp_path, expect=1)
