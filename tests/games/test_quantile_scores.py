import numpy
import pytest
from gmpy2 import mpq

from verify.games.quantile_scores import coverage, mean_interval_score, weighted_interval_scores

LEVELS = [mpq(1, 4), mpq(1, 2), mpq(3, 4)]
NAN = numpy.nan
QUANTILES = numpy.array([[1, 2, 4], [1, 2, 4], [NAN, 2, NAN], [NAN, NAN, NAN], [1, 2, 4]])
OBSERVED = numpy.array([4, 0, 5, 1, NAN])


def test_the_score_is_twice_the_mean_pinball_loss_over_the_levels_given():
    scores = weighted_interval_scores(LEVELS, QUANTILES, OBSERVED)
    assert scores == pytest.approx([7 / 6, 11 / 6, 3, NAN, NAN], nan_ok=True)
    assert mean_interval_score(LEVELS, QUANTILES, OBSERVED) == pytest.approx(2)
    assert mean_interval_score(LEVELS, QUANTILES[3:], OBSERVED[3:]) is None


def test_an_interval_covers_its_ends_and_needs_both():
    assert coverage(LEVELS, QUANTILES, OBSERVED) == {"0.5": 0.5}
    assert coverage(LEVELS[:2], QUANTILES[:, :2], OBSERVED) == {}
