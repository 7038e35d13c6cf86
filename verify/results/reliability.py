"""Reliability diagrams: how often an outcome happened, against the probability that it was given."""

from collections.abc import Sequence
from typing import Any

from verify.kernel.betting.protocol import Forecast, Outcome
from verify.kernel.exact.numbers import GRID
from verify.results.pictures import Picture, Series

_BINS = 10
_BIN_WIDTH = GRID // _BINS


class Reliability:
    """By tenths of the forecast. With more than two outcomes, all their probabilities are pooled."""

    def __init__(self) -> None:
        self.bins: list[list[Any]] = [[0, 0, 0] for _ in range(_BINS + 1)]

    def add(self, p: Forecast, y: Outcome, weight: int) -> None:
        if len(p) != 2:
            for w, q in enumerate(p):
                self.add((0, q), int(w == y), weight)
            return
        said = p[1] if type(p[1]) is int else int(p[1] // 1)
        totals = self.bins[said // _BIN_WIDTH]
        totals[0] += weight
        totals[1] += weight * said
        totals[2] += weight * y

    def series(self, name: str) -> Series:
        bins = [*self.bins[:-2], [a + b for a, b in zip(*self.bins[-2:], strict=True)]]
        enough = sum(rows for rows, _, _ in bins) / 200
        return Series(
            name, [(said / GRID / n, float(happened / n)) for n, said, happened in bins if n > enough], "dots"
        )


def reliability_diagram(series: Sequence[Series]) -> Picture:
    caption = (
        "Forecasts are grouped by tenths; groups with under 0.5% of them are left out. Small groups stray by chance."
    )
    diagonal = Series("perfect calibration", [(0, 0), (1, 1)], "bound")
    return Picture("Reliability", caption, ("probability given", "how often it happened"), [*series, diagonal])
