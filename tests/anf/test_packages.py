"""Whole packages lower and verify."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from harness import graft_opt, package_folder

pytestmark = pytest.mark.full


@pytest.mark.parametrize("package", ["torchvision", "timm", "transformers", "mindcv"])
def test_nearly_every_forward_lowers(package, tmp_path):
    folder = package_folder(package)
    graft_opt("--emit", "anf", "--report", tmp_path / "report.json", folder)
    report = json.loads((tmp_path / "report.json").read_text())
    method = re.compile(rb"^ +def (?:forward|construct)\(", re.M)
    methods = sum(len(method.findall(path.read_bytes())) for path in folder.rglob("*.py"))
    refused = [each for each in report["refusals"] if re.search(r"\.(forward|construct)' is not", each["reason"])]
    assert report["errors"] == []
    assert methods > 100
    assert len(refused) <= methods // 100


def test_a_lowered_torchvision_gives_the_same_outputs(tmp_path):
    installed = package_folder("torchvision")
    shutil.copytree(installed, tmp_path / "torchvision", ignore=shutil.ignore_patterns("__pycache__"))
    for libraries in installed.parent.glob("torchvision.libs"):
        (tmp_path / libraries.name).symlink_to(libraries)
    graft_opt("--emit", "anf-python", "--write", tmp_path / "torchvision" / "models")
    script = """
import torch, torchvision
print(hasattr(torchvision.models.resnet, "_anf"))
for name in "resnet18", "mobilenet_v3_small", "densenet121", "swin_t":
    torch.manual_seed(0)
    print(torchvision.models.get_model(name).eval()(torch.randn(1, 3, 64, 64))[0, :9].tolist())
"""
    before, after = (
        subprocess.run([sys.executable, "-c", script], cwd=cwd, stdout=subprocess.PIPE, check=True, timeout=300).stdout
        for cwd in (tmp_path.parent, tmp_path)
    )
    assert before.split(b"\n", 1)[0] == b"False"
    assert after == before.replace(b"False", b"True")
