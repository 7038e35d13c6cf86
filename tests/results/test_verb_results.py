import pickle
import sys

import numpy
import pandas
import polars
import pytest
from support import SPECS, game, lemma

import verify

DAYS = pandas.DataFrame(
    {"bold": 0.9, "fair": 0.5, "y": numpy.random.default_rng(0).integers(0, 2, 200), "t": range(200, 0, -1)},
    index=[f"day {n}" for n in range(200)],
)


def test_one_forecasters_figures_are_at_hand():
    result = verify.audit(DAYS, forecast="bold", outcome="y")
    assert isinstance(result, verify.AuditResult) and isinstance(result, verify.Result)
    assert result.p_value == result.forecasters["bold"]["p_value"] < 0.001
    assert result.findings[0]["direction"] == "too high"
    assert "p_value" not in result.to_dict()
    assert {"p_value", "forecasters", "alpha"} <= set(dir(result))


@pytest.mark.parametrize("key", ["p_value", "findings"])
def test_with_several_forecasters_one_must_be_chosen(key):
    result = verify.audit(DAYS[:5], forecast=["bold", "fair"], outcome="y")
    with pytest.raises(AttributeError, match=rf"2 forecasters.*forecasters\['bold'\]\['{key}'\]"):
        getattr(result, key)


def test_an_audits_frame_has_a_row_of_numbers_for_each_forecaster():
    result = verify.audit(DAYS.assign(sure=1.0), forecast=["sure", "fair"], outcome="y", rounded_to=0)
    frame = result.to_frame()
    assert list(frame.index) == ["sure", "fair"]
    assert frame["log_loss"].tolist() == [numpy.inf, pytest.approx(numpy.log(2))]
    assert frame["p_value"].tolist() == [x["p_value"] for x in result.forecasters.values()]


def test_a_leaderboard_measures_each_from_the_leader():
    result = verify.compare(DAYS.assign(shy=0.4), forecast=["bold", "fair", "shy"], outcome="y")
    frame, (bold_fair, _, fair_shy) = result.to_frame(), result.pairs
    assert list(frame.index) == result.ranking == ["fair", "shy", "bold"]
    assert frame["difference"].tolist() == pytest.approx(frame["score"] - 0.25)
    assert frame.loc["bold", ["low", "high"]].tolist() == bold_fair["interval"]
    assert (-frame.loc["shy", ["high", "low"]]).tolist() == fair_shy["interval"]


def test_certified_forecasts_keep_the_inputs_index_and_order():
    result = verify.certify(DAYS[:6], forecast="fair", outcome="y", time="t", where="t != 198")
    frame = result.to_frame()
    assert frame.index.equals(DAYS.index[:6]) and list(frame) == ["p_0", "p_1"]
    assert numpy.array_equal(frame, numpy.asarray(result.forecasts), equal_nan=True)
    assert frame["p_1"].isna().tolist() == [False, False, True, False, False, False]
    assert pickle.loads(pickle.dumps(result)).to_frame().equals(frame)


def test_columns_that_stand_alone_follow_the_outcomes_index():
    result = verify.certify(forecast=DAYS["fair"][:4][::-1], outcome=DAYS["y"][:4])
    assert result.to_frame().index.equals(DAYS.index[:4])


def test_a_long_table_has_a_forecast_for_each_of_its_rows():
    long = pandas.DataFrame({"task": [1, 1, 2, 2], "who": list("abab"), "p": 0.5, "y": [1, 1, 0, 0]}, list("wxyz"))
    assert list(verify.certify(long, forecast="p", outcome="y", model="who").to_frame().index) == list("wxyz")


def test_polars_is_answered_in_polars():
    table = polars.from_pandas(DAYS[:4])
    for given in (table, table.lazy()):
        assert verify.audit(given, forecast="fair", outcome="y").to_frame()["forecaster"].to_list() == ["fair"]
    frame = verify.certify(forecast=table["fair"], outcome=table["y"]).to_frame()
    assert isinstance(frame, polars.DataFrame) and frame.shape == (4, 2)


def test_frames_are_pandas_unless_it_is_not_installed(monkeypatch):
    result = verify.certify(outcome=[1, 0])
    assert isinstance(result.to_frame(), pandas.DataFrame)
    monkeypatch.setitem(sys.modules, "pandas", None)
    assert isinstance(result.to_frame(), polars.DataFrame)


def test_decisions_have_actions_and_a_matrix_game_has_no_frame():
    result = verify.certify({"kind": "decision", "outcomes": {"range": [0, 1]}, "loss": "square"}, rounds=2)
    assert result.to_frame()["action"].tolist() == list(map(float, result.actions))
    with pytest.raises(ValueError, match="no forecasts or actions"):
        verify.certify(SPECS / "games" / "rock-paper-scissors.toml").to_frame()


def test_a_proofs_frame_leaves_no_spec_out():
    claims = [lemma("x", [], "x**2 >= 0"), lemma("x", [], "x > 0"), lemma("x", [], "z > 0")]
    result = verify.prove(claims)
    assert result.to_frame()["verdict"].tolist() == [*(x["verdict"] for x in result.obligations), "error"]


def test_a_refutation_can_cross_between_processes():
    with pytest.raises(verify.Refuted) as refuted:
        verify.Forecaster(game("y")).forecast()
    assert pickle.loads(pickle.dumps(refuted.value)).result.witness == refuted.value.result.witness
