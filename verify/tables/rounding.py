"""The step to which a forecaster's probabilities were rounded."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from verify.kernel.exact.numbers import GRID
from verify.tables.cells import cell_number, nearest_float, number_if_any
from verify.tables.contents import Contents
from verify.tables.entries import Entries

_FEWEST_PLACES, _MOST_PLACES = 2, 4
_FLOAT_NOISE = 1e-7  # as in 1 - 0.7, or in a 32-bit float that was widened


def step_of(table: Contents, forecaster: int, cells_of: Callable[[str], Iterable[str]]) -> int:
    """In units of 1/GRID. It goes by the values, so 0.5000 is read as 0.5 is. Odds are prices, and exact."""
    if table.options.rounded_to is not None:
        return int(-(-cell_number(table.options.rounded_to) * GRID // 1))
    if table.options.scale == "odds":
        return 0
    places = _FEWEST_PLACES
    for p in _probabilities(table, chain.from_iterable(map(cells_of, table.given[forecaster].place.columns))):
        while not _has_places(p, places):
            places += 1
            if places > _MOST_PLACES:
                return 0
    return int(GRID // 10**places)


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
