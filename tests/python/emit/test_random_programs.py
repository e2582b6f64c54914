import pytest
from behaviour import behaviour
from harness import graft_opt
from random_programs import program, tensor_program


def transformed(folder, sources, *options):
    paths = [folder / f"seed_{seed}.py" for seed in range(len(sources))]
    for path, source in zip(paths, sources, strict=True):
        path.write_text(source)
    graft_opt("--write", *options, folder)
    return [path.read_text() for path in paths]


def assert_same_behaviour(sources, results):
    finished = 0
    for source, result in zip(sources, results, strict=True):
        expected = behaviour(source)
        assert behaviour(result) == expected, f"{source}\nbecame\n{result}"
        finished += expected[0][0] != "raised"
    assert finished > len(sources) / 2


@pytest.mark.parametrize(
    ("count", "plain"), [(600, False), (200, True), pytest.param(5000, False, marks=pytest.mark.full)]
)
def test_the_flat_form_behaves_as_the_source_does(tmp_path, count, plain):
    sources = [program(seed, plain=plain) for seed in range(count)]
    assert_same_behaviour(sources, transformed(tmp_path, sources, "--emit", "flat"))


@pytest.mark.parametrize("form", ["source", "flat"])
@pytest.mark.parametrize("count", [400, pytest.param(3000, marks=pytest.mark.full)])
def test_a_rewritten_program_behaves_as_the_source_does(tmp_path, count, form):
    sources = [tensor_program(seed) for seed in range(count)]
    results = transformed(tmp_path, sources, "--rules", "torch.silu", "--emit", form)
    assert sum("silu" in result for result in results) > count / 2
    assert_same_behaviour(sources, results)


@pytest.mark.parametrize("count", [300, pytest.param(4000, marks=pytest.mark.full)])
@pytest.mark.parametrize(
    ("captures", "pattern", "replacement"),
    [
        ("x, y", "x - y", "-y + x"),
        ("x, y", "x + y", "-(-y - x)"),
        ("x, y", "x % y", "x - x // y * y"),
        ("x, y, z", "x * y % z", "(y * x) - z * (x * y // z)"),
    ],
)
def test_operands_that_are_swapped_or_repeated_keep_their_turn(tmp_path, count, captures, pattern, replacement):
    rules, folder = tmp_path / "mine.py", tmp_path / "programs"
    folder.mkdir()
    rules.write_text(
        f"from graft.rules import rule\n@rule\ndef r({captures}): return {pattern}\n"
        f"@r.replacement\ndef _({captures}): return {replacement}\n"
    )
    sources = [program(seed) for seed in range(count)]
    results = transformed(folder, sources, "--rules", rules)
    assert sum("operand" in result for result in results) > count / 20
    assert_same_behaviour(sources, results)
