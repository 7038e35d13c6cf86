"""The referees of the continuous and randomized games refuse each play that breaks one rule."""

import gmpy2
import pytest
from gmpy2 import mpq

from verify.kernel.betting.protocol import Facts, Foul
from verify.kernel.betting.scores import Scores
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.exact.numbers import GRID
from verify.kernel.forecasting.continuous import ContinuousReferee
from verify.kernel.forecasting.randomized import RandomizedReferee
from verify.kernel.forecasting.replay import RoundReplay

UNIT = mpq(1, 10**30)
HALF = (GRID // 2, GRID // 2)
THREE = {"outcomes": ["a", "b", "c"]}
RANDOM = {"kind": "randomized", "epsilon": "1", "diameter": None, "schedule": "harmonic"}
GIVEN = {"given": ["g"]}
INPUT = {"sceptic": {"move": "0", "inputs": {"x": [0, 1]}}}
SQRT_HALF = {"minpoly": ["-1", "0", "2"], "interval": ["0", "1"]}
JUMP = "(1 if p < 1/2 else -1) * (y - p)"


def game(move="0", **keys):
    plain = {"kind": "continuous", "outcomes": ["0", "1"], "epsilon": "0", "max_open": 1, "given": [], "groups": []}
    return plain | {"as_given": False, "sceptic": {"move": move}} | keys


def formulas(**keys):
    return game(sceptic={"move": "0", **keys})


def accounts(*shares, family="follow", **keys):
    return game(sceptic={"accounts": [{"family": family, "given": 0, "share": x} for x in shares]}, **GIVEN, **keys)


def row(p="1/2", y=1, **keys):
    return {"id": 1, "p": p, "y": y} | keys


def opening(p="1/2", **keys):
    return {"id": 1, "p": p} | keys


def play(statement, *records):
    replay = RoundReplay(statement)
    for record in records:
        replay.read(dict(record))
    return replay.close().claims


# fmt: off
REFUSED = [
    *(("cannot be played", game(kind=kind)) for kind in ("audit", "other")),
    ("negative", game(epsilon="-1/2")),
    ("above 0", game(**RANDOM | {"epsilon": "0"})),
    ("exactly one given", game(as_given=True)),
    ("exactly one given", game(as_given=True, given=["a", "b"])),
    ("more than the capital", accounts("3/4", "1/2")),
    ("at least", accounts("1", "-1/2")),
    ("no such state", formulas(inputs={"x": [0, 1]}, update={"x": "1"})),
    ("expected a formula", formulas(state={"s": 0}, update={"s": None})),
    ("update gives", formulas(state={"s": [0, 0]}, update={"s": "[1]"})),
    ("update gives", formulas(state={"s": [0]}, update={"s": "[1, 1]"})),
    ("only parameters", formulas(state={"s": "n"})),
    ("only state", formulas(invariant="p > 0")),
    *(("undefined", formulas(state={"s": value})) for value in ("1/0", "1/0 + 1")),
    ("not a distribution|not a probability", game(), row("3/2")),
    ("not a probability", game(**THREE), row(["0", "0", "1/2"])),
    ("not a probability", game(**THREE), row(["0", "1", "1/2"])),
    ("not a probability", game("1/0"), opening("-1e-18")),
    ("not a probability", game("1/0", **THREE), opening(["0", "0", "1/2"])),
    ("not a probability", game("1/0", **THREE), opening(["0", "1", "1/2"])),
    ("given forecast is not", game(**GIVEN), row(given=["-1e-18"])),
    ("given forecast is not", game(**GIVEN, **THREE), row(["0", "0", "1"], given=[["0", "0", "1/2"]])),
    ("given forecast is not", game(**GIVEN, **THREE), row(["0", "0", "1"], given=[["0", "1", "1/2"]])),
    ("not the given one", game(as_given=True, **GIVEN), row(given=["1/3"])),
    ("not the given one", game(as_given=True, **GIVEN), row(given=["2/3"])),
    ("not the given one", game(as_given=True, **GIVEN, **RANDOM), row(given=["2/3"])),
    ("not defensive", game("(y - p) / 10**40"), row()),
    ("not defensive", game("(y - p) * (1 + 1e-40)", epsilon="1"), row()),
    ("not defensive", game("y - p", epsilon="1"), row(), row()),
    ("not defensive", game("(y - p) * (1 + 1e-40)", **RANDOM), row()),
    ("not defensive", game("(y - p) / 10**40 if n > 1 else 0", epsilon="0"), row(), row()),
    ("not defensive", game("(y - p) * (0 if n == 1 else 0.6)", **RANDOM | {"schedule": "halving"}), row(), row()),
    ("still waiting", game(max_open=2), opening(), opening()),
    ("max_open", game(), opening(), opening(id=2)),
    ("no forecast", game(), row(), {"id": 1, "y": 1}),
    ("already ended", game("1"), opening(), opening(id=2)),
    ("already ended", game("n - 1", max_open=2), opening(), opening(id=2), {"id": 1, "y": 1}),
    *(("not one of", game(), row(y=y)) for y in (-1, 2, "0", "1", "3/2", "-1/2")),
    ("not one of", game(**THREE), row(["0", "0", "1"], "1/2")),
    ("outside its range", game(**INPUT), row(inputs=["-1e-18"])),
    ("outside its range", game(**INPUT), row(inputs=["1.000000000000000001"])),
    ("has the keys", game(), row(extra=1)),
    ("an id is", game(), row(id=True)),
    ("in quotes", game(), row(0.5)),
    ("has a mixture", game(), row(mixture=[["1", "1/2"]])),
    ("has a mixture", game(**RANDOM), opening(), {"id": 1, "y": 1, "mixture": [["1", "1/2"]]}),
    ("may be algebraic", game(**RANDOM), row(root=SQRT_HALF)),
    ("may be algebraic", accounts("1"), row(root=SQRT_HALF, given=["1/2"])),
    ("may be algebraic", game(), opening(), {"id": 1, "y": 1, "root": SQRT_HALF}),
    *(
        ("not a distribution", game(**RANDOM), row(mixture=[[a, "1/2"], [b, "1/3"]]))
        for a, b in [("3/2", "-1/2"), ("1/2", "1/4"), ("1", "1/4")]
    ),
    ("diameter", game(**RANDOM | {"diameter": "0.14"}), row(mixture=[["1/2", "0.5"], ["1/2", "0.6"]])),
    ("diameter", game(**RANDOM | {"diameter": "0.14"}, **THREE), row(["1", "0", "0"], mixture=[["1/3", ["1", "0", "0"]], ["1/3", ["1", "0", "0"]], ["1/3", ["0", "1", "0"]]])),  # noqa: E501
    *(("above 0", game(**RANDOM | {"diameter": width}), row()) for width in ("0", "-1", "1 + 1/(n - 1)")),
    ("the draw", game(**RANDOM), row(mixture=[["1", "1/3"]])),
    ("the draw", game(**RANDOM), row(mixture=[["1", "1/3"], ["0", "1/2"]])),
]
# fmt: on


def test_a_play_that_breaks_one_rule_is_refused():
    for cause, statement, *records in REFUSED:
        with pytest.raises(BadInput, match=cause):
            play(statement, *records)


def test_a_foul_refutes():
    for kind, statement, *records in [
        ("illegal", game("1e-40", epsilon="1"), opening()),
        ("undefined", game("0 / (2*p - 1)"), opening()),
        ("undefined", formulas(state={"s": 0}, update={"s": "1/s"}), row()),
        ("invariant", formulas(invariant=["n > 0", "n < 2"]), row()),
        ("invariant", formulas(invariant="n < 1")),
        ("gain", game("y - p", as_given=True, **GIVEN), opening(given=["1/2"])),
    ]:
        claims = play(statement, *records)
        assert (claims["verdict"], claims["foul"]["kind"]) == ("refuted", kind)


def test_money_is_rounded_against_the_forecaster():
    for keys in ({"epsilon": "1"}, RANDOM):
        claims = play(game("(y - p) * 2/3", **keys), row())
        assert mpq(4, 3) < mpq(claims["capital"]) < mpq(4, 3) + UNIT
        assert mpq(1, 3) < mpq(claims["slack_used"]) < mpq(1, 3) + UNIT
    mixed = play(game(JUMP, **RANDOM), row(mixture=[["1/7", "1/2"], ["6/7", "0.4"]]))
    assert mpq(31, 70) < mpq(mixed["slack_used"]) < mpq(31, 70) + UNIT


def test_a_sure_loss_earns_no_slack():
    assert play(game("-1"), row())["slack_used"] == play(game("-1", **RANDOM), row())["slack_used"] == "0"


def test_the_referee_cannot_be_driven_out_of_turn():
    with pytest.raises(BadInput, match="announced"):
        ContinuousReferee(game()).offer(HALF)
    referee = ContinuousReferee(game("1"))
    referee.announce(1, Facts())
    with pytest.raises(Foul):
        referee.offer(HALF)


def test_a_draw_comes_from_a_support_of_the_right_size():
    for drawn, chances in [(0, []), (0, ["1/3"] * 3), (-1, ["1"]), (1, ["1"]), (0, ["0", "1"])]:
        referee = RandomizedReferee(game(**RANDOM), lambda *_, drawn=drawn: drawn)
        referee.announce(1, Facts())
        with pytest.raises(BadInput, match=r"the draw|a mixture has"):
            referee.offer_mixture([(mpq(chance), HALF) for chance in chances])


def test_the_bound_on_the_capital_is_tested_apart_from_the_rules():
    replay = RoundReplay(game(**RANDOM))
    replay.read(opening())
    replay.referee._now.capital = 2 * replay.referee.units + 1
    with pytest.raises(BadInput, match="K is above"):
        replay.read({"id": 1, "y": 1})


def test_the_reserve_leaves_a_working_capital_of_at_most_two():
    claims = play(game("11 * " + JUMP, **RANDOM), row("0.49", mixture=[["1/2", "0.49"], ["1/2", "0.5"]]))
    assert claims["reserve"] == 2
    assert 1 < mpq(claims["working_capital"]) <= 2
    assert not claims["side_capital_nonnegative"]


def test_scores_are_rounded_against_us_and_held_to_their_bound():
    third, scores = (mpq(2 * GRID, 3), mpq(GRID, 3)), Scores(1)
    scores.add(third, (third,), 0)
    [rival] = scores.claims([None])["given"]
    assert mpq(rival["brier_given"]) < mpq(1, 9) < mpq(rival["brier"])
    with pytest.raises(BadInput, match="above its bound"):
        scores.claims([mpq(0)])


def test_the_regret_bound_is_not_below_the_theorems():
    bound = mpq(play(accounts("1/3"))["given"][0]["regret_bound"])
    assert bound == 2 * mpq(109861228 + 2, 10**8) > 2 * gmpy2.log(3)


@pytest.mark.parametrize(
    ("kind", "statement", "records"),
    [
        (FalseRecord, game("y - p"), [row()]),
        (FalseRecord, game(), [row("3/2")]),
        (FalseRecord, game(), [opening(), opening(id=2)]),
        (FalseRecord, game(), [{"id": 1, "y": 1}]),
        (FalseRecord, game(as_given=True, **GIVEN), [row(given=["1/3"])]),
        (FalseRecord, game(**INPUT), [row(inputs=["2"])]),
        (FalseRecord, game(**RANDOM), [row(mixture=[["1", "1/3"]])]),
        (BadInput, game(), [row("half")]),
        (BadInput, game(), [row(extra=1)]),
        (BadInput, game(), [row(y=2)]),
        (BadInput, game(), [row("0." + "3" * 30_000)]),
        (BadInput, game(), [row(mixture=[["1", "1/2"]])]),
    ],
)
def test_a_false_record_is_told_from_a_malformed_one(kind, statement, records):
    with pytest.raises(BadInput) as raised:
        play(statement, *records)
    assert raised.type is kind
