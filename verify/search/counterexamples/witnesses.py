"""Exact points from a solver's model, and shorter points near one that meets a condition."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_poly
from gmpy2 import mpq

from verify.kernel.algebraic.numbers import Algebraic, Exact, value_of
from verify.kernel.algebraic.roots import Root, RootFinder, to_flint
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import Rational, bits
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.obligations import Point
from verify.search.number_fields import unite

SIMPLE = [mpq(text) for text in ("0", "1", "1/2", "-1", "2", "-1/2", "1/4", "3/4", "3", "-2", "1/3")]
_DENOMINATORS = [*range(1, 13), 16, 20, 24, 30, 50, 60, *(10**k for k in (2, 3, 4, 6, 8, 10, 12, 16, 24, 40))]


def from_model(model: Mapping[str, Any], names: Mapping[str, Term]) -> Iterator[Point]:
    """A solver's model, first with irrational values rounded, then exactly."""
    values = {variable: model.get(name, "0") for name, variable in names.items()}
    rounded = {x: mpq(value if isinstance(value, str) else value[1]) for x, value in values.items()}
    yield rounded
    finder, roots = RootFinder(), dict[Term, Root]()
    for x, value in values.items():
        if not isinstance(value, str):
            near, margin = to_flint(rounded[x]), fmpq(1, 10**55)
            low, high = Root.rational(near - margin), Root.rational(near + margin)
            polynomial = fmpq_poly([to_flint(mpq(coefficient)) for coefficient in value[0]])
            roots.update((x, root) for root in finder.roots(polynomial) if low < root < high)
    exact = {x: value_of(root) for x, root in roots.items()}
    with suppress(BadInput):  # of too high a degree
        unite(exact.values())
        yield rounded | exact


def simplified(point: Point, meets: Callable[[Point], bool], adjust: Callable[[Point], Point]) -> Point:
    """Round all coordinates to one coarse grid, if that works; then simplify them one by one.

    `adjust` puts a changed point back on the equalities.
    """

    def first_shorter(candidates: Iterable[Point]) -> Point | None:
        length = sum(map(_length, point.values()))
        return next((x for x in map(adjust, candidates) if sum(map(_length, x.values())) < length and meets(x)), None)

    point = first_shorter(x for denominator in _DENOMINATORS for x in _on_grid(point, denominator)) or point
    for x in list(point)[:50]:
        values = sorted({*SIMPLE, *_approximations(point[x])}, key=lambda value: (_length(value), -value))
        point = first_shorter(point | {x: value} for value in values if _length(value) < _length(point[x])) or point
    return point


def rational_near(value: Exact) -> Rational:
    return value.cut() if isinstance(value, Algebraic) else mpq(value)


def _length(value: Exact) -> int:
    return 10**6 if isinstance(value, Algebraic) else bits(value.numerator) + bits(value.denominator) + bool(value)


def _on_grid(point: Point, denominator: int) -> Iterator[Point]:
    """The nearest point; and the same with each vector's sum kept, since forecasts must still sum to 1."""
    rounded = {x: mpq(round(rational_near(value) * denominator), denominator) for x, value in point.items()}
    yield rounded
    for group_of in (lambda x: x.value.rpartition("[")[0], lambda x: ""):
        kept = dict(rounded)
        for name in {group_of(x) for x in point}:
            group: Sequence[Term] = [x for x in point if group_of(x) == name]
            excess = rational_near(sum(point[x] - rounded[x] for x in group))
            if (excess * denominator).denominator == 1:
                kept[max(group, key=rounded.__getitem__)] += excess
        yield kept


def nearest_fraction(value: Rational | float, max_denominator: int) -> Rational:
    return mpq(Fraction(*map(int, value.as_integer_ratio())).limit_denominator(max_denominator))


def _approximations(value: Exact) -> Iterator[Rational]:
    """Convergents, less extreme powers of ten, and decimals of few digits at the value's own scale."""
    near = rational_near(value)
    yield from (nearest_fraction(near, 2**power) for power in range(0, 64, 2))
    magnitude = near.numerator.num_digits() - near.denominator.num_digits()
    yield from (mpq(10) ** (magnitude * share // 32) * (1 if near > 0 else -1) for share in range(1, 32))
    for digits in (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 40):
        unit = mpq(10) ** (magnitude - digits)
        yield from (near // unit * unit, -(-near // unit) * unit)
