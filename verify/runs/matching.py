"""Reads a table again as a certificate's header says that it was read."""

from collections.abc import Mapping
from typing import Any

from verify.kernel import fields
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput, at
from verify.tables import Table, TableOptions, read_table


def recorded_options(certificate: Certificate) -> TableOptions:
    with at("the table options in its header"):
        return TableOptions.from_mapping(fields.mapping(certificate.table or {}))


def recorded_table(certificate: Certificate, sceptic: Mapping[str, Any], source: Any) -> tuple[Table, TableOptions]:
    if certificate.table is None:
        raise BadInput("it was not made from a table")
    options = recorded_options(certificate)
    ranges = {name: fields.interval(bounds) for name, bounds in sceptic.get("inputs", {}).items()}
    return read_table(source, options, ranges, format_1=certificate.version == 1), options


def read_with(table: Table, options: TableOptions) -> str:
    """These options can leave rows out, and whoever wrote the certificate chose them."""
    used = ", ".join(f"{key} = {value!r}" for key, value in options.to_mapping().items())
    rows = f"Its rows are those of {table.name}" + f", read with {used}" * bool(used) + "."
    return f"{rows} {table.forecast_sentence}".strip()
