"""False alarms and power of the audit of quantiles, on simulated tables."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy
from scipy import stats
from timing import Run, table

import verify

LEVELS = numpy.array([0.01, 0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975, 0.99])
Columns = dict[str, Any]


def wide(quantiles: numpy.ndarray, observed: numpy.ndarray, **others: Any) -> Columns:
    return {**others, **{f"q{i}": column for i, column in enumerate(quantiles.T)}, "y": observed}


def counts(rng: numpy.random.Generator, tasks: int = 500) -> Columns:
    means = numpy.exp(rng.uniform(numpy.log(0.2), numpy.log(5), tasks))
    return wide(stats.poisson.ppf(LEVELS, means[:, None]), rng.poisson(means))


def normal(rng: numpy.random.Generator, tasks: int = 300, shift: float = 0, scale: float = 1) -> Columns:
    centres = rng.normal(0, 5, tasks)
    return wide(centres[:, None] + shift + scale * stats.norm.ppf(LEVELS), rng.normal(centres))


def walks(
    rng: numpy.random.Generator,
    weeks: int = 60,
    horizons: tuple[int, ...] = (1, 2, 3, 4),
    columns: tuple[str, ...] = ("made", "place", "horizon", "due"),
    shift: float = 0,
    scale: float = 1,
) -> Columns:
    """Ten random walks whose steps have a correlation of 0.7. With no shift or scale, the quantiles are true."""
    shape = weeks + max(horizons), 10
    paths = (0.7**0.5 * rng.normal(size=(shape[0], 1)) + 0.3**0.5 * rng.normal(size=shape)).cumsum(axis=0)
    week, place, horizon = (x.ravel() for x in numpy.meshgrid(range(weeks), range(10), horizons, indexing="ij"))
    quantiles = paths[week, place][:, None] + horizon[:, None] ** 0.5 * (shift + scale * stats.norm.ppf(LEVELS))
    made, due = ((numpy.datetime64("2020-01-04") + 7 * x).astype(str) for x in (week, week + horizon))
    known = {"made": made, "week": week, "place": place, "horizon": horizon, "due": due}
    return wide(quantiles, paths[week + horizon, place], **{name: known[name] for name in columns})


NAMED = {"time": "made", "lag": 4}
TRUE = {
    "500 Poisson counts, with means from 0.2 to 5": (counts, {}),
    "29 weeks, 10 correlated places, 4 horizons": (partial(walks, weeks=29), {}),
    "the same, 60 weeks": (walks, {}),
    "the same, with `--time` and `--lag 4`": (walks, NAMED),
    "the same, with numbered weeks and no dates": (partial(walks, columns=("week", "place", "horizon")), {}),
    "one horizon of 4 weeks that no column shows": (partial(walks, horizons=(4,), columns=("made", "place")), {}),
}
FALSE = {
    "300 tasks, 0.3 standard deviations too high": (partial(normal, shift=0.3), {}, "too high"),
    "300 tasks, 0.3 standard deviations too low": (partial(normal, shift=-0.3), {}, "too low"),
    "300 tasks, 1.5 standard deviations too high": (partial(normal, shift=1.5), {}, "too high"),
    "300 tasks, 0.75 of the spread": (partial(normal, scale=0.75), {}, "too narrow"),
    "300 tasks, 1.33 of the spread": (partial(normal, scale=1.33), {}, "too wide"),
    "200 overlapping weeks, 0.7 too high": (partial(walks, weeks=200, shift=0.7), NAMED, "too high"),
    "200 overlapping weeks, half the spread": (partial(walks, weeks=200, scale=0.5), NAMED, "too narrow"),
    "200 overlapping weeks, twice the spread": (partial(walks, weeks=200, scale=2), NAMED, "too wide"),
}


def audits(make: Callable[..., Columns], options: dict[str, Any], runs: int, seed: int) -> list[verify.Result]:
    rng, named = numpy.random.default_rng(seed), [f"{level:g}=q{i}" for i, level in enumerate(LEVELS)]
    return [verify.audit(make(rng), outcome="y", quantile=named, **options) for _ in range(runs)]


def directions(result: verify.Result) -> set[str]:
    return {finding["direction"] for figures in result.forecasters.values() for finding in figures["findings"]}


def section(run: Run) -> list[str]:
    many, few = (max(1, round(runs * run.scale)) for runs in (200, 20))
    alarms, power = [], []
    for name, (make, options) in TRUE.items():
        verdicts = Counter(result.verdict for result in audits(make, options, many, run.seed))
        alarms.append([name, *(str(verdicts[word]) for word in ("evidence", "unknown", "no-evidence"))])
    for name, (make, options, direction) in FALSE.items():
        results = audits(make, options, few, run.seed)
        named = list(map(directions, results))
        found = sum(x.verdict == "evidence" for x in results), sum(direction in x for x in named)
        power.append([name, *map(str, found), str(sum(bool(x - {direction}) for x in named))])
    return [
        f"Each table has 9 levels. Verdicts on true quantiles, in {many} runs at level 0.05:",
        table(["table", "evidence", "unknown", "no evidence"], alarms),
        f"On wrong quantiles, in {few} runs:",
        table(["fault", "evidence", "rightly named", "also named otherwise"], power),
    ]
