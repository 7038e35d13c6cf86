"""Whether the order of a table's rows gives their outcomes away."""

import re
from collections.abc import Iterator
from itertools import islice
from math import log, sqrt
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from verify.kernel.errors import quoted
from verify.tables.dependence import keys
from verify.tables.dependence.inflation import LIKELY, among_neighbours, sums_by, without_steps
from verify.tables.dependence.keys import Codes
from verify.tables.table import Table
from verify.tables.view import BLANK

_SURPRISE = 12  # the log of the odds against chance: ten rows of one outcome, then ten of the other
_LEAST_BATCHES, _LEAST_STRETCHES = 20, 8
_TREND_SCORE, _TREND_STEPS = 4, 7
_CLOSING_NAME = re.compile(r"clos|resol|settle|finish|complet|paid|payoff|exit|terminat|(?<![a-z])end")


class _Key(NamedTuple):
    """Something that a table may have been sorted by, before its outcome."""

    phrase: str
    codes: Codes
    may_be_cases: bool = False


def order_leak(table: Table) -> str | None:
    """A clause that says why the order of play gives the outcomes away, or None."""
    # The order within a batch tells a bettor nothing.
    if table.largest_batch == 1 or table.batch_count >= _LEAST_BATCHES:
        phrase = sorting(table, numpy.arange(table.size), is_whole_only=table.largest_batch > 1)
        if phrase is not None:
            return f"the rows are sorted by {phrase}"
    if table.time_column is not None and not table.is_time_named and _is_dated_by_outcome(table):
        return f"the dates in column {quoted(table.time_column)} seem to depend on the outcome"
    return None


def sorting(table: Table, order: Codes, is_whole_only: bool = False) -> str | None:
    """What the rows at these places are sorted by, if that ends with their outcome."""
    positions = keys.outcome_classes(table)
    order = order[positions[order] != BLANK]
    if len(order) < 2 or not numpy.ptp(positions[order]):
        return None
    outcomes = keys.coded(positions[order])
    if _is_sorted_within(outcomes, numpy.zeros_like(outcomes), may_be_cases=False):
        return "outcome"
    for key in () if is_whole_only else _keys(table):
        if _is_sorted_within(outcomes, key.codes[order], key.may_be_cases):
            return f"{key.phrase}, then by outcome"
    return None


def _keys(table: Table) -> Iterator[_Key]:
    for position in range(len(table.forecasters)):
        codes = keys.forecast_codes(table.columnar().forecasts(position).floats, is_mirrored=False)
        # Yesterday's rainfall, as a forecast, stays at 0 until it rains.
        yield _Key("forecast", codes, may_be_cases=table.options.range is not None)
    for name in keys.other_columns(table):
        yield _Key(quoted(name), keys.column_codes(table, name), may_be_cases=True)


def _is_sorted_within(outcomes: Codes, codes: Codes, may_be_cases: bool) -> bool:
    """Whether, beyond chance, each stretch of one code has its outcomes in the same order."""
    is_new_stretch = codes[1:] != codes[:-1]
    is_change = (outcomes[1:] != outcomes[:-1]) & ~is_new_stretch
    before, after, count = outcomes[:-1][is_change], outcomes[1:][is_change], outcomes.max() + 1
    if not len(before) or numpy.isin(before * count + after, after * count + before).any():
        return False
    stretches, runs = _lengths(is_new_stretch), _lengths(is_new_stretch | is_change)
    if len(runs) > keys.combined([numpy.arange(len(stretches)).repeat(stretches), outcomes]).max() + 1:
        return False  # an outcome comes back
    # Tries until a success, or months until a default, are in their true order.
    ends_at_once = numpy.append(is_new_stretch, True)[1:][is_change].all()
    if may_be_cases and ends_at_once and numpy.ptp(stretches):
        return False
    # Copies of a few rows can fall in order by chance.
    is_mixed = numpy.bincount(is_new_stretch.cumsum()[is_change], minlength=len(stretches)) > 0
    if is_mixed.sum() < _LEAST_STRETCHES and 2 * stretches[is_mixed].sum() < len(outcomes):
        return False
    log_factorials = numpy.log(numpy.arange(stretches.max() + 1).clip(1)).cumsum()
    return bool(log_factorials[stretches].sum() - log_factorials[runs].sum() >= _SURPRISE)


def _lengths(is_edge: NDArray[numpy.bool_]) -> Codes:
    """Of the pieces of a sequence, given for each pair of neighbours whether a piece ends between them."""
    return numpy.diff(numpy.flatnonzero(numpy.concatenate([[True], is_edge, [True]])))


def _is_dated_by_outcome(table: Table) -> bool:
    """Drift moves an outcome's rate. A closing date leaves one outcome alone at an end, or has a name that says so."""
    view = table.columnar()
    is_known = view.outcomes.positions >= 0
    if view.times is None or view.trials is not None or view.times[-1] < 2 or not is_known.any():
        return False
    outcomes, times = view.outcomes.positions[is_known], view.times[is_known]
    is_named_so = _CLOSING_NAME.search(str(table.time_column).lower()) is not None
    counts = numpy.bincount(outcomes)
    for outcome in numpy.argsort(-counts, kind="stable")[:3]:
        if 0 < counts[outcome] < len(outcomes):
            has_it = outcomes == outcome
            if _is_alone_at_an_end(has_it, times) or (is_named_so and _has_trend(has_it, times)):
                return True
    return False


def _is_alone_at_an_end(has_it: NDArray[numpy.bool_], times: Codes) -> bool:
    """Whether it has the first or the last times to itself, for longer than spells of dependent outcomes explain."""
    others = numpy.unique(times[~has_it])
    is_in_spell = has_it & ~numpy.isin(times, others)
    spells = numpy.bincount(others.searchsorted(times[is_in_spell]), minlength=len(others) + 1)
    longest = max(spells[0], spells[-1])
    if -longest * log(has_it.mean()) < 2 * _SURPRISE or longest < 1.5 * spells[1:-1].max(initial=0):
        return False
    sums = without_steps(sums_by(times, has_it.astype(float)), sums_by(times), _TREND_STEPS)
    return not any(found.is_shown(LIKELY) for found in islice(among_neighbours(sums), 1))


def _has_trend(has_it: NDArray[numpy.bool_], times: Codes) -> bool:
    return bool(numpy.ptp(times) and abs(numpy.corrcoef(has_it, times)[0, 1]) * sqrt(len(times)) >= _TREND_SCORE)
