"""Each rule's exact mean, over all the outcomes of a tiny table whose forecasts are true, is at most 1."""

from fractions import Fraction as F
from itertools import product
from math import comb, exp, prod

import pytest
from kernel.tallies import witnesses as w
from kernel.tallies.witnesses import Row

from verify.kernel.errors import FalseRecord
from verify.kernel.tallies.capitals import InClusters, OneByOne
from verify.kernel.tallies.codes import Size
from verify.kernel.tallies.records import read_way

ONE = 1 + 1e-12  # the means are summed in floats
ALONE, TOGETHER = w.way(), w.way(clustered=True)


def means(worlds, way, signs=(1, -1)):
    """Of the capital of each of many bettors, over pairs of a probability and a table. One not admitted has 0."""
    assert sum(chance for chance, _ in worlds) == 1
    shapes, found = ["shift", "taper", "lean"] if way["clusters"] else ["shift", "slope"], []
    for shape, sign in product(shapes if len(signs) == 2 else ["shift"], signs):
        pattern, totals = w.pattern_of(w.bettors(0, shape=shape, sign=sign)), dict.fromkeys(range(-12, 10), 0.0)
        for chance, rows in worlds:
            tally = w.counted(rows, pattern, way)
            for position in totals:
                totals[position] += chance * capital(pattern, tally, read_way(way), Size(position).value)
        found += totals.values()
    return found


def capital(pattern, tally, way, size):
    capitals = InClusters(pattern, tally, way.lag) if way.is_clustered else OneByOne(pattern, tally, way.margins)
    try:
        return exp(capitals.log_capital(size))
    except FalseRecord:
        return 0


def independent(truths, table):
    return [
        (prod(p if y else 1 - p for p, y in zip(truths, ys, strict=True)), table(ys))
        for ys in product((0, 1), repeat=len(truths))
    ]


def forecast(said, truths=None):
    return independent(truths or said, lambda ys: [Row(p, ys[i], i) for i, p in enumerate(said)])


@pytest.mark.parametrize("way", [ALONE, TOGETHER])
def test_independent_rows(way):
    assert 0.999 < max(means(forecast([F(1, 100), F(1, 2), F(51, 100), F(9, 10)]), way)) <= ONE


@pytest.mark.parametrize("way", [ALONE, TOGETHER])
def test_forecasts_that_follow_the_last_outcome(way):
    worlds = [(F(1), [])]
    for time in range(4):
        worlds = [
            (chance * (p if y else 1 - p), [*rows, Row(p, y, time)])
            for chance, rows in worlds
            for p in [F(4, 5) if rows and rows[-1].y else F(3, 10)]
            for y in (0, 1)
        ]
    assert 0.999 < max(means(worlds, way)) <= ONE


def test_clusters_fixed_in_advance_whose_outcomes_are_copies_or_opposites():
    p, q = F(3, 10), F(3, 5)
    worlds = independent([p, q], lambda ys: [*[Row(p, ys[0], 0)] * 3, Row(q, ys[1], 1), Row(1 - q, 1 - ys[1], 1)])
    assert 0.999 < max(means(worlds, TOGETHER)) <= ONE < max(means(worlds, ALONE))


@pytest.mark.parametrize("way", [ALONE, TOGETHER])
@pytest.mark.parametrize("p", [F(1, 2), F(1, 10)])
def test_retries_until_one_passes(way, p):
    def day(cluster):
        passes = [((1 - p) ** k * p, [*[Row(p, 0, cluster)] * k, Row(p, 1, cluster)]) for k in range(4)]
        return [*passes, ((1 - p) ** 4, [Row(p, 0, cluster)] * 4)]

    worlds = [(a * b, first + second) for (a, first), (b, second) in product(day(0), day(1))]
    assert 0.999 < max(means(worlds, way)) <= ONE


def test_a_later_row_that_would_net_the_risk_of_an_earlier_one():
    """A loss is followed by a row of the other side. Admission must not depend on how the cluster came out."""
    p = F(9, 10)
    worlds = [
        (p, [Row(p, 1)]),
        *((F(1, 10) * chance, [Row(p, 0), Row(1 - p, y)]) for y, chance in enumerate([p, 1 - p])),
    ]
    assert 0.999 < max(means(worlds, TOGETHER)) <= ONE


def test_overlapping_horizons_need_the_lag():
    worlds = independent([F(1, 2)] * 5, lambda coins: [Row(F(1, 4), coins[t] & coins[t + 1], t) for t in range(4)])
    assert 0.999 < max(means(worlds, w.way(True, lag=2))) <= ONE < max(means(worlds, TOGETHER))


@pytest.mark.parametrize("way", [ALONE, TOGETHER])
def test_blanks_never_help_whoever_chooses_them(way):
    said = [F(1, 5), F(7, 10)]
    for ys in product((0, 1), repeat=2):
        full = means([(1, [Row(p, y) for p, y in zip(said, ys, strict=True)])], way)
        for shown in [(None, ys[1]), (ys[0], None), (None, None)]:
            blanked = means([(1, [Row(p, y) for p, y in zip(said, shown, strict=True)])], way)
            assert all(a <= b * ONE for a, b in zip(blanked, full, strict=True))


@pytest.mark.parametrize("clustered", [False, True])
def test_rounded_forecasts(clustered):
    half = F(1, 20)
    ends = forecast([F(0), F(0), F(1)], [half, half, 1 - half])
    assert max(means(ends, w.way(clustered, end_margin=half))) <= ONE < max(means(ends, w.way(clustered)))
    for error in (half, -half):
        worlds = forecast([F(1, 10), F(1, 2)], [F(1, 10) + error, F(1, 2) + error])
        assert max(means(worlds, w.way(clustered, margin=half))) <= ONE < max(means(worlds, w.way(clustered)))


@pytest.mark.parametrize("way", [ALONE, TOGETHER])
def test_partial_wins(way):
    worlds = [(chance, [Row(F(2, 5), y)]) for chance, y in [(F(1, 5), 1), (F(2, 5), F(1, 2)), (F(2, 5), 0)]]
    assert 0.99 < max(means(worlds, way)) <= ONE


@pytest.mark.parametrize("way", [ALONE, TOGETHER])
def test_counts(way):
    p = F(1, 5)
    worlds = [(comb(4, k) * p**k * (1 - p) ** (4 - k), [Row(p, k, trials=4)]) for k in range(5)]
    assert 0.999 < max(means(worlds, way)) <= ONE


@pytest.mark.parametrize("way", [ALONE, TOGETHER])
def test_one_side_ignores_errors_on_the_other(way):
    too_high = forecast([F(1, 2), F(4, 5)], [F(1, 10), F(4, 5)])
    assert max(means(too_high, way, signs=[1])) <= ONE < max(means(too_high, way, signs=[-1]))
