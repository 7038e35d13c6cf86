"""The prior's weights sum to at most 1. Each sum is exact, and near enough to 1 that a weight too large would show."""

from itertools import combinations, product

import pytest
from gmpy2 import mpq

from verify.kernel.tallies import codes
from verify.kernel.tallies.codes import Size, decimal_weight
from verify.kernel.tallies.family import CENTRES, MAX_HALF_PERIODS, Family, Pattern, Plain, Tilt, Wave
from verify.kernel.tallies.selections import Category, ColumnKinds, EachLabel, Everywhere, Linear, Rule, Threshold

COLUMNS = ColumnKinds(numbers=[0, 2], labels=[1, 3])
BOTH = (False, True)
TILTS = [Tilt(Size(centre), is_negative) for centre in CENTRES for is_negative in BOTH]
WAVES = [Wave(k + 1, *flags) for k in range(MAX_HALF_PERIODS) for flags in product(BOTH, BOTH)]
SHAPES = [*map(Plain, ("shift", "slope", "taper", "lean")), *TILTS, *WAVES]


@pytest.mark.parametrize("offset", [1, 2, 3, 5])
def test_declining_weights_telescope(offset):
    assert sum(codes.declining(k, offset) for k in range(100)) == 1 - mpq(offset, 100 + offset)
    assert sum(codes.around_zero(k, offset) for k in range(-99, 100)) == 1 - mpq(offset, 100 + offset)


def test_sizes():
    sizes = [Size(position) for position in range(codes.LEAST_SIZE, codes.GREATEST_SIZE + 1)]
    assert sum(size.weight for size in sizes) == 1 - mpq(3, 100) / 13 - mpq(8, 100) * mpq(3, 39)
    assert [Size(position).value for position in range(-2, 2)] == [mpq(3, 4), mpq(7, 8), 1, mpq(5, 4)]


def test_decimals_of_up_to_three_digits():
    numbers = {sign * k * mpq(10) ** power for sign in (1, -1) for k in range(1000) for power in range(-7, 6)}
    within = [x for x in numbers if not x or mpq(1, 10**5) <= abs(x) < 10**6]
    magnitudes = 1 - mpq(30, 100) * mpq(2, 7) - mpq(18, 100) * mpq(2, 6)
    assert sum(map(decimal_weight, within)) == mpq(3, 20) + mpq(17, 20) * magnitudes * mpq(11, 12)


def test_decimals_of_every_length():
    strings = {1: 9} | {length: 81 * 10 ** (length - 2) for length in range(2, 16)}
    total = sum(count * decimal_weight(mpq(10**length // 9, 10 ** (length - 1))) for length, count in strings.items())
    assert total == mpq(3, 5) * mpq(22, 100) * (1 - mpq(1, 6 * 2**13))


def test_conditions_on_one_column():
    assert sum(Threshold(0, mpq(7), holds).weight for holds in BOTH) == decimal_weight(mpq(7))
    categories = sum(2**bits * Category(1, "a", bits, is_equal).weight for bits in range(1, 65) for is_equal in BOTH)
    assert categories == 1 - mpq(5, 69)


def test_rules():
    """Were the conditions of each of the 5 columns to weigh 1 in all, only the rules with a repeat would be missing."""
    conditions = [Threshold(0, mpq(k), True) for k in range(1, 10)]
    scale = 5 / sum(condition.weight for condition in conditions)
    rules = [
        Rule(chosen, is_exclusive, is_contrast)
        for count in (1, 2, 3)
        for chosen in combinations(conditions, count)
        for is_exclusive in (BOTH if count == 2 else [False])
        for is_contrast in BOTH
    ]
    total = sum(rule.weight(COLUMNS) * scale ** len(rule.conditions) for rule in rules)
    assert total == mpq(1, 2) + mpq(7, 20) * mpq(8, 9) + mpq(3, 20) * mpq(8 * 7, 81)


def test_linear_terms():
    terms = [Linear(column, mpq(7), exponent) for column in COLUMNS.numbers for exponent in range(-100, 99)]
    assert sum(term.weight(COLUMNS) for term in terms) == decimal_weight(mpq(7)) * (1 - mpq(3, 103))


def test_levels_of_labels():
    lists = [tuple(zip("abc", levels, strict=True)) for levels in product(range(-3, 4), repeat=3)]
    assert sum(EachLabel(column, levels).weight(COLUMNS) for column in COLUMNS.labels for levels in lists) == 1


def test_shapes():
    assert sum(wave.weight for wave in WAVES) == 1
    assert 0.9 < sum(tilt.weight for tilt in TILTS) < 1


@pytest.mark.parametrize("outcomes", [2, 3, 5])
@pytest.mark.parametrize("side", [None, 1, -1])
@pytest.mark.parametrize("is_clustered", BOTH)
@pytest.mark.parametrize("columns", [COLUMNS, ColumnKinds([], []), ColumnKinds([0], []), ColumnKinds([], [0])])
def test_kinds_targets_and_signs(outcomes, side, is_clustered, columns):
    """One selection stands for all of its kind."""
    family = Family(outcomes, columns, side)
    selections = [Everywhere(), Rule((Threshold(-1, mpq(0), True),))]
    selections += [Linear(column, mpq(0), 0) for column in columns.numbers[:1]]
    selections += [EachLabel(column, (("a", 1),)) for column in columns.labels[:1]]
    targets = [1] if outcomes == 2 else range(-1, outcomes)
    patterns = [Pattern(*parts) for parts in product(targets, selections, SHAPES, (1, -1))]
    members = [pattern for pattern in patterns if family.has(pattern, is_clustered)]
    total = sum(family.weight(pattern, is_clustered) / pattern.selection.weight(columns) for pattern in members)
    assert 0.98 < total <= 1
