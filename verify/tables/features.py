"""A table of features, to show to a forecaster under attack."""

from verify.tables import sources
from verify.tables.cells import Missing, nearest_float, number_if_any
from verify.tables.options import TableOptions

_ROWS_READ = 5_000


def read_features(source: object) -> list[dict[str, float | str]]:
    """The first rows' cells by column: numbers as floats, other text as it is, and missing ones left out."""
    missing, rows = Missing(), []
    with sources.loaded(source, TableOptions()) as sheet:
        first = range(min(len(sheet), _ROWS_READ))
        for cells in zip(*(column.texts(first) for column in sheet.columns), strict=True):
            named = zip(sheet.header, map(str.strip, cells), strict=True)
            rows.append({name: _feature(text) for name, text in named if text not in missing})
    return rows


def _feature(text: str) -> float | str:
    number = number_if_any(text)
    return text if number is None else nearest_float(number)
