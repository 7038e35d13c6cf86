"""`verify.defend`: one round of the randomized game against any Python function."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache
from itertools import repeat
from operator import mul
from typing import Any

from gmpy2 import mpq

from verify.exact_forecast import as_fraction
from verify.kernel import fields
from verify.kernel.errors import BadInput, Undecided, at, quoted
from verify.kernel.mixtures import mixture_rules
from verify.kernel.numbers import Rational, read_number
from verify.kernel.protocol import MAX_OUTCOMES
from verify.result import Refuted, Result
from verify.solvers.points import Point, nearest
from verify.solvers.simplex.oracle import Oracle
from verify.solvers.simplex.searches import find_mixture

Gains = Sequence[Sequence[Rational]]  # [forecast][outcome]
Move = Callable[[tuple[Fraction, ...]], Iterable[Any]]
_NEARLY_NOTHING = mpq(1, 10**30)
_EXACT = (Fraction, int, mpq)
_NOT_LISTS = (dict, set, str)  # their items would pass for gains


def _exact(value: Any) -> Rational:
    """A float means its shortest decimal spelling."""
    return mpq(*value.as_integer_ratio()) if type(value) in _EXACT else read_number(str(value))


@cache
def _uniform(size: int) -> Point:
    return nearest([1] * size, 1_000)


def defend(
    move: Move, outcomes: int = 2, slack: Any = Fraction(1, 10**6), diameter: Any = None
) -> list[tuple[Fraction, tuple[Fraction, ...]]]:
    """Weights and forecasts, at most `outcomes` of them, whose mean gain is at most `slack` at every outcome.

    `move` takes a forecast and returns its gains, one per outcome. It cannot be recomputed, so the answer holds
    for the gains as recorded. Raises Refuted if it is illegal at a forecast tried, and Undecided past the budget.
    """
    with at("outcomes"):
        fields.whole(outcomes, 2, MAX_OUTCOMES)
    allowed, width = _exact(slack), None if diameter is None else _exact(diameter)
    if allowed < 0 or (width is not None and width <= 0):
        raise BadInput("the slack cannot be negative, and the diameter must be above 0")
    recorded: dict[Point, tuple[tuple[Fraction, ...], list[Rational]]] = {}

    def ask(point: Point) -> list[Rational]:
        if (record := recorded.get(point)) is None:
            p = tuple(map(Fraction, point.counts, repeat(point.total)))
            recorded[point] = record = p, _legal_gains(move(p), point, p)
        return record[1]

    mixture = find_mixture(Oracle(outcomes, ask, allowed or _NEARLY_NOTHING, width), _uniform(outcomes))
    forecasts, gains = zip(*[recorded[point] for _, point in mixture], strict=True)
    weights = [weight for weight, _ in mixture] if allowed else _best_weights(gains)
    if not _passes(weights, [point for _, point in mixture], gains, allowed, width):
        raise Undecided("no mixture was found within the slack; allow a larger one")
    return [(as_fraction(weight), p) for weight, p in zip(weights, forecasts, strict=True) if weight]


def _legal_gains(returned: Any, point: Point, p: tuple[Fraction, ...]) -> list[Rational]:
    try:
        gains = [] if isinstance(returned, _NOT_LISTS) else list(map(_exact, returned))
    except (TypeError, BadInput):
        gains = []
    if len(gains) != len(p):
        raise BadInput(f"the move must return {len(p)} numbers, one per outcome, and returned {quoted(returned)}")
    if (mean := sum(map(mul, point.counts, gains))) > 0:
        witness = {"kind": "illegal", "p": list(map(str, p)), "mean_gain": str(mean / point.total)}
        summary = f"As recorded, the move is illegal at ({', '.join(witness['p'])}): its expected gain is above 0."
        raise Refuted(Result("refuted", summary, witness=witness))
    return gains


def _best_weights(gains: Gains) -> list[Rational]:
    from verify.solvers.matrix_games import optimal_strategies

    return optimal_strategies(gains)[0]


def _passes(
    weights: list[Rational], points: list[Point], gains: Gains, slack: Rational, diameter: Rational | None
) -> bool:
    """By the referee's rules, with the gains not rounded."""
    if not all(min(counts) >= 0 and sum(counts) == total > 0 for counts, total in points):
        return False
    tests = ("mean_gain", "is_mixture", "is_narrow") if diameter else ("mean_gain", "is_mixture")
    forecasts = [[mpq(count, total) for count in counts] for counts, total in points]
    rules = mixture_rules(len(forecasts[0]), len(forecasts), tests, is_rounded=False)
    means, *conditions = rules(weights, forecasts, gains, (0, 1, 0, 0, 0, diameter))
    return all(conditions) and max(means) <= slack
