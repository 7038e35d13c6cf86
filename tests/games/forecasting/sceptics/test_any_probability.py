"""No shipped Sceptic fouls, and the standard solver never gives up, however near 0 or 1 a probability is."""

import random
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import game

import verify

SEEDED = settings(max_examples=12)
SHIPPED = {
    "standard": {},
    "portfolio": {},
    "pool": {},
    "contrarian": {"stake": "1"},
    "k29": {"cells": 2},
    "k29*": {"degree": 2},
    "kernel": {"widths": [2]},
}
ONE_AT_A_TIME = ("portfolio", "pool")


@st.composite
def rounds(draw, sizes):
    """Forecasts with outcomes that take no notice of them, so that the all but impossible happens too."""
    size, chance = draw(sizes), random.Random(draw(st.integers(0, 2**32)))
    exponents = draw(st.lists(st.sampled_from([0, 1, 9, 13, 17, 19, 25, 45, 150, 300]), min_size=1, max_size=4))
    rows = []
    for _ in range(draw(st.integers(8, 24))):
        p = [Fraction(chance.randint(1, 8), 100 * 10 ** max(0, chance.choice(exponents) - 2)) for _ in range(size - 1)]
        p.insert(likeliest := chance.randrange(size), 1 - sum(p))
        y = chance.choice([likeliest, likeliest, chance.randrange(size)])
        rows.append((p, Fraction(1, 3) if size == 2 and chance.random() < 0.2 else y))
    return rows


def outcomes_of(rows):
    return list(range(len(rows[0][0])))


def forecast(p):
    return p[1] if len(p) == 2 else p


def table_of(rows, batch):
    """The table, and the options that read it."""
    size = len(rows[0][0])
    columns = {f"p{w}": [str(p[w]) for p, _ in rows] for w in ([1] if size == 2 else range(size))}
    options = {"forecast": ",".join(columns), "outcome": "y", "time": "t", "group": "g"}
    columns |= {"y": [str(y) for _, y in rows], "t": [i // batch for i in range(len(rows))]}
    options |= {"outcomes": outcomes_of(rows)} if size > 2 else {}
    return columns | {"g": ["abc"[i % 3] for i in range(len(rows))]}, options


def spec_of(name, rows):
    if name == "decision":
        loss = [[w % 2 for w in outcomes_of(rows)], [1 - w % 2 for w in outcomes_of(rows)]]
        return {"kind": "decision", "outcomes": len(loss[0]), "actions": ["stay", "go"], "loss": loss, "widths": []}
    return game(use=name, outcomes=len(rows[0][0]), **SHIPPED[name])


def sizes_for(name):
    return st.just(2) if name == "pool" else st.sampled_from([2, 2, 3, 12] if name == "standard" else [2, 3])


@pytest.mark.parametrize("name", [*SHIPPED, "decision"])
@SEEDED
@given(data=st.data())
def test_an_audit_has_no_foul(name, data):
    rows = data.draw(rounds(sizes_for(name)))
    lag, batch = (1, 1) if name in ONE_AT_A_TIME else data.draw(st.tuples(st.integers(1, 4), st.integers(1, 3)))
    table, options = table_of(rows, batch)
    result = verify.audit(spec_of(name, rows), table, lag=lag, **options)
    assert result.verdict != "refuted", result.summary
    assert [figures["rows"] for figures in result.forecasters.values()] == [len(rows)]


@pytest.mark.parametrize("name", [*(name for name in SHIPPED if name not in ONE_AT_A_TIME), "decision"])
@SEEDED
@given(data=st.data())
def test_a_monitor_goes_on(name, data):
    rows, chance = data.draw(rounds(sizes_for(name))), random.Random(data.draw(st.integers(0, 99)))
    monitor, waiting = verify.Monitor(spec_of(name, rows)), []
    for i, (p, y) in enumerate(rows):
        waiting.append((monitor.forecast(forecast(p), groups={"g": "abc"[i % 3]}), y))
        while waiting and (chance.random() < 0.6 or i == len(rows) - 1):
            bet, y = waiting.pop(chance.randrange(len(waiting)))
            monitor.observe(y, id=bet)
    assert monitor.result().verdict != "refuted"
    assert monitor.result().rows == len(rows)


@SEEDED
@given(
    rounds(st.integers(2, 12)),
    st.sampled_from(["0", "1e-40", "1e-9"]),
    st.integers(1, 4),
    st.sampled_from(["standard", "portfolio"]),
)
def test_the_standard_solver_finds_every_forecast(rows, epsilon, batch, use):
    table, options = table_of(rows, batch)
    result = verify.certify({"kind": "continuous", "sceptic": {"use": use}}, table, epsilon=epsilon, **options)
    assert (result.verdict, result.rows) == ("certified", len(rows)), result.summary


@pytest.mark.parametrize("name", ["pool", "k29", "k29*", "kernel", "decision"])
@SEEDED
@given(data=st.data())
def test_the_other_continuous_sceptics_are_defended_too(name, data):
    rows = data.draw(rounds(sizes_for(name)))
    table, options = table_of(rows, data.draw(st.integers(1, 3)))
    result = verify.certify(spec_of(name, rows), table, **options)
    assert (result.verdict, result.rows) == ("certified", len(rows)), result.summary


@pytest.mark.parametrize("epsilon", ["0", "1e-9"])
@SEEDED
@given(rounds(st.integers(3, 12)))
def test_a_forecaster_needs_no_luck_with_newtons_method(epsilon, rows):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("verify.games.forecasting.solvers.many_portfolio._CELL_CHANGES", 0)
        forecaster = verify.Forecaster(outcomes=outcomes_of(rows), epsilon=epsilon, max_open=2)
        for i, (p, _) in enumerate(rows):
            forecaster.forecast(p, id=i)
            if i:
                forecaster.observe(rows[i - 1][1], id=i - 1)
    assert (forecaster.result().verdict, forecaster.result().rows) == ("certified", len(rows) - 1)


def test_a_tiny_probability_is_scored_like_any_other():
    table = {"p": ["1e-25", "1e-25", 0.5, 0.5, 0.5, 0.5], "y": [0, 0, 1, 0, 1, 0]}
    result = verify.audit(table, forecast="p", outcome="y")
    assert (result.verdict, result.forecasters["p"]["rows"]) == ("no-evidence", 6)
    assert float(Fraction(result.forecasters["p"]["brier"])) == pytest.approx(1 / 6)


def test_one_miss_at_a_tiny_probability_is_evidence_that_lasts():
    monitor = verify.Monitor()
    for p, y in [(1e-300, 1), (1e-25, 0), (1e-25, 0), (0.5, 1), (0.5, 0)]:
        monitor.observe(p, y)
        assert monitor.has_evidence
