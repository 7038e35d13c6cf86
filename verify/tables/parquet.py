"""Parquet files. They are read in slices, since polars aborts the process when it runs out of memory."""

from collections.abc import Iterator
from typing import IO, Any

from verify.kernel.errors import BadInput
from verify.tables import frames, values
from verify.tables.sheet import Sheet, require_row_count

_CELLS_AT_ONCE = 2**21


def read(name: str, file: IO[bytes]) -> Sheet:
    import polars

    try:
        scan = polars.scan_parquet(file.read())
        require_row_count(size := scan.select(polars.len()).collect().item())
        sheet = frames.read(name, scan.head(0))
        step = 1 + _CELLS_AT_ONCE // max(1, len(sheet.header))
        for start in range(0, size, step):
            part = scan.slice(start, step).collect()
            frames.append(sheet, part.height, list(map(_texts, part.get_columns())))
    except (polars.exceptions.PolarsError, polars.exceptions.PanicException) as error:
        raise BadInput(f"it is not a readable Parquet file ({error}); save it again") from None
    return sheet


def _texts(column: Any) -> Iterator[str]:
    """polars spells whole numbers and text as `cell_text` does, and sooner."""
    if column.dtype.is_integer() or column.dtype.to_python() is str:
        texts: list[str] = column.cast(str).fill_null("").to_list()
        return iter(texts)
    return values.texts(column)
