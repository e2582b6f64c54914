"""Applies rules to a live network."""

import functools
import os
from collections.abc import Iterable, Iterator
from types import CodeType
from typing import Literal, TypeVar, overload

from graft._core import folding, fusion
from graft._framework import Layer, switch_folded
from graft._network import Instance, Method, Network
from graft._report import FixedBranch, Refusal, Report, Rewrite
from graft._sources import code_objects

_Network = TypeVar("_Network")
_Rules = Iterable[object] | os.PathLike[str] | None


@overload
def optimize(network: _Network, rules: _Rules = None, *, report: Literal[False] = False) -> _Network: ...
@overload
def optimize(network: _Network, rules: _Rules = None, *, report: Literal[True]) -> tuple[_Network, Report]: ...
def optimize(network: Layer, rules: _Rules = None, *, report: bool = False) -> Layer:
    """A new network with the rules applied; with `report`, also a Report. The original is not changed.

    `rules` has packs ("torch"), single rules ("torch.conv_bn"), rule files ("mine.py") and the rules that a C++
    extension exports. By default it is the pack of the network's framework.
    """
    planned, found = Network(network), Report()
    folds, books = _choose(planned, rules)
    pairs = _plan_folding(planned, found) if folds else []
    if books:
        if not folds:
            folding.find_changes(planned.library, network)
        _rewrite_code(planned, fusion.joined(books), found)
    result = planned.build(adjust=functools.partial(_fold, planned, pairs))
    return (result, found) if report else result


def _choose(network: Network, rules: _Rules) -> tuple[bool, list[object]]:
    """Whether to fold, and the rules that rewrite code."""
    pack = network.framework.name
    if rules is None or isinstance(rules, str):
        rules = (pack if rules is None else rules).split(",")
    if not isinstance(rules, Iterable):
        rules = [rules]
    names: list[str] = []
    books: list[object] = []
    for rule in rules:
        if isinstance(rule, os.PathLike) or (isinstance(rule, str) and rule.endswith(".py")):
            with open(rule, "rb") as file:
                books.append(fusion.read(network.library, os.fspath(rule), file.read()))
        elif not isinstance(rule, str):
            books.append(rule)
        elif rule.partition(".")[0] in {"torch", "mindspore"} - {pack}:
            raise ValueError(f"'{rule}' does not apply to a {pack} network")
        else:
            names.append(rule)
    if for_code := [name for name in names if name != f"{pack}.conv_bn"]:
        books.append(fusion.named(for_code))
    return pack in names or f"{pack}.conv_bn" in names, books


def _plan_folding(network: Network, report: Report) -> list[tuple[Layer, Layer]]:
    rule = f"{network.framework.name}.conv_bn"
    pairs, fixes, unreadable = folding.plan_folding(network.library, network.root.original)
    folded = []
    for conv, norm, conv_path, norm_path, obstacle, spared in pairs:
        if obstacle:
            report.refusals.append(Refusal(rule, (conv_path, norm_path), obstacle))
        else:
            report.rewrites.append(Rewrite(rule, (conv_path, norm_path)))
            stand_in = network.substitutes[id(norm)] = network.framework.stand_in(norm, norm_path)
            if spared:
                copies = network.library.copy([conv, norm], {}, {})
                stand_in.unfolded_conv, stand_in.unfolded_norm = copies[id(conv)], copies[id(norm)]
            folded.append((conv, norm))
    for layer, path, owner, name, code, tests in fixes:
        method = network.instance(layer).method_of(owner, name)
        assert method is not None
        method.code = code
        report.fixed += [FixedBranch(path, *test) for test in tests]
    report.fixed.sort()
    reason = "a method has no source, or is a generator, or is recursive"
    report.refusals += [Refusal(rule, (path,), reason) for path in dict.fromkeys(unreadable)]
    return folded


def _fold(network: Network, pairs: list[tuple[Layer, Layer]], copies: dict[int, Layer]) -> None:
    framework = network.framework
    for conv, norm in pairs:
        framework.fold(copies[id(conv)], norm)
    parents: dict[int, list[Layer]] = {}
    for layer in copies.values() if pairs else ():
        for child in layer.__dict__[framework.stores[0]].values():
            parents.setdefault(id(child), []).append(layer)
    pending = list(network.substitutes.values())
    while pending:
        for holder in parents.pop(id(pending.pop()), ()):
            pending.append(holder)
            if getattr(holder.__dict__.get(framework.switch), "func", None) is not switch_folded:
                holder.__dict__[framework.switch] = functools.partial(switch_folded, holder, framework.switch)
                framework.guard_loading(holder)


def _rewrite_code(network: Network, rules: object, report: Report) -> None:
    for path, layer in network.framework.walk(network.root.original):
        if network.framework.is_library(type(layer)):
            continue
        layers = (path[:-1],)
        for method in _reachable(network.instance(layer)):
            file = method.function.__code__.co_filename
            if obstacle := method.obstacle():
                report.refusals.append(Refusal("*", layers, obstacle))
                continue
            code, events = fusion.rewrite_method(network.library, method, rules)
            method.code = code or method.code
            report.rewrites += [Rewrite(rule, layers, file, line) for rule, line, why in events if not why]
            report.refusals += [Refusal(rule, layers, why, file, line) for rule, line, why in events if why]


def _names(code: CodeType) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for each in code_objects(code) for name in (*each.co_names, *each.co_freevars)))


def _reachable(instance: Instance) -> Iterator[Method]:
    """The user's own methods that calling a layer may run, and the functions of their packages that they call."""
    is_library = instance.framework.is_library
    if instance.framework.entry in vars(instance.original):
        return
    seen: set[object] = set()
    pending = [(instance.method(), 0)]
    while pending:
        method, depth = pending.pop()
        if method is None or method in seen or is_library(method.owner or method.function):
            continue
        seen.add(method)
        yield method
        package = str(method.function.__module__).partition(".")[0]
        for name in _names(method.function.__code__):
            if method.layer is not None and name not in vars(instance.original) and not name.endswith("__"):
                pending += [(instance.method(name), 0), (instance.method(name, after=method.owner), 0)]
            callee = instance.function(method, name) if depth < 3 else None
            if callee and str(callee.function.__module__).partition(".")[0] == package:
                pending.append((callee, depth + 1))
