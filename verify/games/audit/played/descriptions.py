"""What is said of a forecaster beside the kernel's claims: where it erred, and how large an error could hide."""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any

from gmpy2 import mpq

from verify.games.audit.played.findings import Column, findings
from verify.kernel.audit.comparison import error_bound
from verify.kernel.exact.numbers import GRID, Rational, Scaled
from verify.tables import Table


def time_labels(table: Table) -> Callable[[int], str | None]:
    """From a line to its cell in the time column."""

    def time_of(line: int) -> str | None:
        if table.time_column is None:
            return None
        sheet = table.sheet
        return sheet.cell(bisect_left(sheet.lines, line), sheet.position(table.time_column)).strip()

    return time_of


class ScoredRows:
    """One forecaster's, in order of play."""

    def __init__(self, table: Table, position: int, groups: Sequence[str]) -> None:
        outcomes = [1] if len(table.outcomes) == 2 else range(len(table.outcomes))
        self.squared_sizes, lines, time_of = 0, array("I"), time_labels(table)
        said, happened = [list[Scaled]() for _ in outcomes], [list[Rational]() for _ in outcomes]
        values = {name: list[str | None]() for name in groups}
        for batch in table.batches():
            before = len(lines)
            for line, facts, y in batch:
                if y is not None and (p := facts.given[position]):
                    lines.append(line)
                    for i, w in enumerate(outcomes):
                        said[i].append(p[w])
                        happened[i].append(int(y == w) if type(y) is int else y)
                    for column, value in zip(values.values(), facts.groups):  # noqa: B905
                        column.append(value)
            self.squared_sizes += (len(lines) - before) ** 2

        def label(i: int) -> str:
            return time_of(lines[i]) or f"line {lines[i]}"

        self.columns = [Column(table.outcomes[w], said[i], happened[i], values, label) for i, w in enumerate(outcomes)]

    def findings(self) -> list[dict[str, Any]]:
        found = [finding for column in self.columns for finding in findings(column)]
        return [finding for _, finding in sorted(found, key=lambda pair: -pair[0])[:5]]

    def hidden_error(self, alpha: Rational, lag: int) -> float:
        """The largest mean error, on any one outcome, that the interval of `compare` would allow."""
        radius = error_bound(mpq(self.squared_sizes * lag, 4), alpha)
        seen = max(abs(sum(column.happened) - mpq(sum([p // 1 for p in column.said]), GRID)) for column in self.columns)
        return min(1.0, float((seen + radius) / len(self.columns[0].said)))
