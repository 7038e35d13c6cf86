"""Brier scores of the forecasts played, and of the given ones over the rows that have them."""

from dataclasses import dataclass

from gmpy2 import mpq

from verify.kernel.betting.protocol import Forecast, Outcome
from verify.kernel.betting.snapshots import in_snapshots
from verify.kernel.errors import FalseRecord
from verify.kernel.exact.numbers import GRID, Rational, Scaled


def brier_loss(p: Forecast, y: Outcome) -> Scaled:
    """In units of 1/GRID²."""
    if len(p) == 2:
        miss = p[1] - y * GRID
        return miss * miss
    return sum([q * q for q in p]) + GRID * (GRID - 2 * p[int(y)])


@in_snapshots
@dataclass(slots=True)
class Rival:
    """A given forecaster's total loss and ours, over the rows that it forecast."""

    rows: int = 0
    our_loss: int = 0
    their_loss: int = 0

    @property
    def regret(self) -> Rational:
        return mpq(self.our_loss - self.their_loss, GRID**2)


@in_snapshots
class Scores:
    """Total Brier losses. They are whole units, so that they stay short: ours is rounded up, a given one down."""

    def __init__(self, forecasters: int) -> None:
        self._rows = self._loss = 0
        self.rivals = tuple(Rival() for _ in range(forecasters))

    @property
    def rows(self) -> int:
        return self._rows

    def add(self, p: Forecast, given: tuple[Forecast | None, ...], y: Outcome) -> None:
        loss = brier_loss(p, y)
        if type(loss) is not int:
            loss = int(-(-loss // 1))
        self._rows += 1
        self._loss += loss
        if given:
            for rival, forecast in zip(self.rivals, given):  # noqa: B905
                if forecast:
                    theirs = brier_loss(forecast, y)
                    rival.rows += 1
                    rival.our_loss += loss
                    rival.their_loss += theirs if type(theirs) is int else int(theirs // 1)

    def claims(self, regret_bounds: list[Rational | None]) -> dict[str, object]:
        given = []
        for rival, bound in zip(self.rivals, regret_bounds, strict=True):
            # A lemma promises the bound. Testing it here means that no claim rests on the lemma.
            if bound is not None and rival.regret > bound:
                raise FalseRecord("the regret against a given forecaster is above its bound")
            given.append(
                {
                    "rows": rival.rows,
                    "brier": _mean(rival.our_loss, rival.rows),
                    "brier_given": _mean(rival.their_loss, rival.rows),
                    "regret_bound": None if bound is None else str(bound),
                }
            )
        return {"rows": self._rows, "brier": _mean(self._loss, self._rows), "given": given}


def _mean(total: int, rows: int) -> str | None:
    return str(mpq(total, rows * GRID**2)) if rows else None
