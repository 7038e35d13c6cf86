"""Hands the kernel a table's common rows, for it to sum."""

from collections.abc import Iterator, Sequence

import numpy
from numpy.typing import NDArray

from verify.kernel.audit.differences import DifferenceSums, PairedRows
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import GRID
from verify.kernel.referee import Record
from verify.tables import Table
from verify.tables.dependence import Clustering, described
from verify.tables.view import BLANK

_BLOCK = 2**14  # rows that are Python integers at once
_Integers = NDArray[numpy.int64]


class CommonRows:
    """The rows of a table that have both forecasts. Arrays have a column for each outcome that is scored."""

    def __init__(self, table: Table) -> None:
        view, outcomes = table.columnar(), len(table.outcomes)
        first, second = view.forecasts(0), view.forecasts(1)
        is_common, is_blank = first.is_given & second.is_given, view.outcomes.positions == BLANK
        scored_outcomes = slice(1 if outcomes == 2 else 0, None)
        self.first, self.second = first.units[:, scored_outcomes], second.units[:, scored_outcomes]
        # Places in the order of play. A row of counts is there twice: for its wins, and for its losses.
        self.scored, self.blank = numpy.flatnonzero(is_common & ~is_blank), numpy.flatnonzero(is_common & is_blank)
        self.scored_trials: _Integers | None = None
        self.blank_trials: _Integers | None = None
        wins = view.outcomes.wins[self.scored]
        if view.trials is not None:
            trials = numpy.column_stack([wins, view.trials[self.scored] - wins]).ravel()
            self.happened = numpy.tile([GRID, 0], len(wins))[trials > 0, None]
            self.scored, self.scored_trials = self.scored.repeat(2)[trials > 0], trials[trials > 0]
            self.blank = self.blank[view.trials[self.blank] > 0]
            self.blank_trials = view.trials[self.blank]
        elif outcomes == 2:
            self.happened = wins[:, None]
        else:
            self.happened = GRID * (view.outcomes.positions[self.scored, None] == numpy.arange(outcomes))
        if not len(self.scored):
            raise BadInput(f"{table.name}: no row has an outcome and both forecasts")

    def differences(self) -> NDArray[numpy.float64]:
        """In each scored row, the first forecaster's loss less the second's. Floats: no claim rests on them."""
        first, second = (((p[self.scored] - self.happened) / GRID) ** 2 for p in (self.first, self.second))
        return numpy.sum(first - second, axis=1)  # type: ignore[no-any-return]

    def weights(self) -> _Integers:
        """Each scored row's trials."""
        return numpy.ones_like(self.scored) if self.scored_trials is None else self.scored_trials

    def records(self, clusterings: Sequence[Clustering], blank_outcomes: str) -> list[Record]:
        sums = DifferenceSums([{"clusters": x.recipe, "description": described(x.recipe)} for x in clusterings])
        for block in self._blocks(self.scored, self.happened, self.scored_trials, clusterings):
            sums.add(block)
        if blank_outcomes == "worst":
            for block in self._blocks(self.blank, None, self.blank_trials, clusterings):
                sums.add(block)
        return list(sums.records())

    def _blocks(
        self, rows: _Integers, happened: _Integers | None, trials: _Integers | None, clusterings: Sequence[Clustering]
    ) -> Iterator[PairedRows]:
        for start in range(0, len(rows), _BLOCK):
            part = slice(start, start + _BLOCK)
            yield PairedRows(
                self.first[rows[part]].T.tolist(),
                self.second[rows[part]].T.tolist(),
                None if happened is None else happened[part].T.tolist(),
                None if trials is None else trials[part].tolist(),
                [x.ids[rows[part]].tolist() for x in clusterings],
            )
