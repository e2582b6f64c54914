"""The blocks of one language on a page are one program."""

import os
import re
import subprocess
import sys

import pytest
from compiler import compile_cpp
from harness import BUILD, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def programs(language):
    for page in PAGES:
        if blocks := re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), flags=re.M | re.S):
            yield pytest.param("\n".join(blocks), id=page.name)


@pytest.mark.parametrize("source", list(programs("cpp")))
def test_cpp_compiles_and_runs_if_it_has_a_main(source, tmp_path):
    runs = "int main()" in source
    compiled = compile_cpp(source, *(["-o", tmp_path / "page", "-lutf8proc"] if runs else ["-fsyntax-only"]))
    assert compiled.returncode == 0, compiled.stderr[:4000]
    if runs:
        subprocess.run([tmp_path / "page"], check=True, cwd=tmp_path)


@pytest.mark.parametrize("source", list(programs("python")))
def test_python_runs(source, tmp_path):
    (tmp_path / "page.py").write_text(source)
    paths = {"PATH": f"{BUILD / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run([sys.executable, "page.py"], check=True, cwd=tmp_path, env={**os.environ, **paths})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    links = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []
