"""Points that floats suggest for exact testing: by sampling, then by minimising."""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from verify.kernel.proof.obligations import Point
from verify.search.counterexamples import polishing
from verify.search.counterexamples.boundaries import slid
from verify.search.counterexamples.budgets import Budget
from verify.search.counterexamples.estimates import Array
from verify.search.counterexamples.evolution import Evolution
from verify.search.counterexamples.landscapes import OUTSIDE, Landscape

_USUAL_NODES = 150  # a larger formula gets fewer populations, and then fewer generations
_LEAST_POPULATIONS = 4
_CLEAR_FAILURES, _CLOSE_CALLS = 6, 24  # how many points of each sort are tested exactly
_DENOMINATORS = [1, 2, 12, 840, 100, 10**4, 10**6]
_REACHES = [3e-2, 3e-3, 1e-4]  # how far a coordinate may move to the coarsest grid that is near it


def proposals(landscape: Landscape, budget: Budget, seed: str, poll: Callable[[], None]) -> Iterator[Point]:
    chance, region = np.random.default_rng(list(seed.encode())), landscape.region
    share = min(1, _USUAL_NODES / len(landscape.nodes))
    populations = max(min(_LEAST_POPULATIONS, budget.populations), int(budget.populations * share))
    generations = int(budget.generations * min(1, share * budget.populations / populations * 2))
    offset = chance.integers(landscape.yardstick_count)
    yardsticks = (np.arange(populations) + offset) % landscape.yardstick_count
    yardsticks[::4], yardsticks[1::8] = 0, 1
    evolution = Evolution(landscape, yardsticks, chance)
    refused = 0
    for generation in range(generations + 1):
        poll()
        if generation:
            evolution.step()
        leaders = evolution.leaders()
        # Tests that fail are spaced out, so that points which floats misjudge cannot use up the budget.
        if generation >= refused**2 and (failing := leaders[evolution.costs[leaders] < 0]).size:
            refused += 1
            yield from map(region.exact, _plainest(evolution.points[:, failing])[:_CLEAR_FAILURES])
    if generations:
        yield from _last_tries(evolution, budget.polishings if share == 1 else 0, poll)


def _last_tries(evolution: Evolution, polishings: int, poll: Callable[[], None]) -> Iterator[Point]:
    """Points of which floats cannot tell: close calls, overflows, and what polishing makes of the best."""
    landscape, region = evolution.landscape, evolution.region
    leaders = evolution.points[:, evolution.leaders()]
    close = _close_calls(landscape, leaders)
    yield from map(region.exact, close[:_CLOSE_CALLS])

    fresh = region.placed(evolution.fresh)
    survey = landscape.survey(fresh)
    overflows = _plainest(fresh[:, (survey.shortfall == 0) & ~np.isfinite(survey.slack)])
    yield from map(region.exact, overflows[:: len(overflows) // _CLOSE_CALLS + 1])

    costs = landscape.survey(leaders).cost(1)
    for column in [column for column in costs.argsort() if costs[column] < OUTSIDE][: 4 * polishings : 8]:
        poll()
        if (end := slid(landscape, leaders[:, column])) is not None and np.isfinite(end).all():
            yield region.exact(end)
    for start in close[:polishings] if len(region.variables) <= polishing.MAX_VARIABLES else ():
        poll()
        if point := polishing.polished(landscape, region.exact(start), evolution.chance):
            yield point


def roundings(points: Array) -> list[Array]:
    """The points on finer and finer grids, and last as they are."""
    return [*(np.round(points * denominator) / denominator for denominator in _DENOMINATORS), points]


def _close_calls(landscape: Landscape, points: Array) -> list[Array]:
    """Roundings of the points at which floats cannot tell whether the claim fails. The most often reached are first."""
    grids = roundings(points)
    snapped = [np.select([abs(grid - points) <= reach for grid in grids], grids) for reach in _REACHES]
    rounded = landscape.region.placed(np.hstack([*grids, *snapped]))
    close = rounded[:, landscape.survey(rounded).may_fail()]
    votes = Counter(map(_first_digits, close.T))
    return sorted(_plainest(close), key=lambda column: -votes[_first_digits(column)])


def _first_digits(column: Array) -> tuple[str, ...]:
    return tuple(f"{x + 0.0:.4g}" for x in column)


def _plainest(points: Array) -> list[Array]:
    """The finite points that differ in their first digits, those of moderate size first."""
    distinct = {_first_digits(column): column for column in points.T[::-1] if np.isfinite(column).all()}
    return sorted(distinct.values(), key=lambda column: np.abs(np.log(np.abs(column[column != 0]))).sum())
