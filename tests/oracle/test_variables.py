import sysconfig
from pathlib import Path

import pytest
from flow_oracle import faults
from harness import package_folder, program
from random_programs import program as random_program
from syntax_oracle import is_refusal, parsed, probe, python_files

LIBRARY = Path(sysconfig.get_path("stdlib"))
FEATURES = ("patma", "grammar", "scope", "named_expressions", "with", "listcomps", "class")


@pytest.fixture(scope="module")
def ask():
    with probe(program("python-probe"), "graph") as asking:
        yield asking


def assert_edges_agree(ask, sources):
    """No edge is missing, and hardly any read has one that the bytecode lacks."""
    reads = exact = 0
    for name, source in sources:
        found, checked, without_spare = faults(source, ask(source))
        assert found == [], name
        reads, exact = reads + checked, exact + without_spare
    assert reads > 1000
    assert exact > 0.95 * reads


def test_definitions_reach_reads_as_in_the_bytecode_of_random_programs(ask):
    assert_edges_agree(ask, ((seed, random_program(seed).encode()) for seed in range(150)))


def test_definitions_reach_reads_as_in_the_bytecode_of_the_tests_of_the_language(ask):
    paths = [LIBRARY / "test" / f"test_{name}.py" for name in FEATURES]
    assert_edges_agree(ask, ((path, path.read_bytes()) for path in paths))


@pytest.mark.full
@pytest.mark.parametrize("package", ["stdlib", "torchvision", "timm", "mindcv"])
def test_definitions_reach_reads_as_in_the_bytecode_of_a_package(ask, package):
    paths = LIBRARY.glob("*.py") if package == "stdlib" else python_files(package_folder(package))
    assert_edges_agree(ask, ((path, path.read_bytes()) for path in paths))


@pytest.mark.full
@pytest.mark.parametrize("package", ["stdlib", "torch", "transformers", "mindspore"])
def test_every_graph_is_valid(ask, package):
    paths = python_files(LIBRARY if package == "stdlib" else package_folder(package))
    refused = [path for path in paths if is_refusal(ask(path.read_bytes()))]
    assert len(paths) > 500
    assert [path for path in refused if parsed(path.read_bytes())] == []


@pytest.mark.parametrize(
    "body",
    [
        "[0 for HERE in a for y in a if g(HERE) for HERE in a]",
        "class C:\n  def m(self):\n   __HERE = 1\n   _C__HERE = 2\n   return __HERE",
    ],
    ids=["a later clause rebinds it", "it has a mangled twin"],
)
def test_a_variable_with_hidden_bindings_lives_in_memory(ask, body):
    source = f"def f(a):\n {body}\n".encode()
    reads = [word.split(":") for word in ask(source)]
    assert {storage for begin, end, storage, *_ in reads if b"HERE" in source[int(begin) : int(end)]} == {"cell"}
