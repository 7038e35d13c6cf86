"""Parquet files. They are read in slices, since polars aborts the process when it runs out of memory."""

from typing import IO

from verify.kernel.errors import BadInput
from verify.tables import frames
from verify.tables.sheet import Sheet, require_row_count

_CELLS_AT_ONCE = 2**22


def read(name: str, file: IO[bytes]) -> Sheet:
    import polars

    try:
        scan = polars.scan_parquet(file.read())
        require_row_count(size := scan.select(polars.len()).collect().item())
        sheet = frames.read(name, scan.head(0))
        step = 1 + _CELLS_AT_ONCE // max(1, len(sheet.header))
        for start in range(0, size, step):
            frames.extend(sheet, scan.slice(start, step).collect())
    except (polars.exceptions.PolarsError, polars.exceptions.PanicException) as error:
        raise BadInput(f"it is not a readable Parquet file ({error}); save it again") from None
    return sheet
