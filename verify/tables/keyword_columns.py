"""Columns that Python keywords give in place of names, as in `forecast=model.predict_proba(X)`.

Those that carry an index, as pandas and xarray ones do, are lined up by that index and not by position.
"""

import os
from collections.abc import Iterator, Mapping, Sequence, Set, Sized
from typing import Any, NamedTuple

from verify.kernel.errors import BadInput, at, quoted
from verify.tables.entries import Entries, is_sequence, labelled
from verify.tables.frames import matrix_columns
from verify.tables.labels import named_outcome
from verify.tables.options import outcome_names
from verify.tables.outcomes import BINARY
from verify.tables.sheet import Sheet

_SAMPLE_ROWS = 100
_REPEATABLE = ("forecast", "group", "feature", "id")


class ExtendedTable(NamedTuple):
    """A table in memory, and more columns for the same rows."""

    table: Any
    columns: Mapping[str, Any]


def table_with_columns(table: Any, keywords: dict[str, Any]) -> Any:
    """The table, with any columns that the keywords give in place of names. Replaces those by names."""
    outcome = keywords.get("outcome")
    if table is None and (outcome is None or isinstance(outcome, str)):
        return None
    columns: dict[str, Any] = {}
    titles = _titles(table)
    rows = len(outcome) if table is None and isinstance(outcome, Sized) else _row_count(table)
    keywords |= {key: list(value) for key, value in keywords.items() if isinstance(value, Iterator)}
    for key in ("outcome", "time", "event", "count", "model", "label", "level", *_REPEATABLE):
        value = keywords.get(key)
        if value is None or isinstance(value, str) or (table is not None and _are_names(key, value, titles, rows)):
            continue
        names = []
        for name, column in _by_name(key, value, rows).items():
            if key == "forecast" and all(keywords.get(other) is None for other in ("label", "level", "range")):
                _require_second_outcome(name, column, keywords)
            names.append(_unused(name, {*titles, *columns}))
            columns[names[-1]] = _with_plain_rows(name, column)
        keywords[key] = names if key in _REPEATABLE else names[0]
    if table is None or not columns:
        return columns or table
    if isinstance(table, str | os.PathLike):
        raise BadInput(f"{next(iter(columns))}: with a file, give a column's name, not its values")
    if hasattr(type(table), "data_vars"):
        return _extended_dataset(table, columns)
    if isinstance(table, Mapping):
        return {**table, **columns}
    if hasattr(table, "iloc"):
        return ExtendedTable(table, {x: in_order_of(table.index, "the table", x, columns[x]) for x in columns})
    return ExtendedTable(table, aligned(columns, keywords.get("outcome")))


def _extended_dataset(dataset: Any, columns: Mapping[str, Any]) -> Any:
    """xarray lines up its own arrays by their coordinates."""
    own = {name: column for name, column in columns.items() if hasattr(type(column), "coords")}
    if indexed := [name for name, column in columns.items() if hasattr(column, "iloc")]:
        raise BadInput(f"{indexed[0]}: its index cannot be matched with a Dataset; use .to_xarray() or .to_numpy()")
    others = {name: column for name, column in columns.items() if name not in own}
    return ExtendedTable(dataset.assign(own), others) if others else dataset.assign(own)


def _titles(table: Any) -> set[str]:
    if hasattr(type(table), "collect_schema"):  # polars, lazy or not
        return set(table.collect_schema())
    if hasattr(table, "keys"):
        return set(map(str, table.keys()))
    return set(getattr(table, "column_names", None) or getattr(getattr(table, "dtype", None), "names", None) or ())


def _row_count(table: Any) -> int | None:
    sized = next(iter(table.values()), None) if isinstance(table, Mapping) else table
    return len(sized) if isinstance(sized, Sized) and not isinstance(sized, str) else None


def _are_names(key: str, value: Any, titles: set[str], rows: int | None) -> bool:
    """Or something that is no column either, which the options then refuse."""
    if isinstance(value, Mapping):
        return False
    if not (is_sequence(value) or hasattr(value, "shape")) or isinstance(value, Set):
        return True
    if key not in _REPEATABLE or len(getattr(value, "shape", [0])) != 1:
        return False
    return all(isinstance(x, str) for x in value) and (len(value) != rows or titles.issuperset(value))


def _by_name(key: str, value: Any, rows: int | None) -> dict[str, Any]:
    """A dictionary, or a list of whole columns, holds several forecasters or groups."""
    if key not in _REPEATABLE:
        return {key: value}
    if isinstance(value, Mapping):
        return {str(name): column for name, column in value.items()}
    if key != "forecast" and hasattr(value, "columns"):
        return {str(name): value[name] for name in getattr(value, "column_names", value.columns)}
    if key == "feature" and (columns := matrix_columns(value, rows)):
        return {f"{key}_{column.title}": column.cells for column in columns}
    if isinstance(value, list | tuple) and len(value) != rows and value and all(map(is_sequence, value)):
        names = [str(getattr(x, "name", None) or f"{key} {i}") for i, x in enumerate(value, 1)]
        if len(set(names)) < len(names):
            names = [f"{name} {i}" for i, name in enumerate(names, 1)]
        return dict(zip(names, value, strict=True))
    own_name = getattr(value, "name", None) if key == "feature" else None
    return {own_name if own_name and isinstance(own_name, str) else key: value}


