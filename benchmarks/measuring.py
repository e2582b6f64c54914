"""What the rows of the table share."""

import importlib.util
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Figures:
    peer: float
    graft: float
    unit: str


@dataclass(frozen=True)
class Row:
    name: str
    target: float
    measure: Callable[[], Figures]


def built(target: str) -> Path:
    """A program of the `benchmarks` preset, brought up to date."""
    command = ["cmake", "--build", "--preset", "benchmarks", "--target", target]
    subprocess.run(command, cwd=PROJECT, check=True, stdout=subprocess.DEVNULL)
    return PROJECT / "build" / "benchmarks" / "bin" / target


def package_folder(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(name)
    return Path(spec.origin).parent


def command(
    arguments: Sequence[str | Path], exits: Sequence[int] = (0,), env: Mapping[str, str] | None = None
) -> Callable[[], None]:
    def run() -> None:
        done = subprocess.run(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=env)
        if done.returncode not in exits:
            raise RuntimeError(f"{arguments[0]} exited with {done.returncode}: {done.stderr.decode()[-2000:]}")

    return run


def interleaved(peer: Callable[[], object], graft: Callable[[], object], repetitions: int = 7) -> Figures:
    """The median milliseconds of each side, taking turns, after a round to warm up."""

    def milliseconds(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return (time.perf_counter() - start) * 1e3

    rounds = [(milliseconds(peer), milliseconds(graft)) for _ in range(repetitions + 1)][1:]
    return Figures(statistics.median(each[0] for each in rounds), statistics.median(each[1] for each in rounds), "ms")
