"""All of transformers, from reading it to the diff, on one thread."""

import os
from collections.abc import Callable

from measuring import Figures, Row, built, command, interleaved, package_folder


def graft(threads: int = 1) -> Callable[[], None]:
    return command(
        [built("graft-opt"), "--rules", "torch", "--diff", "-j", str(threads), package_folder("transformers")]
    )


def against_ast_grep() -> Figures:
    rule = ["-p", "$X * torch.sigmoid($X)", "-r", "torch.nn.functional.silu($X)"]
    every_file = [f"--no-ignore={kind}" for kind in ("hidden", "dot", "exclude", "global", "parent", "vcs")]
    peer = ["ast-grep", "run", "-j", "1", "-l", "python", *every_file, *rule, str(package_folder("transformers"))]
    return interleaved(command(peer), graft(), repetitions=5)


def against_ruff() -> Figures:
    peer = ["ruff", "check", "--isolated", "--no-cache", "--no-respect-gitignore", "--exclude=", "--select=E902"]
    one_thread = {**os.environ, "RAYON_NUM_THREADS": "1"}
    return interleaved(command([*peer, package_folder("transformers")], env=one_thread), graft(), repetitions=11)


ROWS = [Row("source-vs-ast-grep", 10, against_ast_grep), Row("source-vs-ruff", 2, against_ruff)]
