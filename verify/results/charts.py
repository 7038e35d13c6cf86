"""Lays out a chart in the units of its SVG. chart.html writes it, and the page's styles colour it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verify.results.pictures import Panel, Picture, Point, Series
from verify.results.scales import LARGEST, Scale, Tick, linear, tight

_LETTER = 6.8  # the width of one, in a label
_LINE = 15
_TOP, _RIGHT = 10, 22
_BAR = 20  # the height of the tallest count
_LONGEST_LABEL = 25


class Drawn(NamedTuple):
    """A series, in the chart's units."""

    colour: int
    style: str
    points: list[Point]
    bands: list[tuple[float, float, float]]  # x, then the y of each end
    dashes: list[tuple[float, float, float]]


class Count(NamedTuple):
    """A bar beneath the chart."""

    middle: float
    height: float
    label: str


class Layout(NamedTuple):
    """All that chart.html needs. The y of a point grows downward."""

    width: int
    height: int
    left: int
    right: int
    top: int
    bottom: int
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    series: list[Drawn]
    counts: list[Count]


def layout(picture: Picture, panel: Panel | None = None) -> Layout:
    """Of the picture's own series, or of one of its panels."""
    series, counts = (panel.series, panel.counts) if panel else (picture.series, ())
    across, up = scales_of(picture)
    width, bottom = (340, 250) if panel else (460, 230)
    left, right = round(28 + _LETTER * max(len(tick.label) for tick in up.ticks)), width - _RIGHT

    def x_of(value: float) -> float:
        return round(left + (right - left) * across.place(value), 1)

    def y_of(value: float) -> float:
        return round(bottom - (bottom - _TOP) * up.place(value), 1)

    def drawn(position: int, one: Series) -> Drawn:
        return Drawn(
            position if one.colour is None else one.colour,
            one.style,
            [(x_of(x), y_of(y)) for x, y in _drawable(one)],
            [(x_of(band.x), y_of(band.low), y_of(band.high)) for band in one.bands],
            [
                (x_of(x), y_of(min(max(reach, low), high)), y_of(reach))
                for x, low, high, reach in one.bands
                if reach is not None
            ],
        )

    x_ticks = [Tick(x_of(value), label[:_LONGEST_LABEL]) for value, label in across.ticks]
    y_ticks = [Tick(y_of(value), label) for value, label in up.ticks]
    bars = [
        Count(
            round(left + (right - left) * (i + 0.5) / len(counts), 1), round(1 + _BAR * n / max(counts), 1), _brief(n)
        )
        for i, n in enumerate(counts)
        if n
    ]
    return Layout(
        *(width, bottom + (86 if counts else 42), left, right, _TOP, bottom),
        x_ticks=list(_apart(x_ticks, width)),
        y_ticks=list(_one_to_a_line(y_ticks)),
        series=[drawn(position, one) for position, one in enumerate(series)],
        counts=bars,
    )


def scales_of(picture: Picture) -> tuple[Scale, Scale]:
    series = [*picture.series, *(one for panel in picture.panels for one in panel.series)]
    points = [point for one in series for point in _drawable(one)]
    heights = [0, *(y for _, y in points), *(y for one in series for band in one.bands for y in (band.low, band.high))]
    across, up = picture.scales
    return across or tight(x for x, _ in points), up or linear(heights)


def _drawable(series: Series) -> Iterator[Point]:
    return ((x, y) for x, y in series.points if abs(x) < LARGEST and abs(y) < LARGEST)


def _apart(ticks: Sequence[Tick], width: int) -> Iterator[Tick]:
    """Those whose labels neither overlap nor leave the chart."""
    free_from = 0.0
    for tick in ticks:
        half = _LETTER * len(tick.label) / 2
        if free_from <= tick.value - half and tick.value + half <= width:
            free_from = tick.value + half + 3
            yield tick


def _one_to_a_line(rising: Sequence[Tick]) -> Iterator[Tick]:
    last = float("inf")
    for tick in rising:
        if last - tick.value >= _LINE:
            last = tick.value
            yield tick


def _brief(count: float) -> str:
    """In four characters at most."""
    for unit, letter in ((1, ""), (1e3, "k"), (1e6, "M"), (1e9, "G"), (1e12, "T"), (1e15, "P")):
        if count < 999.5 * unit:
            return f"{count / unit:.{int(unit > 1 and count < 9.95 * unit)}f}{letter}"
    return f"{count:.0e}"
