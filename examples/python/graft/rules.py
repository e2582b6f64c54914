"""The names that a rule file imports. graft only parses such a file; these run for `graft.testing` and for editors."""

import functools
import pkgutil
from collections.abc import Callable
from typing import Any, overload

Function = Callable[..., Any]


class Rule:
    """A rule's functions. Calling it calls its first pattern."""

    def __init__(self, pattern: Function) -> None:
        self.name = pattern.__name__
        self.patterns = [pattern]
        self.guards: list[Function] = []
        self.replace: Function | None = None

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.patterns[0](*arguments, **keywords)

    def pattern(self, function: Function) -> Function:
        """A further way to write what the rule replaces."""
        self.patterns.append(function)
        return function

    def guard(self, function: Function) -> Function:
        """A condition on the captures that are literals."""
        self.guards.append(function)
        return function

    def replacement(self, function: Function) -> Function:
        """What takes the place of a match."""
        self.replace = function
        return function


@overload
def rule(pattern: Function, /) -> Rule: ...
@overload
def rule(*, priority: int = 0, takes_effects: bool = False) -> Callable[[Function], Rule]: ...
def rule(pattern: Function | None = None, /, *, priority: int = 0, takes_effects: bool = False) -> Any:
    """Makes a function the pattern of a rule. Its parameters are the captures, and its docstring the assumptions."""
    return Rule if pattern is None else Rule(pattern)


def operation(
    name: str,
    *other_names: str,
    method: str | None = None,
    layer: str | None = None,
    aliases: bool = False,
    stateful: bool = False,
) -> Callable[[Function], Function]:
    """Declares the function with this dotted name to graft. The decorated function gives only its parameters."""

    def declare(signature: Function) -> Function:
        @functools.wraps(signature)
        def call(*arguments: Any, **keywords: Any) -> Any:
            return pkgutil.resolve_name(name)(*arguments, **keywords)

        return call

    return declare


def near(value: float, tolerance: float = 0) -> float:
    """In a pattern: any constant expression within this relative tolerance of `value`."""
    return value
