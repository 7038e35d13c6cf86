"""`Monitor.findings()`."""

import math
import random
import shutil
from fractions import Fraction
from itertools import islice, product
from pathlib import Path

import pytest

import verify
from verify.online import run_rows


def stream(count, error=lambda number, city: 0):
    chance = random.Random(0)
    for number in range(count):
        p, city = chance.uniform(0.1, 0.6), chance.choice(["north", "south"])
        yield {"id": number, "p": p, "city": city, "y": int(chance.random() < p + error(number, city))}


def feed(monitor, rows, batch=1, delay=0):
    """Labels come after each batch, but for the last `delay`."""
    waiting = []
    for row in rows:
        monitor.forecast(row["p"], groups={"city": row["city"]}, id=row["id"])
        waiting.append(row)
        while not (row["id"] + 1) % batch and len(waiting) > delay:
            monitor.observe(waiting[0]["y"], id=waiting.pop(0)["id"])
    return monitor


def test_a_finding_says_where_and_since_when_and_disturbs_nothing(tmp_path):
    rows = list(stream(1_600, lambda number, city: 0.35 * (city == "north" and number >= 1_000)))
    monitor = feed(verify.Monitor(log=tmp_path / "log"), rows)
    result, logged = monitor.close(), (tmp_path / "log").read_bytes()
    finding = monitor.findings()[0]
    assert (finding["rule"], finding["group"]) == ("city == 'north'", {"city": "north"})
    assert (finding["outcome"], finding["direction"]) == ("1", "too low")
    start, end = finding["period"]
    assert abs(start - 1_000) < 60
    [audited] = verify.audit(
        rows[start : end + 1], forecast="p", outcome="y", where=finding["rule"]
    ).forecasters.values()
    assert audited["rows"] == finding["rows"]
    assert ((tmp_path / "log").read_bytes(), monitor.result().to_dict()) == (logged, result.to_dict())
    with verify.Monitor(log=tmp_path / "log") as resumed:
        assert resumed.findings()[0] == finding
        resumed.restart()
        assert resumed.findings() == []


@pytest.mark.parametrize(("independent", "share"), [(False, 0.9), (True, 1)])
def test_prompt_labels_give_the_p_value_of_an_audit_over_its_share(independent, share):
    rows = list(stream(400, lambda *_: 0.2))
    audit = verify.audit(rows, forecast="p", outcome="y", time="id", group="city")
    [audited] = audit.forecasters.values()
    found, expected = feed(verify.Monitor(independent=independent), rows).findings()[0], audited["findings"][0]
    assert found.keys() == expected.keys()
    assert found["p_value"] == pytest.approx(expected["p_value"] / share, rel=0.01, abs=0)


@pytest.mark.parametrize("lateness", [{"batch": 10}, {"delay": 8}])
def test_a_fault_is_found_with_late_labels(lateness):
    finding = feed(verify.Monitor(), stream(1_200, lambda *_: 0.3), **lateness).findings()[0]
    assert (finding["rule"], finding["direction"]) == ("True", "too low")


def test_with_three_outcomes_p_is_the_probability_of_the_findings_outcome():
    monitor, chance = verify.Monitor(outcomes=["a", "b", "c"]), random.Random(0)
    for number in range(400):
        monitor.observe([0.1, 0.3, 0.6] if number % 2 else [0.6, 0.3, 0.1], chance.choices("abc", [1, 3, 6])[0])
    finding = next(x for x in monitor.findings() if x["outcome"] == "c")
    assert (finding["direction"], finding["p_range"]) == ("too low", [0.1, 0.1])
    assert finding["rule"].startswith("p < ")


@pytest.mark.parametrize("cheat", ["cancel", "withhold", "correlate"])
def test_picked_or_correlated_labels_make_no_finding_unless_independence_is_stated(cheat):
    def play(monitor):
        chance = random.Random(3)
        for day in range(6):
            ys = {(day, i): day != 2 if cheat == "correlate" else chance.random() < 0.5 for i in range(40)}
            for bet in ys:
                monitor.forecast(0.5, id=bet)
            for bet, y in ys.items():
                if y or cheat == "correlate":
                    monitor.observe(y, id=bet)
                elif cheat == "cancel":
                    monitor.cancel(bet)
        return monitor.findings()

    assert not play(verify.Monitor())
    assert play(verify.Monitor(independent=True))


def test_the_exact_chance_of_a_false_finding_at_any_look_is_within_its_p_value():
    least = {}
    for ys in product((0, 1), repeat=5):
        monitor, p_values = verify.Monitor(alpha=0.5), [1]
        for y in ys:
            bet = monitor.forecast(0.05)
            if y:  # only wins are reported, and each prompts a look
                monitor.observe(y, id=bet)
                p_values += [finding["p_value"] for finding in monitor.findings()]
        least[ys] = min(p_values)
    assert min(least.values()) < 0.5
    for level in least.values():
        chance = sum(math.prod(0.05 if y else 0.95 for y in ys) for ys, p in least.items() if p <= level)
        assert chance <= level + 1e-12


def test_a_label_counts_only_if_it_came_in_time():
    events = [(1, "p"), (2, "p"), (2, "y"), (3, "p"), (3, "y"), (4, "p"), (4, "y"), (5, "p"), (1, "y"), (5, "y")]
    rows = run_rows.rows_of_last_run({"id": bet, key: 1} for bet, key in events)
    singles, pairs, fours = islice(run_rows._in_blocks(rows, 2), 3)
    assert [x.outcomes[0] for x in (singles, pairs, fours)] == [None, None, 1]
    assert all(x.outcomes[1:] == [1] * 4 for x in (singles, pairs, fours))
    assert [row.batch for row in rows] == [1, 1, 2, 3, 4]


def test_the_shares_of_the_level_sum_to_at_most_one():
    in_blocks = sum(x.share for lag in run_rows._LAGS for x in islice(run_rows._in_blocks([], lag), 500))
    assert Fraction(999, 1_000) < run_rows._SINGLY + run_rows._IN_BATCHES + in_blocks <= 1


def test_a_log_of_format_1_has_findings(tmp_path):
    with verify.Monitor(log=shutil.copy(Path(__file__).parents[1] / "format_1/monitor.log", tmp_path)) as monitor:
        for _ in range(100):
            monitor.observe(0.1, "rain")
        assert (monitor.findings()[0]["outcome"], monitor.findings()[0]["direction"]) == ("rain", "too low")
