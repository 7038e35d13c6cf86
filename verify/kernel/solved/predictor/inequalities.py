"""The inequalities behind optimal predictor schemes (Kosoy 2015), worked out on one instance.

gap(P; Q) is P's Brier error less Q's, and rho(P; g) = |E g·(χ - P)|. The problem is split along a second
language, and the parts' predictors are combined. The competitor Q is the language's own indicator: the best one.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from operator import mul, sub
from typing import NamedTuple

from gmpy2 import mpq

from verify.kernel.exact.numbers import Rational
from verify.kernel.solved.predictor.circuits import Problem

Values = Sequence[Rational]
_PLACES = 16  # 2 to the number of binary places to which a quotient is rounded


class Inequality(NamedTuple):
    """left <= right, as one of the paper's results says of this instance."""

    name: str
    competitor: str  # the predictor that P is compared with
    left: Rational
    right: Rational


def _each(function: Callable[..., Rational], *vectors: Values) -> list[Rational]:
    """The function, word by word."""
    return [mpq(function(*entries)) for entries in zip(*vectors, strict=True)]


def _clip(value: Rational) -> Rational:
    return min(max(value, 0), 1)


def _gap(problem: Problem, ours: Values, theirs: Values) -> Rational:
    return problem.error(ours) - problem.error(theirs)


def _rho(problem: Problem, ours: Values, test: Values) -> Rational:
    return abs(problem.mean(_each(lambda g, chi, p: g * (chi - p), test, problem.truth, ours)))


def _miss(problem: Problem, values: Values) -> Values:
    """χ - P"""
    return _each(sub, problem.truth, values)


def telescoping(errors: Values) -> Iterator[Inequality]:
    """What a few more gates gain, summed over the sizes, is bounded."""
    for step in range(1, len(errors)):
        gained = sum(a - b for a, b in zip(errors, errors[step:], strict=False))
        yield Inequality(f"Theorem 1, {step} sizes up", "the optimal circuit of that size", gained, step * errors[0])


def of_one_predictor(problem: Problem, best: Values, other: Values) -> Iterator[Inequality]:
    """The inequalities about the optimum of the largest size. `other` is the optimum of size 0."""
    for level in sorted(set(best)):
        yield from _calibration(problem, best, level)
    yield from _uniqueness(problem, best, other)
    yield _weighted(problem, best)


def _calibration(problem: Problem, best: Values, level: Rational) -> Iterator[Inequality]:
    event = _each(lambda p: p == level, best)
    if mass := problem.mean(event):
        bias = problem.mean(_each(mul, event, _miss(problem, best))) / mass
        shifted = _each(lambda p, w: _clip(p + bias * w), best, event)
        gap = _gap(problem, best, shifted)
        yield Inequality(f"A.1 calibration at {level}", "P moved by its bias there", mass * bias**2 * 3 / 4, gap)


def _uniqueness(problem: Problem, best: Values, other: Values) -> Iterator[Inequality]:
    middle = _each(lambda p, q: (p + q) / 2, best, other)
    apart = problem.mean(_each(lambda p, q: (p - q) ** 2, best, other))
    gaps = _gap(problem, best, middle) + _gap(problem, other, middle)
    yield Inequality("A.7 similarity", "the mean of P and the optimum of size 0", apart, 2 * gaps)
    yield Inequality("A.7 optimality", "the optimum of size 0", _gap(problem, other, best) ** 2, 4 * apart)


def _weighted(problem: Problem, best: Values) -> Inequality:
    weight = [word.bit_count() for word in range(len(best))]

    def switched_at(threshold: int) -> Values:
        return _each(lambda w, chi, p: chi if w >= threshold else p, weight, problem.truth, best)

    error = problem.mean(_each(lambda w, miss: w * miss**2, weight, _miss(problem, best)))
    gap = max(_gap(problem, best, switched_at(threshold)) for threshold in range(1, max(weight) + 1))
    competitor = "Q where the weight is high, else P"
    return Inequality("B.1 weights, by the number of ones", competitor, error, max(weight) * gap)


def of_a_product(problem: Problem, best: Values) -> Iterator[Inequality]:
    """The product of two optimal forecasts predicts whether both of two independent words are in the language."""

    def on_pairs(vector: Values) -> Values:
        return [a * b for a, b in product(vector, repeat=2)]

    both, combined = Problem(on_pairs(problem.truth), on_pairs(problem.weights)), on_pairs(best)
    test, words = _miss(both, combined), len(best)
    worst = max(_rho(problem, best, test[start : start + words]) for start in range(0, len(test), words))
    yield Inequality("A.4 product with itself", "Q", both.error(combined), 4 * worst)  # the two maxima are equal


def of_a_split(
    problem: Problem, best: Values, split: Sequence[int], optimum: Callable[[Problem], Values]
) -> Iterator[Inequality]:
    """The inequalities that combine the optima for the language's parts inside and outside the split."""
    inside = Problem([chi * s for chi, s in zip(problem.truth, split, strict=True)], problem.weights)
    outside = Problem([chi * (1 - s) for chi, s in zip(problem.truth, split, strict=True)], problem.weights)
    first, second = optimum(inside), optimum(outside)

    total = _each(lambda a, b: _clip(a + b), first, second)
    g = _miss(problem, total)
    yield Inequality("A.2 sum", "Q", problem.error(total), 2 * (_rho(inside, first, g) + _rho(outside, second, g)))

    rest = _each(lambda a, b: _clip(a - b), best, first)
    g = _miss(outside, rest)
    yield Inequality("A.3 difference", "Q", outside.error(rest), 2 * (_rho(problem, best, g) + _rho(inside, first, g)))

    condition = Problem(split, problem.weights)
    mass = condition.mean(split)
    if not mass:
        return
    given = Problem(problem.truth, _each(lambda weight, s: weight * s / mass, problem.weights, split))
    chance, conditional = optimum(condition), optimum(given)

    joint = _each(mul, chance, conditional)
    g = _miss(inside, joint)
    bound = mass * _rho(given, conditional, g) + _rho(condition, chance, _each(mul, g, conditional))
    yield Inequality("A.5 conditional, multiplying", "Q", inside.error(joint), 2 * bound)

    ratio = _each(lambda a, b: mpq(_clip(a / b) * _PLACES // 1, _PLACES) if b else 1, first, chance)
    g = _miss(given, ratio)
    bound = _rho(inside, first, g) + _rho(condition, chance, _each(mul, g, ratio)) + mpq(1, _PLACES)
    yield Inequality("A.6 conditional, dividing", "Q", mass * given.error(ratio), 2 * bound)
