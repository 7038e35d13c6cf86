"""Over all the outcomes of a tiny table of true forecasts, the certified e-value has mean at most 1, search included.

A few rows can lift the e-value only if their outcomes are rare, so the forecasts are extreme. Each test also shows that
the mean passes 1 when the forecasts are false, or when the option under test is left out.
"""

from fractions import Fraction as F
from itertools import product
from math import comb, prod
from typing import NamedTuple

import pytest

import verify

RARE = F(1, 1000)
DAYS = [f"2024-01-0{day}" for day in range(1, 9)]


class Audited(NamedTuple):
    """What the audit said of one table."""

    e_value: float
    p_value: float
    finding_p_values: list


def audited(table, **options):
    table = table | {name: [float(p) for p in table[name]] for name in table if name.startswith("p")}
    defaults = {"forecast": "p", "outcome": "y", "rounded_to": "0", "outcomes": ["0", "1"], "alpha": "0.5"}
    (figures,) = verify.audit(table, report=False, **defaults | options).forecasters.values()
    return Audited(10 ** figures["log10_e"], figures["p_value"], [x["p_value"] for x in figures["findings"]])


def mean(chances, audits):
    assert sum(chances) == 1
    return sum(chance * audit.e_value for chance, audit in zip(chances, audits, strict=True))


def assert_fair(chances, audits):
    assert 0 < mean(chances, audits) <= 1
    least = [min([audit.p_value, *audit.finding_p_values]) for audit in audits]
    for level in least:
        assert sum(chance for chance, p in zip(chances, least, strict=True) if p <= level) <= level


def tosses(count):
    return list(product((0, 1), repeat=count))


def chances_of(truths):
    return [prod(p if y else 1 - p for p, y in zip(truths, ys, strict=True)) for ys in tosses(len(truths))]


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({}, {}),
        ({"day": DAYS[:4]}, {"time": "day"}),
        ({"day": DAYS[:4]}, {}),
        ({"x": [0.5, 2, 2, 7.25]}, {"feature": ["x"]}),
        ({"g": list("abab")}, {"group": ["g"]}),
        ({"x": [1, 2, 3, 4], "g": list("aabb"), "day": DAYS[:4]}, {"feature": ["x"], "group": ["g"], "time": "day"}),
    ],
    ids=["plain", "named time", "picked date", "feature", "group", "all three"],
)
def test_independent_rows(columns, options):
    said = [RARE, RARE, 3 * RARE, 1 - RARE]
    audits = [audited({"p": said, "y": list(ys), **columns}, **options) for ys in tosses(4)]
    assert_fair(chances_of(said), audits)
    assert mean(chances_of([F(1, 10)] * 3 + [1 - RARE]), audits) > 1


@pytest.mark.parametrize(
    ("column", "options"),
    [(DAYS[:3], {"time": "key"}), (DAYS[:3], {}), (list("abc"), {"event": "key"})],
    ids=["named time", "picked date", "event"],
)
def test_rows_that_share_their_outcome(column, options):
    tables = [{"p": [RARE] * 9, "y": [y for y in ys for _ in range(3)]} for ys in tosses(3)]
    chances, key = chances_of([RARE] * 3), [value for value in column for _ in range(3)]
    assert_fair(chances, [audited(table | {"key": key}, dependence="named", **options) for table in tables])
    assert mean(chances, [audited(table, dependence="named") for table in tables]) > 1


def test_events_that_are_forecast_again_and_again():
    columns = {"p": [RARE] * 8, "question": list("ab" * 4), "day": DAYS}
    tables, options = [columns | {"y": list(ys) * 4} for ys in tosses(2)], {"time": "day", "dependence": "named"}
    chances = chances_of([RARE] * 2)
    assert_fair(chances, [audited(table, event="question", **options) for table in tables])
    assert mean(chances, [audited(table, **options) for table in tables]) > 1


