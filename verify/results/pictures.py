"""Pictures as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Point = tuple[float, float]


class Series(NamedTuple):
    name: str
    points: Sequence[Point]
    style: str = "line"  # or "bound", which is dashed, or "dots"


@dataclass
class Picture:
    """A chart of series; or, with `diagram`, a macro of diagrams.html and its data."""

    title: str
    caption: str
    axes: tuple[str, str] = ("", "")
    series: Sequence[Series] = ()
    diagram: str | None = None
    data: dict[str, Any] = field(default_factory=dict)
