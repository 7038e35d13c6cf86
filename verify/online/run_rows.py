"""The rows of a Monitor's current run, and the orders of play in which an audit may fairly take them.

A bet on a row may rest on another's outcome only if that was logged before the row was forecast. Each arrangement is
a rule, fixed in advance, that gives every row a time and leaves a label out if it came too late for that time. A row
with no label counts at its worst. The arrangements' shares of the level sum to 1, so the log may choose among them.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from verify.kernel.betting.protocol import BetId
from verify.kernel.referee import Record

_SINGLY, _IN_BATCHES, _IN_BLOCKS = Fraction(9, 10), Fraction(1, 20), Fraction(1, 20)
_LAGS = (2, 5, 7)  # of blocks: a short one suits a small error, and a long one a large error
_TOLERATED = 0.1  # an arrangement that loses a larger part of the labels is not worth a search
_TOLERATED_IN_BLOCKS = 0.01  # since a longer block would lose fewer


@dataclass(slots=True)
class Row:
    """A forecast, and what became of it."""

    id: BetId
    p: str | list[str]  # as the log has it
    groups: Sequence[str | None]
    batch: int  # forecasts with no outcome logged between them share one
    y: int | str | None = None
    arrival: int = 0  # its outcome's place in the log
    next_row: int = 0  # the position of the first row that was forecast after its outcome


class Arrangement(NamedTuple):
    """Rows in an order of play."""

    rows: Sequence[Row]
    times: Sequence[int]
    outcomes: Sequence[int | str | None]  # None: it counts at its worst
    lag: int
    share: Fraction  # of the level


def rows_of_last_run(records: Iterable[Record]) -> list[Row]:
    """From records that the referee has accepted."""
    rows: list[Row] = []
    waiting: dict[BetId, Row] = {}
    batch, follows_outcome = 0, True
    for place, record in enumerate(records):
        if "restart" in record:
            rows, waiting, batch, follows_outcome = [], {}, 0, True
        if "p" in record:
            batch, follows_outcome = batch + follows_outcome, False
            waiting[record["id"]] = Row(record["id"], record["p"], record.get("groups", ()), batch)
            rows.append(waiting[record["id"]])
        if "y" in record and (row := waiting.pop(record["id"], None)):
            row.y, row.arrival, row.next_row, follows_outcome = record["y"], place, len(rows), True
    return rows


def arrangements(rows: Sequence[Row], is_independent: bool) -> Iterator[Arrangement]:
    """Those that are worth a search."""
    labelled = sorted((row for row in rows if row.y is not None), key=lambda row: row.arrival)
    if not labelled:
        return
    if is_independent:
        yield Arrangement(labelled, range(1, len(labelled) + 1), [row.y for row in labelled], 1, Fraction(1))
        return

    def part_lost(arrangement: Arrangement) -> float:
        return 1 - sum(y is not None for y in arrangement.outcomes) / len(labelled)

    singly = _arranged(rows, range(1, len(rows) + 1), 1, _SINGLY)
    if part_lost(singly) <= _TOLERATED:
        yield singly
    if not part_lost(singly):
        return
    if part_lost(in_batches := _arranged(rows, [row.batch for row in rows], 1, _IN_BATCHES)) <= _TOLERATED:
        yield in_batches
    for lag in _LAGS:
        yield next(blocks for blocks in _in_blocks(rows, lag) if part_lost(blocks) <= _TOLERATED_IN_BLOCKS)


def _in_blocks(rows: Sequence[Row], lag: int) -> Iterator[Arrangement]:
    """Blocks of 1, 2, 4, ... rows. Their shares telescope to this lag's part."""
    for k in count():
        times = [1 + (position >> k) for position in range(len(rows))]
        yield _arranged(rows, times, lag, _IN_BLOCKS / len(_LAGS) * Fraction(4, (k + 4) * (k + 5)))


def _arranged(rows: Sequence[Row], times: Sequence[int], lag: int, share: Fraction) -> Arrangement:
    """A label counts if it came before any forecast that is `lag` times later."""
    outcomes = [
        row.y if row.y is not None and times[row.next_row - 1] < time + lag else None
        for row, time in zip(rows, times, strict=True)
    ]
    return Arrangement(rows, times, outcomes, lag, share)
