"""Tables in memory: data frames, arrays, dictionaries of columns and lists of records."""

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from itertools import chain, count, islice
from math import prod
from typing import Any, NamedTuple

from verify.kernel.errors import BadInput, at, quoted
from verify.tables import arrow, dates, values
from verify.tables.cells import folded
from verify.tables.columns import Column, is_long
from verify.tables.sheet import Sheet, column_of, require_row_count

_SAMPLE_ROWS = 100


class GivenCells(NamedTuple):
    """A column as the source holds it."""

    title: Any
    cells: Any


def read(name: str, source: Any, outcome_names: Collection[str] = ()) -> Sheet:
    """`outcome_names`, folded, show which dimensions of an xarray Dataset make a row."""
    if hasattr(type(source), "data_vars"):
        columns: list[GivenCells] | None = _dataset_columns(source, outcome_names)
    elif (columns := _own_columns(source := _without_xarray(source))) is not None and _is_pandas_frame(source):
        columns = [*_index_columns(source), *columns]
    if columns is None:
        raise BadInput(
            f"expected a file's path, a data frame, an array, a dictionary of columns or a list of dictionaries; "
            f"found {quoted(source)}"
        )
    flat: list[GivenCells] = []
    wide: dict[str, dict[str, str]] = {}
    for title, cells in columns:
        parts = _own_columns(_without_xarray(cells)) if _is_matrix(cells) else None
        if parts and parts[1:]:  # such as the matrix that predict_proba returns
            wide[str(title)] = {f"{title}[{part.title}]": str(part.title) for part in parts}
            flat += [GivenCells(f"{title}[{part.title}]", part.cells) for part in parts]
        else:
            flat.append(GivenCells(title, parts[0].cells if parts else cells))
    sheet = _from_columns(name, flat)
    sheet.wide = wide
    return sheet


def _own_columns(source: Any) -> list[GivenCells] | None:
    """Without a data frame's index. None if the source is not a table."""
    if isinstance(source, Mapping) or _is_pandas_frame(source):
        return [GivenCells(*item) for item in source.items()]
    if arrow.is_table(source):
        return [GivenCells(series.name, series) for series in arrow.columns_of(source)]
    if names := getattr(getattr(source, "dtype", None), "names", None):  # a structured array
        return [GivenCells(name, source[name]) for name in names]
    if getattr(source, "ndim", None) == 2:
        return list(map(GivenCells, count(), getattr(source, "A", source).T))  # a numpy.matrix's rows would stay 2-D
    if _is_list_of_rows(source):
        return list(map(GivenCells, getattr(source[0], "_fields", count()), zip(*source, strict=True)))
    if isinstance(source, Sequence) and all(isinstance(record, Mapping) for record in source):
        names = dict.fromkeys(chain.from_iterable(source))
        return [GivenCells(name, [record.get(name) for record in source]) for name in names]
    return None


def matrix_columns(value: Any, rows: int | None) -> list[GivenCells] | None:
    """None unless it is a matrix. A list of lists is one only if it has so many rows."""
    if not _is_matrix(value) or (isinstance(value, list | tuple) and len(value) != rows):
        return None
    return _own_columns(_without_xarray(value))


def _is_pandas_frame(source: Any) -> bool:
    return hasattr(type(source), "items") and hasattr(type(source), "columns")


def _is_matrix(cells: Any) -> bool:
    return getattr(cells, "ndim", None) == 2 or arrow.is_table(cells) or _is_list_of_rows(cells)


def _is_list_of_rows(value: Any) -> bool:
    """All of one length. Rows that label their entries, as a Series does, are not taken apart by position."""
    if not isinstance(value, list | tuple):
        return False
    are_rows = all(isinstance(row, list | tuple) or getattr(row, "ndim", 0) == 1 for row in value)
    return are_rows and len(set(map(len, value))) == 1 and not hasattr(value[0], "keys")


def _without_xarray(array: Any) -> Any:
    """A matrix of xarray's as a data frame, which keeps its labels."""
    return array.to_pandas() if hasattr(type(array), "coords") and array.ndim == 2 else array


