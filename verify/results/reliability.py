"""Reliability diagrams: how often an outcome happened, against the probability that it was given."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from verify.kernel.ranges import Range
from verify.results import scales
from verify.results.bands import Allowance, Estimate, Totals
from verify.results.pictures import Band, Panel, Picture, Point, Series
from verify.results.scales import OddsScale, Scale

BINS = 10
_FEW = 5  # the band of so few would fill the picture
_NEAR_AN_END, _OFTEN = 0.05, 0.4
_OUTLYING = 0.01  # of the forecasts: so many may lie beyond either end of a stretched axis
STRETCHED = (
    " The scale is stretched near 0% and 100%, so that rare events can be seen; its ends hold all that lies beyond."
)
DASHED = " A dashed tail joins a band to the forecast where the audit does not confirm the gap."


class Subject(NamedTuple):
    """What one panel is about."""

    title: str
    note: str
    pieces: Sequence[Totals]  # of rows with nearly equal forecasts, in ascending order
    allowance: Allowance | None  # None: it has no bands
    # From each piece's bin to the worth of each bin, if the rows are not independent.
    worth_in_clusters: Callable[[Sequence[int]], Mapping[int, float]] | None = None
    colour: int = 0


class Units(NamedTuple):
    """From shares to what an axis shows: themselves, or the values of a range."""

    span: Range | None

    def value(self, share: float) -> float:
        return float(self.span.low) + share * float(self.span.width) if self.span else share

    def point(self, estimate: Estimate) -> Point:
        return self.value(estimate.said), self.value(estimate.happened)

    def band(self, band: Band) -> Band:
        reach = None if band.reach is None else self.value(band.reach)
        return Band(self.value(band.x), self.value(band.low), self.value(band.high), reach)

    def scale(self, values: Sequence[float], is_rare: bool) -> Scale:
        return scales.linear(values) if self.span else scales.odds(values) if is_rare else scales.shares(values)


def is_rare(pieces: Sequence[Totals]) -> bool:
    """Whether an even scale would crowd the forecasts, or the outcomes, into its ends."""
    whole = Totals.sum(pieces)
    near = sum(x.trials for x in pieces if not _NEAR_AN_END < x.said / x.trials < 1 - _NEAR_AN_END)
    return near > _OFTEN * whole.trials or not _NEAR_AN_END < whole.happened / whole.trials < 1 - _NEAR_AN_END


def reliability_diagram(subjects: Sequence[Subject], span: Range | None, remark: str, title: str = "") -> list[Picture]:
    """A panel for each subject that has rows. `remark` ends the caption."""
    if not (subjects := [subject for subject in subjects if subject.pieces]):
        return []
    units = Units(span)
    across = _scale_of_forecasts([piece for subject in subjects for piece in subject.pieces], units)
    panels = [_panel(subject, across, units) for subject in subjects]
    dots = [series for panel in panels for series in panel.series]
    heights = [across.ticks[0].value, across.ticks[-1].value, across.low, across.high]
    heights += [y for series in dots for _, y in series.points]
    if isinstance(across, OddsScale):
        heights += [min(band.high, 0.9) for series in dots for band in series.bands]
    agreement = [(x, x) for x in sorted({across.low, across.high, *(tick.value for tick in across.ticks)})]
    line = Series("where right forecasts would lie", agreement, "bound")
    what = "their mean outcome" if span else "how often the event then happened"
    caption = (
        f"Each dot is a set of similar forecasts, and its height is {what}. Above the dashed line the forecasts were "
        "too low, and below it too high. The grey bars count the forecasts."
    )
    if any(series.bands for series in dots):
        caption += " The band on a dot shows roughly how far chance could have moved it."
    if any(series.style == "hollow" and series.points for series in dots):
        caption += f" A hollow dot has fewer than {_FEW} forecasts, and says little."
    caption += DASHED * any(band.reach is not None for series in dots for band in series.bands)
    return [
        Picture(
            title or ("Outcomes against forecasts" if span else "Reliability: what was forecast, and what happened"),
            f"{caption}{STRETCHED * isinstance(across, OddsScale)} {remark}".strip(),
            ("mean forecast", "mean outcome") if span else ("probability given", "how often it happened"),
            scales=(across, units.scale(heights, isinstance(across, OddsScale))),
            panels=[panel._replace(series=[*panel.series, line]) for panel in panels],
        )
    ]


def _scale_of_forecasts(pieces: Sequence[Totals], units: Units) -> Scale:
    if units.span:
        return scales.linear(units.value(piece.said / piece.trials) for piece in pieces)
    if not is_rare(pieces):
        return scales.shares()
    ascending = sorted((piece.said / piece.trials, piece.trials) for piece in pieces)
    between, before, usual = sum(trials for p, trials in ascending if 0 < p < 1), 0.0, []
    for p, trials in ascending:
        if 0 < p < 1:
            is_outlying = before + trials < _OUTLYING * between or (p > 0.9 and before > (1 - _OUTLYING) * between)
            usual.append(min(0.9, max(p, 0.1)) if is_outlying else p)
            before += trials
    return scales.odds([*usual, ascending[-1][0]] if ascending[-1][0] == 1 else usual)


def _panel(subject: Subject, across: Scale, units: Units) -> Panel:
    """A bin is a tenth of the axis."""
    places = (across.place(units.value(piece.said / piece.trials)) for piece in subject.pieces)
    bins = [min(BINS - 1, int(BINS * place + 1e-9)) for place in places]
    estimates = {
        number: Estimate.of_independent(Totals.sum(x for x, i in zip(subject.pieces, bins, strict=True) if i == number))
        for number in sorted(set(bins))
    }
    if subject.worth_in_clusters:
        worths = subject.worth_in_clusters(bins)
        estimates = {number: x._replace(worth=worths[number]) for number, x in estimates.items()}
    many, few = ([x for x in estimates.values() if (x.trials < _FEW) == is_few] for is_few in (False, True))
    allowance = subject.allowance
    bands = [units.band(allowance.band(x, len(many))) for x in many] if allowance else []
    series = [
        Series(subject.title, list(map(units.point, many)), "dots", bands, subject.colour),
        Series(subject.title, list(map(units.point, few)), "hollow", colour=subject.colour),
    ]
    counts = [estimates[number].trials if number in estimates else 0 for number in range(BINS)]
    return Panel(subject.title, series, subject.note, counts)
