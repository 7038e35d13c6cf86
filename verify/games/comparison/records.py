"""The records of a comparison."""

from collections.abc import Iterator

from verify.games.forecasting.round_writer import forecast_value, outcome_value
from verify.kernel.referee import Record as Record
from verify.tables import Table


def comparison_records(table: Table) -> Iterator[Record]:
    for batch in table.batches():
        shared: Record = {}
        for line, facts, y in batch:
            first, second = facts.given
            if first and second and y is not None:
                yield {
                    "id": line,
                    "given": [forecast_value(first), forecast_value(second)],
                    "y": outcome_value(y),
                    **shared,
                }
                shared = {"same_time": True}
