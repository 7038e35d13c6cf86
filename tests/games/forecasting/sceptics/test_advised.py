"""The standard Sceptic: its bounds hold whatever the advice, and its solver always finds a forecast."""

import io
import json
import math
import random

import pytest
from gmpy2 import mpq
from second_checker import naive

import verify
from verify.games.forecasting.play import new_play
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.betting.protocol import Facts
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import GRID, to_grid
from verify.runs.recording import closing_line


class Game:
    def __init__(self, size=2, given=("a",), groups=(), max_open=None, epsilon=None, kind="continuous"):
        spec, self.lines = ForecastingSpec.load({"kind": kind}, epsilon), []
        statement = spec.statement(list(map(str, range(size))), given, groups, max_open, advised=True)
        self.play = new_play(statement, self.lines.append)

    def forecast(self, bet, advice, *given, groups=()):
        return self.play.forecast(bet, Facts((), given, groups, advice))

    def certificate(self):
        verdict = self.play.verdict()
        return ("".join(self.lines) + closing_line(verdict.claims)).encode()


def claims_of(data):
    return Certificate(io.BytesIO(data)).check().claims


def second(probability):
    scaled = to_grid(mpq(probability))
    return GRID - scaled, scaled


def wild_weights(chance, size):
    return [mpq(chance.randint(1, 999), 10 ** chance.choice([0, 0, 1, 6, 17, 40, 300])) for _ in range(size)]


def wild_given(chance, size):
    weights = wild_weights(chance, size)
    weights[chance.randrange(size)] *= chance.randrange(2)
    total = sum(weights)
    return tuple(to_grid(weight / total) for weight in weights)


def wild_advice(chance, size):
    counts = [int(q) + 1 for q in wild_given(chance, size)]
    counts[counts.index(max(counts))] += GRID - sum(counts)
    return tuple(counts)


@pytest.mark.parametrize("epsilon", ["1e-9", "1e-300", "3"])
@pytest.mark.parametrize(
    ("size", "rounds", "kind", "max_open"),
    [
        (2, 150, "continuous", None),
        (2, 40, "randomized", 4),
        (3, 70, "continuous", 4),
        (10, 25, "continuous", None),
        (100, 4, "continuous", None),
    ],
)
def test_any_advice_and_any_probability_get_a_forecast(size, rounds, kind, max_open, epsilon):
    chance, waiting = random.Random(f"{size} {epsilon}"), {}
    game = Game(size, ["a", "b"], ["g"], max_open, epsilon, kind)
    for bet in range(rounds):
        given = [wild_given(chance, size) if chance.random() < 0.8 else None for _ in range(2)]
        waiting[bet] = game.forecast(bet, wild_advice(chance, size), *given, groups=(chance.choice(["u", "v", None]),))
        while len(waiting) > chance.randrange(4):
            p = waiting.pop(settled := chance.choice(list(waiting)))
            outcomes = [p.index(min(p)), chance.randrange(size), None, mpq(1, 3) if size == 2 else 0]
            game.play.observe(settled, chance.choice(outcomes))
    claims = claims_of(data := game.certificate())
    assert claims["verdict"] == "certified"
    assert mpq(claims["max_capital"]) <= 1 + mpq(epsilon)
    assert naive.objection(data) is None


@pytest.mark.parametrize("delay", [0, 7])
def test_the_worst_advice_costs_no_more_than_the_bounds(delay):
    game, chance, played = Game(), random.Random(1), []
    for bet in range(400 + delay):
        if bet < 400:
            y = int(chance.random() < 0.8)
            p = game.forecast(bet, (GRID - 1, 1) if y else (1, GRID - 1), second("4/5"))
            played.append((p[y] / GRID, y))
        if bet >= delay:
            game.play.observe(bet - delay, played[bet - delay][1])
    claims = claims_of(data := game.certificate())
    assert naive.objection(data) is None
    [logs], [briers] = claims["log_given"], claims["given"]
    ours, theirs = -sum(math.log(q) for q, _ in played), -sum(math.log(0.8 if y else 0.2) for _, y in played)
    assert claims["most_open"] == delay + 1
    assert float(mpq(logs["log_loss"])) == pytest.approx(ours / 400)
    assert float(mpq(logs["log_loss_given"])) == pytest.approx(theirs / 400)
    assert float(mpq(logs["log_regret_bound"])) == pytest.approx((delay + 1) * math.log(32))
    assert 0 < ours - theirs <= mpq(logs["log_regret_bound"])
    assert 400 * (mpq(briers["brier"]) - mpq(briers["brier_given"])) <= mpq(briers["regret_bound"])


def test_a_slot_that_is_added_late_starts_with_the_opening_shares():
    game = Game()
    opening = game.forecast(0, second("1/10"), second("9/10"))
    for bet in range(20):
        game.play.observe(bet, 1)
        learned = game.forecast(bet + 1, second("1/10"), second("9/10"))
    assert learned[1] / GRID > 0.89
    assert game.forecast("another", second("1/10"), second("9/10"))[1] == pytest.approx(opening[1], rel=0.01)


