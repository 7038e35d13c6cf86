"""Puts a table's dates on the axis of a picture."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from verify.results import timeline
from verify.results.pictures import Picture
from verify.results.scales import LARGEST, Scale
from verify.tables import Table
from verify.tables.ordering import TimeKind


class TimeAxis(NamedTuple):
    """The times of a table's rows."""

    label: str
    scale: Scale
    moments: NDArray[numpy.float64]  # by place in the order of play


def time_axis(table: Table) -> TimeAxis | None:
    """None unless the rows have several times."""
    view, kind = table.columnar(), table.schedule.time_kind
    if (moments := view.moments) is None or not len(moments) or not -LARGEST < moments[0] < moments[-1] < LARGEST:
        return None
    first, last = float(moments[0]), float(moments[-1])
    scale = None
    if kind is TimeKind.NUMBER:
        scale = timeline.numbers(first, last, are_whole=first.is_integer() and last.is_integer())
    elif kind is not TimeKind.PERIOD:
        scale = timeline.dates(first, last)
    scale = scale or timeline.as_written(moments.data, lambda row: str(view.time_label(row)))
    return TimeAxis(str(table.time_column), scale, moments)


def dated(picture: Picture, table: Table) -> Picture:
    """With times in place of its counts of forecasts, if those were played in order of time."""
    if not picture.lines or not (axis := time_axis(table)):
        return picture
    lines, (first, last) = table.columnar().lines, axis.moments[[0, -1]].tolist()
    rows = numpy.flatnonzero(numpy.isin(lines, [line for x in picture.lines.values() for line in x.values()]))
    moment_of = dict(zip(lines[rows].tolist(), axis.moments[rows].tolist(), strict=True))
    series = []
    for one in picture.series:
        owner = picture.series[one.colour or 0] if one.style == "mark" else one
        if line_at := picture.lines.get(owner.name):
            points = [(moment_of[line_at[int(x)]] if x in line_at else first, y) for x, y in one.points]
        else:  # a level line
            points = [(first, one.points[0][1]), (last, one.points[-1][1])]
        if any(earlier[0] > later[0] for earlier, later in pairwise(points)):
            return picture
        series.append(one._replace(points=points))
    return replace(picture, axes=(axis.label, picture.axes[1]), scales=(axis.scale, picture.scales[1]), series=series)
