"""A snapshot is the position of a game as plain data, from which a new referee of the same statement can play on.

It spares a long log from being replayed. It is not evidence: `check` never reads one.
"""

from typing import Any, NamedTuple, TypeVar

_Class = TypeVar("_Class", bound=type)
SNAPSHOT_CLASSES: set[type] = set()  # all that a snapshot holds, apart from numbers, text and containers


def in_snapshots(data_class: _Class) -> _Class:
    """Marks a class as plain data, which a snapshot may hold."""
    SNAPSHOT_CLASSES.add(data_class)
    return data_class


@in_snapshots
class Snapshot(NamedTuple):
    """A game between two moves. Only a referee reads its parts.

    They are not copies, since a large position is slow to copy: store the snapshot before the next move.
    """

    position: Any
    learned: tuple[Any, ...]  # by Sceptic
    side_bets: Any = None  # in the randomized game
