"""The capitals that the kernel gets from tallies, against plain products over the rows."""

from collections import Counter
from fractions import Fraction as F

import gmpy2
import mpmath
import pytest
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st
from kernel.tallies import witnesses as w
from kernel.tallies.witnesses import Row

from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.exact.numbers import GRID
from verify.kernel.tallies.capitals import InClusters, OneByOne, log_above, log_below, log_of_sum
from verify.kernel.tallies.cells import CELLS, EDGES, cell_of
from verify.kernel.tallies.codes import Size
from verify.kernel.tallies.counting import added, cell_tally
from verify.kernel.tallies.records import read_way
from verify.kernel.tallies.selections import Everywhere

mp = mpmath.mp.clone()
mp.prec = 400
quick = settings(max_examples=150, derandomize=True, deadline=None)

SELECTIONS = [
    (None, lambda row: 1),
    (w.rule(w.above("0.5")), lambda row: row.x >= 0.5),
    (w.rule(w.above("0.5", holds=False), contrast=True), lambda row: 1 if row.x < 0.5 else -1),
    (w.rule(w.above("0.3", -1), w.labelled("a", equal=False)), lambda row: row.p >= F(3, 10) and row.g != "a"),
    (w.rule(w.above("0"), w.labelled("a"), exclusive=True), lambda row: row.x < 0 if row.g == "a" else row.x >= 0),
    ({"column": 1, "levels": {"a": 3, "b": -1, "c": 0}}, lambda row: {"a": F(3, 2), "b": F(-1, 2), "c": 0}[row.g]),
    (
        {"column": 0, "centre": "0.5", "exponent": -1},
        lambda row: {-9: F(-15, 4), 0: F(-1, 4), 0.5: F(1, 4), 2: F(7, 4)}.get(row.x, 0),
    ),
]
SHAPES = ["shift", "slope", "taper", "lean", {"centre": -4, "negative": True}]
SHAPES += [{"half_periods": 3, "cosine": True, "additive": True}]
units = st.integers(0, GRID) | st.integers(GRID // 2, GRID * 33 // 64) | st.sampled_from([0, 1, 2, GRID - 1, GRID])
tables = st.lists(
    st.builds(
        lambda p, y, trials, *rest: Row(F(p, GRID), y and y * trials, *rest, trials),
        units,
        st.sampled_from([0, 1, F(1, 2), None]),
        st.sampled_from([1, 1, 1, 0, 4]),
        st.integers(0, 5),
        st.sampled_from([-9.0, 0.0, 0.5, 2.0, float("nan")]),
        st.sampled_from("abc"),
    ),
    max_size=12,
)
margins = st.sampled_from([0, F(1, 200)])
signs = st.sampled_from([1, -1])


def real(x):
    return mp.mpf(int(x.numerator)) / int(x.denominator)


def bets(rows, pattern, level, size, margin, end_margin):
    """Each row with its stake, and the price and the wins that are worst for that stake."""
    for row in rows:
        stake = F(*map(int, size.as_integer_ratio())) * F(pattern.stake(cell_of(int(row.p * GRID))), 1024) * level(row)
        room = margin + F(1, GRID) if 0 < row.p < 1 else max(margin, end_margin)
        price, blank = (min(row.p + room, 1), 0) if stake > 0 else (max(row.p - room, 0), row.trials)
        yield row, stake, price, blank if row.y is None else row.y


@quick
@given(tables, st.sampled_from(SELECTIONS), st.sampled_from(SHAPES), signs, st.integers(-30, 8), margins, margins)
def test_one_by_one(rows, selection, shape, sign, position, margin, end_margin):
    pattern = w.pattern_of(w.bettors(0, shape=shape, sign=sign), selection[0])
    way, size = w.way(margin=margin, end_margin=end_margin), Size(position).value
    tally = w.counted(rows, pattern, way)
    bound = real(OneByOne(pattern, tally, read_way(way).margins).log_capital(size))
    exact = sum(
        real(stake * wins) - row.trials * mp.log(real(1 - price) + mp.exp(real(stake)) * real(price))
        for row, stake, price, wins in bets(rows, pattern, selection[1], size, margin, end_margin)
    )
    assert bound <= exact + 1e-100
    if len({row.p for row in rows}) == len({cell_of(int(row.p * GRID)) for row in rows}):  # Jensen loses nothing
        assert bound > exact - 1e-20


@quick
@given(
    tables,
    st.sampled_from(SELECTIONS),
    st.sampled_from(SHAPES),
    signs,
    st.integers(-24, 0),
    margins,
    st.sampled_from([1, 2, 9]),
)
def test_in_clusters(rows, selection, shape, sign, position, margin, lag):
    pattern = w.pattern_of(w.bettors(0, shape=shape, sign=sign), selection[0])
    size, gains, risks = Size(position).value, Counter(), Counter()
    capitals = InClusters(pattern, w.counted(rows, pattern, w.way(True, lag, margin)), lag)
    for row, stake, price, wins in bets(rows, pattern, selection[1], size, margin, 0):
        gains[row.cluster] += stake * (wins - row.trials * price)
        risks[row.cluster] += row.trials * max(stake * price, stake * (price - 1))
    if max(risks.values(), default=0) >= 1:
        with pytest.raises(FalseRecord, match="ruined"):
            capitals.log_capital(size)
        return
    products = [F(1)] * lag
    for cluster, gain in gains.items():
        products[cluster % lag] *= 1 + gain
    exact, bound = mp.log(real(sum(products) / lag)), real(capitals.log_capital(size))
    assert exact - 0.02 < bound <= exact + 1e-100


def test_the_chord_lies_below_gains_that_are_counted_together():
    rows = [Row(F(p, 100), 1, cluster) for cluster, p in enumerate((50, 51, 52))]
    pattern = w.pattern_of(w.bettors(0))
    tally = w.counted(rows, pattern, w.way(True))
    exact = mp.log(real(F(150 * 149 * 148, 100**3)))
    assert [gain.clusters for gain in tally.gains] == [3]
    assert exact - 1e-4 < real(InClusters(pattern, tally, 1).log_capital(mpq(1))) < exact - 1e-6


@quick
@given(st.integers(1, 10**60), st.integers(1, 10**60))
def test_logarithms_are_rounded_the_safe_way(top, bottom):
    x = mpq(top, bottom)
    assert mp.log(real(x)) - 1e-25 < real(log_below(x)) <= mp.log(real(x)) <= real(log_above(x))
    logs = [mpq(top % 999, 7), mpq(-bottom % 999, 7), mpq(-(10**9))]
    exact = mp.log(sum(mp.exp(real(log)) for log in logs))
    assert exact - 1e-25 < real(log_of_sum(logs)) <= exact + 1e-100


@quick
@given(tables, tables)
def test_the_tallies_of_parts_add_up(first, second):
    parts = [w.counted(rows, w.pattern_of(w.bettors(0)), w.way()) for rows in (first, second, first + second)]
    assert added(parts[0], parts[1]) == parts[2]


def test_rows_out_of_order_are_refused():
    with pytest.raises(BadInput, match="ascending"):
        cell_tally(w.kernel_rows([Row(F(1, 2), 1), Row(F(1, 4), 1)]), Everywhere())


def test_zero_and_one_have_cells_of_their_own():
    assert (EDGES[:2], EDGES[-2:], cell_of(GRID)) == ([0, 1], [GRID, GRID + 1], CELLS - 1)


@pytest.mark.parametrize(
    "context",
    [
        {"precision": 2, "round": gmpy2.RoundUp},
        {"precision": 2, "round": gmpy2.RoundDown},
        {"trap_inexact": True, "trap_underflow": True, "emin": -20, "emax": 20, "rational_division": True},
    ],
)
def test_claims_do_not_depend_on_the_callers_context(context):
    rows, ways = [Row(F(k, 101), k % 2, k) for k in range(100)], [w.way(), w.way(True, 3)]
    listed = [w.bettors(-160, -3, 51, shape="slope", sign=-1), w.bettors(-160, -9)]
    game = [w.opening(*ways), *(w.view(w.tally(rows, listed[i], ways[i]), number=i) for i in (0, 1))]
    usual = w.claims_of(game)
    with gmpy2.context(**context):
        assert w.claims_of(game) == usual
