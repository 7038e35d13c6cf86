"""Corners in which the kernel must do as its documentation says."""

import pytest
from second_checker import naive, originals, trials
from support import game

import verify

FAIR, UNFAIR = game("(y - p) / 4"), game("1")


@pytest.fixture
def lines_of(tmp_path):
    return lambda make: trials.decode(originals.made({"": make}, tmp_path)[""])


@pytest.fixture
def verdict_on(tmp_path):
    return lambda lines: trials.answer(verify.check, trials.put(tmp_path / "edited.jsonl", trials.encode(lines)))[0]


def one_row(spec):
    return originals.audit(spec, {"a": [0.5], "y": [1]})


@pytest.mark.parametrize("name", ["pool", "standard"])
def test_stakes_are_rounded_as_the_page_says(lines_of, name):
    assert naive.check(trials.encode(lines_of(originals.MAKERS[name])))


def test_weights_are_shortened_in_the_row_in_which_they_pass_their_limit(lines_of):
    table = {"a": ["1e-30"] * 6 + [0.3] * 3, "y": [1] * 6 + [0, 1, 1]}
    assert naive.check(trials.encode(lines_of(originals.audit(None, table))))


def test_a_forecast_far_above_one_is_refused_at_once(lines_of, tmp_path):
    lines = lines_of(originals.MAKERS["pool"])
    lines[1]["p"] = "1e9"  # a pool's gains need exp(2·p²)
    path = trials.put(tmp_path / "edited.jsonl", trials.encode(lines))
    assert verify.check(path).verdict == "invalid"


def test_an_audited_game_is_continuous(lines_of, verdict_on):
    lines = lines_of(one_row(FAIR))
    lines[0]["statement"]["game"]["kind"] = "anything"
    assert verdict_on(lines) == "invalid"


def test_a_row_that_fouls_in_an_audit_has_no_impossible_outcome(lines_of, verdict_on):
    lines = lines_of(one_row(UNFAIR))
    lines[1]["y"] = 99
    assert verdict_on(lines) == "invalid"


def test_an_audit_has_one_spelling_of_a_capital(lines_of):
    [claims] = lines_of(one_row(game("0")))[-1]["claims"]["forecasters"]
    assert claims["capital"] == claims["max_capital"]


def test_a_debt_foul_leaves_the_capital_at_least_zero(lines_of):
    [claims] = lines_of(one_row(game("4 * (y - p)")))[-1]["claims"]["forecasters"]
    assert claims["foul"]["kind"] == "debt"
    assert int(claims["capital"][0]) >= 0


def test_or_gives_the_operand_that_decides():
    assert verify.certify(game("0", invariant=["(2 or 0) == 2"]), rounds=1).verdict == "certified"


def test_a_randomized_spec_lends_its_sceptic_to_an_audit(lines_of, verdict_on):
    assert verdict_on(lines_of(one_row(FAIR | {"kind": "randomized"}))) == "valid"
