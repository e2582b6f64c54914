"""Checks each row of the tables against the framework's own signatures."""

import ast
import importlib
import inspect
import json
import re
import subprocess

import pytest
from harness import program

SPELLINGS = [json.loads(line) for line in subprocess.check_output([program("print_tables")]).splitlines()]
REQUIRED = inspect.Parameter.empty


def lookup(path):
    found = importlib.import_module(path.split(".")[0])
    for part in path.split(".")[1:]:
        found = getattr(found, part)
    return found


def of_callable(function):
    """Each parameter as (name, default, keyword only), or None if Python cannot tell."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    if any(each.kind == each.VAR_POSITIONAL for each in parameters):
        return None
    return [(each.name, each.default, each.kind == each.KEYWORD_ONLY) for each in parameters]


def of_schemas(name):
    import torch

    for schema in torch._C._jit_get_schemas_for_operator(f"aten::{name}"):
        yield [
            (
                "input" if each.name == "self" else each.name,
                each.default_value if each.has_default_value() else None if "Optional" in str(each.type) else REQUIRED,
                each.kwarg_only,
            )
            for each in schema.arguments
        ]


def of_documentation(function, name, is_method):
    for text in re.findall(rf"\b{name}\((.*)\) *->", function.__doc__ or ""):
        names = {}
        exec(f"def f({'self, ' * is_method}{text}): pass", names)
        yield of_callable(names["f"])


def overloads(spelling):
    """The real parameters of a call. A method's start with its receiver."""
    package, key, form = spelling["package"], spelling["key"], spelling["form"]
    target = lookup(f"{package}.Tensor.{key}" if form == "method" else key)
    if form == "layer":
        call = next(getattr(target, name) for name in ("forward", "construct", "__call__") if hasattr(target, name))
        return [found[1:]] if (found := of_callable(call)) else []
    if (found := of_callable(target)) is not None:
        return [found]
    name = key.rpartition(".")[2]
    if package == "torch":
        return list(of_schemas("special_" * (".special." in key) + name))
    return [each for each in of_documentation(target, name, form == "method") if each is not None]


def agrees(entries, real, *, is_open, has_receiver):
    """Positions, names and defaults are the same. A call may have further optional parameters: they never match."""
    if has_receiver:
        entries, real = entries[1:], real[1:]
    by_name = {name: (place, default, keyword_only) for place, (name, default, keyword_only) in enumerate(real)}
    for place, entry in enumerate(entries):
        if entry["name"] == "out":
            continue
        if entry["name"] not in by_name:
            return False
        real_place, default, keyword_only = by_name[entry["name"]]
        if not entry["keyword_only"] and (keyword_only or place != real_place):
            return False
        if entry["default"] and default != ast.literal_eval(entry["default"]):
            return False
    named = {entry["name"] for entry in entries} | {"out"}
    return is_open or all(default is not REQUIRED for name, default, _ in real if name not in named)


# Their signatures are not published, or are those of several overloads in one; each must take these calls alike.
BY_EXAMPLE = {
    ("torch", "var"): ("x.var(1, False, True)", "torch.var(input=x, dim=1, correction=0, keepdim=True)"),
    ("torch", "to"): ("x.to(torch.float64)", "x.to(dtype=torch.float64)"),
    ("torch", "size"): ("torch.tensor(x.size(dim=0))", "torch.tensor(x.size()[0])"),
    ("torch", "float"): ("x.float()", "x"),
    ("mindspore", "Sub"): ("mindspore.ops.Sub()(x, x * 2)", "-x"),
}


def describe(spelling):
    return "{package}-{form}-{key}".format(**spelling)


@pytest.mark.parametrize("spelling", SPELLINGS, ids=describe)
def test_spelling(spelling):
    package, key, form = spelling["package"], spelling["key"], spelling["form"]
    real = overloads(spelling)
    has_receiver = form == "method" or ".Tensor." in key
    if example := BY_EXAMPLE.get((package, key.rpartition(".")[2])):
        framework = importlib.import_module(package)
        names = {package: framework, "x": framework.Tensor([[1.0, 2.0], [3.0, 5.0]])}
        assert eval(example[0], names).tolist() == eval(example[1], names).tolist()
    elif not spelling["open"] or len(spelling["parameters"]) > 1:
        assert any(
            agrees(spelling["parameters"], each, is_open=spelling["open"], has_receiver=has_receiver) for each in real
        ), real
    if form == "layer" and not spelling["open_constructor"]:
        constructor = of_callable(lookup(key).__init__)
        assert agrees(spelling["constructor"], (constructor or [])[1:], is_open=False, has_receiver=False)


def test_both_tables_are_checked():
    assert {each["package"] for each in SPELLINGS} == {"torch", "mindspore"}
