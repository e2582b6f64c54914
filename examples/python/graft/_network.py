"""A live network with the changes that are planned for it. The original is only ever read."""

import functools
from collections.abc import Callable, Iterable
from types import FunctionType

from graft._classes import Override, Recipe, derive
from graft._core.live import Library, undecorated
from graft._decorators import rewrap
from graft._framework import Layer, framework_of
from graft._functions import Edit, variable_of, with_explicit_super
from graft._sources import source_of


class Method:
    """A function as one layer uses it: a method, or a plain function that a method calls."""

    def __init__(
        self, instance: "Instance", name: str, decorated: object, function: FunctionType, holder: "type | Method"
    ) -> None:
        """`holder` is a method's class, or the caller of a plain function."""
        self.name = name
        self.owner = holder if isinstance(holder, type) else None
        self.caller = None if isinstance(holder, type) else holder
        self.decorated = decorated
        self.function = function
        bound = self.owner is not None and not isinstance(decorated, staticmethod | classmethod)
        #: Its first argument, and the attributes that this is going to have.
        self.layer = instance.original if bound else None
        self.fields = instance.fields
        #: The edited text.
        self.code: str | None = None
        self.new_defaults: set[str] = set()
        self.callees: dict[str, Method | None] = {}
        self._library = instance.library

    @property
    def text(self) -> str:
        return self._library.text(self)

    def obstacle(self) -> str | None:
        """Why it cannot be edited."""
        try:
            _ = self.text
            if self.decorated is not self.function:
                rewrap(self.decorated, self.function, self.function)
        except ValueError as error:
            return str(error)
        return None

    def edit(self) -> Edit | None:
        edits = {name: callee.edit() for name, callee in sorted(self.callees.items()) if callee}
        callees = tuple((name, edit) for name, edit in edits.items() if edit)
        if not self.code and not callees:
            return None
        return Edit(self.code or self.text, callees, tuple(sorted(self.new_defaults)))


class Instance:
    """One layer. Layers of one class share the syntax of its methods, and nothing else."""

    def __init__(self, network: "Network", original: Layer) -> None:
        self.original = original
        self.library = network.library
        self.framework = network.framework
        self._owners = network.owners
        #: Attributes to add or to replace.
        self.fields: dict[str, object] = {}
        #: All the children of an edited container.
        self.children: Iterable[tuple[str, Layer]] | None = None
        self._methods: dict[tuple[int, str], Method | None] = {}

    def method(self, name: str | None = None, after: type | None = None) -> Method | None:
        """By default the entry method. With `after`, the one that `super()` reaches from that class."""
        name = name or self.framework.entry
        owner = self._owners(type(self.original), after).get(name)
        return None if owner is None else self.method_of(owner, name)

    def method_of(self, owner: type, name: str) -> Method | None:
        key = (type(self.original).__mro__.index(owner), name)
        if key not in self._methods:
            member = vars(owner)[name]
            function = undecorated(member, name)
            self._methods[key] = function and Method(self, name, member, function, owner)
        return self._methods[key]

    def function(self, caller: Method, name: str) -> Method | None:
        """The function that `caller` knows by a global name, unless that is on the way to `caller` already."""
        if name not in caller.callees:
            decorated = variable_of(caller.function, name)
            function = undecorated(decorated, name)
            outer: Method | None = caller
            while outer and outer.function is not function:
                outer = outer.caller
            caller.callees[name] = Method(self, name, decorated, function, caller) if function and not outer else None
        return caller.callees[name]

    def recipe(self) -> Recipe:
        edits = {key: method.edit() for key, method in sorted(self._methods.items()) if method}
        if self.framework.needs_explicit_super and any(edits.values()):
            self._spell_out_super(edits)
        recipe = tuple(Override(*key, edit) for key, edit in sorted(edits.items()) if edit)
        for _, name, _ in recipe:
            if name in vars(self.original) and not _calls_through_class(self.original, name):
                cls = type(self.original).__name__
                raise ValueError(f"an edit of {cls}.{name} would have no effect: the instance has its own '{name}'")
        return recipe

    def _spell_out_super(self, edits: dict[tuple[int, str], Edit | None]) -> None:
        for index, owner in enumerate(type(self.original).__mro__):
            for name, member in () if self.framework.is_library(owner) else vars(owner).items():
                is_method = isinstance(member, FunctionType) and not name.endswith("__")
                method = self.method_of(owner, name) if is_method else None
                if method and "__class__" in method.function.__code__.co_freevars:
                    edit = edits.get((index, name)) or Edit(method.text)
                    edits[index, name] = edit._replace(code=with_explicit_super(edit.code, method.function))