def _require_second_outcome(name: str, column: Any, keywords: Mapping[str, Any]) -> None:
    """The name of a Series cannot settle what it is for: `1 - frame["prob_0"]` is still called prob_0."""
    labels = list(getattr(column, "columns", [getattr(column, "name", None)]))
    with at("outcomes"):
        outcomes = BINARY if keywords.get("outcomes") is None else outcome_names(keywords["outcomes"])
    if len(labels) == 1 and len(outcomes) == 2 and named_outcome(str(labels[0] or ""), outcomes) == 0:
        raise BadInput(
            f"{name}: a lone forecast is for the second outcome, {quoted(outcomes[1])}, but {quoted(labels[0])} is "
            "named after the first; give its frame and its name if it is for the first, or else rename it"
        )


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name = f"given {name}"
    return name


def _with_plain_rows(name: str, column: Any) -> Any:
    """Rows that carry labels become cells that keep them, since each row may have an order of its own."""
    if not isinstance(column, Sequence) or isinstance(column, str):
        return column
    sample = column[:_SAMPLE_ROWS]
    if any(isinstance(row, Set) for row in sample):
        raise BadInput(f"{name}: a row is a set, which has no order; give a list or a dictionary")
    has_labels = any(not isinstance(row, Mapping | tuple) and labelled(row) is not None for row in sample)
    has_foreign_scalars = any(hasattr(row, "shape") and not row.shape and not hasattr(row, "flags") for row in sample)
    if has_labels or has_foreign_scalars or len({getattr(row, "_fields", None) for row in sample}) > 1:
        return [Entries.of(row).as_cell() for row in column]
    return column


def side_by_side(left: Sheet, right: Sheet) -> Sheet:
    """One sheet with the columns of two that were read from memory."""
    if len(left) != len(right):
        raise BadInput(f"{quoted(right.header[0])} has {len(right):,} values, but the table has {len(left):,} rows")
    sheet = Sheet(left.name, [*left.titles, *right.titles])
    sheet.wide = left.wide | right.wide
    sheet.periods = left.periods | {len(left.titles) + position for position in right.periods}
    sheet.scored = [*left.scored, *(len(left.titles) + position for position in right.scored)]
    sheet.hold(len(left), [*left.columns, *right.columns])
    return sheet


def _without_xarray(column: Any) -> Any:
    """An xarray whose rows have coordinates becomes pandas', with those as its index."""
    if not hasattr(type(column), "coords") or column.ndim not in (1, 2):
        return column
    if column.dims[0] in column.indexes:
        return column.to_pandas()
    return column.to_numpy() if column.ndim == 1 else column


def aligned(columns: Mapping[Any, Any], leader: object) -> Mapping[Any, Any]:
    """The columns in the row order of the one named `leader`, or else of the first that has an index."""
    columns = {name: _without_xarray(column) for name, column in columns.items()}
    indexes = {name: column.index for name, column in columns.items() if hasattr(column, "iloc")}
    leader = leader if leader in indexes else next(iter(indexes), None)
    moved = {name: in_order_of(indexes[leader], quoted(leader), name, columns[name]) for name in indexes}
    differing = [name for name in moved if moved[name] is not columns[name]]
    if differing and (plain := [name for name in columns if name not in indexes]):
        raise BadInput(
            f"the indexes of {quoted(leader)} and {quoted(differing[0])} differ, and {quoted(plain[0])} has none, "
            "so its rows could follow either; put them all in one frame"
        )
    return {**columns, **moved}


def in_order_of(index: Any, owner: str, name: object, column: Any) -> Any:
    """The column with its rows in the order of `index`, which is that of `owner`."""
    column = _without_xarray(column)
    if not hasattr(column, "iloc") or (own := column.index).equals(index):
        return column
    is_new = list(own) == list(range(len(own)))  # a new Series gets this index, whichever rows it is about
    if len(own) == len(index) and is_new and set(own) != set(index):
        return column
    if not (own.is_unique and index.is_unique):
        cause = "and labels repeat"
    elif len(own) != len(index) or own.nlevels != index.nlevels or (rows := own.get_indexer(index)).min() < 0:
        cause = "and they do not hold the same labels"
    elif is_new:
        cause = "and 0, 1, 2, ... may be its rows' labels or just their positions"
    else:
        return column.iloc[rows]
    raise BadInput(
        f"the index of {quoted(name)} differs from that of {owner}, {cause}; "
        "use .reindex() to match rows by label, or .to_numpy() to match them by position"
    )
