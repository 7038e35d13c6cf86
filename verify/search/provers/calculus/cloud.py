"""Sample points that meet some facts, and the signs that terms take on them, in floats with a bound on the error."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy
from gmpy2 import mpq
from numpy.typing import NDArray

from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ZERO, Term
from verify.kernel.proof.goals import Comparison, comparison
from verify.kernel.proof.mean_value import derivative
from verify.search.provers.bounds import ANALYTIC

Floats: TypeAlias = NDArray[numpy.float64]
Flags: TypeAlias = NDArray[numpy.bool_]

SIZE = 800
_RARE = 0.025  # fewer points than lie on a boundary; so few may seem to be 0 by rounding alone
_ROUNDING = 2.0**-50
_LARGEST_EXPONENT = 100  # past this, products of exponentials would leave the floats


class Values(NamedTuple):
    """A term at each point. It is NaN where it is undefined, or where floats cannot tell."""

    value: Floats
    error: Floats

    @property
    def is_positive(self) -> Flags:
        return self.value > self.error

    @property
    def is_negative(self) -> Flags:
        return self.value < -self.error

    @property
    def may_be_zero(self) -> Flags:
        return numpy.abs(self.value) <= self.error


class Bound(NamedTuple):
    """A fact that is linear in a variable x: slope·(x - end) is above 0, or at least 0."""

    end: Term
    slope: Term
    is_strict: bool


def reads(term: Term, x: Term) -> bool:
    return x in nodes_of(term)


@lru_cache(maxsize=2_000)
def nodes_of(term: Term) -> dict[Term, None]:
    return dict.fromkeys(terms.walk([term]))


def is_transcendental(term: Term) -> bool:
    return any(node.op in ("exp", "log") for node in nodes_of(term))


def compared(fact: Term) -> Comparison:
    found = comparison(fact)
    assert found, "disjunctions are split first"
    return found


@lru_cache(maxsize=2_000)
def bound_on(x: Term, fact: Term) -> Bound | None:
    difference, relation = compared(fact)
    if relation == "!=" or not reads(fact, x) or any(n.op in ANALYTIC and reads(n, x) for n in nodes_of(fact)):
        return None
    slope = derivative(difference, x)
    if slope is ZERO or reads(slope, x):
        return None
    [at_zero] = terms.substitute([difference], {x: ZERO})
    end = _scaled(at_zero, -1 / slope.value) if slope.op == "const" else terms.div(_scaled(at_zero, mpq(-1)), slope)
    return Bound(end, slope, relation == ">")


def _scaled(term: Term, scale: Rational) -> Term:
    """With constants multiplied out, so that an end reads as a person would write it."""
    if term.op == "add":
        return terms.add(*(_scaled(part, scale) for part in term.args))
    if term.op == "mul" and term.args[0].op == "const":
        return _scaled(term.args[1], scale * term.args[0].value)
    return terms.mul(terms.const(scale), term) if scale else ZERO


def bounds_on(x: Term, facts: Sequence[Term]) -> Iterator[Bound]:
    return (bound for fact in facts if (bound := bound_on(x, fact)))


class Cloud:
    """Some points, each with a value for every variable."""

    def __init__(self, points: Mapping[Term, Floats], size: int = SIZE) -> None:
        self.points, self.size = dict(points), size
        self._known = {x: Values(values, numpy.zeros(size)) for x, values in points.items()}

    def __getitem__(self, root: Term) -> Values:
        if root not in self._known:
            with numpy.errstate(all="ignore"):
                for term in nodes_of(root):
                    if term not in self._known:
                        self._known[term] = self._evaluated(term, [self._known[arg] for arg in term.args])
        return self._known[root]

    def _evaluated(self, term: Term, args: list[Values]) -> Values:
        if term.op == "const":
            near = float(term.value) if abs(term.value) < 1e300 else numpy.nan
            rounding = 0.0 if near == term.value else abs(near) * _ROUNDING + 1e-300
            return Values(numpy.full(self.size, near), numpy.full(self.size, rounding))
        (a, a_error), (b, b_error) = args[0], args[-1]
        match term.op:
            case "add":
                value, error = a, a_error
                for other in args[1:]:
                    value = value + other.value
                    error = error + other.error + abs(value) * _ROUNDING
                return Values(value, error)
            case "mul":
                value, error = a * b, abs(a) * b_error + (abs(b) + b_error) * a_error
            case "div":
                value = numpy.where(abs(b) > 2 * b_error, a / b, numpy.nan)
                error = 2 * (a_error + abs(value) * b_error) / abs(b)
            case "exp":
                value = numpy.where(abs(a) < _LARGEST_EXPONENT, numpy.exp(a), numpy.nan)
                error = value * numpy.expm1(a_error)
            case "log":
                value, error = numpy.where(a > 2 * a_error, numpy.log(a), numpy.nan), 2 * a_error / abs(a)
            case _:
                value = numpy.where(a >= -a_error, numpy.sqrt(abs(a)), numpy.nan)
                error = numpy.fmin(2 * numpy.sqrt(a_error), a_error / value)
        return Values(value, error + abs(value) * _ROUNDING)

    def is_never_negative(self, term: Term) -> bool:
        values = self[term]
        return not values.is_negative.any() and bool(numpy.isfinite(values.value).any())

    def sign(self, term: Term) -> int:
        """1 or -1 if the term never has the other sign, and otherwise 0."""
        values = self[term]
        return 1 if not values.is_negative.any() else -1 if not values.is_positive.any() else 0

    def is_defined(self, term: Term) -> bool:
        """Whether no divisor is 0, and no log or root is outside its domain, at any point."""
        for node in nodes_of(term):
            if node.op in ("div", "log", "sqrt"):
                last = self[node.args[-1]]
                if (node.op != "div" and last.is_negative.any()) or (
                    node.op != "sqrt" and last.may_be_zero.mean() > _RARE
                ):
                    return False
        return True

    def meets(self, fact: Term) -> Flags:
        """A linear fact has the benefit of the doubt, so that points on a boundary are kept."""
        difference, relation = compared(fact)
        values = self[difference]
        is_linear = fact.degree == 1 and fact.is_total and not is_transcendental(fact)
        is_zero = values.may_be_zero if is_linear else (values.value == 0) & (values.error == 0)
        by_relation = {">": values.is_positive, "==": is_zero, "!=": values.is_positive | values.is_negative}
        return by_relation.get(relation, values.is_positive | is_zero)

    def where(self, flags: Flags) -> "Cloud":
        return Cloud({x: values[flags] for x, values in self.points.items()}, int(flags.sum()))

    def moved(self, x: Term, values: Floats) -> "Cloud":
        return Cloud(self.points | {x: values}, self.size)

    def between(self, low: Floats, high: Floats) -> Floats:
        """A number strictly between for each point; often close to an end."""
        shares: Floats = _shares(numpy.random.default_rng(1), self.size).clip(1e-4, 1 - 1e-4)
        return low + (high - low) * shares


def sampled(variables: Sequence[Term], facts: Sequence[Term]) -> Cloud:
    """Points drawn a variable at a time, within the bounds that linear facts put on it. Other facts are not applied."""
    chance, cloud = numpy.random.default_rng(0), Cloud({})
    for x in variables:
        low, high = numpy.full(SIZE, -numpy.inf), numpy.full(SIZE, numpy.inf)
        for end, slope, _ in bounds_on(x, facts):
            if all(y in cloud.points for y in terms.variables([end, slope])):
                low = numpy.where(cloud[slope].is_positive, numpy.fmax(low, cloud[end].value), low)
                high = numpy.where(cloud[slope].is_negative, numpy.fmin(high, cloud[end].value), high)
        if not (has_room := low <= high).all() and has_room.any():
            kept = numpy.resize(numpy.flatnonzero(has_room), SIZE)
            cloud, low, high = Cloud({y: values[kept] for y, values in cloud.points.items()}), low[kept], high[kept]
        cloud = cloud.moved(x, _within(chance, low, high))
    return cloud


def _shares(chance: numpy.random.Generator, size: int) -> Floats:
    """Numbers from 0 to 1: half are uniform, and the rest at or near an end."""
    kind, small = chance.random(size), 10 ** chance.uniform(-4, 0, size)
    return numpy.select(
        [kind < 0.06, kind < 0.12, kind < 0.3, kind < 0.48], [0, 1, small, 1 - small], chance.random(size)
    )


def _within(chance: numpy.random.Generator, low: Floats, high: Floats) -> Floats:
    kind, shares = chance.random(SIZE), _shares(chance, SIZE)
    distances = numpy.select(
        [kind < 0.06, kind < 0.5, kind < 0.95],
        [0, 10 ** chance.uniform(-3, 2, SIZE), chance.uniform(0, 3, SIZE)],
        1e3 * shares,
    )
    free = distances * chance.choice([-1, 1], SIZE)
    with numpy.errstate(invalid="ignore"):
        inside = numpy.where(shares == 1, high, low + (high - low) * shares)
        is_open = [numpy.isinf(low) & numpy.isinf(high), numpy.isinf(high), numpy.isinf(low)]
        values: Floats = numpy.select(is_open, [free, low + distances, high - distances], inside)
    return values
