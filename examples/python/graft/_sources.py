"""Finds the text that a live function was compiled from."""

import __future__

import ast
import contextlib
import functools
import linecache
import marshal
import os
import re
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

#: How the file name of an edited function starts.
GENERATED = "<graft "

_ENCODING = re.compile(r"\A((?:[ \t\f]*(?:#.*)?\n)??)[ \t\f]*#.*coding[:=].*")
_PYC_HEADER = 16


def source_of(function: FunctionType) -> str:
    """Its whole file, less any declared encoding, since the text is decoded already."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    if not text:
        raise ValueError(f"its file, {code.co_filename}, cannot be found")
    if not _is_source(text, function):
        raise ValueError(f"{code.co_filename} has changed since it was imported")
    return _ENCODING.sub(r"\1", text, count=1)


def future_flags(code: CodeType) -> int:
    return code.co_flags & __future__.annotations.compiler_flag


def code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_objects(constant)


def _is_source(text: str, function: FunctionType) -> bool:
    code = function.__code__
    has_pytest_asserts = any("@pytest_ar" in each.co_names for each in code_objects(code))
    if code.co_filename.startswith(GENERATED) or has_pytest_asserts:
        return True
    # Bytecode that was cached after the file's last change saves compiling it.
    with contextlib.suppress(OSError, EOFError, ValueError):
        cache = function.__globals__.get("__cached__") or ""
        written = os.stat(cache).st_mtime_ns
        if written > os.stat(code.co_filename).st_ctime_ns and code in _cached(cache, written):
            return True
    # A notebook compiles each statement by itself, which can give other bytecode.
    return any(code in _compiled(text, future_flags(code), apart) for apart in (False, True))


@functools.lru_cache(maxsize=64)
def _cached(path: str, _written: int) -> frozenset[CodeType]:
    with open(path, "rb") as file:
        return frozenset(code_objects(marshal.loads(file.read()[_PYC_HEADER:])))


@functools.lru_cache(maxsize=32)
def _compiled(text: str, flags: int, apart: bool) -> frozenset[CodeType]:
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    with warnings.catch_warnings(), contextlib.suppress(SyntaxError):
        warnings.simplefilter("ignore")
        parts: list[Any] = [ast.Module([each], []) for each in ast.parse(text).body] if apart else [text]
        modules = (compile(part, "<source>", "exec", flags, dont_inherit=True) for part in parts)
        return frozenset(each for module in modules for each in code_objects(module))
    return frozenset()
