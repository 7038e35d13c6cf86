"""`certify` learns no outcome from another row of its event, nor from the order of a sorted table."""

import random

import pytest
from support import game, read_csv, read_records, write_records

import verify

# It forecasts 0.9 after a 1, and 0.1 after a 0.
ECHO = game("(s - p) * (y - p)", state={"s": "1/2"}, update={"s": "1/10 + 4/5 * y"})


def coins(count):
    chance = random.Random(0)
    return [chance.randrange(2) for _ in range(count)]


def certified(table, folder, spec=ECHO, **options):
    result = verify.certify(spec, table, outcome="y", out=folder, report=False, **options)
    assert verify.check(result.certificate, spec, table).claim == "certified"
    return result


@pytest.mark.parametrize("options", [{}, {"event": "q"}, {"forecast": "p"}, {"time": "t"}])
def test_an_event_is_settled_after_its_last_row(options, tmp_path):
    table = {"y": [y for y in coins(60) for _ in range(5)], "q": [f"q{i // 5}" for i in range(300)]}
    table |= {"p": [0.5] * 300, "t": list(range(300))}
    result = certified(table, tmp_path, **options)
    assert result.brier > 0.3 and read_records(result.certificate)[0]["statement"]["max_open"] == 5
    assert certified(table, tmp_path, dependence="named").brier < 0.15


def test_interleaved_events_wait_each_for_its_own_last_row(tmp_path):
    result = certified({"y": [1, 0, 1, 1, 0], "q": list("abacb")}, tmp_path, event="q")
    header, *records, _ = read_records(result.certificate)
    moves = " ".join(f"{key}{record['id']}" for record in records for key in "py" if key in record)
    assert (moves, header["statement"]["max_open"]) == ("p2 p3 p4 y2 y4 p5 y5 p6 y3 y6", 3)


def test_a_sorted_table_is_shuffled_and_written_in_its_own_order(tmp_path):
    table = {"y": sorted(coins(200)), "t": list(range(200))}
    result = certified(table, tmp_path)
    assert result.brier > 0.3 and "sorted by outcome" in result.summary
    rows = read_csv(tmp_path / "forecasts.csv")
    assert [int(row["t"]) for row in rows] == table["t"]
    assert sum((float(row["p_1"]) - int(row["y"])) ** 2 for row in rows) / 200 == pytest.approx(result.brier)
    for options in ({"time": "t"}, {"dependence": "named"}):
        assert certified(table, tmp_path, **options).brier < 0.02


def test_an_ordinary_table_is_played_as_it_stands(tmp_path):
    table = {"y": coins(300), "team": random.Random(1).choices("abcdefghijklmnopqrst", k=300)}
    assert read_records(certified(table, tmp_path).certificate)[0]["table"] == {"outcome": "y"}


@pytest.mark.parametrize("play", [{"shuffled": False, "events": None}, {"shuffled": True, "events": {"by": "?"}}, 1])
def test_a_forged_order_does_not_match_the_table(play, tmp_path):
    table = {"y": sorted(coins(50))}
    header, *rest = read_records(certified(table, tmp_path).certificate)
    header["table"]["play"] = play
    assert verify.check(write_records(tmp_path / "forged", [header, *rest]), table).verdict == "invalid"


@pytest.mark.parametrize(("option", "value"), [("count", "n"), ("rounded_to", "0")])
def test_options_of_audits_are_refused(option, value):
    with pytest.raises(verify.BadInput, match=f"{option}= has no meaning"):
        verify.certify(None, {"y": [1], "n": [1]}, outcome="y", **{option: value})


def test_features_are_refused_where_no_advice_reads_them():
    with pytest.raises(verify.BadInput, match="feature="):
        verify.certify(None, {"y": [1], "n": [1]}, outcome="y", feature="n", epsilon="0")
