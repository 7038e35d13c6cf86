"""What rows have in common, as codes: whole numbers from 0 that two rows share exactly where they are alike."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

import numpy
from numpy.typing import NDArray

from verify.kernel.errors import BadInput
from verify.tables import dates
from verify.tables.cells import BLANK_GROUP
from verify.tables.columns import TextColumn
from verify.tables.table import Table, TaskNumbers
from verify.tables.view import BLANK

Codes: TypeAlias = NDArray[numpy.int64]
Floats: TypeAlias = NDArray[numpy.float64]

_CLASSES = 16
_PLACES = 10**9  # forecasts that agree this far are alike, since 1 - p is seldom written exactly
_MICROSECONDS_A_DAY = 86_400 * 10**6
_COMMONEST = 3  # so many of a column's values are looked at, to see whether they stand for no value


def coded(values: NDArray[numpy.integer]) -> Codes:
    """Codes in the order of the values, with no gaps."""
    if values.min() >= 0 and values.max() < 8 * len(values):
        small = values.astype(numpy.int64, copy=False)
        return (numpy.cumsum(numpy.bincount(small) > 0) - 1)[small]
    return numpy.unique(values, return_inverse=True)[1]


def combined(keys: Sequence[Codes]) -> Codes:
    """Codes for the rows that are alike in every key."""
    codes = keys[0]
    for key in keys[1:]:
        codes = coded(codes * (key.max() + 1) + key)
    return codes


def sheet_rows(table: Table) -> Codes:
    """The row of the sheet that is played at each place."""
    order = table.schedule.order
    return numpy.arange(len(order)) if isinstance(order, range) else numpy.asarray(order, numpy.int64)


def other_columns(table: Table) -> Iterator[str]:
    """The columns that can be read, but for the outcome and the forecasts."""
    for name in table.columnar().column_names:
        if table.sheet.position(name) not in table.sheet.scored and name not in table.forecasters:
            yield name


def column_codes(table: Table, name: str) -> Codes:
    """A row whose cell is blank is like no other."""
    sheet, rows = table.sheet, sheet_rows(table)
    position, cells = sheet.position(name), sheet.distinct([name])
    if not isinstance(cells.codes, range):
        codes = coded(numpy.asarray(cells.codes)[rows])
    elif isinstance(column := sheet.columns[position], TextColumn):
        return numpy.arange(len(rows))
    else:  # a long column's rare repeats were not looked for
        from verify.tables.series import SeriesColumn

        assert isinstance(column, SeriesColumn)
        codes = _codes_if_repeated(column.series.to_physical().hash().to_numpy()[rows])
    sizes = numpy.bincount(codes)
    for _ in range(_COMMONEST):
        if sizes[code := sizes.argmax()] < 2:
            break
        sizes[code], has_it = 0, codes == code
        if sheet.cell(int(rows[has_it.argmax()]), position).strip() in table.missing:
            codes[has_it] = codes.max() + numpy.arange(1, 1 + has_it.sum())
            codes[has_it & (codes == codes.max())] = code  # so that no code is left unused
    return codes


def days(table: Table, name: str) -> Floats | None:
    """A column of dates, counted in days, and NaN where one is missing. None if the column holds anything else."""
    codes, labels = table.columnar().labelled(name)
    texts = [x for x in labels if x != BLANK_GROUP and x not in table.missing]
    if not texts or dates.date_count(texts) < len(texts):
        return None
    readings: list[dict[str, int]] = []
    for day_first in (False, True):
        with suppress(BadInput):
            readings.append({x: dates.microseconds(dates.read_date(x, day_first)) for x in texts})
    if not readings:
        return None
    # Dates that are read the wrong way round are scattered over the year.
    moments = min(readings, key=lambda x: max(x.values()) - min(x.values()))
    return numpy.array([moments.get(x, numpy.nan) / _MICROSECONDS_A_DAY for x in labels]).take(codes)


def forecast_codes(probabilities: Floats, is_mirrored: bool) -> Codes:
    """Mirrored, forecasts are alike if they give the same probabilities to the outcomes in any order."""
    if probabilities.shape[1] == 2:
        second = probabilities[:, 1]
        return _codes_if_repeated(_whole(numpy.minimum(second, 1 - second) if is_mirrored else second))
    units = _whole(numpy.sort(probabilities, axis=1) if is_mirrored else probabilities)
    multipliers = numpy.cumprod(numpy.full(units.shape[1], _PLACES + 7))  # these wrap round, which makes a hash
    return _codes_if_repeated(units @ multipliers)


def quantile_codes(numbers: TaskNumbers) -> Codes:
    """Tasks are alike if every model gives them the same quantiles."""
    hashes = numpy.zeros(len(numbers.observed), numpy.uint64)
    for quantiles in numbers.quantiles:
        for bits in numpy.nan_to_num(quantiles.T + 0.0, nan=numpy.inf).view(numpy.uint64):  # -0.0 becomes 0.0
            hashes = (hashes ^ bits) * numpy.uint64(_PLACES + 7)
            hashes ^= hashes >> numpy.uint64(32)  # the floats of whole numbers differ only in their high bits
    return _codes_if_repeated(hashes)


def observed_codes(numbers: TaskNumbers) -> Codes:
    return numpy.unique(numbers.observed, return_inverse=True)[1]


def outcome_codes(table: Table, probabilities: Floats, is_mirrored: bool) -> Codes:
    """Mirrored, outcomes are alike if they were given the same probability."""
    view = table.columnar()
    positions, wins = view.outcomes
    if view.trials is not None:
        return combined([coded(wins), coded(view.trials)])
    if table.options.range is not None:
        return combined([coded(wins), coded(positions - positions.min())])
    if not is_mirrored:
        return coded(positions - positions.min())
    given = _whole(probabilities[numpy.arange(len(positions)), positions.clip(0)])
    return coded(numpy.where(positions < 0, positions, given))


def outcome_classes(table: Table) -> Codes:
    """Each outcome's position; or, of a number in a range, its class by size. BLANK where there is none."""
    positions, wins = table.columnar().outcomes
    if table.options.range is None or (positions == BLANK).all():
        return positions.astype(numpy.int64)
    known = numpy.sort(wins[positions != BLANK])
    edges = numpy.unique(known[numpy.arange(1, _CLASSES) * len(known) // _CLASSES])
    return numpy.where(positions == BLANK, BLANK, edges.searchsorted(wins, side="right"))


def _whole(probabilities: Floats) -> Codes:
    return numpy.rint(probabilities * _PLACES).astype(numpy.int64)


def _codes_if_repeated(values: NDArray[numpy.integer]) -> Codes:
    """Where under one value in a hundred repeats, all are taken to differ, which is many times as quick."""
    ordered = numpy.sort(values)
    if 100 * numpy.count_nonzero(ordered[1:] == ordered[:-1]) < len(values):
        return numpy.arange(len(values))
    return coded(values)
