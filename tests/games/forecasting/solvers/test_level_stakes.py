"""The search that the standard Sceptic's solver falls back on must end, at a defensive forecast, on any stakes."""

import random

import pytest
from gmpy2 import mpq

from verify.games.forecasting.solvers.level_stakes import level_forecast

WIDTH = 12


def interpolating(at_knots):
    def stake(outcome, probability):
        knots = at_knots[outcome]
        cell = min(int(probability // WIDTH), len(knots) - 2)
        return knots[cell] + (knots[cell + 1] - knots[cell]) * mpq(probability - cell * WIDTH, WIDTH)

    return stake


@pytest.mark.parametrize("spread", [1, 3, 10**30])  # small ones give ties, flat cells and slopes that cancel
def test_it_ends_where_no_outcome_has_a_higher_stake_than_those_with_probability(spread):
    chance = random.Random(spread)
    for _ in range(400):
        size, cells = chance.randint(2, 12), chance.choice([1, 2, 4, 16])
        stake = interpolating([[chance.randint(-spread, spread) for _ in range(cells + 1)] for _ in range(size)])
        cuts = sorted(chance.randint(0, cells * WIDTH) for _ in range(size - 1))
        start = tuple(b - a for a, b in zip([0, *cuts], [*cuts, cells * WIDTH], strict=True))
        p = level_forecast(stake, WIDTH, start)
        stakes = [stake(w, q) for w, q in enumerate(p)]
        assert min(p) >= 0
        assert sum(p) == cells * WIDTH
        assert {stakes[w] for w, q in enumerate(p) if q} == {max(stakes)}


def test_stakes_toward_a_forecast_are_level_at_that_forecast():
    targets = [mpq(1, 3), mpq(20, 3), mpq(41)]
    assert level_forecast(lambda w, q: targets[w] - q, WIDTH, (48, 0, 0)) == targets
