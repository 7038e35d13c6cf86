"""Plays an audit again under other assumptions, to see whether its verdict rests on one that the user has not made.

These plays are not recorded. They can only withhold a verdict, so the kernel need not trust them.
"""

from array import array
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy

from verify.games.audit.played.records import audit_records
from verify.games.forecasting.arranging import rearranged
from verify.games.forecasting.guessing import guesses
from verify.kernel.audit.replay import AuditReplay
from verify.kernel.errors import BadInput
from verify.kernel.referee import Statement
from verify.tables import Table
from verify.tables.dependence import Clustering, described, is_guess, named_clusterings, remedy
from verify.tables.ordering import Schedule
from verify.tables.view import BLANK

_BLANKS = (
    "it could be beaten if the rows with a blank outcome were left out, but not if they count as lost bets. If an "
    "outcome has no bearing on whether it is blank, use --blank-outcomes ignore."
)
_ROUNDING = (
    "it could be beaten if its forecasts were exact, but not if they were rounded. If they are exact, use "
    "--rounded-to 0."
)


class _Trial(NamedTuple):
    """Another play, in which evidence must be found too."""

    table: Table
    statement: Statement
    doubt: str  # what to say if it is not


class Doubts:
    """Those about one forecaster. `table` is as it was read, and `played` as the audit took it."""

    def __init__(self, table: Table, played: Table, statement: Statement, position: int) -> None:
        self._table, self._played, self._statement, self._position = table, played, statement, position
        self._layout, view = statement["layout"], table.columnar()
        is_blank = (view.outcomes.positions == BLANK) & view.forecasts(position).is_given
        self.blank_rows = int(is_blank.sum()) if self._layout["blank_outcomes"] == "worst" else 0
        self._named = named_clusterings(table, statement["lag"])
        self._guessed: list[Clustering] = []

    def reason_to_withhold(self, has_evidence: bool) -> str | None:
        if has_evidence:
            return next((x.doubt for x in self._trials() if not self._finds_evidence(x.table, x.statement)), None)
        if self.blank_rows and self._finds_evidence(self._played, self._with_layout(blank_outcomes="ignore")):
            return _BLANKS
        return None

    @property
    def clusterings(self) -> list[Clustering]:
        """Each way in which rows were held dependent. Guesses are made only where there is evidence to lose."""
        return [*self._named, *self._guessed]

    def clusters(self) -> list[dict[str, Any]]:
        return [x.recipe | {"lag": self._lag(x), "description": described(x.recipe)} for x in self.clusterings]

    def _trials(self) -> Iterator[_Trial]:
        self._guessed = guesses(self._table, [self._position], self._statement["lag"])
        is_rearranged = self._played is not self._table
        unplayed = [x for x in self._named if x.is_in_order and is_rearranged]
        yield from map(self._in_clusters, (*unplayed, *self._guessed))
        if self.blank_rows and not self._table.is_time_named:  # blanks may have been sorted to the end, past the peak
            yield _Trial(self._with_blanks_first(), self._statement, _BLANKS)
        if self._layout["margins"][self._position][1] != "0":
            widened = [[at_zero, at_zero] for _, at_zero in self._layout["margins"]]
            yield _Trial(self._played, self._with_layout(margins=widened), _ROUNDING)

    def _in_clusters(self, clustering: Clustering) -> _Trial:
        lag, recipe = self._lag(clustering), clustering.recipe
        table = rearranged(self._table, clustering.ids.tolist(), self._layout["shuffled"] and lag == 1, "")
        doubt = (
            f"it could be beaten if the rows were independent, but {described(recipe)} "
            f"{'seem to' if is_guess(recipe) else 'may'} depend on each other, and the evidence does not survive that. "
        )
        return _Trial(table, self._statement | {"lag": lag}, doubt + remedy(recipe))

    def _lag(self, clustering: Clustering) -> int:
        return int(self._statement["lag"]) if clustering.is_in_order else 1

    def _with_blanks_first(self) -> Table:
        """The batches stay whole. Those with no outcome at all come first."""
        played = self._played
        sizes = numpy.asarray(played.schedule.batch_sizes or [1] * played.size)
        is_known = numpy.array([any(y is not None for _, _, y in batch) for batch in played.batches()])
        order = numpy.asarray(played.schedule.order)[is_known.repeat(sizes).argsort(kind="stable")]
        moved_sizes = sizes[is_known.argsort(kind="stable")]
        return replace(played, schedule=Schedule(array("i", order.tolist()), moved_sizes.tolist(), ""))

    def _with_layout(self, **changes: object) -> Statement:
        return self._statement | {"layout": self._layout | changes}

    def _finds_evidence(self, table: Table, statement: Statement) -> bool:
        replay = AuditReplay(statement)
        replay.read({"forecaster": self._position})
        try:
            for record in audit_records(table, statement, self._position):
                replay.read(record)
                if replay.referee.foul or replay.referee.first_crossing is not None:
                    break
        except BadInput:  # a Sceptic of accounts cannot play batches
            return False
        return replay.has_evidence
