"""The referee of one round of the randomized game, against a move that is any function.

The function cannot be recomputed, so the referee asks it once at each forecast, and judges by what it answered.
"""

from collections.abc import Callable, Sequence
from operator import mul

from gmpy2 import mpq

from verify.kernel.betting.protocol import Foul
from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import Rational
from verify.kernel.forecasting.rules import Scalars, mixture_rules
from verify.kernel.seal import pronounce
from verify.kernel.verdict import Verdict

GridPoint = tuple[tuple[int, ...], int]  # the forecast counts/total


class OneRoundReferee:
    """Certifies a mixture of forecasts whose mean gain is at most the slack at every outcome."""

    def __init__(
        self,
        move: Callable[[GridPoint], Sequence[Rational]],
        outcomes: int,
        slack: Rational,
        diameter: Rational | None,
    ) -> None:
        self.statement = {"kind": "one round", "outcomes": outcomes, "slack": slack, "diameter": diameter}
        self._move, self._size, self._slack, self._diameter = move, outcomes, slack, diameter
        unread = mpq(0)  # by the rules that one round needs
        self._scalars = Scalars(unread, mpq(1), unread, unread, unread, diameter or unread)
        self._answers: dict[GridPoint, tuple[Rational, ...]] = {}
        self._witness: dict[str, object] | None = None
        self._mixture: list[tuple[Rational, list[Rational]]] = []

    def gains_at(self, point: GridPoint) -> tuple[Rational, ...]:
        """Raises Foul if the move is illegal there."""
        if (gains := self._answers.get(point)) is None:
            counts, total = point
            if len(counts) != self._size or min(counts) < 0 or not sum(counts) == total > 0:
                raise Undecided("the search proposed a forecast that is not a probability distribution")
            gains = tuple(self._move(point))
            if (mean := sum(map(mul, counts, gains))) > 0:
                p = [str(mpq(count, total)) for count in counts]
                self._witness = {"kind": "illegal", "p": p, "mean_gain": str(mean / total)}
                raise Foul("illegal")
            self._answers[point] = gains
        return gains

    def offer_mixture(self, weights: Sequence[Rational], points: Sequence[GridPoint]) -> bool:
        """Play the mixture if it is defensive, and say whether it was. The gains are not rounded."""
        if not 1 <= len(weights) == len(points) <= self._size:
            return False
        gains = list(map(self.gains_at, points))
        forecasts = [[mpq(count, total) for count in counts] for counts, total in points]
        tests = ("mean_gain", "is_mixture", "is_narrow") if self._diameter else ("mean_gain", "is_mixture")
        rules = mixture_rules(self._size, len(points), tests, is_rounded=False)
        means, *conditions = rules(weights, forecasts, gains, self._scalars)
        if not all(conditions) or max(means) > self._slack:
            return False
        self._mixture = [(weight, p) for weight, p in zip(weights, forecasts, strict=True) if weight]
        return True

    def close(self) -> Verdict:
        if self._witness:
            return pronounce(self.statement, {"verdict": "refuted", "witness": self._witness})
        return pronounce(
            self.statement, {"verdict": "certified" if self._mixture else "unknown", "mixture": self._mixture}
        )
