"""The classes of edited layers."""

import copyreg
import weakref
from typing import Any, NamedTuple, SupportsIndex

from graft._framework import Layer, framework_of
from graft._functions import Edit, apply


class Override(NamedTuple):
    #: Where the class that defines the method is in the order of resolution.
    owner: int
    name: str
    edit: Edit


class _Unannounced:
    def __init_subclass__(cls) -> None:
        pass


Recipe = tuple[Override, ...]

_derived: "weakref.WeakValueDictionary[tuple[type, Recipe], type]" = weakref.WeakValueDictionary()


def derive(base: type, recipe: Recipe) -> type:
    """A subclass with these methods edited. Equal recipes give one class."""
    if known := _derived.get((base, recipe)):
        return known
    order = base.__mro__
    earlier = vars(base).get("_graft_lineage", (base,))
    own: dict[str, Any] = {"_graft_lineage": (*earlier, recipe), "__reduce_ex__": _reduce}
    hidden: dict[int, dict[str, Any]] = {}
    for index, name, edit in recipe:
        # A method that only `super()` reaches goes into a class that comes just before its owner.
        is_hidden = any(name in vars(each) for each in order[:index])
        members = hidden.setdefault(index, {}) if is_hidden else own
        members[name] = apply(edit, vars(order[index])[name], name, order[index])
    shims = [_subclass((order[index],), members) for index, members in sorted(hidden.items())]
    made = _derived[base, recipe] = _subclass((base, *shims), own, base)
    return made


def _subclass(bases: tuple[type, ...], members: dict[str, Any], layer_class: type | None = None) -> type:
    model = bases[0]
    names = framework_of(layer_class).derived_names(model) if layer_class else (f"{model.__name__}Opt",) * 2
    members |= {"__module__": model.__module__, "__qualname__": names[1], "__doc__": model.__doc__}
    # The user's `__init_subclass__` may fill a registry, or need arguments, so it is hidden while the class is made.
    made: type = type(model)(names[0], (_Unannounced, *bases), members)
    made.__bases__ = bases
    return made


def _reduce(layer: Layer, protocol: SupportsIndex) -> Any:
    """Pickle cannot find a derived class by its name, so it is given the recipes."""
    plain: Any = next(each for each in type(layer).__mro__ if "__reduce_ex__" in vars(each) and _is_plain(each))
    make, arguments, *state = plain.__reduce_ex__(layer, max(2, int(protocol)))
    if _is_plain(type(layer)) or make is not vars(copyreg)["__newobj__"]:
        return (make, arguments, *state)
    return (revive, (layer._graft_lineage, *arguments[1:]), *state)


def _is_plain(cls: type) -> bool:
    return "_graft_lineage" not in vars(cls)


def revive(lineage: tuple[Any, ...], *arguments: object) -> Layer:
    cls, *recipes = lineage
    for recipe in recipes:
        cls = derive(cls, recipe)
    return cls.__new__(cls, *arguments)
