"""What audits say differently of means and of probabilities, whether they go by tallies or row by row."""

from collections.abc import Mapping
from typing import Any

from verify.kernel.ranges import Range
from verify.results.means import amount, ends

MISSED_END = "An outcome differed from a forecast at an end of the range"
_SCORES = {"mean_squared_error": "sq. error", "mcb": "mcb", "dsc": "dsc", "unc": "unc"}


def what_is_forecast(span: Range | None) -> str:
    return f"the mean of its outcome (a number from {ends(span)})" if span else "the probability of its outcome"


def cannot_be_right(name: str, times: str, place: str, is_mean: bool) -> str:
    if is_mean:
        return (
            f"{name} cannot be right: a mean at an end of the range allows no other outcome, yet one came {times}, "
            f"first at {place}."
        )
    return f"{name} cannot be right: something to which it gave probability 0 happened {times}, first at {place}."


def p_text(p_value: float) -> str:
    """Floats end a little below that bound."""
    return "p < 1e-300" if p_value < 1e-300 else f"p = {p_value:.2g}"


def evidence_cells(figures: Mapping[str, Any]) -> str:
    """The last two cells of a forecaster's line in a table."""
    p_value = figures["p_value"]
    return f"{float(figures['log10_e']):>9.1f}{'<1e-300' if 0 < p_value < 1e-300 else format(p_value, '.2g'):>9}"


def could_hide(figures: Mapping[str, Any]) -> str:
    error = figures["hidden_error"]
    size = amount(error, 3) if "mean_squared_error" in figures else f"{error:.3f} in the probabilities"
    return (
        f"That does not make it right: an average error of up to {size} could still hide, and a larger one in part "
        "of the rows."
    )


def table_of_means(forecasters: Mapping[str, Mapping[str, Any]]) -> list[str]:
    width, titles = max(map(len, forecasters)), "".join(f"{title:>12}" for title in _SCORES.values())
    lines = [f"  {'':{width}}{'rows':>14}{titles}  log10 e  p-value"]
    for name, x in forecasters.items():
        scores = "".join(f" {'-' if x.get(key) is None else amount(x[key], 5):>11}" for key in _SCORES)
        lines.append(f"  {name:{width}}{x['rows']:>14,}{scores}{evidence_cells(x)}")
    return lines
