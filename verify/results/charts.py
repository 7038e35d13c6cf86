"""A picture's series as SVG. Users' names go in the page's legend, never in here, and the page's styles colour it."""

import math
import re

import pygal
from markupsafe import Markup

from verify.results.pictures import Picture

_NOT_DRAWING = re.compile(
    r'<!--.*?-->|<defs>.*?</defs>|<(desc|title)\b[^>]*>[^<]*</\1>| id="[^"]*"| xmlns\S*="[^"]*"', re.S
)
_LONG_DECIMAL = re.compile(r"(?<=\d\.\d)\d{4,}(?=[ \",)])")
_LARGEST = 1e100


def chart(picture: Picture) -> Markup:
    plot = pygal.XY(
        **{"width": 440, "height": 270, "margin": 8, "margin_right": 24, "max_scale": 6, "min_scale": 3},
        **{"css": [], "js": [], "disable_xml_declaration": True, "show_legend": False, "truncate_label": -1},
        **{"x_title": picture.axes[0], "y_title": picture.axes[1], "include_x_axis": True},
        **dict.fromkeys(["value_formatter", "x_value_formatter"], _label),
        style=pygal.style.Style(label_font_size=13, major_label_font_size=13, title_font_size=14),
    )
    for series in picture.series:
        points = [(x, y) for x, y in series.points if math.isfinite(y) and max(abs(x), abs(y)) < _LARGEST]
        plot.add("", [(x, float(f"{y:.7g}")) for x, y in points], show_dots=series.style == "dots", dots_size=3.5)
    svg = _LONG_DECIMAL.sub("", _NOT_DRAWING.sub("", plot.render(is_unicode=True)))
    for number, series in enumerate(picture.series):
        svg = svg.replace(f"serie-{number} color-{number}", f"colour-{number} {series.style}")
    return Markup(svg)


def _label(value: float) -> str:
    return f"{value:,.0f}" if 1_000 <= abs(value) < 1e7 else f"{round(value, 12):.4g}"