def _owners(cls: type, after: type | None) -> dict[str, type]:
    """The class that defines each attribute. With `after`, as `super()` sees them from that class."""
    order = cls.__mro__
    return {
        name: each for each in reversed(order[order.index(after) + 1 if after in order else 0 :]) for name in vars(each)
    }


def _calls_through_class(layer: Layer, name: str) -> bool:
    """Whether a layer keeps its class's method in an attribute, which then follows an edit."""
    member = getattr(type(layer), name)
    return any(getattr(each, "__func__", None) is member for each in vars(layer).values())


class Network:
    def __init__(self, root: Layer) -> None:
        self.framework = framework_of(type(root))
        self.library = Library(self.framework, source_of)
        self.owners: Callable[[type, type | None], dict[str, type]] = functools.cache(_owners)
        self._instances: dict[int, Instance] = {}
        #: By `id` of a layer, what takes its place everywhere.
        self.substitutes: dict[int, Layer] = {}
        self.root = self.instance(root)

    def instance(self, layer: Layer) -> Instance:
        if id(layer) not in self._instances:
            self._instances[id(layer)] = Instance(self, layer)
        return self._instances[id(layer)]

    def build(self, top: Instance | None = None, adjust: Callable[[dict[int, Layer]], None] | None = None) -> Layer:
        """The new network. `adjust` is shown the copies, by `id` of their originals."""
        original = (top or self.root).original
        recipes = {key: instance.recipe() for key, instance in self._instances.items()}
        classes = {key: derive(type(self._instances[key].original), each) for key, each in recipes.items() if each}
        edited = [each for each in self._instances.values() if each.fields or each.children is not None]
        added = [value for each in edited for value in (*each.fields.values(), *dict(each.children or ()).values())]
        added = [value for value in added if self.framework.is_layer(value)]
        kept = self._independent(added, {*classes, *(id(each.original) for each in edited)})

        copies = self.library.copy([original, added], classes, kept | self.substitutes)
        if id(original) not in copies:
            raise TypeError(f"a {type(original).__name__} is compiled already, and cannot be rewritten")
        old = {id(layer) for _, layer in self.framework.walk(self.root.original)} if added else set()
        for instance in edited:
            if (copy := copies.get(id(instance.original))) is not None:
                self._furnish(copy, instance, copies, old)
        if adjust:
            adjust(copies)
        self.framework.finish(self.root.original, copies[id(original)], copies.values())
        return copies[id(original)]

    def _independent(self, added: list[Layer], edited: set[int]) -> dict[int, Layer]:
        """The new layers that can be used as they are, since they hold nothing old and nothing edited."""
        walk = self.framework.walk
        bound = edited | {id(layer) for _, layer in walk(self.root.original)} if added else edited
        return {id(top): top for top in added if not any(id(layer) in bound for _, layer in walk(top))}

    def _furnish(self, copy: Layer, instance: Instance, copies: dict[int, Layer], old: set[int]) -> None:
        framework = self.framework

        def adopted(value: object) -> Layer:
            # A new layer that is still in its first mode takes its owner's.
            for _, layer in framework.walk(value) if framework.is_layer(value) else ():
                if id(layer) not in old and layer.training == framework.starts_training:
                    vars(copies.get(id(layer), layer))["training"] = copy.training
            return copies.get(id(value), value)

        if instance.children is not None:
            framework.set_children(copy, [(name, adopted(child)) for name, child in instance.children])
        for name, value in instance.fields.items():
            framework.set_field(copy, name, adopted(value))
