"""All of transformers, from reading it to its new text, on one thread."""

import ast
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from measuring import Figures, Row, built, command, interleaved, package_folder


def arguments(threads: int) -> list[str | Path]:
    return [built("graft-opt"), "--rules", "torch", "--check", "-j", str(threads), package_folder("transformers")]


def graft(threads: int = 1) -> Callable[[], None]:
    return command(arguments(threads), exits=(1,))


def against_ast_grep() -> Figures:
    rule = ["-p", "$X * torch.sigmoid($X)", "-r", "torch.nn.functional.silu($X)"]
    every_file = [f"--no-ignore={kind}" for kind in ("hidden", "dot", "exclude", "global", "parent", "vcs")]
    peer = ["ast-grep", "run", "-j", "1", "-l", "python", *every_file, *rule, str(package_folder("transformers"))]
    # It exits with 1 when nothing matches.
    return interleaved(command(peer, exits=(0, 1)), graft(), repetitions=5)


def against_ruff() -> Figures:
    peer = ["ruff", "check", "--isolated", "--no-cache", "--no-respect-gitignore", "--exclude=", "--select=E902"]
    one_thread = {**os.environ, "RAYON_NUM_THREADS": "1"}
    return interleaved(command([*peer, package_folder("transformers")], env=one_thread), graft(), repetitions=11)


def against_cpython() -> Figures:
    """CPython is given the bytes and drops each tree; graft's time includes starting and reading."""
    folder = package_folder("transformers")
    sources = [path.read_bytes() for path in folder.rglob("*.py")]

    def parse_all() -> None:
        for source in sources:
            ast.parse(source)

    return interleaved(parse_all, command([built("build-graphs"), folder]), repetitions=3)


def peak_memory() -> Figures:
    """The peer is the limit. GNU time is small, whereas a child of this process would start with all its pages."""
    run = subprocess.run(["time", "-f", "%M", *arguments(2)], capture_output=True, text=True)
    return Figures(200, int(run.stderr.split()[-1]) * 1024 / 1e6, "MB")


def two_threads() -> Figures:
    return interleaved(graft(1), graft(2), repetitions=21)


ROWS = [
    Row("source-vs-ast-grep", 10, against_ast_grep),
    Row("source-vs-ruff", 2, against_ruff),
    Row("graphs-vs-cpython", 8, against_cpython),
    Row("source-memory-vs-limit", 1, peak_memory),
    Row("source-two-threads", 1.7, two_threads),
]
