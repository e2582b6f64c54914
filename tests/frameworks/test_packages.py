"""Rewrites whole packages with a pack, and checks them against the originals and against docs/rules.md."""

import collections
import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, graft_opt, package_folder

pytestmark = pytest.mark.full

PACKS = {"torchvision": "torch", "timm": "torch", "transformers": "torch", "mindcv": "mindspore"}
IMPORT_EACH = "import importlib, sys\nfor name in sys.argv[1:]: importlib.import_module(name)"


def python(site, *arguments):
    """Runs Python with `site` ahead of the installed packages."""
    subprocess.run([sys.executable, *arguments], env={**os.environ, "PYTHONPATH": str(site)}, check=True, timeout=900)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return tmp_path_factory.mktemp("site")


@pytest.fixture(scope="module")
def reports(site):
    for package, pack in PACKS.items():
        shutil.copytree(package_folder(package), site / package)
        graft_opt("--rules", pack, "--write", "--report", site / f"{package}.json", package, cwd=site)
    return {package: json.loads((site / f"{package}.json").read_text()) for package in PACKS}


def test_the_table_in_the_docs_is_current(reports):
    found = collections.defaultdict(lambda: [0, 0])
    for package, report in reports.items():
        for column, outcome in enumerate(["rewrites", "refusals"]):
            for each in report[outcome]:
                found[package, each["rule"]][column] += 1
    rows = re.findall(r"^\| (\w+) \| `(\S+)` \| (\d+) \| (\d+) \|", (ROOT / "docs/rules.md").read_text(), flags=re.M)
    assert found == {(package, rule): [int(fused), int(refused)] for package, rule, fused, refused in rows}
    assert found["transformers", "torch.rms_norm"][0] >= 180
    assert sum(fused for (_, rule), (fused, _) in found.items() if rule == "torch.attention") >= 10


def test_a_variance_in_another_dtype_is_left(site, reports):
    t5 = "models/t5/modeling_t5.py"
    assert (site / "transformers" / t5).read_bytes() == (package_folder("transformers") / t5).read_bytes()


@pytest.mark.parametrize("package", PACKS)
def test_changed_modules_import_and_are_settled(site, reports, package):
    changed = {Path(each["file"]).with_suffix("") for each in reports[package]["rewrites"]}
    # A `modular_` file is a template that the package never imports.
    modules = sorted(".".join(path.parts) for path in changed if not path.name.startswith("modular_"))
    python(site, "-c", IMPORT_EACH, package, *modules)
    graft_opt("--rules", PACKS[package], "--check", package, cwd=site)


@pytest.mark.parametrize(("package", "models"), [("transformers", 23), ("timm", 7), ("mindcv", 2)])
def test_models_give_their_original_outputs(site, reports, package, models, tmp_path):
    def run(folder):
        python(folder, Path(__file__).with_name("run_models.py"), package, tmp_path / "results")
        return pickle.loads((tmp_path / "results").read_bytes())

    before, after = run(tmp_path), run(site)
    assert len(after) == models
    for name, (expected, calls_before) in before.items():
        output, calls = after[name]
        assert calls - calls_before, f"{name} ran no new fused call"
        largest = np.abs(expected).max()
        assert largest > 0, name
        np.testing.assert_allclose(output, expected, rtol=0, atol=1e-4 * largest, err_msg=name)
