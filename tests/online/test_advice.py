"""A Forecaster runs the standard Sceptic's learners, and needs no `max_open`."""

import pickle
import random
import shutil

import numpy as np
import pytest
from support import game, read_records

import verify
from verify.games.forecasting.advice import Adviser
from verify.online import ledger


def play(forecaster, steps, between=lambda forecaster, step: forecaster):
    """The forecasts of a stream whose labels come late, out of order, or never."""
    chance, labels, made, size = random.Random(0), {}, [], len(forecaster.outcomes)
    for step in range(steps):
        forecaster = between(forecaster, step)
        weights, x = [chance.random() for _ in range(size)], chance.random()
        made.append(
            forecaster.forecast(
                None if step % 17 == 16 else [weight / sum(weights) for weight in weights],
                groups={"city": chance.choice("ab")},
                features={"x": None if step % 11 == 10 else x, "sky": chance.choice(["clear", "cloudy"])},
            )
        )
        labels[made[-1].id] = None if chance.random() < 0.1 else int(x * size)
        while labels and chance.random() < len(labels) / 12:
            bet = chance.choice(list(labels))
            forecaster.observe(labels.pop(bet), id=bet)
    return made, forecaster


@pytest.mark.parametrize("outcomes", [2, 3])
@pytest.mark.parametrize("interruption", ["close", "kill", "kill with no snapshot", "pickle"])
def test_a_resumed_game_forecasts_as_an_unbroken_one(interruption, outcomes, tmp_path, monkeypatch):
    monkeypatch.setattr(ledger, "_SNAPSHOT_LINES", 50)
    log = None if interruption == "pickle" else tmp_path / "run.jsonl"

    def interrupt(forecaster, step):
        if step not in (1, 2, 90, 200):
            return forecaster
        if interruption == "pickle":
            return pickle.loads(pickle.dumps(forecaster))
        forecaster.close() if interruption == "close" else forecaster._log.release()
        if interruption == "kill with no snapshot":
            for snapshot in tmp_path.glob("*.snapshot*"):
                snapshot.unlink()
        return verify.Forecaster(log=log)

    expected, unbroken = play(verify.Forecaster(outcomes=outcomes), 260)
    made, resumed = play(verify.Forecaster(outcomes=outcomes, log=log), 260, interrupt)
    assert made == expected
    assert resumed.result().to_dict() == unbroken.result().to_dict()
    resumed.save(tmp_path / "copy.jsonl")
    assert verify.check(tmp_path / "copy.jsonl").claim == "certified"


def test_a_snapshot_spares_the_learners_the_log(tmp_path, monkeypatch):
    play(verify.Forecaster(log=tmp_path / "run.jsonl"), 200)[1].close()
    shutil.copy(tmp_path / "run.jsonl", tmp_path / "bare.jsonl")
    learned = []
    monkeypatch.setattr(Adviser, "learn_one", lambda *row: learned.append(row))
    rows = verify.Forecaster(log=tmp_path / "run.jsonl").close().rows
    assert not learned
    verify.Forecaster(log=tmp_path / "bare.jsonl").close()
    assert len(learned) == rows


def test_features_improve_the_forecasts():
    chance, forecaster = random.Random(0), verify.Forecaster()
    for _ in range(1_500):
        x = chance.random()
        forecaster.forecast(0.5, feature={"x": np.float32(x)})
        forecaster.observe(chance.random() < (0.9 if x > 0.5 else 0.1))
    assert forecaster.result().brier < 0.2


def test_features_are_named_at_the_start():
    forecaster = verify.Forecaster(features=["x", "sky"])
    forecaster.forecast(0.5, features={"x": float("nan")}, id="a")
    assert forecaster.forecast(0.5, id="a") == forecaster.waiting["a"]
    for arguments, cause in [
        ({"features": {"y": 1}}, "the feature 'y' is new"),
        ({"features": {"x": float("inf")}}, "the feature 'x' is"),
        ({"features": {"x": [1, 2]}}, "the feature 'x' is"),
        ({"features": [1, 2]}, "features: expected a dictionary"),
        ({"features": {"x": 1}, "feature": {"x": 2}}, "not both"),
        ({"features": {"x": 1}, "id": "a"}, "other arguments"),
    ]:
        with pytest.raises(verify.BadInput, match=cause):
            forecaster.forecast(0.5, **arguments)
    assert list(forecaster.waiting) == ["a"]


def test_another_sceptic_has_no_features_and_one_open_forecast():
    forecaster = verify.Forecaster(game("0"))
    with pytest.raises(verify.BadInput, match="standard Sceptic"):
        forecaster.forecast(features={"x": 1})
    forecaster.forecast()
    with pytest.raises(verify.BadInput, match="max_open"):
        forecaster.forecast()


def test_the_bound_is_for_the_delays_that_occurred():
    bounds = []
    for delay in (1, 8):
        forecaster = verify.Forecaster()
        for bet in [forecaster.forecast(0.7).id for _ in range(delay)]:
            forecaster.observe(1, id=bet)
        bounds.append(forecaster.result().regret_bound)
    assert bounds[1] == pytest.approx(8 * bounds[0], rel=0.01)


def test_a_hundred_outcomes(tmp_path):
    forecaster = verify.Forecaster(outcomes=100)
    for y in (3, 99, 0):
        assert min(forecaster.forecast([1] + [0] * 99)) > 0
        forecaster.observe(y)
    forecaster.save(tmp_path / "run.jsonl")
    assert verify.check(tmp_path / "run.jsonl").rows == 3


def fail(*_):
    raise FloatingPointError


@pytest.mark.parametrize(
    ("method", "fault"),
    [("advise_one", fail), ("advise_one", lambda *_: (1, 2)), ("learn_one", fail), ("state", fail), ("restore", fail)],
)
def test_a_failing_learner_costs_neither_the_run_nor_the_guarantee(method, fault, tmp_path, monkeypatch):
    monkeypatch.setattr(Adviser, method, fault)
    log = tmp_path / "run.jsonl"
    for _ in range(2):
        with verify.Forecaster(log=log) as forecaster:
            assert float(forecaster.forecast(0.7)) == pytest.approx(0.7, abs=0.1)
            forecaster.observe(1)
    assert verify.check(log).claim == "certified"
    assert sum("y" in record for record in read_records(log)) == 2
