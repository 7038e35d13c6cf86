"""Forecasts of a mean: false alarms, the rows that a bias needs, and what `certify` makes of real regressions."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.tree import DecisionTreeRegressor
from timing import Run, paragraph, table

import verify

_ROWS, _MOST_ROWS = 400, 3_000


class Sample(NamedTuple):
    """Forecasts and outcomes, with their range."""

    forecasts: np.ndarray
    outcomes: np.ndarray
    ends: tuple[int, int]


def narrow(chance: np.random.Generator, rows: int, spread: float = 50) -> Sample:
    means = chance.uniform(400, 600, rows)
    return Sample(means, means + spread * chance.normal(size=rows).clip(-3.9, 3.9), (0, 1_000))


def skewed(chance: np.random.Generator, rows: int) -> Sample:
    means = chance.uniform(0.01, 0.06, rows)
    return Sample(100 * means, 100 * chance.beta(4 * means, 4 * (1 - means)), (0, 100))


def rare_jump(chance: np.random.Generator, rows: int) -> Sample:
    """The hardest law: most runs see too few jumps, and so a bias with no variance."""
    return Sample(np.full(rows, -0.94), np.where(chance.random(rows) < 0.01, 5.0, -1.0), (-5, 5))


def two_ends(chance: np.random.Generator, rows: int) -> Sample:
    means = chance.uniform(-4, 4, rows)
    return Sample(means, np.where(chance.uniform(-5, 5, rows) < means, 5, -5), (-5, 5))


def ratings(chance: np.random.Generator, rows: int, places: int = 1) -> Sample:
    means = chance.uniform(2.5, 5, rows)
    return Sample(means.round(places), 1 + chance.binomial(4, (means - 1) / 4), (1, 5))


def overlapping(chance: np.random.Generator, rows: int) -> Sample:
    errors = np.convolve(chance.uniform(-20, 20, rows + 19), np.ones(20), "valid")
    means = chance.uniform(400, 600, rows)
    return Sample(means, means + errors, (0, 1_000))


def copied(chance: np.random.Generator, rows: int) -> Sample:
    forecasts, outcomes, ends = narrow(chance, rows // 10)
    order = chance.permutation(np.arange(rows // 10).repeat(10))
    return Sample(forecasts[order], outcomes[order], ends)


def sorted_by_outcome(chance: np.random.Generator, rows: int) -> Sample:
    forecasts, outcomes, ends = narrow(chance, rows)
    return Sample(forecasts[outcomes.argsort()], np.sort(outcomes), ends)


Law = Callable[[np.random.Generator, int], Sample]
INDEPENDENT: dict[str, Law] = {
    "normal, with a twentieth of the range as its standard deviation": narrow,
    "skewed: mostly near 0": skewed,
    "two points, one of them rare": rare_jump,
    "the two ends": two_ends,
    "ratings from 1 to 5, forecasts to one decimal": ratings,
}
AWKWARD: dict[str, Law] = {
    "ratings from 1 to 5, forecasts rounded to whole numbers": lambda chance, rows: ratings(chance, rows, 0),
    "horizons of 20 that overlap, with no `--lag`": overlapping,
    "ten copies of each row, shuffled": copied,
    "sorted by outcome, and that order named as the time": sorted_by_outcome,
}


def audited(sample: Sample) -> verify.Result:
    columns = {"f": sample.forecasts, "y": sample.outcomes, "t": np.arange(len(sample.outcomes))}
    return verify.audit(columns, forecast="f", outcome="y", time="t", range=sample.ends)


def rows_to_alarm(sample: Sample, rounded_to: float | None = None) -> float:
    monitor = verify.Monitor(range=sample.ends, rounded_to=rounded_to)
    for row, (forecast, outcome) in enumerate(zip(sample.forecasts.tolist(), sample.outcomes.tolist(), strict=True), 1):
        monitor.observe(forecast, outcome)
        if monitor.has_evidence:
            return row
    return np.inf


def false_alarms(run: Run, chance: np.random.Generator) -> Iterator[str]:
    runs, lines = run.scaled(200), []
    for name, law in (INDEPENDENT | AWKWARD).items():
        samples = [law(chance, _ROWS) for _ in range(runs)]
        by_audit, by_monitor = sum(audited(x).verdict == "evidence" for x in samples), "-"
        if name in INDEPENDENT:
            by_monitor = str(sum(rows_to_alarm(x, 0.1 if law is ratings else None) < np.inf for x in samples))
        lines.append([name, str(by_audit), by_monitor])
    yield paragraph(f"False alarms at level 0.05, in {runs} runs of {_ROWS} rows of true means.")
    yield table(["outcomes", "`audit`", "`Monitor`"], lines)


def power(run: Run, chance: np.random.Generator) -> Iterator[str]:
    runs, lines = run.scaled(15), []
    for spread, bias in [(100, 0.5), (100, 0.2), (50, 0.5), (50, 0.2), (10, 0.5)]:
        samples = [narrow(chance, _MOST_ROWS, spread) for _ in range(runs)]
        samples = [x._replace(forecasts=x.forecasts + bias * spread) for x in samples]
        crossings = [audited(x).forecasters["f"]["first_crossing"] or np.inf for x in samples]
        medians = (f"{np.median(rows):,.0f}" for rows in (crossings, list(map(rows_to_alarm, samples))))
        lines.append([str(spread), str(bias), *medians])
    yield paragraph(f"Rows until a bias is found, in the range 0 to 1,000: medians of {runs} runs.")
    yield table(["standard deviation", "bias, in standard deviations", "`audit`", "`Monitor`"], lines)


def regressions() -> Iterator[str]:
    data, lines = load_diabetes(as_frame=True), []
    models = {
        "least squares": (LinearRegression(), 0),
        "least squares, plus 20": (LinearRegression(), 20),
        "ridge, too timid": (Ridge(3), 0),
        "one deep tree": (DecisionTreeRegressor(random_state=0), 0),
    }
    for name, (model, bias) in models.items():
        rows = data.data.assign(y=data.target, f=cross_val_predict(model, data.data, data.target) + bias)
        options = {"forecast": "f", "outcome": "y", "range": (0, 400)}
        alone, with_features = (verify.certify(rows, **options, feature=x) for x in ([], list(data.data)))
        errors = alone.mean_squared_error_given["f"], alone.mean_squared_error, with_features.mean_squared_error
        lines.append([name, verify.audit(rows, **options).verdict, *(f"{x:,.0f}" for x in errors)])
    yield paragraph("Mean squared errors on scikit-learn's diabetes data: 442 rows, cross-validated, range 0 to 400.")
    yield table(["model", "`audit`", "as given", "certified", "certified, with the features"], lines)


def section(run: Run) -> Iterator[str]:
    chance = np.random.default_rng(run.seed)
    yield from power(run, chance)
    yield from regressions()
    yield from false_alarms(run, chance)
