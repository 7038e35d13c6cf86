"""What a result says of how its table was read."""

from typing import Any

from verify.results.wording import plural, short
from verify.tables import Table

_LISTED_ROWS = 10


def table_figures(table: Table) -> dict[str, Any]:
    keys = {"ordering": table.ordering, "skipped": table.skipped, "warnings": table.warnings}
    repairs = {"rescaled": table.rescaled, "worst_miss": str(table.worst_miss), "clipped": table.clipped}
    return keys | repairs | {"margin": table.margins}


def table_notes(table: Table) -> list[str]:
    notes = [f"Rows were played {table.ordering}.", *table.warnings]
    if table.rescaled:
        notes.append(
            f"Rescaled {plural(table.rescaled, 'row')} to a sum of 1; the worst miss was {short(table.worst_miss)}."
        )
    if table.clipped:
        notes.append(f"Clipped {plural(table.clipped, 'value')} that float rounding had put just outside 0 to 1.")
    for name, margin in table.margins.items():
        notes.append(f"The odds {name} have a mean margin of {margin:.2%}, which was taken out.")
    if table.skipped:
        notes.append(f"Skipped {plural(len(table.skipped), 'bad row')}:")
        notes += [f"  line {row['line']}: {row['cause']}" for row in table.skipped[:_LISTED_ROWS]]
        notes += ["  --json lists the rest."] * (len(table.skipped) > _LISTED_ROWS)
    return notes