def _dataset_columns(dataset: Any, outcome_names: Collection[str]) -> list[GivenCells]:
    """One row for each outcome. A variable with one dimension more has a column for each of its labels."""
    outcomes = [dataset[name] for name in dataset.variables if folded(str(name)) in outcome_names]
    sizes = {name: size for variable in outcomes or [dataset] for name, size in variable.sizes.items()}
    if not sizes:
        raise BadInput("its outcome has no dimension, so it has no rows")
    require_row_count(rows := prod(sizes.values()))
    columns = []
    for name in [*dataset.coords, *dataset.data_vars]:
        variable = dataset[name].variable
        extra = {dimension: size for dimension, size in variable.sizes.items() if dimension not in sizes}
        if not extra:
            columns.append(GivenCells(name, variable.set_dims(sizes).to_numpy().reshape(rows)))
        elif len(extra) == 1 and name in dataset.data_vars:
            matrix = variable.set_dims(sizes | extra).to_numpy().reshape(rows, *extra.values())
            labels = dataset[next(iter(extra))]
            labelled = type(labels)(matrix, dims=("row", "label"), coords={"label": labels.to_numpy()})
            columns.append(GivenCells(name, labelled))
    return columns


def _index_columns(frame: Any) -> list[GivenCells]:
    """A level of an index is a column if it has a name, or holds the times."""
    levels = map(frame.index.get_level_values, range(frame.index.nlevels))
    return [
        GivenCells("" if level.name is None else level.name, level)
        for level in levels
        if (_holds_times(level) if level.name is None else level.name not in frame.columns)
    ]


def _holds_times(level: Any) -> bool:
    if level.inferred_type in ("integer", "floating"):  # row numbers, though 20240105 is shaped like a date
        return False
    sample = list(values.texts(level.dropna()[:_SAMPLE_ROWS]))
    return _holds_periods(level) or 2 * dates.date_count(sample) > len(sample)


def _holds_periods(cells: Any) -> bool:
    """Whether they are pandas' periods, all of one length."""
    if arrow.is_column(cells):
        return arrow.holds_periods(cells)
    if str(getattr(cells, "dtype", "")).startswith("period["):
        return True
    has_period = any(hasattr(cell, "ordinal") for cell in islice(cells, _SAMPLE_ROWS))
    return has_period and len({getattr(cell, "freqstr", None) for cell in cells} - {None}) == 1


def _from_columns(name: str, columns: list[GivenCells]) -> Sheet:
    sheet = Sheet(name, [str(column.title) for column in columns])
    held = list(map(_sized_cells, columns))
    size = len(held[0]) if held else 0
    require_row_count(size)
    for title, cells in zip(sheet.header, held, strict=True):
        if len(cells) != size:
            first = quoted(sheet.header[0])
            raise BadInput(f"column {quoted(title)} has {len(cells):,} values, but {first} has {size:,}")
    sheet.periods = {position for position, cells in enumerate(held) if _holds_periods(cells)}
    sheet.hold(size, [_held(cells, len(held)) for cells in held])
    return sheet


def _held(cells: Any, width: int) -> Column:
    if arrow.is_column(cells):
        return arrow.held(cells)
    if is_long(len(cells), width):
        from verify.tables import series

        if (column := series.of_array(cells)) is not None:
            return column
        dtype = getattr(cells, "dtype", None)
        if getattr(dtype, "name", None) in ("str", "string") or getattr(dtype, "kind", None) == "U":
            cells = cells.tolist()  # many times as fast as one cell at a time
    return column_of(values.texts(cells))


def _sized_cells(column: GivenCells) -> Any:
    cells = column.cells
    is_ordered = isinstance(cells, Iterable) and not isinstance(cells, str | bytes | Mapping | Set)
    if not is_ordered or getattr(cells, "ndim", 1) != 1:
        raise BadInput(f"column {quoted(column.title)} must be a sequence with one value for each row")
    if arrow.is_column(cells):
        with at(f"column {quoted(column.title)}"):
            return arrow.as_series(cells)
    if hasattr(type(cells), "coords"):  # xarray would wrap each value
        return cells.to_numpy()
    return cells if hasattr(cells, "__len__") else list(cells)
