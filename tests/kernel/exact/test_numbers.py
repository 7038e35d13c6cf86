from fractions import Fraction

import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import GRID, cut, read_number, read_scaled, scaled_text, to_grid


@pytest.mark.parametrize("text", ["0.29", ".31", "5.", "-1e-400", "+2E3", "1/3", "-6/4", "007", "0.10"])
def test_text_means_exactly_what_it_spells(text):
    assert read_number(text) == Fraction(text)
    assert read_scaled(text) == Fraction(text) * GRID


@pytest.mark.parametrize(
    "text", ["", ".", "nan", "inf", "1/0", "1_0", "0.1_0", "0.٣", "0x10", "1e401", "1e-999999999", "1" * 1001]
)
def test_other_text_is_refused(text):
    with pytest.raises(BadInput):
        read_scaled(text)


@given(st.fractions() | st.integers(0, GRID).map(lambda k: Fraction(k, GRID)))
def test_written_numbers_read_back_equal(value):
    assert read_scaled(scaled_text(to_grid(mpq(value)))) == value * GRID


@given(st.fractions(), st.integers(-400, 400))
def test_cut_keeps_the_first_128_bits(fraction, exponent):
    value = mpq(fraction) * mpq(2) ** exponent
    unit = mpq(1)
    while value and abs(value) >= unit * 2**128:
        unit *= 2
    while value and abs(value) < unit * 2**127:
        unit /= 2
    assert cut(value) == int(value / unit) * unit
