"""When `certify` forecasts each row of a table and when it sees the outcome, so that it learns none too soon."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from verify.games.forecasting.arranging import SHUFFLED, leak_of, rearranged, shuffle_sentence
from verify.kernel import fields
from verify.kernel.betting.protocol import Facts, Forecast, Outcome
from verify.tables import Table

Rows: TypeAlias = Sequence[tuple[int, Facts, Outcome | None]]
_LEAST_ROWS = 16  # fewer show nothing beyond chance, so they are spared the import of NumPy


class Precautions(NamedTuple):
    """How the play departs from the table's own order. A certificate's header records it."""

    is_shuffled: bool = False
    events: dict[str, Any] | None = None  # the recipe of the clusters whose outcomes wait for their last row

    @classmethod
    def read(cls, value: object) -> "Precautions":
        entry = fields.table(value, ["shuffled", "events"])
        return cls(fields.flag(entry["shuffled"]), None if entry["events"] is None else fields.mapping(entry["events"]))

    def spelled(self) -> dict[str, Any]:
        return {"shuffled": self.is_shuffled, "events": self.events}


class OrderOfPlay:
    """A table's rows as they are forecast, and the steps at which their outcomes are shown."""

    def __init__(self, table: Table, precautions: Precautions, leak: str | None = None) -> None:
        self.precautions, self._leak = precautions, leak
        events = None
        if precautions.events is not None:
            from verify.tables.dependence import clustering_of

            events = clustering_of(table, precautions.events).ids.tolist()
        self.table = rearranged(table, events, True, SHUFFLED) if precautions.is_shuffled else table
        self.events: list[int] | None = None if precautions.is_shuffled else events  # else each is one batch

    @classmethod
    def chosen_for(cls, table: Table, as_given: bool) -> "OrderOfPlay":
        """Forecasts that are played as given learn nothing, so no guess is made for them."""
        events = None if table.options.event is None else {"by": "event"}
        if as_given or table.size < _LEAST_ROWS or table.options.dependence == "named":
            return cls(table, Precautions(False, events))
        from verify.games.forecasting.guessing import guessed_events

        leak = leak_of(table)
        return cls(table, Precautions(leak is not None, events or guessed_events(table)), leak)

    def steps(self, advice: Iterable[Forecast] | None = None) -> Iterator[tuple[Rows, Rows]]:
        """For each batch: its rows, to be forecast; and the rows whose outcomes are shown after that."""
        features = []
        if self.table.options.feature:
            from verify.games.forecasting.feature_columns import feature_facts  # it needs NumPy

            features = feature_facts(self.table)
        batches = self.table.batches(advice, features)
        if self.events is None:
            return ((batch, batch) for batch in batches)
        return self._steps_by_event(batches, self.events)

    def _steps_by_event(self, batches: Iterable[Rows], events: list[int]) -> Iterator[tuple[Rows, Rows]]:
        last_place = {event: place for place, event in enumerate(events)}
        places, waiting = enumerate(events), defaultdict[int, list[tuple[int, Facts, Outcome | None]]](list)
        for batch in batches:
            shown = []
            for row, (place, event) in zip(batch, islice(places, len(batch)), strict=True):
                waiting[event].append(row)
                if place == last_place[event]:
                    shown += waiting.pop(event)
            yield batch, shown

    @property
    def max_open(self) -> int:
        if self.events is None:
            return self.table.largest_batch
        most = waiting = 0
        for batch, shown in self.steps():
            most = max(most, waiting + len(batch))
            waiting += len(batch) - len(shown)
        return most

    def sentences(self) -> list[str]:
        """What a summary must say of it."""
        said = []
        if self.precautions.is_shuffled:
            said.append(shuffle_sentence(self._leak) if self._leak else "The rows were shuffled.")
        if (recipe := self.precautions.events) is not None:
            from verify.tables.dependence import described, is_guess, remedy

            said.append(f"Of {described(recipe)}, all were forecast before the outcome of any was shown.")
            if is_guess(recipe):
                said += ["They seem to be about one event.", remedy(recipe)]
        return said
