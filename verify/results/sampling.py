"""Readings of a game as it is played, of which few are kept however long it goes on."""

from collections.abc import Callable, Sequence
from typing import Any

from verify.results.pictures import Series

_KEPT = 400


class Samples:
    """Evenly spaced readings of a play of any length, the last one, and those that the text speaks of."""

    def __init__(self, read: Callable[[], Sequence[Any]]) -> None:
        self.read, self.count, self.step = read, 0, 1
        self.kept: list[tuple[int, Sequence[Any]]] = []
        self._marked: dict[str, tuple[int, Sequence[Any]]] = {}

    def tick(self) -> None:
        self.count += 1
        if not self.count % self.step:
            self.kept.append((self.count, self.read()))
            if len(self.kept) == _KEPT:
                self.kept, self.step = self.kept[1::2], 2 * self.step

    def mark(self, name: str) -> None:
        """Keep a reading of this moment, such as a peak, in place of an earlier one of that name."""
        self._marked[name] = self.count, self.read()

    def marked(self, name: str) -> tuple[int, Sequence[Any]] | None:
        return self._marked.get(name)

    def readings(self) -> list[tuple[int, Sequence[Any]]]:
        last = [(self.count, self.read())] if self.count else []
        by_count = dict([*self.kept, *last]).items()
        marked = [reading for reading in self._marked.values() if reading not in by_count]
        return sorted([*marked, *by_count], key=lambda reading: reading[0])

    def series(self, name: str, position: int, style: str = "line") -> Series:
        return Series(name, [(count, reading[position]) for count, reading in self.readings()], style)