def test_with_late_labels_the_forecast_is_nearly_the_advice():
    game = Game()
    assert all(abs(game.forecast(bet, second("1/20"), second("1/2"))[1] / GRID - 0.05) < 0.02 for bet in range(1_000))


def test_advice_that_has_long_lost_still_keeps_a_forecast_off_zero():
    game = Game()
    for bet in range(300):
        p = game.forecast(bet, second("1/2"), second(0))
        game.play.observe(bet, 0)
    assert 1e-6 < p[1] / GRID < 1e-4


@pytest.mark.parametrize(
    ("line", "change", "cause"),
    [
        (1, {"advice": "0.6"}, "not defensive"),
        (1, {"p": "0"}, "above 0"),
        (1, {"advice": "0"}, "the advice is not"),
        (1, {"advice": "1/3"}, "the advice is not"),
        (1, {"advice": None}, "expected a number"),
        (1, {"features": [1.5]}, "a round has the keys"),
        (0, {"version": 1}, "not part of format 1"),
        (0, {"advice": "1"}, "more than the capital"),
        (0, {"likelihood": []}, "at least 1"),
        (-1, {"most_open": 2}, "most_open is claimed"),
        (-1, {"log_loss": "1/10"}, "log_loss is claimed"),
    ],
)
def test_forged_records_are_refused(line, change, cause):
    game = Game()
    game.forecast(0, second("1/4"), second("1/3"))
    game.play.observe(0, 1)
    records = [json.loads(text) for text in game.certificate().splitlines()]
    target = records[line].get("claims", records[line])
    if line == 0 and "version" not in change:
        target = target["statement"]["sceptic"]["advised"]
    target.update(change)
    forged = "\n".join(map(json.dumps, records)).encode()
    with pytest.raises(BadInput, match=cause):
        claims_of(forged)
    assert naive.objection(forged)


def drawn_table(rows=400):
    chance = random.Random(2)
    table = {"p": [round(chance.uniform(0.1, 0.9), 3) for _ in range(rows)], "t": [row // 7 for row in range(rows)]}
    table["x"] = [None if row % 50 == 9 else round(chance.gauss(0, 1), 2) for row in range(rows)]
    table["c"] = [chance.choice("uv") for _ in range(rows)]
    table["e"] = [row // 40 * 10 + chance.randrange(10) for row in range(rows)]
    return table | {"y": [None if row % 31 == 5 else int(chance.random() < p * p) for row, p in enumerate(table["p"])]}


@pytest.mark.parametrize("options", [{"time": "none"}, {"time": "t"}, {"time": "t", "event": "e"}])
def test_no_forecast_depends_on_an_outcome_that_is_still_open(options):
    def forecasts(table):
        named = {"forecast": "p", "outcome": "y", "feature": ["x", "c"], "dependence": "named"}
        return verify.certify(None, table, **named, **options).forecasts

    table = drawn_table()
    first = forecasts(table)
    for cut in (60, 131, 255):
        is_open = [row >= cut for row in range(400)]
        for column in set(options.values()) - {"none"}:
            later = {value for value, hidden in zip(table[column], is_open, strict=True) if hidden and column == "e"}
            is_open = [a or b in later or b == table[column][cut] for a, b in zip(is_open, table[column], strict=True)]
        flipped = [1 - y if hidden and y is not None else y for y, hidden in zip(table["y"], is_open, strict=True)]
        changed = forecasts(table | {"y": flipped})
        assert changed[: cut + 1] == first[: cut + 1]
        assert changed[-1] != first[-1]


def test_check_matches_features_with_the_table(tmp_path):
    table = drawn_table(60)
    made = verify.certify(None, table, forecast="p", outcome="y", feature=["x", "c"], time="t", out=tmp_path)
    checked = verify.check(tmp_path / "certificate.jsonl", table=table, spec={"kind": "continuous"})
    assert (checked.verdict, checked.log_loss, checked.max_open) == ("valid", made.log_loss, 7)
    assert checked.log_regret_bound == pytest.approx(7 * math.log(32))
    assert verify.check(tmp_path / "certificate.jsonl", table=table | {"x": [1.0] * 60}).verdict == "invalid"


@pytest.mark.parametrize("use", ["standard", "portfolio"])
def test_a_given_zero_that_happens_has_an_infinite_log_loss(use):
    spec = {"kind": "continuous", "sceptic": {"use": use}}
    result = verify.certify(spec, {"p": [0.5, 0], "y": [0, 1]}, forecast="p", outcome="y")
    assert result.log_loss_given == {"p": "inf"}
    assert result.log_loss == pytest.approx(-math.log(result.forecasts[0][0] * result.forecasts[1][1]) / 2)
    assert (result.log_regret_bound is None) == (use == "portfolio")


def test_only_the_standard_sceptic_takes_more_than_twelve_outcomes():
    assert verify.certify({"kind": "continuous", "outcomes": 100}, rounds=3).verdict == "certified"
    for spec in ({"outcomes": 101}, {"outcomes": 13, "epsilon": 0}, {"outcomes": 13, "sceptic": {"move": "0"}}):
        with pytest.raises(BadInput, match="past the limit"):
            verify.certify({"kind": "continuous"} | spec, rounds=3)
