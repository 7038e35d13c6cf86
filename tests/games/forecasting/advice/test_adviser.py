import json
import subprocess
import sys

import numpy as np
import pytest

from verify.games.forecasting.advice import Adviser, Calibration, Known, calibration, regression
from verify.games.forecasting.advice.drift import Drift
from verify.games.forecasting.advice.fits import Fits
from verify.kernel.exact.numbers import GRID

pytestmark = pytest.mark.filterwarnings("error")


def sharpened(forecasts, power):
    return forecasts**power / (forecasts**power).sum(axis=1, keepdims=True)


def draw(truth):
    chance = np.random.default_rng(1).random((len(truth), 1))
    return np.minimum((chance > truth.cumsum(axis=1)).sum(axis=1), truth.shape[1] - 1)


def truths(rows, outcomes):
    truth = np.random.default_rng(0).dirichlet(np.ones(outcomes), rows)
    return truth, draw(truth)


def binary(logits):
    return np.column_stack([1 / (1 + np.exp(logits)), 1 / (1 + np.exp(-logits))])


def part(known, rows):
    return Known(known.given[rows], [c[rows] for c in known.groups], [c[rows] for c in known.features])


def adviser_for(known):
    return Adviser(known.given.shape[2], known.given.shape[1], len(known.groups), len(known.features))


def advised(known, happened):
    adviser, blocks, start = adviser_for(known), [], 0
    while start < len(happened):
        rows = slice(start, start := start + adviser.rows_until_change)
        blocks.append(adviser.advise(part(known, rows)))
        adviser.learn(part(known, rows), happened[rows])
    advice = np.vstack(blocks)
    assert (advice > 0).all() and (advice.sum(axis=1) == GRID).all()
    return advice