@pytest.mark.parametrize("options", [{}, {"time": "day"}, {"time": "day", "same_time": "independent"}])
def test_retries_until_one_passes(options):
    days = [[1], [0, 1], [0, 0, 1], [0, 0, 0]]
    worlds = list(product(days, days))
    tables = [
        {"y": a + b, "p": [1 - RARE] * len(a + b), "day": DAYS[:1] * len(a) + DAYS[1:2] * len(b)} for a, b in worlds
    ]
    audits = [audited(table, **options) for table in tables]
    assert_fair([prod(1 - RARE if y else RARE for y in a + b) for a, b in worlds], audits)
    if "same_time" in options:
        assert mean([F(1, 2) ** len(a + b) for a, b in worlds], audits) > 1


def test_three_classes():
    said, worlds = [RARE, 2 * RARE, 1 - 3 * RARE], list(product(range(3), repeat=3))
    columns = {f"p_{name}": [p] * 3 for name, p in zip("abc", said, strict=True)}
    options = {"forecast": ",".join(columns), "outcomes": list("abc")}
    audits = [audited(columns | {"y": ["abc"[y] for y in ys]}, **options) for ys in worlds]
    assert_fair([prod(said[y] for y in ys) for ys in worlds], audits)
    assert mean([F(1, 27)] * 27, audits) > 1


@pytest.mark.parametrize(("side", "other"), [("low", "high"), ("high", "low")])
def test_one_side_ignores_errors_on_the_other(side, other):
    said, chances = [1 - RARE if side == "low" else RARE] * 4, chances_of([F(1, 2)] * 4)
    assert_fair(chances, [audited({"p": said, "y": list(ys)}, side=side) for ys in tosses(4)])
    assert mean(chances, [audited({"p": said, "y": list(ys)}, side=other) for ys in tosses(4)]) > 1


def test_overlapping_horizons():
    """Each row asks whether the rare thing happens on any of three days."""
    said = 1 - (1 - RARE) ** 3
    tables = [{"p": [said] * 3, "y": [max(ys[t : t + 3]) for t in range(3)], "day": DAYS[:3]} for ys in tosses(5)]
    chances, options = chances_of([RARE] * 5), {"time": "day", "dependence": "named"}
    assert_fair(chances, [audited(table, lag=3, **options) for table in tables])
    assert mean(chances, [audited(table, **options) for table in tables]) > 1


def test_counts():
    worlds = list(product(range(4), range(3)))
    tables = [{"p": [RARE] * 2, "n": [3, 2], "y": list(wins)} for wins in worlds]

    def chances(p):
        return [comb(3, a) * comb(2, b) * p ** (a + b) * (1 - p) ** (5 - a - b) for a, b in worlds]

    audits = [audited(table, count="n") for table in tables]
    assert_fair(chances(RARE), audits)
    assert mean(chances(F(1, 10)), audits) > 1


def test_counts_at_one_time_whose_trials_all_end_alike():
    tables = [{"p": [RARE] * 2, "n": [5, 5], "y": [5 * y for y in ys]} for ys in tosses(2)]
    chances, options = chances_of([RARE] * 2), {"count": "n", "dependence": "named"}
    assert_fair(chances, [audited(table | {"day": DAYS[:2]}, time="day", **options) for table in tables])
    assert mean(chances, [audited(table, **options) for table in tables]) > 1


def test_blanks_that_hide_every_loss():
    chances = [F(comb(20, wins), 2**20) for wins in range(21)]
    tables = [{"p": [F(1, 2)] * 21, "y": [1] * wins + [None] * (20 - wins) + [0.5]} for wins in range(21)]
    assert_fair(chances, [audited(table) for table in tables])
    assert mean(chances, [audited(table, blank_outcomes="ignore") for table in tables]) > 1


def test_forecasts_that_were_rounded_to_zero():
    tables = [{"p": [0, 0, 0, F(1, 100)], "y": list(ys)} for ys in tosses(4)]
    audits = [audited(table, rounded_to="0.01") for table in tables]
    assert_fair(chances_of([F(1, 200)] * 3 + [F(3, 200)]), audits)
    assert mean(chances_of([F(1, 2)] * 4), audits) > 1
