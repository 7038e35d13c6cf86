"""Terms about vectors of any length.

A size is a whole number, at least 1. An index of the size N is one of 0, ..., N - 1. These terms have no arguments,
so whatever walks a formula meets each as one unknown:

    number:    size  index  entry(name, indices)  sum(index, number)  max(index, number)
    condition: all(index, condition)
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import count
from typing import TypeAlias, cast

from verify.kernel.errors import BadInput
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import BINDERS, Term

FIRST, LAST = -1, -2  # the numbers of the two indices that stand for 0 and N - 1. All others are variables.
MAX_INDEX_NUMBER = 10_000
MAX_OPEN_LOOPS = 6
MAX_DEPTH = 32  # of sums inside sums
MAX_RENAMING = 20_000  # nodes that are visited when one sum's index is renamed
MAX_UNROLLED = 300_000  # nodes of one sum
_private_numbers = count(MAX_INDEX_NUMBER + 1)


@dataclass(frozen=True)
class Index:
    size: str
    number: int


@dataclass(frozen=True)
class Entry:
    name: str
    indices: tuple[Term, ...]


@dataclass(frozen=True)
class Binding:
    """What a sum, a maximum or an `all` runs over, and what it takes at each index."""

    index: Term
    body: Term

    @cached_property
    def free(self) -> frozenset[Term]:
        return free_indices(self.body) - {self.index}

    @cached_property
    def is_closed(self) -> bool:
        """Whether it is the same in every turn of the loops around it."""
        return all(position.value.number in (FIRST, LAST) for position in self.free)

    @cached_property
    def nodes(self) -> int:
        return len(terms.walk([self.body]))

    @cached_property
    def inner(self) -> list["Binding"]:
        """Those directly inside it."""
        return [term.value for term in terms.walk([self.body]) if term.op in BINDERS]

    @cached_property
    def depth(self) -> int:
        return 1 + max((binding.depth for binding in self.inner), default=0)

    @cached_property
    def renaming(self) -> int:
        """An inner sum that reads an outer index is renamed twice: to a private index, and back."""
        return self.nodes + 2 * sum(binding.renaming for binding in self.inner if not binding.is_closed)

    @cached_property
    def defined(self) -> Term:
        return bind("all", self.index, terms.defined(self.body))


@dataclass(frozen=True)
class Vector:
    """A list of any length: `item` is its entry at `index`."""

    index: Term
    item: "Nested"

    @property
    def size(self) -> str:
        name: str = self.index.value.size
        return name

    def at(self, position: Term) -> "Nested":
        return _renamed(self.item, self.index, position)


Nested: TypeAlias = "Term | Vector | list[Nested]"


def size(name: str) -> Term:
    return terms.leaf("size", name)


def index(size_name: str, number: int) -> Term:
    return terms.leaf("index", Index(size_name, number))


def private_index(size_name: str) -> Term:
    """An index that no other term has, nor any certificate can name."""
    return index(size_name, next(_private_numbers))


def entry(name: str, indices: Iterable[Term]) -> Term:
    return terms.leaf("entry", Entry(name, tuple(indices)))


def item_name(name: str, indices: Sequence[Term], position: int) -> str:
    """The name of an item of a list of fixed length. Each index of any length that comes before it leaves a gap."""
    return f"{name}{'[]' * (len(indices) - name.count('[]'))}[{position}]"


def unused_index(size_name: str, used: Iterable[Term]) -> Term:
    taken = set(used)
    return next(found for number in count() if (found := index(size_name, number)) not in taken)


def bind(op: str, over: Term, body: Term) -> Term:
    """`sum`, `max` or `all`. The index is renamed to the first that is not in use, so equal sums are one term."""
    if body in (terms.TRUE, terms.FALSE):
        return body
    others = free_indices(body) - {over}
    if len(others) > MAX_OPEN_LOOPS:
        raise BadInput(f"loops of any length are nested past the limit of {MAX_OPEN_LOOPS}")
    if (given := Binding(over, body)).depth > MAX_DEPTH:
        raise BadInput(f"sums of any length are nested past the limit of {MAX_DEPTH} levels")
    if given.renaming > MAX_RENAMING:
        raise BadInput(
            f"a sum of any length is too large: with the sums in it, past the limit of {MAX_RENAMING:,} nodes"
        )
    own = unused_index(over.value.size, others)
    return terms.leaf(op, Binding(own, at_index(body, over, own)))


def body_at(binder: Term, position: Term) -> Term:
    return at_index(binder.value.body, binder.value.index, position)


def free_indices(*roots: Term) -> frozenset[Term]:
    found: set[Term] = set()
    for term in terms.walk(root for root in roots if not root.is_scalar):
        if term.op == "index":
            found.add(term)
        elif term.op == "entry":
            found.update(term.value.indices)
        elif term.op in BINDERS:
            found |= term.value.free
    return frozenset(found)


def parts(term: Term) -> tuple[Term, ...]:
    """A node's arguments, or the terms inside it."""
    if term.op in BINDERS:
        return term.value.index, term.value.body
    found: tuple[Term, ...] = term.value.indices if term.op == "entry" else term.args
    return found


def walk_inside(roots: Iterable[Term]) -> list[Term]:
    """As `terms.walk`, and into sums too."""
    return terms.walk(roots, parts)


def dependents_inside(roots: Iterable[Term], names: Collection[str]) -> set[Term]:
    """The nodes, inside sums too, that read a variable or a vector with one of these names."""
    found: set[Term] = set()
    for term in walk_inside(roots):
        name = term.value.name if term.op == "entry" else term.value if term.op == "var" else None
        if name in names or not found.isdisjoint(parts(term)):
            found.add(term)
    return found


