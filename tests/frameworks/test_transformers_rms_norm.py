import json
import shutil
import subprocess
import sys

import pytest
import torch
from harness import graft_opt, package_folder

# Prints how often the fused operator ran, and saves the logits.
TINY_MODELS = """
import sys, torch, transformers
calls = []
fused = torch.nn.functional.rms_norm
torch.nn.functional.rms_norm = lambda *args, **kwargs: calls.append(1) or fused(*args, **kwargs)
logits = {}
for family in ("Llama", "Qwen2", "Gemma"):
    torch.manual_seed(0)
    config = getattr(transformers, family + "Config")(
        vocab_size=64, hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=2,
        num_key_value_heads=2, head_dim=16)
    model = getattr(transformers, family + "ForCausalLM")(config).eval()
    logits[family] = model(torch.arange(12)[None]).logits.detach()
torch.save(logits, sys.argv[1])
print(len(calls))
"""


def run_models(folder, saved):
    calls = subprocess.check_output([sys.executable, "-c", TINY_MODELS, saved], cwd=folder)
    return int(calls), torch.load(saved)


@pytest.mark.full
def test_rms_norm_on_transformers(tmp_path):
    original = package_folder("transformers")
    copy = tmp_path / "site" / "transformers"
    shutil.copytree(original, copy, ignore=shutil.ignore_patterns("__pycache__"))
    graft_opt("--rules", "torch.rms_norm", "--write", "--report", tmp_path / "report.json", copy)

    assert len(json.loads((tmp_path / "report.json").read_text())["rewrites"]) >= 180
    t5 = "models/t5/modeling_t5.py"
    assert (copy / t5).read_bytes() == (original / t5).read_bytes()
    graft_opt("--rules", "torch.rms_norm", "--check", copy)

    calls_before, before = run_models(tmp_path, tmp_path / "before.pt")
    calls_after, after = run_models(copy.parent, tmp_path / "after.pt")
    assert (calls_before, calls_after) == (0, 15)
    torch.testing.assert_close(after, before)
