"""Lines up columns that carry an index, as pandas and xarray ones do, by that index and not by position."""

from collections.abc import Mapping
from typing import Any

from verify.kernel.errors import BadInput, quoted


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
