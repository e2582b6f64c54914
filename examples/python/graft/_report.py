"""What `optimize` did and left."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Rewrite(NamedTuple):
    rule: str
    #: The paths of a folded pair, or of the layer whose code was rewritten. The root's is empty.
    layers: tuple[str, ...]
    file: str | None = None
    line: int | None = None


class Refusal(NamedTuple):
    rule: str
    layers: tuple[str, ...]
    reason: str
    file: str | None = None
    line: int | None = None


class FixedBranch(NamedTuple):
    layer: str
    test: str
    outcome: bool
    file: str
    line: int


@dataclass
class Report:
    rewrites: list[Rewrite] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    fixed: list[FixedBranch] = field(default_factory=list)

    def count(self, rule: str) -> int:
        return sum(each.rule == rule for each in self.rewrites)

    def __str__(self) -> str:
        def place(layers: tuple[str, ...], file: str | None, line: int | None) -> str:
            return " and ".join(each or "the root" for each in layers) + (f" ({file}:{line})" if file else "")

        return "\n".join(
            [f"{each.rule}: fused {place(*each[1:])}" for each in self.rewrites]
            + [f"{each.rule}: refused {place(each.layers, *each[3:])}: {each.reason}" for each in self.refusals]
            + [f"fixed `{each.test}` as {each.outcome} in {place((each.layer,), *each[3:])}" for each in self.fixed]
        )
