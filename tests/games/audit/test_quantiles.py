"""Audits of quantiles and intervals, as a user runs them."""

import json
from datetime import date, timedelta
from statistics import NormalDist

import numpy
import pytest

import verify
from verify.kernel.errors import BadInput

LEVELS = [0.05, 0.25, 0.5, 0.75, 0.95]
NORMAL = numpy.array(list(map(NormalDist().inv_cdf, LEVELS)))
LONG = {"level": "level", "forecast": "q", "outcome": "y"}


def long(quantiles, observed, **others):
    columns = {name: numpy.repeat(x, len(LEVELS)).tolist() for name, x in {**others, "y": observed}.items()}
    return columns | {"level": LEVELS * len(observed), "q": numpy.ravel(quantiles).tolist()}


def normal(shift=0.0, scale=1.0, tasks=300, **others):
    quantiles = numpy.broadcast_to(numpy.reshape(shift, (-1, 1)) + scale * NORMAL, (tasks, len(LEVELS)))
    return long(quantiles, numpy.random.default_rng(0).normal(size=tasks), task=range(tasks), **others)


def weekly(weeks, columns, shift=0.0):
    """Three places that follow one random walk, each forecast one to four weeks ahead."""
    path = numpy.random.default_rng(1).normal(size=weeks + 4).cumsum()
    week, place, horizon = (x.ravel() for x in numpy.meshgrid(range(weeks), range(3), range(1, 5), indexing="ij"))
    made, due = ([str(date(2024, 1, 6) + timedelta(weeks=int(i))) for i in x] for x in (week, week + horizon))
    known = {"made": made, "due": due, "week": week, "horizon": horizon, "k": 1000 * week + horizon}
    quantiles = path[week, None] + horizon[:, None] ** 0.5 * (shift + NORMAL)
    return long(quantiles, path[week + horizon], place=place, **{name: known[name] for name in columns})


def named(result):
    return [(x["direction"], x["rule"]) for x in result.forecasters["q"]["findings"]]


@pytest.mark.parametrize(
    ("fault", "direction"),
    [
        ({"shift": 0.5}, "too high"),
        ({"shift": -0.5}, "too low"),
        ({"shift": 2.5}, "too high"),
        ({"scale": 0.6}, "too narrow"),
        ({"scale": 0.1}, "too narrow"),
        ({"scale": 1.8}, "too wide"),
        ({"scale": 20}, "too wide"),
    ],
)
def test_each_fault_gets_its_own_name_and_no_other(fault, direction):
    result = verify.audit(normal(**fault), **LONG)
    assert result.verdict == "evidence" and f"are {direction} overall" in result.summary
    assert named(result) == [(direction, "True")]


def test_two_faults_at_once_are_both_named():
    result = verify.audit(normal(shift=0.5, scale=0.5, tasks=600), **LONG)
    assert sorted(direction for direction, _ in named(result)) == ["too high", "too narrow"]


@pytest.mark.parametrize(
    ("name", "verdict"), [("day_of_week", "evidence"), ("holiday", "evidence"), ("Week", "unknown")]
)
def test_only_a_number_that_is_named_as_a_time_is_taken_for_one(name, verdict):
    assert verify.audit(normal(shift=0.5, **{name: numpy.arange(300) % 7}), **LONG).verdict == verdict


def test_a_finding_says_in_which_group_and_its_rule_selects_those_tasks():
    is_bad = numpy.arange(600) % 3 == 0
    table = normal(shift=-1.0 * is_bad, tasks=600, g=numpy.where(is_bad, "north", "south"))
    [finding] = verify.audit(table, group="g", **LONG).forecasters["q"]["findings"]
    assert finding["direction"] == "too low" and finding["rows"] == 200
    assert verify.audit(table, where=finding["rule"], **LONG).forecasters["q"]["rows"] == 200


def test_a_finding_says_at_which_levels():
    quantiles = numpy.tile([*NORMAL[:-1], 0.75], (400, 1))
    table = long(quantiles, numpy.random.default_rng(0).normal(size=400), task=range(400))
    [finding] = verify.audit(table, **LONG).forecasters["q"]["findings"]
    assert (finding["direction"], finding["levels"]) == ("too low", [0.95])
    assert verify.audit(table, where=finding["rule"], **LONG).levels == [0.95]


def test_true_quantiles_of_counts_raise_no_alarm_though_most_outcomes_tie():
    observed = numpy.random.default_rng(0).poisson(0.2, 2000)
    result = verify.audit(long(numpy.tile([0, 0, 0, 0, 1], (2000, 1)), observed, task=range(2000)), **LONG)
    assert result.verdict == "no-evidence"
    assert result.forecasters["q"]["coverage"] == {"0.5": (observed == 0).mean(), "0.9": (observed <= 1).mean()}


def test_a_side_is_blind_to_the_other():
    table = normal(shift=0.5)
    assert named(verify.audit(table, side="high", **LONG)) == [("too high", "True")]
    assert verify.audit(table, side="low", **LONG).verdict == "no-evidence"


def test_an_interval_in_two_columns_need_not_be_central():
    table = {"y": numpy.random.default_rng(0).normal(size=300), "low": [-0.5] * 300, "high": [0.6] * 300}
    result = verify.audit(table, outcome="y", quantile=["0.1=low", "0.95=high"])
    [finding] = result.forecasters["forecast"]["findings"]
    assert (finding["direction"], finding["intervals"]) == ("too narrow", [0.85])


