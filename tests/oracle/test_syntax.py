import re
import sysconfig
import zlib
from pathlib import Path

import pytest
from harness import cases, graft_opt, package_folder, program
from mutants import mutants
from syntax_oracle import compare_files, differences, is_refusal, parsed, probe, python_files

LIBRARY = Path(sysconfig.get_path("stdlib"))
FEATURES = ("patma", "grammar", "except_star", "named_expressions", "with", "coroutines", "positional_only_arg")
LANGUAGE_TESTS = [LIBRARY / "test" / f"test_{name}.py" for name in FEATURES]
TEXT = "def größe(a, ﬁ):\n    if a:\n        return 'é' + \\\n ﬁ.x  # é\n    return [\n1, f'{a}']\n"
SAVED_AS = {
    "plain": TEXT.encode(),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "tabs": TEXT.replace("    ", "\t").encode(),
    "form feeds": TEXT.replace("    if", "\f    if").replace("def", "\f\ndef").encode(),
    "no final newline": TEXT.rstrip().encode(),
    "latin-1": ("# coding: latin-1\n" + TEXT.replace("ﬁ", "é")).encode("latin-1"),
    "gbk": "#!python\n# -*- coding: gbk -*-\n名字 = '誠' + 名字.x\n".encode("gbk"),
}
# What some other Python from 3.8 to 3.14 accepts, and the name of a character, which graft does not look up.
OTHER_VERSIONS = re.compile(
    rb"""\b[fFtT][rR]?["']|\b[rR][fFtT]["']|except\b[^:]*,|\b(def|class)\s+\w+\s*\[|\btype\s+\w|if\s+lambda|\\N"""
)


@pytest.fixture(scope="module")
def ask():
    with probe(program("python-probe"), "syntax") as asking:
        yield asking


def test_kinds_and_spans_agree_on_the_top_of_the_library():
    found, accepted = compare_files(program("python-probe"), [*LIBRARY.glob("*.py"), *LANGUAGE_TESTS])
    assert found == {}
    assert accepted > 100


@pytest.mark.full
@pytest.mark.parametrize("package", ["stdlib", "torch", "torchvision", "timm", "transformers", "mindspore", "mindcv"])
def test_kinds_and_spans_agree_on_a_whole_package(package):
    folder = LIBRARY if package == "stdlib" else package_folder(package)
    found, accepted = compare_files(program("python-probe"), python_files(folder))
    assert found == {}
    assert accepted > 50


@pytest.mark.parametrize("form", SAVED_AS)
def test_kinds_and_spans_agree_however_a_file_is_saved(ask, form):
    source = SAVED_AS[form]
    assert differences(source, parsed(source), ask(source)) == []


@pytest.mark.parametrize(("name", "checksum", "text"), cases("new_syntax.txt"))
def test_newer_syntax_agrees_with_what_cpython_gave(ask, name, checksum, text):
    assert zlib.crc32(" ".join(sorted(ask(text.encode()))).encode()) == int(checksum)
    assert graft_opt("--emit", "flat", "-", input=text.encode()).stdout


def test_mutants_are_accepted_just_when_cpython_accepts_them(ask):
    verdicts = {True: 0, False: 0}
    for source in sorted(set(mutants(LANGUAGE_TESTS, 40_000, seed=1))):
        tree, answer = parsed(source), ask(source)
        verdicts[tree is not None] += 1
        if tree is not None:
            assert differences(source, tree, answer) == [], source
        elif not OTHER_VERSIONS.search(source):
            assert is_refusal(answer), source
    assert min(verdicts.values()) > 3000