def each(value: Nested, change: Callable[[Term], Term]) -> Nested:
    """The same shape, with each term changed."""
    if isinstance(value, Term):
        return change(value)
    if isinstance(value, Vector):
        return Vector(value.index, each(value.item, change))
    return [each(item, change) for item in value]


def _renamed(value: Nested, old: Term, new: Term) -> Nested:
    if isinstance(value, Term):
        return at_index(value, old, new)
    if isinstance(value, list):
        return [_renamed(item, old, new) for item in value]
    own = private_index(value.size) if value.index in (old, new) else value.index  # so that it captures neither
    return Vector(own, _renamed(value.item if own is value.index else value.at(own), old, new))


def at_index(root: Term, old: Term, new: Term) -> Term:
    """The term with another index wherever `old` is free."""
    return root if old is new or root.is_scalar else Substitution({old: new})(root)


@dataclass(frozen=True)
class Substitution:
    """Replaces variables, indices and sizes by terms, and vectors by name, all at once and inside sums too.

    A size goes to another size, or to a whole constant. Then its sums are unrolled, and its vectors must be given.
    """

    images: Mapping[Term, Term]
    vectors: Mapping[str, Nested] = field(default_factory=dict)
    _closed: dict[Term, Term] = field(default_factory=dict)  # sums with no free index, which are met again and again

    def __call__(self, root: Term) -> Term:
        return self.of_each([root])[0]

    def of_each(self, roots: Sequence[Term]) -> list[Term]:
        new: dict[Term, Term] = {}
        for term in terms.walk(roots):
            new[term] = terms.rebuild(term, map(new.__getitem__, term.args)) if term.args else self._of_leaf(term)
        return [new[root] for root in roots]

    def _of_leaf(self, term: Term) -> Term:
        if term in self.images:
            return self.images[term]
        if term.op == "index":
            return self._of_end(term)
        if term.op == "entry":
            return self._of_entry(term.value)
        if term.op not in BINDERS or (self._only_renames and term.value.free.isdisjoint(self.images)):
            return term
        if not term.value.is_closed:
            return self._of_binder(term)
        return self._closed.get(term) or self._closed.setdefault(term, self._of_binder(term))

    @cached_property
    def _only_renames(self) -> bool:
        return not self.vectors and all(old.op == "index" for old in self.images)

    def _of_end(self, position: Term) -> Term:
        length, number = self.images.get(size(position.value.size)), position.value.number
        if length is None:
            return position
        if number not in (FIRST, LAST):
            raise BadInput("a size cannot be replaced where one of its indices is free")
        if length.op == "size":
            return index(length.value, number)
        return terms.ZERO if number == FIRST else terms.add(length, terms.MINUS_ONE)

    def _of_entry(self, old: Entry) -> Term:
        positions = [self._of_leaf(position) for position in old.indices]
        if old.name not in self.vectors:
            return entry(old.name, positions)
        value = self.vectors[old.name]
        for position in positions:
            if isinstance(value, Vector) and position.op == "index":
                value = value.at(position)
            elif isinstance(value, list) and position.op == "const":
                value = value[int(position.value)]
            else:
                raise BadInput(f"what stands for {old.name} has another shape")
        if not isinstance(value, Term):
            raise BadInput(f"what stands for {old.name} has another shape")
        return value

    def _of_binder(self, term: Term) -> Term:
        def body(position: Term) -> Term:
            inner = Substitution({**self.images, term.value.index: position}, self.vectors, self._closed)
            return inner(term.value.body)

        length = self._of_leaf(size(term.value.index.value.size))
        if length.op == "const":
            if self._unrolled_nodes(term.value) > MAX_UNROLLED:
                raise BadInput(f"a sum is too large: past the limit of {MAX_UNROLLED:,} nodes when unrolled")
            return unrolled(term.op, [body(terms.const(i)) for i in range(int(length.value))])
        over = private_index(length.value)  # so that it captures no index of an image
        return bind(term.op, over, body(over))

    def _unrolled_nodes(self, binding: Binding) -> int:
        length = self._of_leaf(size(binding.index.value.size))
        in_a_turn = binding.nodes + sum(self._unrolled_nodes(inner) for inner in binding.inner if not inner.is_closed)
        return in_a_turn * (int(length.value) if length.op == "const" else 1)


def assigning(values: Mapping[Term, Term]) -> Substitution:
    """Of variables, and of vectors: each of those is given by its entry at private indices, and its value there."""
    vectors = {
        x.value.name: reduce(lambda item, i: Vector(i, item), x.value.indices[::-1], cast(Nested, value))
        for x, value in values.items()
        if x.op == "entry"
    }
    return Substitution({x: value for x, value in values.items() if x.op != "entry"}, vectors)


def at_every_index(condition: Term) -> Term:
    """The condition at every value of its private indices."""
    if condition.op == "and" and not condition.is_scalar:
        return terms.and_(*map(at_every_index, condition.args))
    private = (i for i in free_indices(condition) if i.value.number > MAX_INDEX_NUMBER)
    for position in sorted(private, key=lambda i: -i.value.number):
        condition = bind("all", position, condition)
    return condition


def unrolled(op: str, items: Sequence[Term]) -> Term:
    """The sum, the maximum or the conjunction of the items."""
    if op == "max":
        return reduce(lambda a, b: terms.ite(terms.le(b, a), a, b), items)
    return (terms.add if op == "sum" else terms.and_)(*items)
