"""Pictures and tables as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from verify.results.scales import Scale

Point = tuple[float, float]


class Band(NamedTuple):
    """An upright interval."""

    x: float
    low: float
    high: float
    reach: float | None = None  # a value outside it, up to which it is drawn on in dashes


class Series(NamedTuple):
    """Points of one colour."""

    name: str
    points: Sequence[Point]
    style: str = "line"  # or "bound", which is dashed; "dots"; "hollow" dots; or "mark", which is a large ring
    bands: Sequence[Band] = ()
    colour: int | None = None  # None: that of its position


class Panel(NamedTuple):
    """One of several small charts with the same axes."""

    title: str
    series: Sequence[Series]
    note: str = ""
    counts: Sequence[float] = ()  # drawn beneath it, for equal parts of its width


class Bar(NamedTuple):
    """An interval in a table's cell, as shares of the cell's width."""

    seen: float
    low: float
    high: float
    mark: float  # of an upright line, with which the interval is to be compared
    reach: float | None = None  # as for a band


class Badge(NamedTuple):
    """A cell that stands out."""

    text: str
    tone: str  # "good", "bad" or "neutral"


Cell = str | Bar | Badge


class Column(NamedTuple):
    """A table's."""

    heading: str
    style: str = "text"  # or "number", "rule" or "bar"; with "extra", a phone leaves it out
    scale: Scale | None = None  # of its bars


class Grid(NamedTuple):
    """A table."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    is_stacked: bool = False  # on a phone, each row is a list of its own


@dataclass
class Picture:
    """A chart of series; or panels; or a grid; or, with `diagram`, a macro of diagrams.html and its data."""

    title: str
    caption: str
    axes: tuple[str, str] = ("", "")
    series: Sequence[Series] = ()
    diagram: str | None = None
    data: dict[str, Any] = field(default_factory=dict)
    scales: tuple[Scale | None, Scale | None] = (None, None)  # None: a plain one that fits the series
    panels: Sequence[Panel] = ()
    grid: Grid | None = None
    # Where x counts forecasts: by a series' name, the table's line at each x. A run can then put dates in their place.
    lines: Mapping[str, Mapping[int, Any]] = field(default_factory=dict)
