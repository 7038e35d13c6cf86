"""A formula as written. Unlike a term, it keeps its loops, its names and every operation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import TypeAlias

from gmpy2 import mpq

from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.sums import Nested, Vector
from verify.kernel.formulas.terms import Term

_CONDITIONS = {"true", "false", "<", "<=", ">", ">=", "=", "<>", "not", "and", "or", "->", "kl_is_defined"}
_declarations = count()


@dataclass(frozen=True, eq=False)
class Loop:
    """The index of one loop."""

    size: Term  # a whole constant, or a size that stands for every length
    name: str = "i"

    @property
    def is_fixed(self) -> bool:
        return self.size.op == "const"


@dataclass(frozen=True)
class Last:
    """The index N - 1, for a size that stands for every length."""

    size: Term


Position: TypeAlias = Loop | Last | int


@dataclass(frozen=True, eq=False)
class Unknown:
    """A variable, a vector or a table. In Coq it is a real number, or a function of its indices."""

    name: str
    meaning: Nested  # the kernel's terms for it. Lists in a list have one shape.
    order: int = field(default_factory=lambda: next(_declarations))

    @cached_property
    def shape(self) -> tuple[Term, ...]:
        sizes, part = [], self.meaning
        while not isinstance(part, Term):
            sizes.append(sums.size(part.size) if isinstance(part, Vector) else terms.const(len(part)))
            part = part.item if isinstance(part, Vector) else part[0] if part else terms.ZERO
        return tuple(sizes)

    def value(self, at: tuple[Position, ...] = ()) -> "Value":
        """What its name means in a formula."""
        if len(at) == len(self.shape):
            return Entry(self, at)
        size = self.shape[len(at)]
        return [] if size is terms.ZERO else Family(size, lambda position: self.value((*at, position)))


Symbol: TypeAlias = Unknown | Loop | Term  # the term is a size


class Written:
    """A number or a condition."""

    @property
    def is_condition(self) -> bool:
        return False

    @cached_property
    def free(self) -> frozenset[Symbol]:
        """What it reads."""
        return frozenset()


def _read_by(at: Sequence[Position]) -> frozenset[Symbol]:
    return frozenset(x.size if isinstance(x, Last) else x for x in at if not isinstance(x, int))


@dataclass(frozen=True, eq=False)
class Number(Written):
    """A constant."""

    value: Rational
    decimal: str | None = None  # its digits, if it was written with a point


@dataclass(frozen=True, eq=False)
class Size(Written):
    """A size that stands for every length, as a number."""

    size: Term

    @cached_property
    def free(self) -> frozenset[Symbol]:
        return frozenset([self.size])


@dataclass(frozen=True, eq=False)
class Index(Written):
    """An index, as a number."""

    position: Position

    @cached_property
    def free(self) -> frozenset[Symbol]:
        return _read_by([self.position])


@dataclass(frozen=True, eq=False)
class Entry(Written):
    """An unknown at all of its indices."""

    unknown: Unknown
    at: tuple[Position, ...]

    @cached_property
    def free(self) -> frozenset[Symbol]:
        return _read_by(self.at) | {self.unknown}


@dataclass(frozen=True, eq=False)
class Operation(Written):
    """An operator or a function, on its arguments."""

    op: str
    args: tuple[Written, ...] = ()

    @property
    def is_condition(self) -> bool:
        return self.op in _CONDITIONS or self.op == "if"

    @cached_property
    def free(self) -> frozenset[Symbol]:
        return frozenset[Symbol]().union(*(arg.free for arg in self.args))


@dataclass(frozen=True, eq=False)
class Power(Written):
    """To a whole exponent that is not negative."""

    base: Written
    exponent: int

    @cached_property
    def free(self) -> frozenset[Symbol]:
        return self.base.free


@dataclass(frozen=True, eq=False)
class Aggregate(Written):
    """`sum`, `min`, `max`, `all` or `any` of the body. Several loops are all fixed, and then it is no min or max."""

    op: str
    loops: tuple[Loop, ...]
    body: Written

    @property
    def is_condition(self) -> bool:
        return self.op in ("all", "any")

    @cached_property
    def free(self) -> frozenset[Symbol]:
        return self.body.free.difference(self.loops) | {x.size for x in self.loops if not x.is_fixed}


@dataclass(frozen=True, eq=False)
class Definition:
    """A formula with a name. In Coq it takes the sizes and unknowns that it reads, and then its indices."""

    name: str
    body: Written
    loops: tuple[Loop, ...] = ()


@dataclass(frozen=True, eq=False)
class Named(Written):
    """A use of a definition."""

    definition: Definition
    at: tuple[Position, ...] = ()

    @cached_property
    def is_condition(self) -> bool:
        return self.definition.body.is_condition

    @cached_property
    def free(self) -> frozenset[Symbol]:
        return self.definition.body.free.difference(self.definition.loops) | _read_by(self.at)


@dataclass(frozen=True)
class Family:
    """A list that is not empty, and whose entries are one formula of their index."""

    size: Term
    at: Callable[[Position], "Value"]
    is_range: bool = False


@dataclass(frozen=True)
class Run:
    """The values of `item` at all choices of the indices where `kept` holds."""

    loops: tuple[Loop, ...]
    kept: Written | None
    item: Written


@dataclass(frozen=True)
class Runs:
    """A comprehension with several loops, or an `if`. It can be aggregated, and nothing else."""

    runs: Sequence[Run]


@dataclass(frozen=True)
class Outcomes:
    """`p` or `y`: indexed by position or by name. With two outcomes it also stands for its second entry."""

    entries: "Value"
    names: Sequence[str]


Value: TypeAlias = "Written | str | list[Value] | Family | Runs | Outcomes"

TRUE, FALSE = Operation("true"), Operation("false")
ZERO, ONE = Number(mpq(0)), Number(mpq(1))


def apply(op: str, *args: Written) -> Written:
    return Operation(op, args)


def joined(op: str, parts: Sequence[Written]) -> Written:
    """`+`, `and` or `or` of any number of parts."""
    if len(parts) > 1:
        return apply(op, *parts)
    return parts[0] if parts else {"+": ZERO, "and": TRUE, "or": FALSE}[op]


def conjuncts(condition: Written) -> tuple[Written, ...]:
    if isinstance(condition, Operation) and condition.op in ("and", "true"):
        return condition.args
    return (condition,)


def size_value(size: Term) -> Written:
    """What the name of a size means in a formula."""
    return Number(size.value) if size.op == "const" else Size(size)