def excess(forecasts, truth):
    """The expected log loss above the truth's, in the second half."""
    return (truth * np.log(truth / forecasts)).sum(axis=1)[len(truth) // 2 :].mean()


def awkward(rows, outcomes, forecasters, groups, features):
    """Gaps, exact zeros, new labels and wild numbers."""
    chance = np.random.default_rng(2)
    given = chance.multinomial(64, chance.dirichlet(np.ones(outcomes) / 4, (rows, forecasters))) / 64
    given[chance.random((rows, forecasters)) < 0.1] = np.nan
    labels = [None if row % 7 == 0 else f"label {chance.integers(1 + row // 30)}" for row in range(rows)]
    numbers = chance.choice([np.nan, 0, 1, 2.5, -3, 1e300], rows)
    happened = np.where(numbers == 1, 1, chance.integers(outcomes, size=rows))
    return Known(given, [labels] * groups, [numbers, labels][:features]), happened


@pytest.mark.parametrize(
    "shape", [(2, 1, 0, 0), (2, 0, 0, 0), (2, 3, 1, 0), (10, 1, 0, 0), (100, 2, 1, 0), (3, 0, 1, 2)], ids=str
)
def test_advice_depends_only_on_the_rows_learned(shape):
    known, happened = awkward(270, *shape)
    expected, adviser = advised(known, happened), adviser_for(known)
    for row, y in enumerate(happened.tolist()):
        given = [None if np.isnan(p[0]) else tuple(int(x * 64) * GRID // 64 for x in p) for p in known.given[row]]
        facts = given, [c[row] for c in known.groups], [c[row] for c in known.features]
        assert adviser.advise_one(*facts) == tuple(expected[row])
        adviser.learn_one(*facts, y)
        if row % 85 == 0:
            state, adviser = json.dumps(adviser.state()), adviser_for(known)
            adviser.restore(json.loads(state))
    at_once = adviser_for(known)
    at_once.learn(known, happened)
    assert (at_once.advise(known) == adviser.advise(known)).all()


@pytest.mark.parametrize("outcomes", [2, 5])
@pytest.mark.parametrize("power", [0.4, 1, 3])
def test_confidence_is_put_right(outcomes, power):
    truth, happened = truths(4_000, outcomes)
    given = sharpened(truth, power)
    assert excess(advised(Known(given[:, None]), happened) / GRID, truth) < 0.006
    fitted = calibration(given[:2_000], happened[:2_000])
    assert excess(fitted.apply(given), truth) < 0.006
    assert (Calibration.restore(json.loads(json.dumps(fitted.state()))).apply(given) == fitted.apply(given)).all()


def test_a_good_forecast_loses_little_from_the_first_row():
    truth, happened = truths(3_000, 2)
    assert (truth * np.log(truth * GRID / advised(Known(truth[:, None]), happened))).sum() < 6


def test_a_sudden_bias_is_followed():
    truth, happened = truths(12_000, 2)
    given = binary(np.log(truth[:, 1] / truth[:, 0]) + 1.5 * (np.arange(12_000) > 6_000))
    assert excess(advised(Known(given[:, None]), happened) / GRID, truth) < 0.1 * excess(given, truth)


def test_a_partial_win_counts_as_its_share():
    advice = advised(Known(np.full((1_000, 1, 2), 0.5)), np.full(1_000, 0.8))
    assert advice[-1, 1] / GRID == pytest.approx(0.8, abs=0.01)


def test_the_better_forecaster_is_found_despite_gaps():
    truth, happened = truths(3_000, 3)
    given = np.stack([truth[::-1], truth], axis=1)
    given[::3, 0] = np.nan
    assert excess(advised(Known(given), happened) / GRID, truth) < 0.005


def test_groups_are_learned_with_no_forecaster():
    codes = np.random.default_rng(0).integers(6, size=3_000)
    truth = binary(codes - 2.5)
    known = Known(np.zeros((3_000, 0, 2)), [list(map(str, codes))])
    assert excess(advised(known, draw(truth)) / GRID, truth) < 0.005


def test_features_that_matter_only_together_are_learned():
    a, b = np.random.default_rng(0).normal(size=(2, 2_000))
    truth = binary(2 * np.sign((a - 0.3) * b))
    known = Known(np.full((2_000, 1, 2), 0.5), [], [a, np.where(b > 0, "up", "down").tolist()])
    assert excess(advised(known, draw(truth)) / GRID, truth) < 0.04  # 0.33 without them


def test_an_outcome_not_yet_seen_keeps_a_chance():
    given, happened = np.tile([1, 1e-300, 0], (1_000, 1)), np.zeros(1_000, int)
    assert advised(Known(given[:, None]), happened).min() / GRID > 2e-4
    assert calibration(given, happened).apply(given).min() > 2e-4


@pytest.mark.parametrize("rows", [0, 1, 4])
@pytest.mark.parametrize("outcomes", [2, 3])
def test_a_calibration_on_next_to_no_rows_gives_modest_probabilities(rows, outcomes):
    truth, happened = truths(50, outcomes)
    calibrated = calibration(truth[:rows], happened[:rows]).apply(truth)
    assert np.allclose(calibrated.sum(axis=1), 1) and excess(calibrated, truth) < (0.3 if rows else 0.1)


def raising(*arguments):
    raise MemoryError


@pytest.mark.parametrize("outcomes", [2, 3])
@pytest.mark.parametrize(
    ("owner", "name", "broken", "worst"),
    [
        (regression, "fit", raising, 0.03),
        (regression, "fit", lambda inputs, *_: np.full(inputs.weight_count, np.nan), 0.03),
        (Fits, "refitted", raising, 0.03),
        (Drift, "after", raising, 0.03),
        (Drift, "predict", lambda self, inputs: inputs * np.nan, 0.03),
        (Fits, "predict", raising, 0.3),
    ],
)
def test_a_broken_learner_costs_only_quality(monkeypatch, outcomes, owner, name, broken, worst):
    monkeypatch.setattr(owner, name, broken)
    truth, happened = truths(500, outcomes)
    assert excess(advised(Known(truth[:, None]), happened) / GRID, truth) < worst


@pytest.mark.parametrize("shape", [(2, 1, 0, 0), (3, 2, 1, 2)], ids=str)
def test_the_callers_random_state_and_error_settings_are_untouched(shape):
    known, happened = awkward(300, *shape)
    np.random.seed(0)
    with np.errstate(all="raise"):
        advised(known._replace(given=known.given + 1e-310), happened)
        assert set(np.geterr().values()) == {"raise"}
    assert np.random.random() == np.random.RandomState(0).random()


def test_what_is_kept_stops_growing(monkeypatch):
    monkeypatch.setattr("verify.games.forecasting.advice.learner._MAX_KEPT_ROWS", 2_000)
    truth, happened = truths(3_000, 3)
    adviser, sizes = Adviser(3, 1, 0, 0), []
    for _ in range(3):
        adviser.learn(Known(truth[:, None]), happened)
        sizes.append(len(json.dumps(adviser.state())))
    assert sizes[2] < 1.3 * sizes[0]


def test_without_features_only_numpy_is_loaded():
    program = """
import sys, numpy
from verify.games.forecasting.advice import Adviser, Known
Adviser(3, 1, 1, 0).learn(Known(numpy.full((300, 1, 3), 1 / 3), [["a"] * 300]), numpy.arange(300) % 3)
print({"scipy", "sklearn"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


@pytest.mark.parametrize("outcomes", [2, 4])
def test_a_model_that_keeps_to_a_narrow_range_is_widened(outcomes):
    truth, happened = truths(2_000, outcomes)
    given = sharpened(truth * np.linspace(1, 5, outcomes), 0.02)
    assert excess(advised(Known(given[:, None]), happened) / GRID, truth) < 0.012
    assert excess(calibration(given[:1_000], happened[:1_000]).apply(given), truth) < 0.012
