"""Brier scores of the forecasts played, and of the given ones over the rows that have them."""

from typing import Any

from gmpy2 import mpq

from verify.kernel.betting.protocol import Forecast, Outcome
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import GRID, Rational, Scaled


def brier_loss(p: Forecast, y: Outcome) -> Scaled:
    """In units of 1/GRID²."""
    if len(p) == 2:
        miss = p[1] - y * GRID
        return miss * miss
    return sum([q * q for q in p]) + GRID * (GRID - 2 * p[int(y)])


class Scores:
    """Totals are whole units, so that they stay short: a loss of ours is rounded up, a given one down."""

    def __init__(self, forecasters: int) -> None:
        self.rows = self.loss = 0
        self.rivals = [[0, 0, 0] for _ in range(forecasters)]  # rows, our loss on them, theirs

    def add(self, p: Forecast, given: tuple[Forecast | None, ...], y: Outcome) -> None:
        loss = brier_loss(p, y)
        if type(loss) is not int:
            loss = int(-(-loss // 1))
        self.rows += 1
        self.loss += loss
        if given:
            for totals, forecast in zip(self.rivals, given):  # noqa: B905
                if forecast:
                    totals[0] += 1
                    totals[1] += loss
                    totals[2] += brier_loss(forecast, y) // 1

    def claims(self, regret_bounds: list[Rational | None]) -> dict[str, Any]:
        rivals = []
        for (rows, ours, theirs), bound in zip(self.rivals, regret_bounds, strict=True):
            # A lemma promises the bound. Testing it here means that no claim rests on the lemma.
            if bound is not None and ours - theirs > bound * GRID**2:
                raise BadInput("the regret against a given forecaster is above its bound")
            rivals.append(
                {
                    "rows": rows,
                    "brier": _mean(ours, rows),
                    "brier_given": _mean(theirs, rows),
                    "regret_bound": None if bound is None else str(bound),
                }
            )
        return {"rows": self.rows, "brier": _mean(self.loss, self.rows), "given": rivals}


def _mean(total: int, rows: int) -> str | None:
    return str(mpq(total, rows * GRID**2)) if rows else None
