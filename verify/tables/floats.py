"""A column's cells as floats."""

import re
from collections.abc import Iterator

import numpy
from numpy.typing import NDArray

from verify.tables.cells import Missing, nearest_float, number_if_any
from verify.tables.columns import in_blocks
from verify.tables.sheet import DistinctCells

_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?(e[+-]?[0-9]{1,2})?")


def fill_floats(
    floats: NDArray[numpy.float64], cells: DistinctCells, is_wanted: NDArray[numpy.bool_], missing: Missing
) -> Iterator[int]:
    """Writes each wanted cell's number over the NaN at its code, and yields the codes of those that are not numbers.

    The floats are complete only once it is exhausted. A missing value stays NaN.
    """
    if not cells.sheet.has_decimal_commas and (parsed := cells.columns[0].plain_floats()) is not None:
        floats[:] = parsed
    floats[numpy.isin(floats, list(map(nearest_float, missing.numbers)))] = numpy.nan
    for block in in_blocks(numpy.flatnonzero(numpy.isnan(floats) & is_wanted).tolist()):
        for code, text in zip(block, map(str.strip, cells.as_read(block)[0]), strict=True):
            if text in missing:
                continue
            if _PLAIN_NUMBER.fullmatch(text):  # Python rounds it as the exact reader would, many times as fast
                floats[code] = float(text)
            elif (number := number_if_any(text)) is not None:
                floats[code] = nearest_float(number)
            else:
                yield code
