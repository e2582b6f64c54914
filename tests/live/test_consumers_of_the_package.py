"""The package as others get and extend it, from outside the checkout."""

import os
import re
import sys
import sysconfig
import venv
import zipfile

import pytest
from checkout import repository_in, run
from harness import ROOT

GUIDE = (ROOT / "docs" / "package.md").read_text()

WITHOUT_FRAMEWORKS = """
import graft, graft.anf, graft.rewrite, graft.rules
def total(n):
    return sum(each for each in range(n)) if n else -1
assert graft.anf.lower(total)(4) == 6
for job in (graft.optimize, graft.rewrite.SymbolTree.create):
    try:
        job(object())
    except TypeError as error:
        print(error)
"""

MAIN_JOB = """
import sys, torch, graft, graft.testing
from graft.rewrite import SymbolTree
def gated(h):
    return h * h.sigmoid()
class Net(torch.nn.Module):
    def forward(self, x):
        return gated(torch.neg(x))
x = torch.randn(3)
new, report = graft.optimize(Net(), report=True)
assert report.count("torch.silu") == 1 and torch.allclose(new(x), Net()(x))
tree = SymbolTree.create(Net())
tree.get_node("neg").set_func_name("abs")
assert torch.equal(tree.get_network()(x), gated(x.abs()))
assert "silu(h)" in graft.testing.check_rewrite(gated, "torch")
assert graft.__file__.startswith(sys.prefix) and "mindspore" not in sys.modules
"""


@pytest.mark.full
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_pip_installs_it_into_a_fresh_environment(tmp_path, way):
    repository = repository_in(tmp_path / "graft-source")
    venv.create(tmp_path / "fresh")
    python = tmp_path / "fresh" / "bin" / "python"
    (site,) = tmp_path.glob("fresh/lib/python*/site-packages")
    # The build tools, and later the frameworks, are borrowed from the environment of the tests.
    borrowed, path = site / "borrowed.pth", sysconfig.get_path("purelib")
    borrowed.write_text(path)

    def pip(*arguments):
        quick = ["--no-build-isolation", "-Ccmake.define.CMAKE_CXX_FLAGS_RELEASE=-O0", "-Cbuild-dir=build"]
        # With the same relative paths, ccache serves one way with the objects of the other.
        alike = {"TMPDIR": str(tmp_path), "CCACHE_BASEDIR": str(tmp_path.parent)}
        run(python, "-m", "pip", *arguments, "--no-index", *quick, cwd=tmp_path, **alike)

    if way == "wheel":
        pip("wheel", repository)
        (wheel,) = tmp_path.glob("*.whl")
        package = repository / "examples" / "python"
        wanted = {str(each.relative_to(package)) for each in package.glob("graft/**/*.*")}
        others = [each for each in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in each]
        assert {"graft/py.typed", "graft/_core/editing.pyi"} <= wanted <= set(others)
        built = sorted(each.rpartition("/")[2].partition(".")[0] for each in set(others) - wanted)
        assert built == ["_core", "graft-opt"]
    pip("install", wheel if way == "wheel" else f"git+{repository.as_uri()}")

    borrowed.unlink()
    (tmp_path / "bare.py").write_text(WITHOUT_FRAMEWORKS)
    assert run(python, "bare.py", cwd=tmp_path).count("must be a mindspore.nn.Cell or a torch.nn.Module") == 2
    borrowed.write_text(path)
    (tmp_path / "job.py").write_text(MAIN_JOB)
    run(python, "job.py", cwd=tmp_path)


def test_the_extension_in_the_guide_exports_its_rules(tmp_path):
    for language, name in (("c++", "mine.cpp"), ("cmake", "CMakeLists.txt"), ("py", "use.py")):
        (tmp_path / name).write_text(re.search(rf"```{re.escape(language)}\n(.*?)```", GUIDE, re.S)[1])
    run("cmake", "-S", ROOT, "-B", "graft-build", "-G", "Ninja", "-DGRAFT_EXAMPLES=OFF", cwd=tmp_path)
    run("cmake", "--install", "graft-build", "--prefix", "prefix", cwd=tmp_path)
    places = [
        f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix;{sysconfig.get_path('purelib')}",
        f"-DPython_EXECUTABLE={sys.executable}",
    ]
    run("cmake", "-B", "build", "-G", "Ninja", *places, cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    run(sys.executable, "use.py", cwd=tmp_path, PYTHONPATH=f"{tmp_path}/build{os.pathsep}{os.environ['PYTHONPATH']}")
