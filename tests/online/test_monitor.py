import math
import random

import pytest
from support import game, read_records, write_records

import verify

DOUBLING = game("capital * (y - p)")


def test_with_prompt_labels_it_has_the_power_of_an_audit(tmp_path):
    chance = random.Random(0)
    ps = [chance.uniform(0.1, 0.7) for _ in range(1_000)]
    ys = [chance.random() < p + 0.2 for p in ps]
    with verify.Monitor(log=tmp_path / "watch.jsonl") as monitor:
        assert monitor.result().verdict == "unknown"
        for p, y in zip(ps, ys, strict=True):
            monitor.observe(p, y)
    [audited] = verify.audit(forecast=ps, outcome=ys).forecasters.values()
    result, checked = monitor.result(), verify.check(tmp_path / "watch.jsonl")
    assert (result.verdict, checked.claim, monitor.has_evidence) == ("evidence", "evidence", True)
    assert result.brier == pytest.approx(audited["brier"], rel=1e-12)
    assert result.log10_e == pytest.approx(audited["log10_e"], rel=0.05)
    assert verify.report(tmp_path / "watch.jsonl", out=tmp_path)
    assert "logged before it" in (tmp_path / "report.html").read_text()


def test_an_open_bet_counts_at_its_worst_and_so_does_a_cancelled_one():
    monitor = verify.Monitor(DOUBLING)
    monitor.forecast(0.5, id="a")
    assert monitor.result().capital == "1/2"
    monitor.forecast(0.5, id="b")  # with half the weight, on what is left
    assert monitor.result().capital == "3/8"
    monitor.observe(1, id="b")
    monitor.cancel("a")
    monitor.observe(1, id="a")
    assert (monitor.result().capital, monitor.result().rows) == ("5/8", 1)


def run_against_true_forecasts(seed, cheat):
    chance, monitor = random.Random(seed), verify.Monitor(alpha=0.2)
    for day in range(30):
        shared = chance.random() < 0.5
        ys = {(day, i): shared if cheat == "correlate" else chance.random() < 0.5 for i in range(4)}
        for bet in ys:
            monitor.forecast(0.5, id=bet)
        for bet, y in ys.items():
            if y or cheat == "correlate":
                monitor.observe(y, id=bet)
            elif cheat == "cancel":
                monitor.cancel(bet)
    return monitor.has_evidence


@pytest.mark.parametrize("cheat", ["cancel", "withhold", "correlate"])
def test_picking_the_labels_makes_no_evidence(cheat):
    assert sum(run_against_true_forecasts(seed, cheat) for seed in range(60)) <= 0.2 * 60


def test_the_capital_has_mean_one_when_outcomes_choose_their_order():
    total = 0
    for ys in [(a, b, c, d) for a in (0, 1) for b in (0, 1) for c in (0, 1) for d in (0, 1)]:
        monitor = verify.Monitor(DOUBLING)
        for bet, y in enumerate(ys):
            monitor.forecast(0.25, id=bet)
            if y:
                monitor.observe(y, id=bet)
        for bet in monitor.waiting:
            monitor.observe(0, id=bet)
        total += 10 ** monitor.result().log10_e * math.prod(0.25 if y else 0.75 for y in ys)
    assert total == pytest.approx(1, abs=1e-12)


def test_late_labels_still_find_a_bias():
    chance, monitor = random.Random(3), verify.Monitor()
    for bet in range(4_000):
        monitor.forecast(0.5, id=bet)
        if bet >= 10:
            monitor.observe(chance.random() < 0.65, id=chance.choice(list(monitor.waiting)))
    assert monitor.result().log10_e > 3


def test_a_stream_that_is_delivered_twice_counts_once(tmp_path):
    for _ in range(2):
        with verify.Monitor(log=tmp_path / "watch.jsonl") as monitor:
            for bet in range(10):
                monitor.observe(0.5, 1, id=f"both {bet}")
                monitor.forecast(0.25, id=bet)
                monitor.forecast(0.25, id=bet)
                monitor.observe(outcome=0, id=bet)
            with pytest.raises(verify.BadInput, match="different forecast"):
                monitor.observe(0.6, 1, id="both 3")
            with pytest.raises(verify.BadInput, match="different outcome"):
                monitor.observe(0.5, 0, id="both 3")
    assert monitor.result().rows == 20


