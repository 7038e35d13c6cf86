"""The obligations of Sceptics on a range and on any number of outcomes, against forged specs and witnesses."""

import pytest
from gmpy2 import mpq

from verify.kernel.betting.game import read_game
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.forecasting.sceptics import read_sceptic
from verify.kernel.formulas.terms import FALSE
from verify.kernel.theorems.replay import SpecProofs

UNIT = {"range": ["0", "1"]}
EACH = "for w in range(M)"
SEMICONTINUOUS = "lower semicontinuous"


def statement(outcomes, move, **sceptic):
    play = {"epsilon": "1/1000", "max_open": 1, "given": [], "groups": [], "as_given": False}
    return {"kind": "continuous", "outcomes": outcomes, **play, "sceptic": {"move": move, **sceptic}}


def verdict_with(body, name, **evidence):
    proofs = SpecProofs(body, None)
    proofs.read({"obligation": name, **evidence})
    return next(entry["verdict"] for entry in proofs.claims()["obligations"] if entry["name"] == name)


def opening(then, **more):
    return {"parameters": {}, "rounds": [], "then": then, **more}


def law(lower, p, upper, **more):
    return {"y[lower]": lower, "p": p, "y[upper]": upper, "y": "0", **more}


@pytest.mark.parametrize("values", [("1/4", "1/2", "3/4"), ("1/2", "1/2", "1"), ("0", "1/2", "1/2")])
def test_a_law_inside_the_range_refutes_a_bet_on_the_middle(values):
    assert verdict_with(statement(UNIT, "y * (1 - y)"), "legal", witness=opening(law(*values))) == "refuted"


@pytest.mark.parametrize(
    ("move", "then"),
    [
        ("y * (1 - y)", law("0", "1/2", "1")),  # its mean gain is 0
        ("y * (y - 1)", law("-1", "1/2", "1")),  # a value is below the range
        ("y * (y - 1)", law("0", "1/2", "2")),
        ("y * (y - 1)", law("1/2", "1/4", "1")),  # the mean is not between the values
        ("y * (y - 1)", law("3/4", "1/2", "1/4")),  # the values are swapped
        ("p - 1", law("0", "2", "3")),
        ("1 / y - 1000", law("0", "1/2", "1")),
        ("capital - 1", law("0", "1/2", "1", capital="5")),  # the play decides the state
        ("n - 1", law("0", "1/2", "1", n="5")),
        ("y * (1 - y)", {"p": "1/2", "y": "1/2"}),
    ],
)
def test_a_forged_law_is_refused(move, then):
    with pytest.raises(BadInput):
        verdict_with(statement(UNIT, move), "legal", witness=opening(then))


@pytest.mark.parametrize("choice", [{"p": "1/2", "y": "2"}, {"p": "-1", "y": "1"}])
def test_a_round_outside_the_range_is_refused(choice):
    body = statement(UNIT, "y - p", invariant=["capital <= n"])
    with pytest.raises(FalseRecord, match="cannot be played"):
        verdict_with(body, "invariant: capital <= n", witness=opening({}) | {"rounds": [[choice, 0]]})


def test_a_guarantee_on_a_range_is_not_refuted_by_a_play_that_sceptic_wins():
    body = statement(UNIT, "y - p", guarantee=["capital <= 3/2"])
    witness = opening({}) | {"rounds": [[{"p": "0", "y": "1"}, 0]]}
    with pytest.raises(FalseRecord, match="cannot be played"):
        verdict_with(body, "guarantee: capital <= 3/2", witness=witness)


AGAINST_THE_FAVOURITE = statement("any", f"1/2 - sum(y[w] * p[w] {EACH})")  # legal for two outcomes only


def uniform(count):
    return {f"p[{w}]": str(mpq(1, count)) for w in range(count)}


def test_a_witness_picks_the_number_of_outcomes():
    assert verdict_with(AGAINST_THE_FAVOURITE, "legal", witness=opening(uniform(3), sizes={"M": 3})) == "refuted"


