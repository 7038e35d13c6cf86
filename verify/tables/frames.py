"""Tables in memory: data frames, arrays, dictionaries of columns and lists of records."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain, count, islice
from typing import Any

from verify.kernel.errors import BadInput, quoted
from verify.tables.sheet import BLOCK_ROWS, Sheet, require_row_count
from verify.tables.values import at_own_width, texts

_Named = list[tuple[Any, Any]]


def read(name: str, source: Any) -> Sheet:
    named = _named_columns(source)
    if named is None:
        raise BadInput(
            f"expected a file's path, a data frame, an array, a dictionary of columns or a list of dictionaries; "
            f"found {quoted(source)}"
        )
    flat: _Named = []
    wide: dict[str, dict[str, str]] = {}
    for title, column in named:
        parts = _named_columns(column) if getattr(column, "ndim", None) == 2 or _is_nested(column) else None
        if parts and parts[1:]:  # such as the matrix that predict_proba returns
            wide[str(title)] = {f"{title}[{label}]": str(label) for label, _ in parts}
            flat += [(f"{title}[{label}]", part) for label, part in parts]
        else:
            flat.append((title, parts[0][1] if parts else column))
    sheet = _from_columns(name, flat)
    sheet.wide = wide
    return sheet


def _named_columns(source: Any) -> _Named | None:
    if isinstance(source, Mapping):
        return list(source.items())
    if hasattr(source, "items") and hasattr(source, "columns"):  # pandas
        return [*_index_columns(source), *source.items()]
    if hasattr(source, "get_columns"):  # polars
        return [(column.name, column) for column in source.get_columns()]
    if hasattr(source, "collect_schema"):  # polars, lazy
        return _named_columns(source.collect())
    if names := getattr(getattr(source, "dtype", None), "names", None):  # a structured array
        return [(name, source[name]) for name in names]
    if getattr(source, "ndim", None) == 2:
        return list(enumerate(getattr(source, "A", source).T))  # the rows of a numpy.matrix would stay 2-D
    if _is_nested(source):
        return list(zip(getattr(source[0], "_fields", count()), zip(*source, strict=True), strict=False))
    if isinstance(source, Sequence) and all(isinstance(record, Mapping) for record in source):
        names = dict.fromkeys(chain.from_iterable(source))
        return [(name, [record.get(name) for record in source]) for name in names]
    return None


def _is_nested(value: Any) -> bool:
    """A polars frame, or a list of rows of one length."""
    if not isinstance(value, list | tuple):
        return hasattr(value, "get_columns")
    are_rows = all(isinstance(row, list | tuple) or getattr(row, "ndim", 0) == 1 for row in value)
    return are_rows and len(set(map(len, value))) == 1


def _index_columns(frame: Any) -> _Named:
    """An index is a column if it has a name, or holds the times."""
    names = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if frame.index.name is None and frame.index.inferred_type in ("datetime64", "datetime", "date"):
        return [("", frame.index)]
    return [(name, frame.index.get_level_values(name)) for name in names]


def _from_columns(name: str, named: _Named) -> Sheet:
    sheet = Sheet(name, [str(title) for title, _ in named])
    columns = [values_of(title, column) for title, column in named]
    size = len(columns[0]) if columns else 0
    require_row_count(size)
    for title, column in zip(sheet.header, columns, strict=True):
        if len(column) != size:
            first = quoted(sheet.header[0])
            raise BadInput(f"column {quoted(title)} has {len(column):,} values, but {first} has {size:,}")
    append(sheet, size, list(map(texts, columns)))
    return sheet


def append(sheet: Sheet, size: int, columns: Sequence[Iterator[str]]) -> None:
    """The first row of all is line 2, as if below a header."""
    lines = range(len(sheet) + 2, len(sheet) + 2 + size)
    for start in range(0, size, BLOCK_ROWS):
        sheet.add(lines[start : start + BLOCK_ROWS], [list(islice(cells, BLOCK_ROWS)) for cells in columns])


def values_of(title: object, column: Any) -> Any:
    is_ordered = isinstance(column, Iterable) and not isinstance(column, str | bytes | Mapping | Set)
    if not is_ordered or getattr(column, "ndim", 1) != 1:
        raise BadInput(f"column {quoted(title)} must be a sequence with one value for each row")
    return at_own_width(column) if hasattr(column, "__len__") else list(column)
