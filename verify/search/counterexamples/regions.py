"""Where to look: the variables' ranges and the equalities among them. Points are the columns of an array."""

from contextlib import suppress
from math import inf

import gmpy2
import numpy as np
from gmpy2 import mpq

from verify.kernel.errors import BadInput, Undecided
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import Goal, comparison
from verify.kernel.proof.obligations import Point
from verify.search.counterexamples.equations import coefficients, solved
from verify.search.counterexamples.estimates import DOUBLE, Arithmetic, Array
from verify.search.counterexamples.witnesses import rational_near
from verify.search.number_fields import unite

_SIMPLE = [0, 0, 1, 1, 0.5, 0.5, -1, 2, -0.5, 0.25, 0.75, 3, -2]
_MAX_CONSTANTS = 40


class Region:
    """The part of a goal that points are made to meet. The rest is left to the minimiser."""

    def __init__(self, goal: Goal) -> None:
        self.variables = terms.variables(goal)
        self.row = {x: row for row, x in enumerate(self.variables)}
        self.lows: dict[Term, Rational] = {}
        self.highs: dict[Term, Rational] = {}
        self.choices: dict[Term, list[Rational]] = {}
        self.wholes: list[Term] = []
        equalities = [difference for fact in goal if (difference := self._read(fact))]
        discrete = [*self.choices, *self.wholes]
        self.equations = solved(equalities, discrete)
        self.simplices = [rows for difference in equalities if (rows := self._simplex(difference))]
        self.low = np.array([[DOUBLE.number(self.lows.get(x, -inf))] for x in self.variables])
        self.high = np.array([[DOUBLE.number(self.highs.get(x, inf))] for x in self.variables])
        constants = [DOUBLE.number(term.value) for term in terms.walk(goal) if term.op == "const" and term.value]
        sizes = np.abs([x for x in constants if 0 < abs(x) < inf][:_MAX_CONSTANTS])
        self.landmarks = np.concatenate([_SIMPLE, sizes, sizes, -sizes, 1 / sizes])

    def _read(self, fact: Term) -> Term | None:
        """Note what the fact says of one variable. Of any other equality, give the difference that must vanish."""
        variables = terms.variables([fact])
        if len(variables) == 1:
            [x] = variables
            values = [_turning_point(side, x) for side in (fact.args if fact.op == "or" else [fact]) if side.op == "eq"]
            if values and None not in values and (fact.op == "eq" or len(values) == len(fact.args)):
                self.choices[x] = values
                return None
            if fact.op == "eq" and set(fact.args) == {x, terms.floor(x)}:
                self.wholes.append(x)
                return None
            self._read_bound(fact, x)
        return _vanishing(*fact.args) if fact.op == "eq" else None

    def _read_bound(self, fact: Term, x: Term) -> None:
        found = comparison(fact)
        if found and found.relation in (">", ">=") and (line := _line(found.difference, x)):
            constant, slope = line
            ends, tighter = (self.lows, max) if slope > 0 else (self.highs, min)
            ends[x] = tighter(-constant / slope, ends.get(x, -constant / slope))

    def _simplex(self, difference: Term) -> tuple[list[int], Rational] | None:
        """The rows and the total, if the equality fixes a sum of variables that are bounded below."""
        parts = difference.args if difference.op == "add" else ()
        if len(parts) == 2 and parts[0].op == "add" and parts[1].op == "const":
            parts = (*parts[0].args, parts[1])
        if len(parts) > 2 and parts[-1].op == "const" and all(x in self.lows for x in parts[:-1]):
            return [self.row[x] for x in parts[:-1]], -parts[-1].value
        return None

    def sample(self, count: int, chance: np.random.Generator) -> Array:
        """Points of all scales: spread out, at and near the ends, the goal's constants and one another."""
        shape = (len(self.variables), count)
        digits = chance.choice([0.5, 1, 1, 2, 4, 10, 40], count)
        size = 10 ** (digits * chance.normal(size=shape))
        fraction = np.where(chance.random(shape) < 0.6, chance.random(shape), size / (1 + size))
        signed = size * chance.choice([-1, 1], shape)
        has_low, has_high = np.isfinite(self.low), np.isfinite(self.high)
        from_end = np.where(has_low, self.low + size, self.high - size)
        one_sided = np.where((self.low < signed) & (signed < self.high), signed, from_end)
        spread = np.where(has_low & has_high, self.low + (self.high - self.low) * fraction, one_sided)

        end = np.where(chance.random(shape) < 0.5, self.low, self.high)
        other = spread[chance.integers(shape[0], size=count), np.arange(count)]
        landmark = np.choose(chance.integers(3, size=shape), [end, other, chance.choice(self.landmarks, shape)])
        nudge = chance.choice([-1, 0, 1], shape) * 10 ** -chance.exponential(3, shape)
        near = landmark + nudge * np.where(landmark == 0, 1, abs(landmark))
        is_near = chance.random(shape) < chance.choice([0, 0.3, 0.6, 1], count)
        points: Array = np.where(is_near & np.isfinite(near) & (self.low <= near) & (near <= self.high), near, spread)
        is_level = chance.random(count) < 0.03  # claims that are symmetric tend to be tight where all are equal
        points[:, is_level] = other[is_level]
        return points

    def placed(self, points: Array, arithmetic: Arithmetic = DOUBLE) -> Array:
        """The points, moved into range and on to the equalities."""
        points, number = points.copy(), arithmetic.number
        for ends, keep in ((self.lows, np.maximum), (self.highs, np.minimum)):
            for x, end in ends.items():
                points[self.row[x]] = keep(points[self.row[x]], number(end))
        for x in self.wholes:
            points[self.row[x]] = arithmetic.functions["floor"](points[self.row[x]] + 0.5)
        for x, values in self.choices.items():
            choices = np.array([number(value) for value in values])
            points[self.row[x]] = choices[abs(points[self.row[x]] - choices[:, None]).argmin(axis=0)]
        for rows, total in self.simplices:
            lows = np.array([[number(self.lows[self.variables[row]])] for row in rows])
            excess = (points[rows] - lows).sum(axis=0)
            points[rows] = lows + (points[rows] - lows) * (number(total) - lows.sum()) / np.where(excess > 0, excess, 1)
        for equation in self.equations:
            points[self.row[equation.variable]] = equation.roots(self.by_variable(points), arithmetic)
        return points

    def by_variable(self, points: Array) -> dict[Term, Array]:
        return dict(zip(self.variables, points, strict=True))

    def exact(self, column: Array) -> Point:
        """A finite point in exact numbers. A float is read as the end or the short fraction that it rounds."""
        point: Point = {}
        for x, value in zip(self.variables, column, strict=True):
            marked = [ends[x] for ends in (self.lows, self.highs) if x in ends] + self.choices.get(x, [])
            point[x] = next((mark for mark in marked if DOUBLE.number(mark) == value), _short_fraction(value))
        return self.on_equalities(point)

    def on_equalities(self, point: Point) -> Point:
        """The rational part of the point, with the equations solved exactly if that can be done."""
        rational: Point = {x: rational_near(value) for x, value in point.items()}
        moved: Point = dict(rational)
        with suppress(BadInput, Undecided, OverflowError):
            for equation in self.equations:
                moved[equation.variable] = equation.exact_root(moved)
                unite(moved.values())  # a witness is written in one root
            return moved
        return rational


def _vanishing(left: Term, right: Term) -> Term:
    """A term that is 0 where the two are equal. A root is squared away, since its value is seldom rational."""
    for root, other in ((left, right), (right, left)):
        if root.op == "sqrt":
            return terms.sub(terms.mul(other, other), root.args[0])
    return terms.sub(left, right)


def _short_fraction(value: gmpy2.mpfr) -> Rational:
    digits = value.precision - 16 if isinstance(value, gmpy2.mpfr) else 53
    return gmpy2.f2q(gmpy2.mpfr(value, digits)) / mpq(1)


def _line(difference: Term, x: Term) -> tuple[Rational, Rational] | None:
    """The constant and the slope, if the difference is a line in x alone that is not level."""
    polynomial = coefficients(difference, x) or []
    if len(polynomial) == 2 and all(part.op == "const" for part in polynomial) and polynomial[1].value:
        return polynomial[0].value, polynomial[1].value
    return None


def _turning_point(equality: Term, x: Term) -> Rational | None:
    line = _line(terms.sub(*equality.args), x)
    return -line[0] / line[1] if line else None
