"""The names that one layer's tree has in use: of nodes, variables, fields and custom code."""

import symtable
from typing import TYPE_CHECKING

from graft._core import editing
from graft._framework import Layer
from graft._network import Method
from graft.rewrite.forest import Forest
from graft.rewrite.node import Node
from graft.rewrite.values import identifier_like, require

if TYPE_CHECKING:
    from graft.rewrite.bodies import Body


class Names:
    """The part of a SymbolTree that hands out names."""

    def __init__(self, forest: Forest, layer: Layer) -> None:
        self.forest = forest
        self.instance = forest.network.instance(layer)
        self.bodies: dict[Method, Body] = {}
        #: Those of nodes, and the nodes in containers by them.
        self.names = editing.Namer()
        self.layers: dict[str, Node] = {}
        #: What the code calls attributes. It may assign some that the layer does not have yet.
        self.attributes: set[str] = set()
        self.custom_codes: list[str] = []
        self.custom_names: set[str] = set()
        self._fields: dict[int, str] = {}
        self._numbers: dict[str, int] = {}

    def unique_name(self, name: str = "output") -> str:
        """A variable name that none of this tree's functions has."""
        require("name", name, str)
        first, *others = (body.function for body in self.bodies.values())
        while True:
            found = first.unique_name(identifier_like(name))
            if all(each.unique_name(found) == found for each in others):
                return found

    def unique_field_name(self, name: str) -> str:
        """A name that no attribute of the layer has."""
        require("name", name, str)
        original, stem = self.instance.original, identifier_like(name)
        while True:
            number = self._numbers.get(stem, 0)
            found = f"{stem.rstrip('_')}_{number}" if number else stem
            is_taken = found in self.instance.fields or found in self.attributes
            if not is_taken and not hasattr(type(original), found) and not hasattr(original, found):
                return found
            self._numbers[stem] = number + 1

    def field_for(self, value: object, wanted: str) -> str:
        """The new field that holds an object."""
        if id(value) not in self._fields:
            name = self._fields[id(value)] = self.unique_field_name(wanted)
            self.instance.fields[name] = value
            self.forest.on_failure(lambda: self.instance.fields.pop(self._fields.pop(id(value))))
        return self._fields[id(value)]

    def define(self, code: str) -> None:
        editing.check_statements(code)
        try:
            symbols = symtable.symtable(code, "<code>", "exec").get_symbols()
        except SyntaxError as error:
            raise ValueError(str(error)) from None
        bound = {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}
        if taken := bound & {name for body in self.bodies.values() for name in body.imported}:
            raise ValueError(f"an earlier edit has imported '{min(taken)}'")
        self.custom_codes.append(code)
        self.custom_names |= bound
        for body in self.bodies.values():
            for name in bound:
                body.function.reserve_name(name)
