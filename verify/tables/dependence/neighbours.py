"""Rows, times or events whose errors are correlated with those of their neighbours."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy

from verify.tables.dependence import keys, leaks
from verify.tables.dependence.clusterings import Clustering, clustering_of, file_places, in_order_of_ending
from verify.tables.dependence.inflation import LIKELY, SURE, among_neighbours, in_twos, sums_by, without_steps
from verify.tables.dependence.keys import Codes, Floats
from verify.tables.dependence.scored import Allowance, Scored, inflation_within

_SCALES = 9  # dependence is looked for in blocks of up to 256 neighbours; wider swings are drift
_NEAR_SCALES = 3
_ENOUGH_BLOCKS = 64
_LEAST_SERIES, _LEAST_LENGTH, _FEW_TIMES = 3, 8, 400
_DRIFT_STEPS, _LEAK_STEPS = 3, 15


def in_order_of_play(scored: Scored, events: Clustering | None, lag: int) -> Iterator[Clustering]:
    """Blocks of whole events if there are any, and else of times, or of rows."""
    table = scored.table
    if events is not None:
        units, of, lag = in_order_of_ending(events.ids), events.recipe, 1
    elif (times := table.columnar().times) is not None:
        units, of = times, {"by": "time"}
    else:
        units, of = numpy.arange(table.size), None
    if (size := block_size(scored, units, lag, _DRIFT_STEPS)) is None:
        return
    if table.time_column is None and leaks.sorting(table, numpy.arange(table.size)) is not None:
        return
    if leaks.order_leak(table) is not None and (size := block_size(scored, units, lag, _LEAK_STEPS)) is None:
        return
    if of is None:
        yield clustering_of(table, {"by": "blocks", "rows": size, "order": "play"})
    else:
        yield clustering_of(table, {"by": "stretches", "of": of, "clusters": size})


def along_series(scored: Scored, columns: Iterable[Codes], lag: int) -> Iterator[Clustering]:
    """Blocks of times, where each of some series, such as a station's, is correlated with its own past.

    That shows in far fewer times than the correlation of their sums. A series is a value of one of the columns, or a
    place among the rows of a time.
    """
    table, times = scored.table, scored.table.columnar().times
    if times is None or not 2 * lag <= times[-1] < min(_FEW_TIMES, table.size / _LEAST_SERIES):
        return
    places, times, sizes = numpy.arange(table.size) - times.searchsorted(times), times[scored.rows], []
    residuals = scored.errors[0]
    residuals = residuals - (sums_by(times, residuals) / sums_by(times).clip(1))[times]  # so drift does not count
    for ids in (places, *columns):
        series = keys.coded(ids[scored.rows])
        if len(series) < _LEAST_LENGTH * (series.max() + 1) or series.max() + 1 < len(series) / (times[-1] + 1) / 2:
            continue
        order = numpy.argsort(series * lag + times % lag, kind="stable")
        steps = numpy.diff(times[order])
        if (steps == 0).mean() < 0.1 and next(among_neighbours(residuals[order])).is_shown(SURE):
            sizes.append(_reach(residuals[order], int(times[-1]) // lag) * max(1, int(numpy.median(steps))))
    if sizes and leaks.sorting(table, numpy.arange(table.size)) is None:
        yield clustering_of(table, {"by": "stretches", "of": {"by": "time"}, "clusters": min(max(sizes), table.size)})


def in_order_of_file(scored: Scored, allowances: Sequence[Allowance]) -> Iterator[Clustering]:
    """Blocks of rows that are neighbours in the file, though not in time."""
    table, times = scored.table, scored.table.columnar().times
    if times is None:
        return
    places = file_places(table)
    order = numpy.empty_like(places)
    order[places] = numpy.arange(len(places))
    steps = numpy.diff(times[order])
    if times[-1] >= 8 and ((steps >= 0).all() or (steps <= 0).all()):  # the order of play has shown all there is
        return
    if (size := block_size(scored, places, 1, _DRIFT_STEPS)) is None or leaks.sorting(table, order) is not None:
        return
    blocks = places[scored.rows] // size
    if not allowances or any(inflation_within(terms, blocks, allowances).is_shown(SURE) for terms in scored.errors):
        yield clustering_of(table, {"by": "blocks", "rows": size, "order": "file"})


def block_size(scored: Scored, units: Codes, lag: int, most_steps: int = _DRIFT_STEPS) -> int | None:
    """How many units a block must hold for its neighbours to be nearly independent of it. None: they are already."""
    units, found = units[scored.rows], []
    for terms in scored.errors:
        sums = sums_by(units, terms)
        span = len(sums) // lag
        if _is_correlated(_by_phase(sums, lag), SURE, span):
            # A fault that begins or ends at some time is a finding.
            sums = _by_phase(without_steps(sums, sums_by(units), most_steps), lag)
            if _is_correlated(sums, LIKELY, span):
                found.append(lag * _reach(sums, span))
    return min(max(found), scored.table.size) if found else None


def _by_phase(series: Floats, lag: int) -> Floats:
    """With a lag, only every lag-th time is taken to be independent, so those are made neighbours."""
    return series if lag == 1 else numpy.concatenate([series[phase::lag] for phase in range(lag)])


def _is_correlated(series: Floats, near_score: float, span: int) -> bool:
    """The series may be several that are joined end to end, of `span` terms each."""
    scales = enumerate(islice(among_neighbours(series), min(_SCALES, (span // 2).bit_length())))
    return any(found.is_shown(near_score if scale < _NEAR_SCALES else SURE) for scale, found in scales)


def _reach(series: Floats, span: int) -> int:
    """The first length of block whose sums show no correlation; twice that, if they are too few to tell."""
    size, series = 2, in_twos(series)
    while _is_correlated(series, LIKELY, span // size):
        size, series = 2 * size, in_twos(series)
    return size if len(series) >= _ENOUGH_BLOCKS and span // size >= _LEAST_LENGTH else 2 * size
