"""The groups of an audited table, side by side."""

from collections.abc import Collection, Mapping

from verify.kernel.ranges import Range
from verify.results.bands import Allowance, Estimate, Totals
from verify.results.means import told_apart
from verify.results.pictures import Bar, Cell, Column, Grid, Picture
from verify.results.reliability import DASHED, Units, is_rare
from verify.results.wording import percent

_MOST_GROUPS = 30


def group_table(
    column: str,
    subject: str,
    estimates: Mapping[str, Estimate],
    allowance: Allowance,
    span: Range | None,
    named: Collection[str],
    headings: tuple[str, str] = ("Forecast", "Outcome"),
) -> list[Picture]:
    """`estimates` are by label. If there are many, it shows those that findings have `named`, and the largest."""
    if len(estimates) < 2:
        return []
    kept = set(sorted(estimates, key=lambda label: (label not in named, -estimates[label].trials))[:_MOST_GROUPS])
    shown, units = {label: x for label, x in estimates.items() if label in kept}, Units(span)
    bands = {label: units.band(allowance.band(x, len(estimates))) for label, x in shown.items()}
    values = [units.value(share) for x in shown.values() for share in (x.said, x.happened)]
    is_stretched = not span and is_rare([Totals(1, x.said, x.happened, 1) for x in shown.values()])
    ends = [end for band in bands.values() for end in (band.low, band.high)]
    scale = units.scale(values + ends * (not span and not is_stretched), is_stretched)
    rows: list[list[Cell]] = []
    for label, x in shown.items():
        (said, low, high, reach), happened, place = bands[label], units.value(x.happened), scale.place
        bar = Bar(place(happened), place(low), place(high), place(said), None if reach is None else place(reach))
        texts = told_apart(said, happened) if span else (percent(said), percent(happened))
        rows.append([label, f"{x.trials:,.0f}", *texts, bar])
    numbers = [Column("Count", "number extra"), *(Column(heading, "number") for heading in headings)]
    caption = (
        f"Averages for {subject}. The upright line is the forecast, the dot is the outcome, and its band shows roughly "
        "how far chance could have moved it."
    )
    caption += " The scale is stretched near its ends." * is_stretched
    caption += DASHED * any(band.reach is not None for band in bands.values())
    caption += f" Of {len(estimates):,} groups, {len(shown)} are shown." * (len(shown) < len(estimates))
    grid = Grid([Column(column), *numbers, Column("", "bar", scale)], rows)
    return [Picture(f"Side by side, by {column}", caption, grid=grid)]


def labels_named(findings: Collection[Mapping[str, object]], column: str) -> set[str]:
    return {group[column] for x in findings if isinstance(group := x.get("group"), dict) and column in group}
