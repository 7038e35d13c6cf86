"""Each bet on quantiles, by its exact mean over all the outcomes of tiny tables with ties."""

from fractions import Fraction as F
from itertools import product
from math import prod

import pytest
from gmpy2 import mpq

from verify.games.audit.bets import Settings
from verify.games.audit.quantiles.bets import AuditedQuantiles, QuantileForecaster
from verify.kernel.exact.numbers import GRID
from verify.kernel.tallies.codes import GREATEST_SIZE, LEAST_SIZE, Size
from verify.kernel.tallies.counting import ClusterSums
from verify.kernel.tallies.family import Pattern, Plain
from verify.kernel.tallies.quantiles import INTERVAL, QUANTILE, QuantileFamily
from verify.kernel.tallies.rows import FORECAST, Margins
from verify.kernel.tallies.selections import ColumnKinds, Everywhere, Rule, Threshold
from verify.tables import TableOptions, read_quantiles

LEVELS = [F(1, 10), F(1, 4), F(1, 2), F(3, 4), F(9, 10)]
NO_COLUMNS = ColumnKinds([], [])
SELECTIONS = [Everywhere(), *(Rule((Threshold(FORECAST, mpq(7, 10), above),)) for above in (False, True))]
PATTERNS = [
    Pattern(target, selection, Plain(shape), sign)
    for target, selection, shape, sign in product((QUANTILE, INTERVAL), SELECTIONS, ("shift", "taper"), (1, -1))
]
OF_THE_FAMILY = [x for x in PATTERNS if QuantileFamily(5, NO_COLUMNS, None).has(x, is_clustered=True)]


def mean_capitals(chances, quantiles):
    """Of two such tasks in turn, with the outcomes 0, 1, 2, ... Each pattern stakes the most that it may."""
    table = {f"q{i}": [q] * len(chances) for i, q in enumerate(quantiles)} | {"y": list(range(len(chances)))}
    options = TableOptions.from_mapping(
        {"outcome": "y", "quantile": [f"{float(x)}=q{i}" for i, x in enumerate(LEVELS)]}
    )
    forecaster = QuantileForecaster(AuditedQuantiles(read_quantiles(table, options), Settings(mpq(1, 20))), 0)
    means = {}
    for pattern in OF_THE_FAMILY:
        bets, sums = forecaster.bets(pattern.target), ClusterSums()
        sums.add_rows(bets.for_kernel(), bets.rows.data, pattern, Margins(0, 0))
        assert len(set(sums.risks.values())) == 1 and sums.risks[0] > GRID
        factors = [1 + F(sums.gains[y], sums.risks[y]) for y in range(len(chances))]
        assert min(factors) >= 0
        means[pattern] = sum(prod(chances[y] * factors[y] for y in ys) for ys in product(range(len(chances)), repeat=2))
    return means


def true_quantiles(chances, is_highest):
    """Where the distribution function meets a level, more than one value is a quantile."""
    sums = [sum(chances[: y + 1]) for y in range(len(chances))]
    return [next(y for y, x in enumerate(sums) if x > level or (x == level and not is_highest)) for level in LEVELS]


@pytest.mark.parametrize("is_highest", [False, True])
@pytest.mark.parametrize("twentieths", [(20,), (19, 1), (10, 10), (2, 3, 10, 3, 2), (1, 17, 2), (15, 3, 2), (1,) * 20])
def test_no_bet_gains_from_true_quantiles(twentieths, is_highest):
    chances = [F(x, 20) for x in twentieths]
    assert max(mean_capitals(chances, true_quantiles(chances, is_highest)).values()) <= 1


def test_with_no_ties_every_bet_is_fair():
    means = mean_capitals([F(1, 20)] * 20, [float(20 * level) - 0.5 for level in LEVELS])
    assert all(1 - F(1, 10**15) < mean <= 1 for mean in means.values())


@pytest.mark.parametrize(
    ("quantiles", "gaining"),
    [
        ([2.5, 5.5, 10.5, 15.5, 18.5], (QUANTILE, 1)),
        ([0.5, 3.5, 8.5, 13.5, 16.5], (QUANTILE, -1)),
        ([0.5, 3.5, 9.5, 15.5, 18.5], (INTERVAL, 1)),
        ([2.5, 5.5, 9.5, 13.5, 16.5], (INTERVAL, -1)),
    ],
)
def test_only_the_bets_on_the_fault_gain_from_it(quantiles, gaining):
    means = mean_capitals([F(1, 20)] * 20, quantiles)
    assert {(x.target, x.sign) for x, mean in means.items() if mean > 1 and x.selection == Everywhere()} == {gaining}


@pytest.mark.parametrize(("levels", "side"), [(5, None), (1, None), (5, 1), (5, -1)])
def test_the_weights_sum_to_at_most_one(levels, side):
    family = QuantileFamily(levels, NO_COLUMNS, side)
    kinds = [x for x in PATTERNS if x.selection in SELECTIONS[:2] and family.has(x, is_clustered=True)]
    assert sum(family.weight(x, is_clustered=True) / x.selection.weight(NO_COLUMNS) for x in kinds) == 1
    assert 0.99 < sum(family.size_weight(Size(x)) for x in range(LEAST_SIZE, GREATEST_SIZE + 1)) <= 1
