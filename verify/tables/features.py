"""A table of features, to show to a forecaster under attack."""

from typing import Any

from verify.results.floats import as_float
from verify.tables import sources
from verify.tables.cells import Missing, number_if_any
from verify.tables.options import TableOptions

_BLOCKS_READ = 10


def read_features(source: Any) -> list[dict[str, Any]]:
    """The first rows' cells by column: numbers as floats, other text as it is, and missing ones left out."""
    missing, rows = Missing(), []
    with sources.loaded(source, TableOptions()) as sheet:
        for block in sheet.blocks[:_BLOCKS_READ]:
            for cells in zip(*map(block.column, range(len(sheet.header))), strict=True):
                named = zip(sheet.header, map(str.strip, cells), strict=True)
                rows.append({name: _feature(text) for name, text in named if text not in missing})
    return rows


def _feature(text: str) -> float | str:
    number = number_if_any(text)
    return text if number is None else as_float(number)
