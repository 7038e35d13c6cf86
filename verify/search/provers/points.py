"""Guesses at points that meet a condition, and simpler points near one that does."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import islice, product
from typing import Any

from flint import fmpq, fmpq_poly
from gmpy2 import mpq

from verify.kernel.algebraic.numbers import Algebraic, Exact, value_of
from verify.kernel.algebraic.roots import Root, RootFinder, to_flint
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.exact.numbers import Rational, bits
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.goals import is_closed
from verify.kernel.proof.obligations import Point
from verify.search.number_fields import unite

_SIMPLE = [mpq(text) for text in ("0", "1", "1/2", "-1", "2", "-1/2", "1/4", "3/4", "3", "-2", "1/3")]
_WALK = 400
_STRIDES = [1, 1, 1, 4, mpq(1, 10), mpq(1, 1000)]
_SCALES = [sign * mpq(10) ** power for power in (-1, 1, -2, 2, -4, 4, -8, 8, -20) for sign in (1, -1)]
_DENOMINATORS = [*range(1, 13), 16, 20, 24, 30, 50, 60, *(10**k for k in (2, 3, 4, 6, 8, 10, 12, 16, 24, 40))]


def guesses(condition: Term, count: int) -> Iterator[Point]:
    """Simple values and the condition's own constants, then values of all sizes."""
    variables, nodes = terms.variables([condition]), terms.walk([condition])
    ends = [side.value for term in nodes if term.op in ("le", "lt", "eq") for side in term.args if side.op == "const"]
    pool, chance = list(dict.fromkeys([*_SIMPLE[:5], *ends[:8], *_SIMPLE, *_SCALES])), random.Random(0)
    width = max(2, int((count / 2) ** (1 / max(1, len(variables)))))
    for values in islice(product(pool[:width], repeat=len(variables)), count // 2):
        yield dict(zip(variables, values, strict=True))
    for _ in range(count // 2 if variables else 0):
        yield {
            x: chance.choice(pool[:13]) + chance.choice([0, *_SCALES[:10]]) * mpq(chance.randrange(100), 10)
            for x in variables
        }


@lru_cache(maxsize=500)
def _tester(fact: Term) -> tuple[Callable[[Point], tuple[Any, ...]], list[Term]]:
    return evaluator([fact], 64), terms.variables([fact])


def seems_possible(facts: Sequence[Term]) -> bool:
    """Whether a short random walk meets them all. It keeps the facts true that it has met, simplest first."""
    if is_closed(tuple(facts)):
        return False
    variables, chance = terms.variables(facts), random.Random(0)
    tests = [_tester(fact) for fact in sorted(facts, key=lambda fact: len(terms.walk([fact])))]
    point: Point = dict.fromkeys(variables, mpq(1, 3))
    met = _count_met(tests, point, 0, variables)
    for _ in range(_WALK if variables else 0):
        if met == len(tests):
            break
        x, size = chance.choice(variables), chance.choice(_STRIDES) * mpq(chance.randint(-99, 99), 100)
        moved = chance.choice([[x], [x], variables])
        scaled = {y: point[y] * (1 + size) for y in moved}
        near = {x: chance.choice([0, point[chance.choice(variables)]]) + size}
        trial = point | {y: mpq(value * 2**40 // 1, 2**40) for y, value in chance.choice([scaled, near]).items()}
        if max(map(abs, trial.values())) < 100 and (count := _count_met(tests, trial, met, moved)) >= met:
            point, met = trial, count
    return met == len(tests)


def _count_met(tests: Sequence[tuple[Any, list[Term]]], point: Point, known: int, moved: Sequence[Term]) -> int:
    """How many tests in a row hold. The first `known` held before these variables moved."""
    for count, (evaluate, read) in enumerate(tests):
        try:
            if (count >= known or any(x in read for x in moved)) and not evaluate(point)[0]:
                return count
        except Undecided:
            return count
    return len(tests)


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


def simplified(point: Point, meets: Callable[[Point], bool]) -> Point:
    """Round all coordinates to one coarse grid, if that works; then simplify them one by one."""
    for denominator in _DENOMINATORS:
        if better := next(filter(meets, _on_grid(point, denominator)), None):
            point = min(point, better, key=lambda candidate: sum(map(_length, candidate.values())))
            break
    for x in list(point)[:50]:
        simpler = (value for value in [*_SIMPLE, *_convergents(point[x])] if _length(value) < _length(point[x]))
        point = next(filter(meets, (point | {x: value} for value in simpler)), point)
    return point


def _near(value: Exact) -> Rational:
    return value.cut() if isinstance(value, Algebraic) else mpq(value)


def _length(value: Exact) -> int:
    return 10**6 if isinstance(value, Algebraic) else bits(value.numerator) + bits(value.denominator) + bool(value)


def _on_grid(point: Point, denominator: int) -> Iterator[Point]:
    """The nearest point; and the same with each vector's sum kept, since forecasts must still sum to 1."""
    rounded = {x: mpq(round(_near(value) * denominator), denominator) for x, value in point.items()}
    yield rounded
    for group_of in (lambda x: x.value.rpartition("[")[0], lambda x: ""):
        kept = dict(rounded)
        for name in {group_of(x) for x in point}:
            group: Sequence[Term] = [x for x in point if group_of(x) == name]
            excess = _near(sum(point[x] - rounded[x] for x in group))
            if (excess * denominator).denominator == 1:
                kept[max(group, key=rounded.__getitem__)] += excess
        yield kept


def nearest_fraction(value: Rational | float, max_denominator: int) -> Rational:
    return mpq(Fraction(*map(int, value.as_integer_ratio())).limit_denominator(max_denominator))


def _convergents(value: Exact) -> Iterator[Rational]:
    near = _near(value)
    return (nearest_fraction(near, 2**power) for power in range(0, 64, 2))
