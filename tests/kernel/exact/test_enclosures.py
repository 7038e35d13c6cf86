import operator
import random

import gmpy2
import mpmath
import pytest
from gmpy2 import mpq

from verify.kernel.exact import enclosures
from verify.kernel.exact.enclosures import Unbounded, hull, lower, upper


def samples():
    chance = random.Random(0)
    return [mpq(chance.randint(-(10**9), 10**9), chance.randint(10**7, 10**8)) for _ in range(24)]


@pytest.mark.parametrize(("name", "exact"), [("add", operator.add), ("mul", operator.mul), ("div", operator.truediv)])
def test_arithmetic_gives_the_nearest_ends_outside_every_corner(name, exact):
    numbers = samples()
    spans = [hull(a, b) for a, b in zip(numbers[::2], numbers[1::2], strict=True)]
    for x in spans:
        for y in spans:
            if name == "div" and lower(y) < 0 < upper(y):
                with pytest.raises(Unbounded, match="divisor"):
                    enclosures.div(x, y)
                continue
            corners = [exact(a, b) for a in (lower(x), upper(x)) for b in (lower(y), upper(y))]
            result = getattr(enclosures, name)(x, y)
            assert 0 <= min(corners) - lower(result) <= abs(min(corners)) / 2**255
            assert 0 <= upper(result) - max(corners) <= abs(max(corners)) / 2**255


@pytest.mark.parametrize("name", ["exp", "log", "sqrt"])
def test_functions_hold_the_real_value_whatever_the_callers_precision(name):
    def real(q):
        return mpmath.mpf(int(q.numerator)) / int(q.denominator)

    with mpmath.workprec(600), gmpy2.context(precision=8, round=gmpy2.RoundToZero):
        for x in map(abs, samples()):
            assert lower(enclosures.ends(x)) < x < upper(enclosures.ends(x))
            result, value = getattr(enclosures, name)(x), getattr(mpmath, name)(real(x))
            assert real(lower(result)) < value < real(upper(result)) < real(lower(result)) + abs(value) / 2**240


def test_rational_values_stay_exact():
    root = enclosures.sqrt(mpq(2))
    values = enclosures.exp(mpq(0)), enclosures.log(mpq(1)), enclosures.sqrt(mpq(9, 100)), enclosures.mul(root, mpq(0))
    assert (*values, enclosures.floor(root)) == (1, 0, mpq(3, 10), 0, 1)


def test_a_comparison_is_settled_only_when_it_is_certain():
    two = enclosures.mul(enclosures.sqrt(mpq(2)), enclosures.sqrt(mpq(2)))
    assert [test(two, mpq(2)) for test in (enclosures.le, enclosures.lt, enclosures.eq)] == [None] * 3
    assert enclosures.lt(two, 2 + mpq(1, 10**70)) is True
    assert enclosures.eq(two, 2 + mpq(1, 10**70)) is False
    assert enclosures.ite(None, mpq(1), mpq(3)) == (1, 3)
