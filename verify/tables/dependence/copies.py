"""Rows that were copied, where no column says which are copies of which."""

from collections.abc import Iterator, Sequence
from math import log

import numpy

from verify.tables.dependence import keys
from verify.tables.dependence.clusterings import Clustering, clustering_of, file_places
from verify.tables.dependence.keys import Codes
from verify.tables.dependence.scored import Scored

_LEAST_KINDS, _MOST_COPIES = 10, 50
_STRAYS = 0.1  # the share of kinds that may have lost a copy
_SURPRISE = 8
_LEAST_REPEATED_TASKS = 5
_FEW_FORECASTS = 20
_LEAST_PERIOD, _SPIKE_SCORE = 30, 6
_MOST_ROWS_FOR_PERIODS = 2**18


def multiples(scored: Scored, known: Sequence[Codes]) -> Iterator[Clustering]:
    """Where nearly every forecast and outcome occurs a multiple of some number of times.

    Not if the copies lie within the clusters of one of the known clusterings.
    """
    most = 1
    for is_mirrored in (False, True):
        forecasts = scored.mirrored_codes if is_mirrored else scored.forecast_codes
        totals = numpy.bincount(keys.coded(forecasts[scored.rows]))
        is_designed = len(totals) <= _FEW_FORECASTS and not numpy.ptp(totals)  # so many rows at each of a few levels
        if is_designed or len(totals) > 0.6 * len(scored.rows):
            continue
        kinds = keys.combined([forecasts, keys.outcome_codes(scored.table, scored.probabilities, is_mirrored)])
        copies = _common_divisor(kinds[scored.rows])
        if copies > most and all(_common_divisor(keys.combined([kinds, ids])[scored.rows]) < copies for ids in known):
            most, recipe = copies, {"forecaster": scored.forecaster, "mirrored": is_mirrored, "copies": copies}
    if most > 1:
        yield clustering_of(scored.table, {"by": "copies", **recipe})


def repeated_tasks(scored: Scored) -> Iterator[Clustering]:
    """Where tasks with the same quantiles nearly always have the same outcome, or come in equal sets that do."""
    numbers = scored.table.task_numbers
    if numbers is None or (forecasts := keys.quantile_codes(numbers)).max() + 1 == scored.table.size:
        return
    forecasts = forecasts[scored.rows]
    kinds = keys.combined([forecasts, keys.observed_codes(numbers)[scored.rows]])
    outcome_counts = numpy.bincount(forecasts[numpy.unique(kinds, return_index=True)[1]])
    is_mixed = outcome_counts[numpy.bincount(forecasts) > 1] > 1
    if len(is_mixed) >= _LEAST_REPEATED_TASKS and is_mixed.mean() <= _STRAYS:
        yield clustering_of(scored.table, {"by": "quantiles"})
    elif (copies := _common_divisor(kinds)) > 1:
        yield clustering_of(scored.table, {"by": "task copies", "copies": copies})


def _common_divisor(codes: Codes) -> int:
    """The greatest divisor of nearly all the codes' counts that chance does not explain, or 1."""
    counts = numpy.bincount(keys.coded(codes))
    if len(counts) < _LEAST_KINDS:
        return 1
    values, kinds = numpy.unique(counts, return_counts=True)
    for divisor in sorted({int(numpy.gcd.reduce(values)), *range(2, _MOST_COPIES + 1)} - {1}, reverse=True):
        strays = int(kinds[values % divisor > 0].sum())
        surprise = (len(counts) - strays) * log(divisor) - strays * (1 + log(len(counts) / max(strays, 1)))
        if strays <= _STRAYS * len(counts) and surprise >= _SURPRISE:
            return divisor
    return 1


def repetitions(scored: Scored) -> Iterator[Clustering]:
    """Where the errors come round again after many rows, as when the same cases are listed for each of some models."""
    size = scored.table.size
    if not 2 * _LEAST_PERIOD <= size <= _MOST_ROWS_FOR_PERIODS:
        return
    series = numpy.bincount(file_places(scored.table)[scored.rows], scored.errors[0], size)
    length = 1 << (2 * size - 1).bit_length()
    products = numpy.fft.irfft(numpy.abs(numpy.fft.rfft(series, length)) ** 2, length)[: size + 1]
    period = 1 + int(products[1:size].argmax())
    is_spike = products[period] >= max(products[0] / 7, 1.5 * products[period // 2])
    if period >= max(_LEAST_PERIOD, size / 50) and is_spike:
        pairs = series[period:] * series[:-period]
        if pairs.sum() > _SPIKE_SCORE * numpy.sqrt((pairs**2).sum()):
            yield clustering_of(scored.table, {"by": "period", "rows": period})
