"""A basis that takes columns one at a time, in whole numbers. Floats cycle or go singular on such problems."""

from collections.abc import Sequence
from operator import mul


class Basis:
    """For columns·u = (1, 0, ..., 0). `rows` is the inverse times `scale`, so rows[i][0]/scale is u[i]."""

    def __init__(self, size: int) -> None:
        self.rows = [[int(i == j) for j in range(size)] for i in range(size)]
        self.scale = 1

    def copy(self) -> "Basis":
        twin = Basis(0)
        twin.rows, twin.scale = list(self.rows), self.scale
        return twin

    def express(self, column: Sequence[int]) -> list[int]:
        return [sum(map(mul, row, column)) for row in self.rows]

    def leaving(self, expressed: Sequence[int], keep: int = -1) -> int:
        """The lexicographic ratio test, under which no basis comes back. The row `keep` is free in sign."""
        best, rows = -1, self.rows
        for i, entry in enumerate(expressed):
            if entry > 0 and i != keep:
                if best < 0:
                    best = i
                    continue
                for mine, theirs in zip(rows[i], rows[best]):  # noqa: B905
                    if difference := mine * expressed[best] - theirs * entry:
                        best = i if difference < 0 else best
                        break
        return best

    def replace(self, leaving: int, expressed: Sequence[int]) -> None:
        pivot, row, scale = expressed[leaving], self.rows[leaving], self.scale
        if pivot < 0:
            pivot, row = -pivot, [-value for value in row]
        self.rows = [
            row if i == leaving else [(a * pivot - entry * b) // scale for a, b in zip(other, row)]  # noqa: B905
            for i, (other, entry) in enumerate(zip(self.rows, expressed))  # noqa: B905
        ]
        self.scale = pivot
