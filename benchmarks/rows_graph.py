"""The generated graph of graph/workload.hpp against MLIR and a hand-written loop, and graphs that are unkind."""

import functools
import json
import shlex
import subprocess
from collections.abc import Callable

from measuring import PROJECT, Figures, Row, built, command, interleaved

BUILD, REWRITE, BYTES = range(3)


def medians(nodes: int, repetitions: int, *sides: str) -> dict[str, list[float]]:
    printed = subprocess.check_output([built("bench-graph"), str(nodes), str(repetitions), *sides], text=True)
    return {name: [float(each) for each in figures] for name, *figures in map(str.split, printed.splitlines())}


def against(peer: str, column: int, graft: str = "graft") -> Callable[[], Figures]:
    def measure() -> Figures:
        sides = medians(100_000, 41, peer, graft)
        return Figures(sides[peer][column], sides[graft][column], "B/node" if column == BYTES else "ns/node")

    return measure


def compile_time() -> Figures:
    entries = json.loads((built("bench-graph").parents[1] / "compile_commands.json").read_text())

    def compiling(name: str) -> Callable[[], None]:
        source = PROJECT / "benchmarks" / "graph" / name
        words = shlex.split(next(each["command"] for each in entries if each["file"] == str(source)))
        return command([*words[: words.index("-o")], "-o", "/dev/null", "-c", source])

    return interleaved(compiling("mlir_200.cpp"), compiling("graft_200.cpp"), repetitions=3)


def scaling() -> Figures:
    """The fastest size against the slowest."""
    times = [medians(10**power, 10 ** (6 - power) * 2 + 5, "graft")["graft"][REWRITE] for power in range(3, 7)]
    return Figures(min(times), max(times), "ns/node")


def unkind(shape: str) -> Figures:
    """Ten thousand nodes against a million."""
    small, large = (float(subprocess.check_output([built("bench-unkind"), str(n), shape])) for n in (10**4, 10**6))
    return Figures(small, large, "ns/node")


def worst_feature() -> Figures:
    """Ten thousand nodes against a million, for the feature whose time per node grows most."""
    small, large = (
        [float(line.split()[1]) for line in subprocess.check_output([built("bench-features"), str(n)]).splitlines()]
        for n in (10**4, 10**6)
    )
    before, after = min(zip(small, large, strict=True), key=lambda pair: pair[0] / pair[1])
    return Figures(before, after, "ns/node")


ROWS = [
    Row("rewrite-vs-mlir-greedy", 15, against("greedy", REWRITE)),
    Row("rewrite-vs-mlir-walk", 2, against("walk", REWRITE)),
    Row("rewrite-vs-hand", 0.5, against("hand", REWRITE)),
    Row("rules200-vs-mlir-walk", 6, against("walk200", REWRITE, "graft200")),
    Row("build-vs-mlir", 4, against("walk", BUILD)),
    Row("memory-vs-mlir", 2, against("walk", BYTES)),
    Row("compile-vs-mlir", 2, compile_time),
    Row("scaling", 1 / 1.5, scaling),
    # Quadratic time would give 0.01; n log n gives 0.67, less what the caches lose.
    *(
        Row(f"unkind-{shape}", 0.3, functools.partial(unkind, shape))
        for shape in ("far", "effects", "users", "cascade", "nested", "tiny")
    ),
    Row("features-scaling", 0.1, worst_feature),
]