@pytest.mark.parametrize(
    ("body", "witness"),
    [
        (AGAINST_THE_FAVOURITE, opening(uniform(2), sizes={"M": 2})),
        (AGAINST_THE_FAVOURITE, opening(uniform(3), sizes={"M": 2})),
        (AGAINST_THE_FAVOURITE, opening(uniform(3), sizes={"M": 4})),
        (AGAINST_THE_FAVOURITE, opening(uniform(3))),
        (AGAINST_THE_FAVOURITE, opening(uniform(3), sizes={"M": "any"})),
        (statement("any", "2 - M"), opening(uniform(1), sizes={"M": 1})),
        (statement("any", "2 - M"), opening(uniform(2) | {"M": "1"}, sizes={"M": 2})),
    ],
)
def test_a_forged_number_of_outcomes_is_refused(body, witness):
    with pytest.raises(BadInput):
        verdict_with(body, "legal", witness=witness)


@pytest.mark.parametrize(
    "stake",
    [
        f"sum(1 if p[w] < 1/2 else 0 {EACH})",
        f"sum(floor(4 * p[w]) {EACH})",
        f"max(cut(p[w]) {EACH})",
        f"(1 if all(p[w] > 0 {EACH}) else 0)",
        f"(1 if sum(p[w]**2 {EACH}) > 1/2 else 0)",
        f"sum(p[w] > 1/2 {EACH})",
        f"sum(1 for v in range(M) {EACH} if v < w) * sum(max(0, 1 if p[w] < 1/2 else 0) {EACH})",
    ],
)
def test_a_sum_hides_no_jump_in_the_forecast(stake):
    with pytest.raises(FalseRecord, match="leaves a goal open"):
        verdict_with(statement("any", f"{stake} * (y[0] - p[0])"), SEMICONTINUOUS, assuming=[], steps=[])


def test_a_move_with_no_step_in_the_forecast_is_continuous_at_any_size():
    body = statement("any", f"sum(abs(p[w] - 1/2) * floor(n / 2) * (y[w] - p[w]) {EACH})")
    assert SpecProofs(body, None).obligations[SEMICONTINUOUS].failure is FALSE


def test_a_drop_is_measured_through_exp():
    body = statement(["0", "1"], "(exp(p) if p <= 1/2 else exp(p) / 2) * (y - p)")
    witness = opening(uniform(2), toward={"p[0]": "0", "p[1]": "1"})
    assert verdict_with(body, SEMICONTINUOUS, witness=witness | {"drop": "0.41"}) == "refuted"
    with pytest.raises(FalseRecord, match="no gain drops"):  # it is exp(1/2) / 4, or 0.412
        verdict_with(body, SEMICONTINUOUS, witness=witness | {"drop": "0.42"})


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (statement("any", "0", invariant=["sum(y) == 1"]), "this reads y"),
        (statement("any", "0", guarantee=[f"all(p[w] >= 0 {EACH})"]), "this reads p"),
        (statement("any", "0", inputs={"q[M]": [0, 1]}, invariant=["max(q) <= 1"]), "this reads q"),
        (statement("any", "0", state={"S": f"[y[w] {EACH}]"}), "this reads y"),
        (statement("any", "0", let={"a": "sum(y)"}, invariant=["a == 1"]), "this reads y"),
        (statement("any", "0", sizes={"M": 3}), "M is the number of outcomes"),
        (statement("any", "0", state={"M": 1}), "M"),
        (statement("any", "y - p"), "found a list"),
        (statement(UNIT, "0", invariant=["y >= 0"]), "this reads y"),
        (statement(UNIT, "0", state={"y[lower]": 0}), "lower"),
        (statement(UNIT, "0", inputs={"y[2]": [0, 1]}), "y"),
        (statement({"range": ["1", "1"]}, "0"), "ends are equal"),
        (statement({"range": ["1", "0"]}, "0"), "empty"),
    ],
)
def test_a_spec_that_would_mislead_is_refused(body, message):
    with pytest.raises(BadInput, match=message):
        SpecProofs(body, None)


@pytest.mark.parametrize(
    "body",
    [
        statement("any", "0"),
        statement(UNIT, "0"),
        statement(["0", "1"], "0", sizes={"N": "any"}),
        statement(["0", "1"], "0", sizes={"N": [1, 2]}),
    ],
)
def test_the_referee_plays_only_named_outcomes_at_one_size(body):
    with pytest.raises(BadInput, match=r"outcomes|sizes"):
        read_sceptic(read_game(body))
