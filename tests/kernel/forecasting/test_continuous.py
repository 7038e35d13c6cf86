import pytest
from gmpy2 import mpq
from support import game, read_records, write_records

import verify
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.betting.protocol import Facts, Foul
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import to_grid
from verify.kernel.forecasting.continuous import ContinuousReferee
from verify.kernel.verdict import Verdict


def referee_for(spec, **terms):
    return ContinuousReferee(ForecastingSpec.load(spec).statement(**terms))


def offer(referee, bet, p):
    referee.announce(bet, Facts())
    return referee.offer((to_grid(1 - mpq(p)), to_grid(mpq(p))))


def test_a_forecast_is_tested_at_the_outcome_it_calls_impossible():
    referee = referee_for(game("y - p"))
    assert not offer(referee, 1, 0)
    assert offer(referee, 1, 1)


def test_slack_follows_its_schedule_and_carries_over():
    referee = referee_for(game("y - p", epsilon="0.6"))
    assert not offer(referee, 1, "0.699999999999999999")
    assert offer(referee, 1, "0.9")
    referee.settle(1, 1)
    assert not offer(referee, 2, "0.699999999999999999")
    assert offer(referee, 2, "0.7")
    referee.settle(2, 1)
    assert referee.close().claims["max_capital"] == "7/5"


def test_no_gain_is_too_small_for_epsilon_zero():
    assert not offer(referee_for(game("1e-400 * (y - p)", epsilon=0)), 1, "1/2")


def test_open_bets_share_the_weight_and_the_state():
    referee = referee_for(game("m * (y - p)", epsilon=1, state={"m": 1}, update={"m": "m + 1"}), max_open=2)
    assert offer(referee, "a", "1/2") and offer(referee, "b", "3/4")
    with pytest.raises(BadInput, match="max_open"):
        offer(referee, "c", 1)
    referee.settle("b", 1)
    referee.settle("a", 1)
    assert referee.close().claims["capital"] == "11/8"
    assert referee.sceptic.state == (3,)


def test_a_tie_mixes_the_two_gains():
    referee = referee_for(game("p*(1-p) - (y-p)**2"))
    assert offer(referee, 1, "1/2")
    referee.settle(1, mpq(1, 2))
    assert referee.close().claims["capital"] == "1"


def test_a_move_made_before_an_outcome_cannot_be_played_after_it():
    referee = referee_for(game("0"), max_open=2)
    offer(referee, 1, 0)
    referee.announce(2, Facts())
    referee.settle(1, 0)
    with pytest.raises(BadInput, match="announced"):
        referee.offer((to_grid(mpq(1)), 0))


@pytest.mark.parametrize("move", ["y - p", "1/(p - 2)", "1"])
def test_a_point_outside_the_simplex_proves_nothing(move):
    referee = referee_for(game(move))
    with pytest.raises(BadInput, match="distribution"):
        offer(referee, 1, 2)
    assert referee.foul is None


def test_an_illegal_move_ends_the_game():
    referee = referee_for(game("y - 1/2"))
    with pytest.raises(Foul):
        offer(referee, 1, "3/4")
    assert referee.close().claims["foul"] == {
        "kind": "illegal",
        "mean_gain": "1/4",
        "id": 1,
        "p": ["1/4", "3/4"],
    }
    with pytest.raises(BadInput, match="ended"):
        offer(referee, 2, 0)


def test_only_the_kernel_makes_verdicts():
    with pytest.raises(TypeError):
        Verdict(object(), {}, {"verdict": "certified"})


def test_a_huge_algebraic_forecast_is_refused_before_it_is_played(tmp_path):
    spec = game("(1/2 - p**2) * (y - p)", epsilon="0")
    records = read_records(verify.certify(spec, rounds=1, out=tmp_path, report=False).certificate)
    records[1]["p"] = ["0", "9" * 5_000]
    assert "not a probability distribution" in verify.check(write_records(tmp_path / "forged.jsonl", records)).summary
