import math
import random

import pytest
from support import read_records, run, write_records

import verify
from verify.kernel.audit.summed_comparison import SummedComparison
from verify.kernel.errors import FalseRecord


def test_noaa_is_better_than_sidc(shared, tmp_path):
    options = ["--forecast", "NOAA", "--forecast", "SIDC", "--outcome", "rlz.C1", "--out", tmp_path]
    code, result = run("compare", shared / "data" / "SF.FC.C1.csv", *options)
    assert (code, result["better"], round(result["difference"], 4)) == (0, "NOAA", -0.0223)


def test_rows_that_share_a_time_widen_the_interval():
    data = {"forecast": {"a": [0.8] * 60, "b": [0.5] * 60}, "outcome": [1] * 60}
    assert verify.compare(**data).better == "a"
    assert verify.compare(**data, time=[i // 30 for i in range(60)]).better is None


def compared(table, **options):
    return verify.compare(table, **{"forecast": ["a", "b"], "outcome": "y"} | options)


def equals(count, seed):
    """Rows on which the two forecasters are equally good: one is as much too high as the other is too low."""
    chance = random.Random(seed)
    truths = [chance.uniform(0.3, 0.7) for _ in range(count)]
    return [(p + 0.2, p - 0.2, int(chance.random() < p)) for p in truths]


def columns(rows, names="aby"):
    return {name: list(column) for name, column in zip(names, zip(*rows, strict=True), strict=True)}


@pytest.mark.parametrize("outcomes", [[1, 0, 0.5, 1], [1, 1, 1, 0]])
def test_the_scores_are_those_of_the_definition(outcomes):
    table = {"a": [0.2, 0.6, 0.9, 0.4], "b": [0.5, 0, 1, 0.3], "y": outcomes}
    briers = {name: sum((p - y) ** 2 for p, y in zip(table[name], outcomes, strict=True)) / 4 for name in "ab"}
    spread = 1 + sum((a - b) ** 2 for a, b in zip(table["a"], table["b"], strict=True))
    radius, difference = math.sqrt(spread * math.log(spread / 0.81)) / 4, briers["a"] - briers["b"]
    result = compared(table, alpha="0.9")
    assert result.brier == pytest.approx(briers)
    assert result.interval == pytest.approx([difference - radius, difference + radius])


def test_three_outcomes_with_a_blank():
    forecasts = {"a": [[0.5, 0.5, 0]] * 200, "b": [[0, 0, 1]] * 200}
    result = verify.compare(forecast=forecasts, outcome=[0, 1] * 50 + [None] * 100, outcomes=[0, 1, 2])
    # At the third outcome a loses 1.5 more than b; at the others, 1.5 less. Each row's range is 3.
    spread = 1 + 200 * 9 / 4
    radius = math.sqrt(spread * math.log(spread * 400)) / 200
    assert result.brier == {"a": 0.5, "b": 2} and result.interval == pytest.approx([-1.5 - radius, radius])


def test_the_order_of_the_rows_plays_no_part(tmp_path):
    rows = equals(200, 0)
    orders = rows, sorted(rows, key=lambda row: row[2])
    first, second = (read_records(compared(columns(x), out=tmp_path, report=False).certificate) for x in orders)
    assert first == second and len(first) == 3


def test_copies_make_no_winner():
    table = columns([(*row, f"q{i}") for i, row in enumerate(equals(40, 1)) for _ in range(100)], "abyq")
    assert compared(table, dependence="named").better
    guessed, named = compared(table), compared(table, event="q")
    assert guessed.better is named.better is None and guessed.interval[0] <= named.interval[0]
    assert "--event 'q'" in guessed.summary and "rows that share an event" in named.assumption


def test_blanks_that_hide_one_outcome_make_no_winner():
    table = columns([(a, b, y if y or i % 2 else None) for i, (a, b, y) in enumerate(equals(1000, 0))])
    result = compared(table)
    assert result.interval[0] < 0 < result.interval[1] and "--blank-outcomes ignore" in result.summary
    assert compared(table, blank_outcomes="ignore").better == "a"


def test_counts_are_their_trials_and_with_a_time_a_cluster():
    counted = {"a": [0.8, 0.3, 0.5], "b": [0.5, 0.6, 0.4], "y": [70, 0, None], "n": [90, 40, 5], "t": [1, 2, 3]}
    rows = [(0.8, 0.5, 1, 1)] * 70 + [(0.8, 0.5, 0, 1)] * 20 + [(0.3, 0.6, 0, 2)] * 40 + [(0.5, 0.4, None, 3)] * 5
    for options in ({}, {"time": "t"}):
        found = compared(counted, count="n", **options)
        expected = compared(columns(rows, "abyt"), dependence="named", **options)
        assert (found.brier, found.interval, found.rows) == (expected.brier, expected.interval, 130)


def test_a_lag_widens_the_interval():
    rows = equals(50, 0)
    lagged, doubled = compared(columns(rows), lag=4), compared(columns(rows * 2) | {"t": [*range(50)] * 2}, time="t")
    widths = [result.interval[1] - result.interval[0] for result in (lagged, doubled)]
    assert widths[0] == pytest.approx(2 * widths[1])


@pytest.mark.parametrize(("option", "value"), [("group", "y"), ("feature", "y"), ("rounded_to", "0")])
def test_unused_options_are_refused(option, value):
    with pytest.raises(verify.BadInput, match="has no meaning in compare"):
        compared(columns(equals(3, 0)), **{option: value})


def test_forgeries(tmp_path):
    table = {"a": [0.2, 0.6, 0.9, 0.4], "b": [0.5] * 4, "y": [1, 0, None, 1], "day": [1, 2, 2, 3]}
    result = compared(table, time="day", out=tmp_path)
    assert verify.check(result.certificate, table).claim == "compared"
    for other in ({"day": [1, 2, 3, 4]}, {"y": [1, 1, None, 1]}, {"a": [0.2, 0.6, 0.8, 0.4]}):
        assert verify.check(result.certificate, table | other).verdict == "invalid"
    header, totals, by_time, _ = read_records(result.certificate)

    def closed(*records):
        referee = SummedComparison(header["statement"])
        for record in records:
            referee.read(record)
        return write_records(tmp_path / "forged", [header, *records, {"claims": dict(referee.close().claims)}])

    for records in ([totals], [totals | {"losses": ["0", "0"]}, by_time], [totals, by_time | {"clusters": {}}]):
        assert verify.check(closed(*records)).verdict == "valid"
        assert verify.check(closed(*records), table).verdict == "invalid"
    for records in (
        [totals | {"losses": ["4e36", "0"]}],
        [totals | {"losses": ["-1", "0"]}],
        [totals | {"blank_difference": ["1", "0"]}],
        [totals, by_time | {"squared_ranges": "0"}],
    ):
        with pytest.raises(FalseRecord):
            closed(*records)
