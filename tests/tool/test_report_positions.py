import json

from harness import graft_opt


def test_a_refusal_at_a_loop_s_merge_is_reported(tmp_path):
    source = """import torch
def f(x, n):
    s = 0
    while n:
        while s:
            s = torch.sigmoid(x)
            x = x * s
"""
    graft_opt("--rules", "torch", "--report", tmp_path / "out.json", "-", input=source.encode())
    assert [each["line"] for each in json.loads((tmp_path / "out.json").read_text())["refusals"]] == [7]
