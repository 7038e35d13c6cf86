"""Random values that meet a condition, many at once, in floating point. Extremes and simple fractions come often."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.search.counterexamples.estimates import DOUBLE, Array, estimate

Batch: TypeAlias = dict[Term, Array]  # each variable's value in each of many cases
_TRIES_OF_ONE, _TRIES_OF_ALL = 8, 4
_SHARES = np.array([1 / 2, 1 / 2, 1 / 2, 1 / 3, 2 / 3, 1 / 4, 3 / 4])
_ROUNDING = 1e-13


def evaluate(formulas: Sequence[Term], batch: Mapping[Term, Array], count: int) -> list[Array]:
    """A condition's value is its margin."""
    known = estimate(terms.walk(formulas), batch, DOUBLE)
    return [np.broadcast_to(known[formula].value, count) for formula in formulas]


def conjuncts(condition: Term) -> Iterator[Term]:
    if condition.op == "and":
        for part in condition.args:
            yield from conjuncts(part)
    else:
        yield condition


def meets(condition: Term, batch: Mapping[Term, Array], count: int) -> Array:
    parts, is_met = list(conjuncts(condition)), np.ones(count, bool)
    for part, margin in zip(parts, evaluate(parts, batch, count), strict=True):
        is_strict = part.op == "lt" or (part.op == "not" and part.args[0].op != "lt")
        is_met &= margin > 0 if is_strict else margin >= -_ROUNDING
    return is_met


def rows_of(batch: Batch, rows: Array) -> Batch:
    return {x: values[rows] for x, values in batch.items()}


def either(is_first: Array, first: Batch, second: Batch) -> Batch:
    return {x: np.where(is_first, values, second[x]) for x, values in first.items()}


class Chooser:
    """Draws the unknowns one by one, each against the parts of the condition that it is the last to decide."""

    def __init__(self, unknowns: Sequence[Term], condition: Term, chance: np.random.Generator) -> None:
        self.unknowns, self.condition, self.chance = unknowns, condition, chance
        self._decided_by: dict[Term, list[Term]] = {x: [] for x in unknowns}
        for part in conjuncts(condition):
            if read := [x for x in unknowns if x in terms.variables([part])]:
                self._decided_by[read[-1]].append(part)

    def draw(self, known: Batch, count: int) -> Batch:
        """In a few cases the condition may still fail."""
        drawn = self._one_by_one(known, count)
        for _ in range(_TRIES_OF_ALL):
            if (is_met := meets(self.condition, known | drawn, count)).all():
                break
            drawn = either(is_met, drawn, self._one_by_one(known, count))
        return drawn

    def _one_by_one(self, known: Batch, count: int) -> Batch:
        batch = dict(known)
        for x, parts in self._decided_by.items():
            sides = [side for part in parts if part.op in ("le", "lt") for side in part.args]
            ends = evaluate([side for side in sides if x not in terms.variables([side])], batch, count)
            is_boxed = len(ends) == sides.count(x) == 2
            marks = np.array(ends if is_boxed else [*ends, *(-end for end in ends), *np.outer([-1, 0, 1], [1] * count)])
            batch[x] = self._near(marks, is_boxed)
            if equation := next((part for part in parts if part.op == "eq"), None):
                gap = terms.sub(*equation.args)
                [at_0], [at_1] = (evaluate([gap], batch | {x: np.full(count, value)}, count) for value in (0.0, 1.0))
                batch[x] = np.where(at_0 == at_1, batch[x], at_0 / (at_0 - at_1))  # right if it is linear in x
                continue
            for _ in range(_TRIES_OF_ONE):
                if (is_met := meets(terms.and_(*parts), batch, count)).all():
                    break
                batch[x] = np.where(is_met, batch[x], self._near(marks, is_boxed))
        return {x: batch[x] for x in self.unknowns}

    def _near(self, marks: Array, is_boxed: bool) -> Array:
        """In each column: one of the marks, a value between two, or one beyond them if they do not box it in."""
        chance, (choices, count) = self.chance, marks.shape
        first = chance.integers(choices, size=count)
        second = (first + chance.integers(1, choices, size=count)) % choices
        kind = chance.random(count)
        beyond = chance.random(count) if is_boxed else chance.choice([-1, 1], count) * 2 ** chance.uniform(-6, 3, count)
        share = np.select(
            [kind < 0.45, kind < 0.65, kind < 0.8], [0, chance.choice(_SHARES, count), chance.random(count)], beyond
        )
        start, end = marks[first, np.arange(count)], marks[second, np.arange(count)]
        return np.asarray(start + share * (end - start))
