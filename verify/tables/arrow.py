"""Parquet and Arrow, in files or in memory, as polars reads them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any

from verify.kernel.betting.protocol import MAX_ROWS
from verify.kernel.errors import BadInput
from verify.tables.columns import Column
from verify.tables.sheet import GrowingColumn, Sheet, require_row_count

if TYPE_CHECKING:
    import polars

# polars aborts the process when it runs out of memory, so a file is read in slices.
_CELLS_AT_ONCE = 2**21
# Without these, polars panics on a zone such as +05:30 and on an interval, whichever columns are asked for.
_SETTINGS = {
    "POLARS_IGNORE_TIMEZONE_PARSE_ERROR": "1",
    "POLARS_IMPORT_INTERVAL_AS_STRUCT": "1",
    "POLARS_UNKNOWN_EXTENSION_TYPE_BEHAVIOR": "load_as_extension",
}


def read_parquet(name: str, file: IO[bytes]) -> Sheet:
    import polars

    with using_polars("it is not a readable Parquet file ({}); save it again"):
        return from_scan(name, polars.scan_parquet(file.read()))


def read_feather(name: str, file: IO[bytes]) -> Sheet:
    import polars

    with using_polars("it is not a readable Arrow file ({}); save it again"):
        return from_scan(name, polars.scan_ipc(file.read()))


def read_stream(name: str, file: IO[bytes]) -> Sheet:
    import polars

    with using_polars("it is not a readable Arrow stream ({}); save it again"):
        return from_scan(name, polars.read_ipc_stream(file.read(), n_rows=MAX_ROWS + 1).lazy())


def is_table(source: object) -> bool:
    """pandas exports Arrow too, but only if pyarrow is installed."""
    exports_arrow = hasattr(type(source), "__arrow_c_stream__") and not hasattr(source, "iloc")
    return hasattr(type(source), "collect_schema") or (exports_arrow and not is_column(source))


def is_column(source: object) -> bool:
    is_ours = type(source).__module__.startswith(("polars.", "pyarrow."))
    return is_ours and hasattr(source, "null_count") and not hasattr(type(source), "collect_schema")


def columns_of(table: Any) -> list["polars.Series"]:
    import polars

    with using_polars("cannot read it: {}"):
        if isinstance(table, polars.LazyFrame):
            return table.head(MAX_ROWS + 1).collect().get_columns()
        return polars.DataFrame(table).get_columns()


def as_series(column: Any) -> "polars.Series":
    import polars

    with using_polars("cannot read it: {}"):
        return column if isinstance(column, polars.Series) else polars.Series(column)


def held(column: "polars.Series") -> Column:
    growing = GrowingColumn()
    with using_polars("cannot read it: {}"):
        for start in range(0, len(column), _CELLS_AT_ONCE):
            _add(growing, column.slice(start, _CELLS_AT_ONCE))
    return growing.whole()


def _add(column: GrowingColumn, part: "polars.Series") -> None:
    from verify.tables import arrow_cells, plain, series

    plain.require_room(0)
    if series.is_held_as_it_is(part):
        column.append(series.SeriesColumn(part))
    else:
        column.extend(arrow_cells.texts(part))


def holds_periods(column: "polars.Series") -> bool:
    from verify.tables.arrow_cells import is_period

    return is_period(column.dtype)


def _polars_errors() -> tuple[type[BaseException], ...]:
    """A panic is not an Exception."""
    import polars

    return polars.exceptions.PolarsError, polars.exceptions.PanicException


@contextmanager
def using_polars(refusal: str) -> Iterator[None]:
    """The caller's own use of polars keeps its settings."""
    import polars

    added = {name: value for name, value in _SETTINGS.items() if name not in os.environ}
    os.environ.update(added)
    polars.Config.reload_env_vars()
    try:
        yield
    except _polars_errors() as error:
        raise BadInput(refusal.format(str(error).partition("\n")[0])) from None
    finally:
        for name in added:
            os.environ.pop(name, None)
        polars.Config.reload_env_vars()


def from_scan(name: str, scan: "polars.LazyFrame") -> Sheet:
    import polars

    require_row_count(size := scan.select(polars.len()).collect().item())
    titles = scan.collect_schema().names()
    sheet = Sheet(name, titles)
    if not _is_readable(scan):
        for position in range(len(titles)):
            if not _is_readable(scan.select(polars.nth(position))):
                sheet.set_aside(position, "its type cannot be read; save it as text or as 64-bit numbers")
        scan = scan.with_columns(**{titles[position]: polars.lit(None) for position in sheet.unusable})
    step = 1 + _CELLS_AT_ONCE // max(1, len(titles))
    columns = [GrowingColumn() for _ in titles]
    for start in range(0, size, step):
        part = scan.slice(start, step).collect()
        sheet.periods = {position for position, column in enumerate(part) if holds_periods(column)}
        for column, cells in zip(columns, part, strict=True):
            _add(column, cells)
    sheet.hold(size, [column.whole() for column in columns])
    return sheet


def _is_readable(scan: "polars.LazyFrame") -> bool:
    """polars lacks a few of Arrow's types, such as decimals of more than 38 digits."""
    try:
        scan.head(1).collect()
    except _polars_errors():
        return False
    return True
