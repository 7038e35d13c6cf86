"""The inequalities behind optimal predictor schemes (Kosoy 2015), worked out on one instance.

gap(P; Q) is P's Brier error less Q's, and rho(P; g) = |E g·(χ - P)|. The problem is split along a second
language, and the parts' predictors are combined. The competitor Q is the language's own indicator: the best one.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

from gmpy2 import mpq

from verify.kernel.exact.numbers import Rational
from verify.kernel.solved.predictor.circuits import Problem

Values = Sequence[Rational]
Inequality = tuple[str, str, Rational, Rational]  # its name, the competitor, and sides with left <= right
_PLACES = 16  # 2 to the number of binary places to which a quotient is rounded


def _each(function: Callable[..., Any], *vectors: Values) -> list[Rational]:
    return [mpq(function(*entries)) for entries in zip(*vectors, strict=True)]


def _clip(value: Rational) -> Rational:
    return min(max(value, 0), 1)


def _gap(problem: Problem, ours: Values, theirs: Values) -> Rational:
    return problem.error(ours) - problem.error(theirs)


def _rho(problem: Problem, ours: Values, test: Values) -> Rational:
    return abs(problem.mean(_each(lambda g, chi, p: g * (chi - p), test, problem.truth, ours)))


def _miss(problem: Problem, values: Values) -> Values:
    return _each(lambda chi, p: chi - p, problem.truth, values)


def telescoping(errors: Values) -> Iterator[Inequality]:
    for step in range(1, len(errors)):
        gained = sum(a - b for a, b in zip(errors, errors[step:], strict=False))
        yield f"Theorem 1, {step} sizes up", "the optimal circuit of that size", gained, step * errors[0]


def of_one_predictor(problem: Problem, best: Values, other: Values) -> Iterator[Inequality]:
    for level in sorted(set(best)):
        event = _each(lambda p, level=level: p == level, best)
        if mass := problem.mean(event):
            bias = problem.mean(_each(lambda w, miss: w * miss, event, _miss(problem, best))) / mass
            shifted = _each(lambda p, w, bias=bias: _clip(p + bias * w), best, event)
            yield (
                f"A.1 calibration at {level}",
                "P moved by its bias there",
                mass * bias**2 * 3 / 4,
                _gap(problem, best, shifted),
            )
    half, apart = (
        _each(lambda p, q: (p + q) / 2, best, other),
        problem.mean(_each(lambda p, q: (p - q) ** 2, best, other)),
    )
    yield (
        "A.7 similarity",
        "the mean of P and the optimum of size 0",
        apart,
        2 * (_gap(problem, best, half) + _gap(problem, other, half)),
    )
    yield "A.7 optimality", "the optimum of size 0", _gap(problem, other, best) ** 2, 4 * apart
    weight = [word.bit_count() for word in range(len(best))]
    switched = (
        _each(lambda w, chi, p, k=k: chi if w >= k else p, weight, problem.truth, best)
        for k in range(1, max(weight) + 1)
    )
    weighted = problem.mean(_each(lambda w, miss: w * miss**2, weight, _miss(problem, best)))
    yield (
        "B.1 weights, by the number of ones",
        "Q where the weight is high, else P",
        weighted,
        max(weight) * max(_gap(problem, best, q) for q in switched),
    )


def of_a_product(problem: Problem, best: Values) -> Iterator[Inequality]:
    pairs = list(product(range(len(best)), repeat=2))
    both = Problem(*([vector[a] * vector[b] for a, b in pairs] for vector in problem))
    combined = [best[a] * best[b] for a, b in pairs]
    test, count = _miss(both, combined), len(best)
    worst = max(_rho(problem, best, test[row : row + count]) for row in range(0, len(pairs), count))
    yield "A.4 product with itself", "Q", both.error(combined), 4 * worst  # the two maxima are equal, by symmetry


def of_a_split(
    problem: Problem, best: Values, split: Sequence[int], optimum: Callable[[Problem], Values]
) -> Iterator[Inequality]:
    truth, weights = problem
    inside, outside = (
        Problem([chi * (s == side) for chi, s in zip(truth, split, strict=True)], weights) for side in (1, 0)
    )
    first, second = optimum(inside), optimum(outside)
    total, rest = _each(lambda a, b: _clip(a + b), first, second), _each(lambda a, b: _clip(a - b), best, first)
    g = _miss(problem, total)
    yield "A.2 sum", "Q", problem.error(total), 2 * (_rho(inside, first, g) + _rho(outside, second, g))
    g = _miss(outside, rest)
    yield "A.3 difference", "Q", outside.error(rest), 2 * (_rho(problem, best, g) + _rho(inside, first, g))
    condition = Problem(split, weights)
    if not (mass := condition.mean(split)):
        return
    given = Problem(truth, _each(lambda weight, s: weight * s / mass, weights, split))
    chance, conditional = optimum(condition), optimum(given)
    joint = _each(lambda a, b: a * b, chance, conditional)
    g = _miss(inside, joint)
    bound = mass * _rho(given, conditional, g) + _rho(condition, chance, _each(lambda a, b: a * b, g, conditional))
    yield "A.5 conditional, multiplying", "Q", inside.error(joint), 2 * bound
    ratio = _each(lambda a, b: mpq(_clip(a / b) * _PLACES // 1, _PLACES) if b else 1, first, chance)
    g = _miss(given, ratio)
    bound = _rho(inside, first, g) + _rho(condition, chance, _each(lambda a, b: a * b, g, ratio)) + mpq(1, _PLACES)
    yield "A.6 conditional, dividing", "Q", mass * given.error(ratio), 2 * bound
