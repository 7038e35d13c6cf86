"""A comparison's bettors are fair, and its referee takes no margin that they do not rule out."""

import math
from itertools import product

import pytest
from gmpy2 import mpq

from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.ranking.rates import LIKELY_STEPS, MAX_STEP, Bettors, prices, size_at
from verify.kernel.ranking.referee import RankingReferee


@pytest.mark.parametrize(("score", "is_clustered"), list(product(LIKELY_STEPS, (False, True))))
def test_the_weights_sum_to_at_most_1(score, is_clustered):
    assert 0.99 < sum(map(Bettors(score, is_clustered, 1, 1).weight, range(-MAX_STEP, MAX_STEP + 1))) <= 1


@pytest.mark.parametrize("step", range(-8, 5))
def test_no_cluster_multiplies_the_capital_by_more_than_1_on_average(step):
    price, rate, means = prices(step, 0), size_at(step), []
    for low, high, chance in product((-1, -0.5, -0.01), (0.01, 0.5, 1), (0.001, 0.1, 0.5, 0.9, 0.999)):
        expected, spread = chance * high + (1 - chance) * low, price.ranges * (high - low) ** 2
        won = math.exp(rate * (high - expected) - price.gains * high**2 - spread)
        lost = math.exp(rate * (low - expected) - price.losses * low**2 - spread)
        means.append(chance * won + (1 - chance) * lost)
    assert 0.99 < max(means) <= 1 + 1e-12


STATEMENT = {
    **{"kind": "comparison", "alpha": "1/20", "score": "brier", "outcomes": ["0", "1"], "range": None},
    **{"given": ["a", "b"], "groups": 0, "ways": [], "lag": 1, "blank_outcomes": "worst"},
}
TOTALS = {"group": None, "scored": 1000, "blank": 0, "losses": ["200", "220"], "clusters": []}
BY_TIME = {"clusters": {"by": "time"}, "description": "", "guessed": False}
# At the rate 1, which weighs 1/8: log(40 · 8) + 4/2 + 6·(1/2 + 1/6 + 1/8) = 12.518, and with 4 and 6 swapped, 11.935.
WAY = {
    "bands": [[-2, "4", "6", "99"]],
    "below": {"margin": "12.52", "rates": [0, 0]},
    "above": {"margin": "11.94", "rates": [0, 0]},
}
PAIR = {"possible": ["-300", "300"], "blank": ["0", "0"], "ways": [WAY]}
GROUP = TOTALS | {"group": {"column": "g", "label": "u"}}
WIDE = PAIR | {"ways": [WAY | {side: {"margin": "99", "rates": [0, 0]} for side in ("below", "above")}]}


def closed(changes, *records):
    referee = RankingReferee(STATEMENT | changes)
    for record in records:
        referee.read(record)
    return referee.close().claims


def with_way(**changes):
    return PAIR | {"ways": [WAY | changes]}


def test_an_interval_is_the_difference_and_its_margins():
    (pair,) = closed({}, TOTALS, PAIR)["overall"]["pairs"]
    assert pair["better"] == "a" and [float(mpq(x)) for x in pair["interval"]] == pytest.approx(
        [-0.03252, -0.00806], 1e-5
    )


@pytest.mark.parametrize(
    ("changes", "records"),
    [
        ({}, [TOTALS, with_way(below={"margin": "12.51", "rates": [0, 0]})]),
        ({}, [TOTALS, with_way(above={"margin": "11.93", "rates": [0, 0]})]),
        ({}, [TOTALS, with_way(above={"margin": "999", "rates": [2, 2]})]),
        ({}, [TOTALS, with_way(bands=[[-2, "-4", "6", "99"]])]),
        ({}, [TOTALS, with_way(bands=[*WAY["bands"], [0, "0", "0", "1"]])]),
        ({}, [TOTALS, PAIR | {"possible": ["-300", "-1"]}]),
        ({}, [TOTALS, PAIR | {"blank": ["-1", "0"]}]),
        ({}, [TOTALS | {"losses": ["1001", "0"]}, PAIR]),
        ({}, [TOTALS, PAIR, GROUP, WIDE]),
        ({"groups": 1}, [TOTALS, PAIR]),
        ({"groups": 2}, [TOTALS, WIDE, GROUP, WIDE, GROUP, WIDE]),
        ({"given": ["a", "b", "c"]}, [TOTALS | {"losses": ["1"] * 3}, PAIR, PAIR, PAIR]),
        ({"score": "log"}, [TOTALS | {"losses": ["inf", "1"]}, WIDE]),
        ({"lag": 2}, [TOTALS, PAIR]),
        ({"lag": 2, "ways": [BY_TIME | {"guessed": True}]}, []),
        ({"lag": 20, "ways": [BY_TIME]}, [TOTALS | {"clusters": [9]}, PAIR | {"ways": WIDE["ways"] * 2}]),
    ],
)
def test_false_records(changes, records):
    with pytest.raises(FalseRecord):
        closed(changes, *records)


@pytest.mark.parametrize(
    ("changes", "records"),
    [
        ({}, [TOTALS]),
        ({}, [TOTALS, {"unbounded": True}]),
        ({}, [TOTALS, with_way(bands=WAY["bands"] * 2)]),
        ({"ways": [BY_TIME]}, [TOTALS | {"clusters": [9]}, PAIR | {"ways": [WAY, None]}]),
        ({"score": "squared", "outcomes": None}, [TOTALS, WIDE]),
    ],
)
def test_malformed_records(changes, records):
    with pytest.raises(BadInput):
        closed(changes, *records)
