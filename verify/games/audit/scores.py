"""What is said of a forecaster's scores beside the kernel's claims. It describes the data, and certifies nothing."""

import math

import numpy
from numpy.typing import NDArray

from verify.tables.view import BLANK, ColumnarView, Forecasts

Floats = NDArray[numpy.float64]
_NO_SCORES = dict.fromkeys(["mcb", "dsc", "unc", "log_loss"])


def described_scores(view: ColumnarView, forecaster: int) -> dict[str, float | str | None]:
    """The mean log loss, and the Brier score's split by isotonic regression, summed over outcomes if more than two."""
    forecasts, positions = view.forecasts(forecaster), view.outcomes.positions
    rows = numpy.flatnonzero(forecasts.is_given & (positions != BLANK))
    trials = numpy.ones(len(rows)) if view.trials is None else view.trials[rows].astype(float)
    if not (total := float(trials.sum())):
        return dict(_NO_SCORES)
    p, sums = forecasts.floats[rows], numpy.zeros(3)
    if p.shape[1] == 2:
        wins = view.outcomes.wins[rows] / (1e18 if view.trials is None else 1)
        sums += _squared_errors(p[:, 1], wins, trials, wins**2 if view.trials is None else wins)
    else:
        for outcome in range(p.shape[1]):
            wins = (positions[rows] == outcome).astype(float)
            sums += _squared_errors(p[:, outcome], wins, trials, wins)
    brier, fitted, base = (sums / total).tolist()
    loss = total_log_loss(view, forecasts)
    log_loss = loss / total if math.isfinite(loss) else "inf"  # JSON has no such number
    return {"mcb": max(0.0, brier - fitted), "dsc": max(0.0, base - fitted), "unc": base, "log_loss": log_loss}


def total_log_loss(view: ColumnarView, forecasts: Forecasts) -> float:
    rows = numpy.flatnonzero(forecasts.is_given & (view.outcomes.positions != BLANK))
    p, trials = forecasts.floats, numpy.ones(len(rows)) if view.trials is None else view.trials[rows].astype(float)
    if p.shape[1] > 2:
        return _log_loss(p[rows, view.outcomes.positions[rows]], trials)
    wins = view.outcomes.wins[rows] / (1e18 if view.trials is None else 1)
    return _log_loss(p[rows, 1], wins) + _log_loss(p[rows, 0], trials - wins)


def _log_loss(p: Floats, weights: Floats) -> float:
    happened = weights > 0
    with numpy.errstate(divide="ignore"):
        return 0.0 - float(numpy.log(p[happened]) @ weights[happened])


def _squared_errors(p: Floats, wins: Floats, trials: Floats, squares: Floats) -> list[float]:
    """The totals of the forecasts, of their isotonic fit, and of the base rate."""
    order, own = p.argsort(), float(squares.sum())
    starts = numpy.flatnonzero(numpy.diff(p[order], prepend=-1))
    won, count = _pooled(numpy.add.reduceat(wins[order], starts), numpy.add.reduceat(trials[order], starts))
    given = float(numpy.sum(trials * p * p - 2 * p * wins + squares))
    return [given, own - float(numpy.sum(won * won / count)), own - float(wins.sum()) ** 2 / float(trials.sum())]


def _pooled(won: Floats, count: Floats) -> tuple[Floats, Floats]:
    """Pools adjacent violators, whole runs at a time. SciPy's own takes longer to import than a small audit takes."""
    won, count = won[count > 0], count[count > 0]
    for _ in range(64):
        starts = numpy.flatnonzero(numpy.diff(won / count, prepend=-1) > 0)
        if len(starts) == len(won):
            return won, count
        won, count = numpy.add.reduceat(won, starts), numpy.add.reduceat(count, starts)
    from scipy.optimize import isotonic_regression  # one long slope takes a pass for each of its levels

    starts = isotonic_regression(won / count, weights=count).blocks[:-1]
    return numpy.add.reduceat(won, starts), numpy.add.reduceat(count, starts)
