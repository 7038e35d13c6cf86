"""Readings of a game as it is played, of which few are kept however long it goes on."""

from collections.abc import Callable, Sequence
from typing import Any

from verify.results.pictures import Series

_KEPT = 400


class Samples:
    """Evenly spaced readings of a play of any length, and the last one."""

    def __init__(self, read: Callable[[], Sequence[Any]]) -> None:
        self.read, self.count, self.step = read, 0, 1
        self.kept: list[tuple[int, Sequence[Any]]] = []

    def tick(self) -> None:
        self.count += 1
        if not self.count % self.step:
            self.kept.append((self.count, self.read()))
            if len(self.kept) == _KEPT:
                self.kept, self.step = self.kept[1::2], 2 * self.step

    def readings(self) -> list[tuple[int, Sequence[Any]]]:
        return self.kept + ([(self.count, self.read())] if self.count % self.step else [])

    def series(self, name: str, position: int, style: str = "line") -> Series:
        return Series(name, [(count, reading[position]) for count, reading in self.readings()], style)
