import copy
import pickle
import random

import numpy as np
import pytest
from support import game

import verify


def test_online_play_equals_the_table(tmp_path):
    given, outcomes = [0.7, 0.2, None, 0.9, 0.4], [1, 0, 1, 0.5, 0]
    made = []
    with verify.Forecaster() as forecaster:
        for p, y in zip(given, outcomes, strict=True):
            made.append(forecaster.forecast(p))
            forecaster.observe(y)
    assert made == verify.certify(forecast=given, outcome=outcomes).forecasts
    forecaster.save(tmp_path / "run.jsonl")
    assert verify.check(tmp_path / "run.jsonl").rows == 5


def test_late_labels_in_any_order_stay_within_the_regret_bound(tmp_path):
    chance, forecaster, waiting = random.Random(0), verify.Forecaster(max_open=5), {}
    for bet in range(600):
        truth = chance.choice([0.05, 0.95])
        forecaster.forecast({"good": truth, "bad": 1 - truth}, id=f'"{bet}')
        waiting[f'"{bet}'] = chance.random() < truth
        while len(waiting) == 5 or (waiting and chance.random() < 0.3):
            settled = chance.choice(list(waiting))
            forecaster.observe(waiting.pop(settled), id=settled)
    result = forecaster.close()
    assert (result.brier - result.brier_given["good"]) * result.rows <= result.regret_bound < 50
    forecaster.save(tmp_path / "run.jsonl")
    assert verify.check(tmp_path / "run.jsonl").verdict == "valid"


def test_a_mistake_loses_nothing():
    forecaster = verify.Forecaster(outcomes=["dry", "rain"], max_open=1)
    with pytest.raises(verify.BadInput, match="not a forecast"):
        forecaster.forecast(1.2)
    p = forecaster.forecast(0.6)
    with pytest.raises(verify.BadInput):
        forecaster.observe("snow")
    with pytest.raises(verify.BadInput, match="max_open"):
        forecaster.forecast(0.6)
    forecaster.observe("rain")
    assert forecaster.close().brier == pytest.approx(float(p["dry"]) ** 2)


def test_inputs_are_held_to_their_ranges():
    forecaster = verify.Forecaster(game("(x - p) * (y - p)", inputs={"x": [0, 1]}))
    with pytest.raises(verify.BadInput, match="outside its range"):
        forecaster.forecast(inputs={"x": 2})
    assert float(forecaster.forecast(inputs={"x": 0.3})) == 0.3


def test_an_illegal_sceptic_raises_with_the_result():
    with pytest.raises(verify.Refuted) as caught:
        verify.Forecaster(game("1")).forecast()
    assert caught.value.result.witness["mean_gain"] == "1"


def test_a_repeated_call_changes_nothing():
    forecaster = verify.Forecaster(max_open=2)
    first = forecaster.forecast(0.7, id="a")
    assert forecaster.forecast(0.7, id="a") == first
    with pytest.raises(verify.BadInput, match="other arguments"):
        forecaster.forecast(0.8, id="a")
    forecaster.observe(1, id="a")
    forecaster.cancel(forecaster.forecast(0.2).id)
    before = forecaster.result().to_dict()
    forecaster.observe(True, id="a")
    forecaster.cancel("a")
    forecaster.observe(1, id=2)  # it came after the cancellation
    with pytest.raises(verify.BadInput, match="already has a different outcome, '1'"):
        forecaster.observe(0, id="a")
    with pytest.raises(verify.BadInput, match="none had that id"):
        forecaster.observe(0, id="2")
    assert forecaster.result().to_dict() == before
    assert (before["rows"], before["unscored"]) == (1, 1)


def test_a_settled_id_can_be_used_again():
    forecaster = verify.Forecaster()
    for y in (1, 0, 1):
        forecaster.forecast(0.5, id="sensor")
        forecaster.observe(y, id="sensor")
    assert forecaster.close().rows == 3


def test_cancelling_does_not_show_the_next_draw():
    forecaster = verify.Forecaster(game("(1 if p < 0.5 else -1) * (y - p)", kind="randomized"), seed=1)
    drawn = set()
    for _ in range(30):
        drawn.add(forecaster.forecast())
        forecaster.cancel()
    assert len(drawn) == 2


def test_an_outcome_that_cannot_be_played_leaves_the_game_as_it_was(tmp_path):
    forecaster = verify.Forecaster(game("0", state={"m": 3}, update={"m": "m * m"}))
    with pytest.raises(verify.BadInput, match="past the limit"):
        while True:
            forecaster.forecast()
            forecaster.observe(1)
    forecaster.cancel()
    forecaster.save(tmp_path / "run.jsonl")
    assert verify.check(tmp_path / "run.jsonl").rows == forecaster.result().rows == 15


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_plays_on_by_itself(duplicate):
    original = verify.Forecaster(max_open=2)
    for bet in range(20):
        original.forecast(0.3, id=bet)
        original.observe(1)
    original.forecast(0.4, id="open")
    twin = duplicate(original)
    twin.observe(1, id=3)
    assert twin.forecast(0.3, id="next") == original.forecast(0.3, id="next")
    twin.observe(0, id="open")
    assert (twin.close().rows, original.close().rows) == (21, 20)


def test_a_first_call_that_is_refused_fixes_no_names():
    forecaster = verify.Forecaster()
    with pytest.raises(verify.BadInput, match="not a forecast"):
        forecaster.forecast({"a": 0.5, "b": 7})
    forecaster.forecast(0.5, id=3.0)
    forecaster.observe(1, id=3)
    assert list(forecaster.result().brier_given) == ["given"]


@pytest.mark.parametrize("kind", [verify.Forecaster, verify.Monitor])
@pytest.mark.parametrize("outcomes", [3, np.int64(3), range(3), np.arange(3)], ids=repr)
def test_outcomes_may_be_counted_or_listed(kind, outcomes):
    game = kind(outcomes=outcomes)
    game.forecast([0.2, 0.3, 0.5])
    game.observe(2)
    assert (game.outcomes, game.result().rows) == (("0", "1", "2"), 1)


@pytest.mark.parametrize("outcomes", [1, 10**9, True, 2.5, "ab", {"a", "b"}])
def test_outcomes_with_no_clear_names_and_order_are_refused(outcomes):
    with pytest.raises(verify.BadInput, match=r"^outcomes: "):
        verify.Forecaster(outcomes=outcomes)
