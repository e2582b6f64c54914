import functools
import os
import re
import subprocess
import sysconfig
from concurrent.futures import ThreadPoolExecutor

import nanobind
import pytest
from harness import ROOT

INCLUDE = ROOT / "include" / "graft"
HEADERS = sorted(path.relative_to(INCLUDE).as_posix() for path in INCLUDE.rglob("*.hpp"))
CORE = ["support/", "tree/", "pattern/", "rewrite/", "io/", "graft.hpp"]
LAYERS = [*CORE, "python/syntax/", "python/", "frameworks/", "anf/", "tool/", "live/"]
ONLY = {"python/syntax/": ["support/", "python/syntax/"], "tool/": [*CORE, "tool/"]}
COMPILERS = ["g++", "clang++-19"]


def layer_of(header):
    return next(layer for layer in LAYERS if header.startswith(layer))


def includes_of(header):
    return re.findall(r"^#include <graft/(.*)>", (INCLUDE / header).read_text(), flags=re.M)


def complaints(compiler, headers, *options):
    if not any(layer_of(each) in ("tool/", "live/") for each in headers):
        options = (*options, "-fno-exceptions", "-fno-rtti")
    if any(layer_of(each) == "live/" for each in headers):
        # nanobind hides its types, and builds every extension so.
        options = (*options, "-fvisibility=hidden")
    paths = [f"-I{INCLUDE.parent}", "-isystem", nanobind.include_dir(), "-isystem", sysconfig.get_path("include")]
    command = [compiler, "-std=c++20", "-Wall", "-Wextra", "-Wpedantic", "-Werror", *paths, *options, "-x", "c++", "-"]
    source = "".join(f"#include <graft/{each}>\n" for each in headers)
    run = subprocess.run(command, input=source, capture_output=True, text=True)
    return run.stderr[:2000] or (f"exit {run.returncode}" if run.returncode else "")


def test_includes_run_only_down_the_layers():
    def allowed(layer):
        return ONLY.get(layer, LAYERS[: LAYERS.index(layer) + 1])

    pairs = [(header, used) for header in HEADERS for used in includes_of(header)]
    assert [(header, used) for header, used in pairs if layer_of(used) not in allowed(layer_of(header))] == []


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_library_needs_no_exceptions_or_rtti(compiler):
    headers = [each for each in HEADERS if layer_of(each) not in ("tool/", "live/")]
    assert complaints(compiler, headers, "-fsyntax-only") == ""


@pytest.mark.parametrize("compiler", COMPILERS)
def test_all_headers_can_be_in_two_translation_units(compiler, tmp_path):
    unit = tmp_path / "all.o"
    assert complaints(compiler, HEADERS, "-c", "-o", unit) == ""
    linked = subprocess.run(["ld", "-r", unit, unit, "-o", tmp_path / "both.o"], capture_output=True, text=True)
    assert (linked.returncode, linked.stderr) == (0, "")


@functools.cache
def all_includes_of(header):
    return frozenset(includes_of(header)).union(*map(all_includes_of, includes_of(header)))


def chains():
    """The fewest lists that hold each header once, and in which each includes all that come before it."""
    following = {}

    def link(header, tried):
        for inner in sorted(all_includes_of(header) - tried):
            if inner not in tried:
                tried.add(inner)
                if inner not in following or link(following[inner], tried):
                    following[inner] = header
                    return True
        return False

    firsts = [header for header in HEADERS if not link(header, set())]
    for header in firsts:
        chain = [header]
        while chain[-1] in following:
            chain.append(following[chain[-1]])
        yield chain


@pytest.mark.full
@pytest.mark.parametrize("compiler", COMPILERS)
def test_every_header_compiles_alone(compiler):
    """A header that comes only after others that it includes anyway sees no more than it would alone."""
    units = list(chains())
    assert sorted(header for unit in units for header in unit) == HEADERS
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        found = pool.map(lambda unit: complaints(compiler, unit, "-fsyntax-only"), units)
    assert [text for text in found if text] == []
