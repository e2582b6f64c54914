"""What a node is until it is inserted, and the code that it then becomes."""

from collections.abc import Callable, Sequence

from graft._core import editing
from graft.rewrite.values import ScopedValue, read, require, require_each, spell

Value = ScopedValue | str
#: Makes the code of a value from that of its arguments.
Form = Callable[[list[str]], str]

_UNARY = {"+", "-", "~", "not"}
_BINARY = {
    *("+", "-", "*", "/", "//", "%", "**", "@", "<<", ">>", "&", "|", "^", "and", "or"),
    *("==", "!=", "<", "<=", ">", ">=", "is", "is not", "in", "not in"),
}


def named(value: Value) -> ScopedValue:
    return read(value) if isinstance(value, str) else value


class Draft:
    def __init__(
        self,
        targets: Sequence[Value] = (),
        args: Sequence[ScopedValue] | None = None,
        kwargs: dict[str, ScopedValue] | None = None,
        form: Form | None = None,
    ) -> None:
        """With no `form`, it is a call of the node's instance."""
        args, kwargs = [] if args is None else args, {} if kwargs is None else kwargs
        require_each("targets", targets, ScopedValue, str)
        require_each("args", args, ScopedValue)
        require("kwargs", kwargs, dict)
        require_each("the keys of kwargs", list(kwargs), str)
        require_each("kwargs", list(kwargs.values()), ScopedValue)
        self.targets, self.args, self.kwargs, self.form = [*map(named, targets)], list(args), dict(kwargs), form

    def spell_targets(self) -> str:
        texts = [*map(str, self.targets)]
        for text in texts:
            editing.check_target(text.removeprefix("*"))
        return ", ".join(texts)

    def spell_arguments(self, hold: Callable[[object], str]) -> list[str]:
        texts = [spell(each, hold) for each in self.args]
        for key, value in self.kwargs.items():
            if not key.startswith("**"):
                editing.check_name(key)
            texts.append(("**" if key.startswith("**") else f"{key}=") + spell(value, hold))
        return texts


def method_call(method: str, count: int) -> Form:
    require("method", method, str)
    editing.check_name(method)
    if count == 0:
        raise ValueError("the first argument of a method must be its object")
    return lambda texts: f"{_enclosed(texts[0])}.{method}({', '.join(texts[1:])})"


def operation(operator: str, count: int) -> Form:
    require("operator", operator, str)
    if count == 0 or operator not in (_UNARY if count == 1 else _BINARY):
        raise ValueError(f"{operator!r} is no operator of {count} operands")
    if count == 1:
        return lambda texts: f"{operator} {_enclosed(texts[0])}"
    return lambda texts: f" {operator} ".join(map(_enclosed, texts))


def _enclosed(text: str) -> str:
    return text if text.replace(".", "_").isidentifier() and not text.startswith(".") else f"({text})"
