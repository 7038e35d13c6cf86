"""What the table adds to the kernel's claims about a forecaster: its findings' rows, and what could still hide."""

import math
from functools import partial
from typing import Any

import numpy

from verify.games.audit.bets import Forecaster
from verify.games.audit.formulas import TableFormulas
from verify.games.audit.search.fits import levels
from verify.games.audit.tallying import impossible_lines
from verify.games.audit.ways import assumed_ways
from verify.games.audit.wording import Figures, forecaster_figures
from verify.kernel.tallies.selections import Category, Rule, Selection
from verify.kernel.verdict import Verdict

_STAKES = [0.9 / 3**k for k in range(8)]


def figures_with_rows(verdict: Verdict, forecaster: Forecaster) -> Figures:
    figures = forecaster_figures(verdict, forecaster.position, partial(described_finding, forecaster))
    figures["impossible"] = impossible_lines(forecaster).tolist()  # a certificate lists only the first
    return figures | {"first_crossing_time": time_of_line(forecaster, figures["first_crossing"])}


def described_finding(forecaster: Forecaster, target: int, selection: Selection) -> dict[str, Any] | None:
    """The rule in the table's own terms, and what its rows show. None if it has no scored row."""
    audited, bets = forecaster.audited, forecaster.bets(target)
    chosen = bets.where((levels(selection, bets) > 0) & bets.is_scored)
    if not len(chosen):
        return None
    ends, trials = (int(chosen.rows.min()), int(chosen.rows.max())), chosen.count.sum()
    return named_rows(forecaster, target, selection) | {
        "p_range": [float(chosen.p[0]), float(chosen.p[-1])],
        "period": [audited.view.time_label(row) or f"line {audited.view.lines[row]}" for row in ends],
        "rows": len(chosen),
        "said": float(chosen.p @ chosen.count / trials),
        "happened": float(chosen.won.sum() / trials),
    }


def named_rows(forecaster: Forecaster, target: int, selection: Selection) -> dict[str, Any]:
    """A finding's rule, and the groups that it keeps to."""
    columns = forecaster.audited.columns
    conditions = selection.conditions if isinstance(selection, Rule) and not selection.is_exclusive else ()
    group = {columns[x.column].name: x.label for x in conditions if isinstance(x, Category) and x.is_equal}
    return {"rule": TableFormulas(forecaster).rule(selection, target), "group": group or None}


def time_of_line(forecaster: Forecaster, line: int | None) -> str | None:
    view = forecaster.audited.view
    return None if line is None else view.time_label(int((view.lines == line).argmax()))


def hidden_error(forecaster: Forecaster) -> float:
    """The largest mean error, on any one outcome, that an interval at the audit's level would allow."""
    view, rows, audited = forecaster.audited.view, forecaster.scored, forecaster.audited
    trials = numpy.ones(len(rows)) if view.trials is None else view.trials[rows].astype(float)
    clustered = [(way.lag, way.clustering.ids[rows]) for way in assumed_ways(forecaster) if way.clustering]
    squares = max([trials.sum(), *(lag * numpy.sum(numpy.bincount(ids, trials) ** 2) for lag, ids in clustered)])
    level, variance = float(audited.settings.alpha) / len(audited.table.forecasters), squares / 4 + 1
    radius = math.sqrt(variance * (math.log(variance) - 2 * math.log(max(level, 1e-300))))
    if audited.range and not clustered:
        bets = forecaster.bets(1)
        radius = min(radius, _bernstein_radius(float(numpy.sum((bets.won - bets.p)[bets.is_scored] ** 2)), level))
    said = trials @ forecaster.forecasts.floats[rows]
    if forecaster.is_binary:
        seen = abs(forecaster.bets(1).won.sum() - said[1])
    else:
        seen = numpy.abs(numpy.bincount(view.outcomes.positions[rows], minlength=len(said)) - said).max()
    return min(1.0, float((seen + radius) / trials.sum()))


def _bernstein_radius(squared_errors: float, level: float) -> float:
    """For a sum of errors from -1 to 1, by Fan's inequality. The stakes and the two sides share the level."""
    cost = math.log(2 * len(_STAKES)) - math.log(max(level, 1e-300))
    return float(min((cost - (math.log1p(-stake) + stake) * squared_errors) / stake for stake in _STAKES))
