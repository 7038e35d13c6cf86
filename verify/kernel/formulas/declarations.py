"""A spec's sizes, and the variables that it declares with them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from verify.kernel import fields
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.parser import Scope, Value, as_list, as_number, parse
from verify.kernel.formulas.sums import Nested, Substitution, Vector
from verify.kernel.formulas.terms import Term

ANY = "any"
MAX_SIZE = 1_000
MAX_INSTANCES = 100
MAX_ENTRIES = 100_000
MAX_DIMENSIONS = 4
_VECTOR = re.compile(r"(\w+)\[(.+)\]")

Sizes = Mapping[str, Term]  # each is a whole constant, or a size that stands for every length


def size_choices(stated: object) -> Iterator[dict[str, Term]]:
    """Each combination of the listed sizes."""
    with at("sizes"):
        listed: dict[str, list[Term]] = {}
        for name, sizes in fields.mapping(stated).items():
            fields.new_identifier(name, ())
            values = fields.sequence(sizes if isinstance(sizes, list) else [sizes], 1)
            listed[name] = [sums.size(name)] if sizes == ANY else [_constant(size) for size in values]
        if prod(map(len, listed.values())) > MAX_INSTANCES:
            raise BadInput(f"the combinations are past the limit of {MAX_INSTANCES}")
    return (dict(zip(listed, choice, strict=True)) for choice in product(*listed.values()))


def _constant(size: object) -> Term:
    return terms.const(fields.whole(size, 0, MAX_SIZE))


def open_sizes(sizes: Sizes) -> tuple[str, ...]:
    """The names of those that stand for every length."""
    return tuple(name for name, size in sizes.items() if size.op == "size")


def label(sizes: Sizes) -> str:
    """What the names of the obligations at these sizes start with."""
    return "".join(f"{name} = {size.value}: " for name, size in sizes.items() if size.op == "const")


def read_size(text: object, scope: Scope) -> Term:
    size = as_number(parse(str(text) if type(text) is int else text, scope, analytic=True))
    if size.op == "size":
        return size
    if size.op != "const" or size.value.denominator != 1:
        raise BadInput(f"the size {quoted(text)} is not a whole constant, nor the name of a size")
    return _constant(int(size.value))


class Declared(NamedTuple):
    name: str
    variable: Nested


def declared(text: object, scope: Scope) -> Declared:
    """A number "x", a vector "x[N]" or a table "x[N][M]", under a name that is not yet in scope."""
    match = _VECTOR.fullmatch(fields.text(text))
    name = fields.new_identifier(match[1] if match else text, scope)
    shape = [read_size(size, scope) for size in match[2].split("][")] if match else []
    if len(shape) > MAX_DIMENSIONS or prod(size.value for size in shape if size.op == "const") > MAX_ENTRIES:
        raise BadInput(f"{name} is past the limit of {MAX_DIMENSIONS} indices, or of {MAX_ENTRIES:,} entries")
    return Declared(name, variable_of_shape(name, shape))


def variable_of_shape(name: str, shape: Sequence[Term], indices: tuple[Term, ...] = ()) -> Nested:
    if not shape:
        return sums.entry(name, indices) if indices else terms.var(name)
    if shape[0].op == "const":
        names = (sums.item_name(name, indices, i) for i in range(int(shape[0].value)))
        return [variable_of_shape(item, shape[1:], indices) for item in names]
    position = sums.private_index(shape[0].value)
    return Vector(position, variable_of_shape(name, shape[1:], (*indices, position)))


def unknowns(variable: Nested) -> list[Term]:
    """Its variables. One of any length is given by its entry at a private index."""
    if isinstance(variable, Term):
        return [variable]
    return unknowns(variable.item) if isinstance(variable, Vector) else [x for part in variable for x in unknowns(part)]


class Assignment:
    """Values for declared variables, and for the sizes in their shapes."""

    def __init__(self, sizes: Mapping[Term, Term] | None = None) -> None:
        self._images, self._vectors = dict(sizes or {}), dict[str, Nested]()

    def add(self, variable: Nested, value: Value) -> None:
        for unknown, image in self._pairs(variable, value).items():
            if unknown.op == "var" and isinstance(image, Term):
                self._images[unknown] = image
            else:
                self._vectors[unknown.value.name] = image

    def substitution(self) -> Substitution:
        return Substitution(dict(self._images), dict(self._vectors))

    def _pairs(self, variable: Nested, value: Value) -> dict[Term, Nested]:
        """For each variable or entry, its value at each of the indices that it has."""
        if isinstance(variable, Term):
            return {variable: as_number(value)}
        if isinstance(variable, list):
            parts = zip(variable, _entries(value, len(variable)), strict=True)
            return {unknown: image for part, item in parts for unknown, image in self._pairs(part, item).items()}
        length = self._images.get(sums.size(variable.size), sums.size(variable.size))
        if length.op == "const":
            rows = [self._pairs(variable.item, item) for item in _entries(value, int(length.value))]
            return {unknown: [row[unknown] for row in rows] for unknown in rows[0]}
        if not isinstance(value, Vector) or value.size != length.value:
            raise BadInput(f"expected a list of length {length.value}")
        return {unknown: Vector(value.index, x) for unknown, x in self._pairs(variable.item, value.item).items()}


def _entries(value: Value, count: int) -> list[Value]:
    if len(entries := as_list(value)) != count:
        raise BadInput(f"expected {count} entries, found {len(entries)}")
    return entries
