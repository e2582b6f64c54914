from typing import Any, TypeAlias

from graft._core.live import Library

_Pair: TypeAlias = tuple[Any, Any, str, str, str, bool]
_Fix: TypeAlias = tuple[Any, str, type, str, str, list[tuple[str, bool, str, int]]]

def plan_folding(library: Library, root: Any, /) -> tuple[list[_Pair], list[_Fix], list[str]]: ...
def find_changes(library: Library, root: Any, /) -> None: ...