@pytest.mark.parametrize("columns", [("made", "due", "k"), ("made", "horizon"), ("week", "horizon")])
def test_overlap_is_read_from_the_dates_or_the_horizons(columns):
    result = verify.audit(weekly(29, columns, shift=1.5), **LONG)
    assert (result.verdict, result.lag) == ("unknown", 4)
    assert f'time="{columns[0]}", lag=4' in result.summary
    assert verify.audit(weekly(29, columns, shift=1.5), dependence="named", **LONG).verdict == "evidence"


def test_as_many_more_weeks_as_it_asks_for_do_decide():
    def audited(weeks):
        made = [str(date(2024, 1, 6) + timedelta(weeks=i)) for i in range(weeks)]
        return verify.audit(long(numpy.tile(NORMAL, (weeks, 1)), [1] * weeks, made=made), time="made", lag=4, **LONG)

    result = audited(29)
    more = result.forecasters["q"]["more_needed"]["as_seen"]
    assert result.verdict == "unknown" and "29 weeks are too few" in result.summary
    assert f"about {more} more weeks" in result.summary
    assert (audited(29 + more - 5).verdict, audited(29 + more + 5).verdict) == ("no-evidence", "evidence")


def test_tasks_that_share_an_outcome_are_not_taken_for_many():
    observed = numpy.random.default_rng(5).normal(size=20).repeat(30)
    table = long(numpy.tile(NORMAL, (600, 1)), observed, task=range(600), question=numpy.arange(20).repeat(30))
    assert verify.audit(table, dependence="named", **LONG).verdict == "evidence"
    assert verify.audit(table, **LONG).verdict == "unknown"
    assert verify.audit(table, event="question", **LONG).verdict != "evidence"


def test_blanks_that_hide_the_low_outcomes_make_no_evidence():
    table = normal()
    table["y"] = [y if y > -0.3 else None for y in table["y"]]
    result = verify.audit(table, **LONG)
    assert result.verdict == "unknown" and 'blank_outcomes="ignore"' in result.summary
    assert named(verify.audit(table, blank_outcomes="ignore", **LONG))[0][0] == "too low"


def test_with_a_named_time_a_peak_before_open_tasks_counts():
    table = normal(shift=1, day=[str(date(2024, 1, 1) + timedelta(i // 2)) for i in range(300)])
    table["y"][400:] = [None] * 1100
    result = verify.audit(table, time="day", **LONG)
    assert result.verdict == "evidence" and result.forecasters["q"]["log10_e"] < 0


def test_the_certificate_checks_alone_and_with_its_own_table_only(tmp_path):
    table, certificate = normal(scale=0.6), tmp_path / "certificate.jsonl"
    result = verify.audit(table, out=tmp_path, **LONG)
    assert "Coverage by level" in (tmp_path / "report.html").read_text(encoding="utf-8")
    alone, counted = verify.check(certificate), verify.check(certificate, table)
    assert (alone.verdict, alone.claim, counted.verdict) == ("valid", "evidence", "valid")
    assert alone.forecasters["q"]["findings"][0]["direction"] == "too narrow"
    for key in ("wis", "coverage", "findings"):
        assert counted.forecasters["q"][key] == result.forecasters["q"][key]
    assert verify.check(certificate, normal(scale=0.7)).verdict == "invalid"


def test_a_certificate_that_takes_one_tasks_levels_for_many_is_invalid(tmp_path):
    table, certificate = normal(scale=0.6), tmp_path / "certificate.jsonl"
    verify.audit(table, out=tmp_path, report=False, **LONG)
    header, opening, view, closing = map(json.loads, certificate.read_text(encoding="utf-8").splitlines())
    opening["ways"][0]["clusters"] = None
    view["tallies"] = [{key: view["tallies"][0][key] for key in ("target", "selection", "bettors")} | {"cells": []}]
    certificate.write_text("".join(json.dumps(x) + "\n" for x in (header, opening, view, closing)), encoding="utf-8")
    assert "not one of the family" in verify.check(certificate).message


def test_a_scheduler_is_refused():
    with pytest.raises(BadInput, match="no meaning with quantiles"):
        verify.audit(normal(), scheduler="unused", **LONG)


@pytest.mark.parametrize("options", [{}, {"time": "reference_date", "lag": 4}])
def test_a_season_of_flu_is_scored_and_cannot_decide(shared, options):
    columns = {"model": "model_id", "level": "output_type_id", "forecast": "value", "outcome": "observed"}
    result = verify.audit(shared / "data" / "flu_quantiles.csv.gz", **columns, **options)
    assert (result.verdict, result.lag) == ("unknown", 4) and "more weeks" in result.summary
    figures = result.forecasters["UMass-flusion"]
    scores = figures["wis"], figures["coverage"]["0.5"], figures["coverage"]["0.95"]
    assert scores == pytest.approx((47.102292, 0.598268, 0.967965), abs=1e-6)


@pytest.mark.parametrize("spread", [0, 3])
def test_copied_tasks_are_no_evidence(spread, tmp_path):
    """With no spread the forecast is constant, and only the equal numbers of copies show them."""
    chance = numpy.random.default_rng(2)
    middles = spread * chance.normal(size=40)
    picks = chance.permutation(800) % 40 if spread == 0 else chance.integers(40, size=800)
    table = long((middles[:, None] + NORMAL)[picks], (middles + chance.normal(size=40))[picks], task=range(800))
    assert verify.audit(table, **LONG, dependence="named").verdict == "evidence"
    result = verify.audit(table, **LONG, out=tmp_path)
    assert result.verdict == "unknown" and ("same quantiles" if spread else "20 tasks that repeat") in result.summary
    assert verify.check(tmp_path / "certificate.jsonl", table).verdict == "unknown"
