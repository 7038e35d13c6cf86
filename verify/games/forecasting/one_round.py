"""`verify.defend`: one round of the randomized game against any Python function."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial
from itertools import repeat
from typing import Any

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.betting.protocol import MAX_OUTCOMES, Foul
from verify.kernel.errors import BadInput, Undecided, at, quoted
from verify.kernel.exact.numbers import Rational, read_number
from verify.kernel.forecasting.one_round import GridPoint, OneRoundReferee
from verify.results.exact_forecast import as_fraction
from verify.results.result import Refuted, Result
from verify.search.points import Point, nearest
from verify.search.simplex.oracle import Oracle
from verify.search.simplex.searches import find_mixture

Gains = Sequence[Sequence[Rational]]  # [forecast][outcome]
Move = Callable[[tuple[Fraction, ...]], Iterable[Any]]
_NEARLY_NOTHING = mpq(1, 10**30)
_EXACT = (Fraction, int, mpq)
_NOT_LISTS = (Mapping, Set, str)  # their items would pass for gains


def _exact(value: Any) -> Rational:
    """A float means its shortest decimal spelling."""
    return mpq(*value.as_integer_ratio()) if type(value) in _EXACT else read_number(str(value))


@cache
def _uniform(size: int) -> Point:
    return nearest([1] * size, 1_000)


def defend(
    move: Move, outcomes: int = 2, slack: Any = Fraction(1, 10**6), diameter: Any = None
) -> list[tuple[Fraction, tuple[Fraction, ...]]]:
    """Play one round against any function: find a mixture of forecasts at which it gains next to nothing.

    The function cannot be recomputed, so the answer holds for the gains as it returned them, and has no certificate.

    Parameters
    ----------
    move : callable
        It takes a forecast, as a tuple of Fractions, and returns its gains, one for each outcome.
    outcomes : int, default 2
        How many outcomes there are.
    slack : number, default 1e-6
        The most that the mixture's mean gain may be, at any outcome.
    diameter : number, optional
        How far apart the mixture's forecasts may be.

    Returns
    -------
    list of (Fraction, tuple of Fraction)
        Weights and their forecasts, at most `outcomes` of them.

    Raises
    ------
    Refuted
        If the move is illegal at a forecast that was tried: its expected gain there is above 0.
    Undecided
        If no mixture is found within the budget.
    BadInput
        If an argument, or what the move returns, cannot be used.

    Examples
    --------
    >>> def move(p):  # it bets that the second outcome has the chance 0.3
    ...     stake = Fraction(3, 10) - p[1]
    ...     return [-stake * p[1], stake * p[0]]
    >>> mixture = verify.defend(move)
    >>> all(sum(weight * move(p)[y] for weight, p in mixture) <= 1e-6 for y in (0, 1))
    True
    """
    with at("outcomes"):
        fields.whole(outcomes, 2, MAX_OUTCOMES)
    allowed, width = _exact(slack), None if diameter is None else _exact(diameter)
    if allowed < 0 or (width is not None and width <= 0):
        raise BadInput("the slack cannot be negative, and the diameter must be above 0")
    referee = OneRoundReferee(partial(_gains, move), outcomes, allowed, width)
    with suppress(Foul):  # the verdict says what it was
        oracle = Oracle(outcomes, referee.gains_at, allowed or _NEARLY_NOTHING, width)
        weights, points = zip(*find_mixture(oracle, _uniform(outcomes)), strict=True)
        referee.offer_mixture(weights if allowed else _best_weights(list(map(referee.gains_at, points))), points)
    verdict = referee.close()
    if witness := verdict.claims.get("witness"):
        summary = f"As recorded, the move is illegal at ({', '.join(witness['p'])}): its expected gain is above 0."
        raise Refuted(Result(verdict, summary, witness=witness))
    if verdict.word != "certified":
        raise Undecided("no mixture was found within the slack; allow a larger one")
    return [(as_fraction(weight), tuple(map(as_fraction, p))) for weight, p in verdict.claims["mixture"]]


def _gains(move: Move, point: GridPoint) -> list[Rational]:
    counts, total = point
    returned = move(tuple(map(Fraction, counts, repeat(total))))
    try:
        gains = [] if isinstance(returned, _NOT_LISTS) else list(map(_exact, returned))
    except (TypeError, BadInput):
        gains = []
    if len(gains) != len(counts):
        raise BadInput(f"the move must return {len(counts)} numbers, one per outcome, and returned {quoted(returned)}")
    return gains


def _best_weights(gains: Gains) -> list[Rational]:
    from verify.search.matrix_games import optimal_strategies

    return optimal_strategies(gains)[0]
