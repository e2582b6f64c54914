import ast
import sysconfig
import warnings
from pathlib import Path

import pytest
from harness import graft_opt, package_folder


def accepted(source):
    with warnings.catch_warnings(action="ignore"):
        try:
            ast.parse(source)
        except (SyntaxError, ValueError):
            return False
    return True


@pytest.mark.full
@pytest.mark.parametrize("package", ["torch", "torchvision", "timm", "transformers", "stdlib"])
def test_with_no_rules_every_file_comes_back_byte_for_byte(package):
    folder = Path(sysconfig.get_path("stdlib")) if package == "stdlib" else package_folder(package)
    files = [path for path in folder.rglob("*.py") if "site-packages" not in path.relative_to(folder).parts]
    checked = 0
    for path in files:
        source = path.read_bytes()
        if package != "stdlib" or accepted(source):
            assert graft_opt(path).stdout == source, path
            checked += 1
    assert checked > 100
