"""Log losses of the forecasts played, and of the given ones over the rows that have them.

Ours are rounded up, and given ones down. One logarithm serves a block of rows, since logarithms are slow.
"""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple, TypeAlias

import gmpy2
from gmpy2 import mpq, mpz

from verify.kernel.betting.protocol import Forecast, Outcome
from verify.kernel.betting.snapshots import in_snapshots
from verify.kernel.errors import FalseRecord
from verify.kernel.exact.numbers import GRID, Rational, Scaled

BLOCK_ROWS = 256
_ROUND_UP = gmpy2.context(precision=192, round=gmpy2.RoundUp)

Loss: TypeAlias = int | None  # in units of 1/GRID. None is infinite: what happened had been given 0
_Row: TypeAlias = tuple[Forecast, Sequence[Forecast | None], Outcome]  # our forecast, the given ones, and the outcome


def log_above(top: Scaled, bottom: Scaled) -> Rational:
    """ln(top/bottom), rounded up. Long numbers are not brought to lowest terms, which is slow."""
    ratio = _ROUND_UP.div(top.numerator * bottom.denominator, top.denominator * bottom.numerator)
    return mpq(_ROUND_UP.log(ratio))


def _loss(rows: Sequence[tuple[Forecast, Outcome]], is_rounded_up: bool) -> Loss:
    """A partial win y loses y times the second outcome's loss, and 1 - y times the first's."""
    whole = [p[y] for p, y in rows if type(y) is int]
    top = prod([q.numerator for q in whole], start=mpz(1))
    bottom = prod([q.denominator for q in whole if type(q) is not int], start=mpz(GRID) ** len(whole))
    terms: list[tuple[Scaled, Scaled, Scaled]] = [(1, top, bottom)]  # a weight, and a chance as a quotient
    if len(whole) < len(rows):
        for p, y in rows:
            if type(y) is not int:
                terms += (1 - y, p[0], GRID), (y, p[1], GRID)
    if not all(top for _, top, _ in terms):
        return None
    if is_rounded_up:
        return -int(-GRID * sum(weight * log_above(bottom, top) for weight, top, bottom in terms) // 1)
    return int(-GRID * sum(weight * log_above(top, bottom) for weight, top, bottom in terms) // 1)


def _plus(total: Loss, loss: Loss) -> Loss:
    return None if total is None or loss is None else total + loss


@in_snapshots
class _Totals(NamedTuple):
    """A given forecaster's total loss and ours, over the rows that it forecast."""

    rows: int = 0
    ours: Loss = 0
    theirs: Loss = 0


@in_snapshots
class LogScores:
    """Total log losses: of the whole blocks so far, and the rows since."""

    def __init__(self, forecasters: int) -> None:
        self._recent: list[_Row] = []
        self._overall, self._rivals = _Totals(), [_Totals()] * forecasters

    def add(self, p: Forecast, given: Sequence[Forecast | None], y: Outcome) -> None:
        recent = self._recent
        recent.append((p, given, y))
        if len(recent) == BLOCK_ROWS:
            self._overall, self._rivals = self._with_recent()
            recent.clear()

    def _with_recent(self) -> tuple[_Totals, list[_Totals]]:
        recent, rivals = self._recent, []
        ours = _loss([(p, y) for p, _, y in recent], is_rounded_up=True)
        for i, rival in enumerate(self._rivals):
            rows = [(forecast, y) for _, given, y in recent if (forecast := given[i])]
            ours_there = ours
            if len(rows) < len(recent):
                ours_there = _loss([(p, y) for p, given, y in recent if given[i]], is_rounded_up=True)
            theirs = _plus(rival.theirs, _loss(rows, is_rounded_up=False))
            rivals.append(_Totals(rival.rows + len(rows), _plus(rival.ours, ours_there), theirs))
        return _Totals(self._overall.rows + len(recent), _plus(self._overall.ours, ours)), rivals

    def claims(self, regret_bounds: list[Rational | None]) -> dict[str, object]:
        overall, rivals = self._with_recent()
        given = []
        for (rows, ours, theirs), bound in zip(rivals, regret_bounds, strict=True):
            # A lemma promises the bound. Testing it here means that no claim rests on the lemma.
            if bound is not None and theirs is not None and (ours is None or ours - theirs > bound * GRID):
                raise FalseRecord("the regret in log loss against a given forecaster is above its bound")
            given.append(
                {
                    "log_loss": _mean(ours, rows),
                    "log_loss_given": _mean(theirs, rows),
                    "log_regret_bound": None if bound is None else str(bound),
                }
            )
        return {"log_loss": _mean(overall.ours, overall.rows), "log_given": given}


def _mean(total: Loss, rows: int) -> str | None:
    if not rows:
        return None
    return "inf" if total is None else str(mpq(total, rows * GRID))
