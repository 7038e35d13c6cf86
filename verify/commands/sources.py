"""Sorts out what a verb was given: which argument is the spec, which the table, and the table's options."""

from collections.abc import Mapping, Sequence, Set, Sized
from dataclasses import replace
from typing import Any

from verify.forecasting_spec import ForecastingSpec
from verify.kernel import fields
from verify.kernel.errors import BadInput, at
from verify.spec_files import Spec, is_spec
from verify.tables import TableOptions


def spec_and_table(first: Any, second: Any) -> tuple[Any, Any]:
    """Either may be left out, and either may come first."""
    present = [source for source in (first, second) if source is not None]
    specs, tables = [x for x in present if is_spec(x)], [x for x in present if not is_spec(x)]
    if len(specs) > 1 or len(tables) > 1:
        raise BadInput("give at most one spec (a .toml file) and one table")
    return (specs[0] if specs else None), (tables[0] if tables else None)


def _data(spec: Spec) -> dict[str, Any]:
    with at(f"{spec.name}: data"):
        return fields.mapping(spec.body.get("data", {}))


def table_of(spec: Spec, given: Any) -> Any:
    """The table that was given; or else the file that the spec's [data] names, if any."""
    if given is not None or "file" not in _data(spec):
        return given
    with at(f"{spec.name}: data.file"):
        return spec.beside(fields.text(spec.body["data"]["file"]))


def table_options(spec: Spec, flags: Mapping[str, Any]) -> TableOptions:
    """The spec's [data], overridden by flags."""
    data = {key: value for key, value in _data(spec).items() if key != "file"}
    with at(f"{spec.name}: data"):
        stated = TableOptions.from_mapping(data)
    return TableOptions.from_mapping(stated.to_mapping() | {key: x for key, x in flags.items() if x is not None})


def forecast_options(game: ForecastingSpec, flags: Mapping[str, Any]) -> TableOptions:
    if "grid" in game.sceptic and flags.get("outcome") is not None:
        raise BadInput(f"{game.spec.name}: with a grid, name the real outcome's column as `outcome` under [data]")
    options = table_options(game.spec, flags)
    if game.categories:
        options = replace(options, categories=game.categories)
    return replace(options, outcomes=game.outcomes_with(options.outcomes)) if game.outcomes else options


def table_with_columns(table: Any, flags: dict[str, Any]) -> Any:
    """The table, with any columns that Python keywords give in place of names. Replaces those by names."""
    return _columns_as_table(flags) if table is None else table


def _columns_as_table(flags: dict[str, Any]) -> dict[str, Any] | None:
    """In Python, `outcome=ys, forecast=ps` can be the table. Replaces those flags by column names."""
    if flags.get("outcome") is None or isinstance(flags["outcome"], str):
        return None
    columns: dict[str, Any] = {}
    rows = len(flags["outcome"]) if isinstance(flags["outcome"], Sized) else None
    for key in ("outcome", "time", "forecast", "group"):
        value = flags.get(key)
        if value is not None and not isinstance(value, str):
            names = [_add_columns(columns, name, values) for name, values in _by_name(key, value, rows).items()]
            flags[key] = names if key in ("forecast", "group") else names[0]
    return columns


def _is_nested(value: Any) -> bool:
    if hasattr(value, "shape"):
        return len(value.shape) == 2
    return isinstance(value, Sequence) and any(isinstance(x, Sized) and not isinstance(x, str) for x in value[:100])


def _by_name(key: str, value: Any, rows: int | None) -> dict[str, Any]:
    """A dictionary, or a list of whole columns, holds several forecasters or groups."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence) and _is_nested(value) and len(value) != rows:
        return {str(getattr(x, "name", None) or f"{key} {i}"): x for i, x in enumerate(value, 1)}
    return {key: value}


def _add_columns(columns: dict[str, Any], name: str, values: Any) -> str:
    """Rows with an entry per outcome become columns named by position."""
    if not _is_nested(values):
        columns[name] = values
        return name
    rows = values.to_numpy() if hasattr(values, "to_numpy") else values
    if any(isinstance(row, Mapping | Set) for row in rows):
        raise BadInput(
            f"{name}: a row is a dictionary or a set; give a list in the outcomes' order, or one probability"
        )
    if len({len(row) if isinstance(row, Sized) else 0 for row in rows}) > 1:
        raise BadInput(f"{name}: every row needs one entry for each outcome")
    prefix = "" if name == "forecast" else f"{name} "
    parts = {f"{prefix}{w}": column for w, column in enumerate(zip(*rows, strict=True))}
    columns |= parts
    return ",".join(parts)