def test_bad_calls_change_nothing(tmp_path):
    spec = game("capital * x * (y - p) / n", inputs={"x": [0, 1]})
    with verify.Monitor(spec, log=tmp_path / "watch.jsonl", max_open=1) as monitor:
        for p, y, x in [(1.5, 1, 1), (None, 1, 1), (0.5, "maybe", 1), (0.5, 1, 2)]:
            with pytest.raises(verify.BadInput):
                monitor.observe(p, y, inputs={"x": x})
        monitor.forecast(0.5, inputs={"x": 1})
        with pytest.raises(verify.BadInput, match="max_open"):
            monitor.forecast(0.5, inputs={"x": 1})
        monitor.observe(1)
    assert verify.check(tmp_path / "watch.jsonl", spec).forecasters["forecast"]["capital"] == "3/2"


def test_an_impossible_outcome_is_evidence_and_an_unfair_sceptic_is_refuted():
    monitor = verify.Monitor(outcomes=["a", "b", "c"])
    monitor.observe([0.5, 0.5, 0], "c", id="x")
    assert monitor.result().impossible == ["x"]
    assert monitor.has_evidence
    with pytest.raises(verify.Refuted, match="expected gain"):
        verify.Monitor(game("capital * y")).observe(0.5, 1)


@pytest.mark.parametrize(
    "forge",
    [
        lambda records: records[0]["statement"].update(lag=3),
        lambda records: records[0]["statement"]["game"].update(max_open=1),
        lambda records: records.insert(1, {"batch": 2}),
        lambda records: records.insert(4, records[3]),
        lambda records: records.insert(2, records.pop(3)),
        lambda records: records[4].update(y=1),
    ],
)
def test_a_forged_log_is_invalid(tmp_path, forge):
    with verify.Monitor(DOUBLING, log=tmp_path / "watch.jsonl") as monitor:
        first, second = monitor.forecast(0.5), monitor.forecast(0.5)
        monitor.observe(1, id=first)
        monitor.cancel(second)
    assert verify.check(tmp_path / "watch.jsonl").verdict == "unknown"  # true, but with too few rows to say
    forge(records := read_records(tmp_path / "watch.jsonl"))
    assert verify.check(write_records(tmp_path / "forged.jsonl", records)).verdict == "invalid"


def test_a_dictionary_is_read_by_outcome():
    monitor = verify.Monitor()
    for p in ({True: 0.9, False: 0.1}, {"0": 0.1, "1": 0.9}):
        monitor.observe(p, 1)
    for bad in ({0, 1}, {"cat": 1}, {1: 0.5, "1": 0.5}, {}):
        with pytest.raises(verify.BadInput):
            monitor.observe(bad, 1)
    with pytest.raises(verify.BadInput, match="a forecast and its outcome"):
        monitor.observe(forecast=0.7, id=monitor.forecast(0.5))
    assert monitor.result().brier == pytest.approx(0.01)


def test_a_few_labels_that_never_come_do_not_blind_it():
    chance, monitor = random.Random(4), verify.Monitor()
    for bet in range(6_000):
        monitor.forecast(0.5, id=bet)
        if chance.random() > 0.01:
            monitor.observe(chance.random() < 0.5 + 0.1 * (bet > 4_000), id=bet)
    assert monitor.result().log10_e > 5


def test_cancelled_forecasts_are_not_data():
    monitor = verify.Monitor()
    for _ in range(9):
        monitor.observe(0.5, None)
    assert monitor.result().verdict == "unknown"
    for y in (0, 1) * 3:
        monitor.observe(0.5, y)
    assert "0 are waiting and 9 were cancelled" in monitor.result().summary
