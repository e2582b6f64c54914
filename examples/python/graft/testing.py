"""Checks that a rule's replacement gives the values, dtype and gradients of its pattern, on random tensors."""

import inspect
import os
import runpy
import shutil
import subprocess
import sysconfig
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graft._running import FRAMEWORKS, Array, Function
from graft.rules import Rule

__all__ = ["Inputs", "RuleMismatch", "check_rewrite", "check_rule_file"]

#: Relative to the largest element, on top of twice the pattern's own rounding error.
TOLERANCES = {"float64": 2**-46, "float32": 2**-18, "float16": 2**-8, "bfloat16": 2**-6}


class RuleMismatch(AssertionError):
    """A replacement differs from its pattern."""


@dataclass(frozen=True)
class Inputs:
    """A capture is a random tensor; if it is annotated `float`, a random number; if it is in `values`, that value."""

    framework: str = "torch"
    shape: tuple[int, ...] = (2, 3, 16, 16)
    #: For tensors of another shape than `shape`.
    shapes: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    values: Mapping[str, Any] = field(default_factory=dict)
    #: By default float32 and bfloat16; for MindSpore, float32 and float16.
    dtypes: Sequence[str] = ()
    #: For a kernel that approximates: the error to allow, relative to the largest element.
    tolerance: float = 0
    seed: int = 0

    def __post_init__(self) -> None:
        if self.framework not in FRAMEWORKS:
            raise ValueError(f"'framework' must be one of {[*FRAMEWORKS]}, not {self.framework!r}")
        if not set(self.dtypes) <= set(TOLERANCES):
            raise ValueError(f"'dtypes' must be a list of some of {[*TOLERANCES]}, not {self.dtypes!r}")


def check_rule_file(path: str | os.PathLike[str], *names: str, **inputs: Any) -> list[str]:
    """Checks the named rules of a file, or all, and gives their names. The keywords are the fields of `Inputs`.

    Unlike graft itself, this runs the file.
    """
    rules = {each.name: each for each in runpy.run_path(os.fspath(path)).values() if isinstance(each, Rule)}
    if not rules or set(names) - set(rules):
        raise ValueError(f"{os.fspath(path)} has the rules {sorted(rules)}; asked for {list(names) or 'all'}")
    for rule in (rules[name] for name in names or rules):
        if rule.replace is None:
            raise ValueError(f"{rule.name} has no replacement")
        for pattern in rule.patterns:
            _compare(rule.name, pattern, rule.replace, rule.guards, Inputs(**inputs))
    return list(names or rules)


def check_rewrite(function: Function, rules: str, **inputs: Any) -> str:
    """Checks a function against what `graft-opt --rules RULES` makes of it, and gives that source.

    The function spells a pattern, using its module's imports. This is how to check a rule that is written in C++.
    """
    modules = {name: each for name, each in function.__globals__.items() if inspect.ismodule(each)}
    imports = "".join(f"import {each.__name__} as {name}\n" for name, each in modules.items() if name.isidentifier())
    before = imports + textwrap.dedent(inspect.getsource(function))
    tool = shutil.which("graft-opt", path=sysconfig.get_path("scripts")) or "graft-opt"
    run = subprocess.run([tool, "--rules", rules, "--explain", "-"], input=before.encode(), capture_output=True)
    after = run.stdout.decode()
    if run.returncode != 0 or after == before:
        raise ValueError(f"{rules} does not rewrite {function.__name__}\n{run.stderr.decode()}")
    namespace = dict(function.__globals__)
    exec(compile(after, f"<{function.__name__}, rewritten>", "exec"), namespace)
    _compare(rules, function, namespace[function.__name__], [], Inputs(**inputs))
    return after.removeprefix(imports)


def _given(function: Function, values: Mapping[str, Any]) -> Function:
    """A replacement or a guard may leave captures out."""
    names = inspect.signature(function).parameters
    return lambda **tensors: function(**{name: each for name, each in {**values, **tensors}.items() if name in names})


def _compare(name: str, pattern: Function, replacement: Function, guards: Iterable[Function], inputs: Inputs) -> None:
    framework = FRAMEWORKS[inputs.framework]
    random = np.random.default_rng(inputs.seed)
    values = dict(inputs.values)
    tensors: dict[str, Array] = {}
    for capture in inspect.signature(pattern).parameters.values():
        if capture.name in values:
            continue
        if capture.annotation in (float, "float"):
            values[capture.name] = float(random.uniform(0.1, 0.9))
        else:
            tensors[capture.name] = random.standard_normal(inputs.shapes.get(capture.name, inputs.shape))
    for guard in guards:
        if not set(inspect.signature(guard).parameters) <= set(values) or not _given(guard, values)():
            raise ValueError(f"{name}: its guard does not hold for {values}; pass values= for which it does")

    for dtype in inputs.dtypes or framework.dtypes:
        exact = framework.run(_given(pattern, values), tensors, dtype, "float64")
        old, new = (framework.run(_given(each, values), tensors, dtype, dtype) for each in (pattern, replacement))
        if not np.isfinite(old.arrays["the result"]).any():
            raise ValueError(f"{name}: its pattern gives no finite value on these inputs")
        if old.dtype != new.dtype:
            raise RuleMismatch(f"{name}, in {dtype}: the pattern gives {old.dtype} and the replacement {new.dtype}")
        tolerance = max(TOLERANCES[dtype], inputs.tolerance)
        for what, reference in exact.arrays.items():
            if difference := _difference(reference, old.arrays[what], new.arrays[what], tolerance):
                raise RuleMismatch(f"{name}, in {dtype}: {what} {difference}")


def _difference(exact: Array, old: Array, new: Array, tolerance: float) -> str | None:
    if old.shape != new.shape:
        return f"has the shape {new.shape}, not {old.shape}"
    # Where only the pattern's rounding overflows, the replacement is free to do better.
    finite = np.isfinite(exact) & np.isfinite(old)
    never_finite = ~np.isfinite(exact) & ~np.isfinite(old)
    if not np.isfinite(new[finite]).all() or not np.array_equal(old[never_finite], new[never_finite], equal_nan=True):
        return "is infinite or NaN in other places"
    exact, old, new = exact[finite], old[finite], new[finite]
    error = np.abs(new - exact).max(initial=0)
    allowed = 2 * np.abs(old - exact).max(initial=0) + tolerance * np.abs(exact).max(initial=0)
    return f"is off by {error:.3g}, where rounding explains {allowed:.3g}" if error > allowed else None
