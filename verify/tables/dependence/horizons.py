"""How far forecasts overlap in time, as the table's dates and horizons show it before any outcome is read."""

import re
from typing import NamedTuple

import numpy

from verify.kernel.audit.replay import MAX_LAG
from verify.tables.dependence import keys, neighbours
from verify.tables.dependence.clusterings import Clustering, clustering_of
from verify.tables.dependence.keys import Codes, Floats
from verify.tables.dependence.scored import Scored
from verify.tables.table import Table

_HORIZON_NAME = re.compile(r"horizon|lead(?!er)|ahead|^(h|steps?|fh)$")
_TIME_WORDS = {
    "date",
    "time",
    "origin",
    "cutoff",
    "issue",
    "day",
    "week",
    "epiweek",
    "month",
    "quarter",
    "year",
    "period",
    "round",
    "t",
    "ds",
}
_FOLLOWS = 0.5  # the least correlation
_UNITS = {1 / 24: "hour", 1: "day", 7: "week", 30: "month", 30.5: "month", 31: "month", 365: "year"}  # by days


class Timeline(NamedTuple):
    """The times at which a table's forecasts were made."""

    clustering: Clustering  # its ids count the times
    overlap: int  # forecasts that are fewer times apart may be about the same stretch of the future
    unit: str  # from one time to the next, such as "week"


def timeline(table: Table) -> Timeline | None:
    """A table with no time takes its earliest column of dates, or else a number whose name speaks of time."""
    view, names = table.columnar(), list(keys.other_columns(table))
    dated = {name: days for name in names if (days := keys.days(table, name)) is not None and _varies(days)}
    horizons = horizons_of(table)
    if table.time_column is not None:
        name, recipe = table.time_column, {"by": "time"}
    else:
        numbered = [x for x in names if x not in horizons and _counts_times(table, x)]
        if not (dated or numbered):
            return None
        name = (
            min(dated, key=lambda x: numpy.nanmean(dated[x]))
            if dated
            else max(numbered, key=lambda x: len(view.labelled(x).labels))
        )
        recipe = {"by": "steps", "column": name}
    clustering, own = clustering_of(table, recipe), dated.pop(name, None)
    overlaps = [1, *map(_horizon_steps, horizons.values())]
    if own is not None:  # dates are in the same unit as the times, which a horizon may not be
        overlaps = [x for other in dated.values() if (x := _overlap(own, other, clustering.ids))] or overlaps
    step = float(numpy.nanmedian(numpy.diff(numpy.unique(own)))) if own is not None else 0
    return Timeline(clustering, min(max(overlaps), MAX_LAG), _UNITS.get(step, "time"))


def horizons_of(table: Table) -> dict[str, Floats]:
    """The columns of numbers whose names say how far ahead a forecast looks."""
    names = [name for name in keys.other_columns(table) if _HORIZON_NAME.search(name.lower())]
    return {name: numbers for name in names if (numbers := _numbers(table, name)) is not None}


def _counts_times(table: Table, name: str) -> bool:
    """A name such as day_of_week is of a cycle."""
    words = {word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
    if "of" in words or not words & _TIME_WORDS or (numbers := _numbers(table, name)) is None:
        return False
    return _varies(numbers)


def _varies(values: Floats) -> bool:
    return bool(numpy.nanmin(values) < numpy.nanmax(values))


def _numbers(table: Table, name: str) -> Floats | None:
    """Those that the column has, without its blanks."""
    numbers = table.columnar().numbers(name)
    return numbers[numpy.isfinite(numbers)] if numbers is not None and numpy.isfinite(numbers).any() else None


def _horizon_steps(horizons: Floats) -> int:
    """A step is taken to be the gap between horizons, or 1 if there is just one horizon."""
    distinct = numpy.unique(horizons)
    gap = numpy.diff(distinct).min() if len(distinct) > 1 else 1
    return max(len(distinct), int(min(distinct[-1] / gap, MAX_LAG)))


def _overlap(own: Floats, other: Floats, times: Codes) -> int | None:
    """The most times between a row's two dates, or among the rows that share the second.

    None unless the second moves with the time, as the date that is forecast does and a date of birth does not.
    """
    is_known = ~numpy.isnan(own + other)
    own, other, times = own[is_known], other[is_known], times[is_known]
    if not (is_known.any() and _varies(own) and _varies(other) and numpy.corrcoef(own, other)[0, 1] > _FOLLOWS):
        return None
    between = numpy.abs(numpy.unique(own).searchsorted(other) - times).max()
    codes = numpy.unique(other, return_inverse=True)[1]
    first = numpy.full(codes.max() + 1, times.max())
    numpy.minimum.at(first, codes, times)
    return int(max(between, (times - first[codes]).max() + 1))


def guessed_lag(table: Table, line: Timeline, rows: Codes, happened: Floats, lag: int) -> int | None:
    """A longer lag, if these rows' errors are correlated along a timeline that is not the order of play."""
    scored = Scored(table, 0, 0, rows, happened, numpy.full(len(rows), happened.mean()), numpy.ones(len(rows)))
    size = neighbours.block_size(scored, line.clustering.ids, lag)
    return size and min(size, MAX_LAG)
