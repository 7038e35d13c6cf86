"""Sorts out what a verb was given: which argument is the spec, which the table, and the table's options."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from verify.forecasting_spec import ForecastingSpec
from verify.kernel import fields
from verify.kernel.errors import BadInput, at
from verify.spec_files import Spec, is_spec
from verify.tables import TableOptions
from verify.tables import table_with_columns as table_with_columns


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
