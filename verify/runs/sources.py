"""Sorts out what a verb was given: which argument is the spec, which the table, and the table's options."""

from collections.abc import Mapping
from typing import Any

from verify.kernel import fields
from verify.kernel.errors import BadInput, at
from verify.runs.specs import Spec, is_spec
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
