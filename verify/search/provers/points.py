"""A quick guess at whether a goal has points, by which the provers choose their way."""

import random
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from gmpy2 import mpq

from verify.kernel.errors import Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.goals import is_closed
from verify.kernel.proof.obligations import Point
from verify.search.counterexamples.witnesses import nearest_fraction

__all__ = ["nearest_fraction", "seems_possible"]

_WALK = 400
_STRIDES = [1, 1, 1, 4, mpq(1, 10), mpq(1, 1000)]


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
