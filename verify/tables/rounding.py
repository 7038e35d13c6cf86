"""The step to which a forecaster's probabilities were rounded."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from gmpy2 import mpq

from verify.kernel.exact.numbers import GRID, Rational
from verify.tables.cells import cell_number, nearest_float, number_if_any
from verify.tables.contents import Contents
from verify.tables.entries import Entries

_FEWEST_PLACES, _MOST_PLACES = 2, 4
_WIDEST_STEP = GRID // 4  # as of whole ratings from 1 to 5
_FLOAT_NOISE = 1e-7  # as in 1 - 0.7, or in a 32-bit float that was widened


def step_of(table: Contents, forecaster: int, cells_of: Callable[[str], Iterable[str]]) -> int:
    """In units of 1/GRID. It goes by the values, so 0.5000 is read as 0.5 is. Odds are prices, and exact."""
    ends = table.options.outcome_range
    if table.options.rounded_to is not None:
        return _in_units(cell_number(table.options.rounded_to) / (ends.width if ends else 1))
    if table.options.scale == "odds":
        return 0
    places, has_places = (0, _mean_has_places) if ends else (_FEWEST_PLACES, _has_places)
    for p in _probabilities(table, chain.from_iterable(map(cells_of, table.given[forecaster].place.columns))):
        while not has_places(p, places):
            places += 1
            if places > _MOST_PLACES:
                return 0
    return min(_in_units(mpq(1, 10**places) / (ends.width if ends else 1)), _WIDEST_STEP)


def _in_units(step: Rational) -> int:
    return min(int(-(-step * GRID // 1)), GRID)


def _mean_has_places(mean: float, places: int) -> bool:
    return abs(mean - round(mean, places)) <= _FLOAT_NOISE * min(abs(mean), 1)


def _probabilities(table: Contents, cells: Iterable[str]) -> Iterator[float]:
    """As they are written, before any rescaling."""
    seen = set()
    for cell in cells:
        if cell not in seen and cell not in table.missing:
            seen.add(cell)
            for text in Entries.in_cell(cell).texts:
                if (number := number_if_any(text)) is not None:
                    yield nearest_float(
                        number / 100 if table.options.scale == "percent" and "%" not in text else number
                    )


def _has_places(p: float, places: int) -> bool:
    nearest = round(p, places)
    return abs(p - nearest) <= _FLOAT_NOISE * p if 0 < nearest < 1 else not 0 < p < 1
