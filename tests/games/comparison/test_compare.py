import math
import random
import re

import numpy
import pytest
from support import read_records, run, write_records

import verify
from verify.games.comparison.scoring import IntervalLosses
from verify.kernel.ranking.referee import RankingReferee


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
    table = {"a": [0.2, 0.6, 0.9, 0.4], "b": [0.5, 0.1, 0.7, 0.3], "y": outcomes}
    losses = {"brier": lambda p, y: (p - y) ** 2, "log": lambda p, y: -y * math.log(p) - (1 - y) * math.log(1 - p)}
    for score, loss in losses.items():
        result, scores = compared(table, score=score), {x: sum(map(loss, table[x], outcomes)) / 4 for x in "ab"}
        assert result.scores == pytest.approx(scores) and result.ranking == sorted(scores, key=scores.get)
        assert result.difference == pytest.approx(scores["a"] - scores["b"])
        # So few rows show nothing, which leaves all that the outcomes could have given.
        gaps = [[loss(a, y) - loss(b, y) for y in (0, 1)] for a, b in zip(table["a"], table["b"], strict=True)]
        assert result.interval == pytest.approx([sum(map(end, gaps)) / 4 for end in (min, max)])


def test_three_outcomes_with_blanks():
    forecasts = {"a": [[0.5, 0.5, 0]] * 2000, "b": [[0, 0, 1]] * 2000}
    result = verify.compare(forecast=forecasts, outcome=[0, 1] * 500 + [None] * 1000, outcomes=[0, 1, 2])
    # At the third outcome a loses 1.5 more than b; at the others, 1.5 less.
    assert result.brier == {"a": 0.5, "b": 2} and result.interval[0] == -1.5 and 0 < result.interval[1] < 0.2


def test_the_order_of_the_rows_plays_no_part(tmp_path):
    rows = equals(200, 0)
    first, second = columns(rows), columns(sorted(rows, key=lambda row: row[2]))
    result = compared(first, out=tmp_path, report=False)
    assert result.interval == pytest.approx(compared(second).interval) and verify.check(result.certificate, second)


def test_the_width_follows_the_variance():
    def width(rate):
        low, high = compared({"a": [0.02], "b": [0.04], "y": [rate * 1000], "n": [100_000]}, count="n").interval
        return high - low

    # The ranges are the same. The differences are 0.0388 at an event, and else -0.0012.
    assert width(50) / width(1) == pytest.approx(math.sqrt(7.53e-4 / 1.65e-5), rel=0.2)


def test_a_ranking_names_what_it_leaves_out(tmp_path):
    chance = random.Random(0)
    truths = [chance.uniform(0.1, 0.9) for _ in range(600)]
    table = {"flat": [0.5] * 600, "none": [None] * 600, "true": truths, "twin": [None, *truths[1:]]}
    result = verify.compare(forecast=table, outcome=[int(chance.random() < p) for p in truths], out=tmp_path)
    assert (result.ranking, result.left_out, result.rows) == (["true", "twin", "flat"], ["none"], 599)
    assert [(x["a"], x["b"], x["better"]) for x in result.pairs] == [
        ("flat", "true", "true"),
        ("flat", "twin", "twin"),
        ("true", "twin", None),
    ]
    assert result.pairs[2]["interval"] == [0, 0] and "no forecasts at all: none" in result.summary
    assert verify.check(result.certificate).pairs == result.pairs
    assert "The leaderboard" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_more_pairs_and_groups_are_paid_for():
    table = columns(equals(400, 0)) | {"c": [0.5] * 400, "g": ["u"] * 400}
    results = compared(table), compared(table, group="g"), compared(table, forecast=["a", "b", "c"])
    alone, with_a_group, with_a_third = (x.pairs[0]["interval"] for x in results)
    assert with_a_third == pytest.approx(compared(table, alpha="1/60").interval) and with_a_third[1] > alone[1]
    assert with_a_group == pytest.approx(compared(table, alpha="1/40").interval)
    assert results[1].groups[0]["interval"] == pytest.approx(compared(table, alpha="1/200").interval)


def test_each_group_has_its_own_winner(tmp_path):
    table = {"a": [0.8] * 4, "b": [0.2] * 4, "y": [80, 20, 50, None], "n": [100] * 4, "g": ["u", "v", "w", "x"]}
    result = compared(table, count="n", group="g", out=tmp_path)
    assert {x["label"]: x["better"] for x in result.groups} == {"u": "a", "v": "b", "w": None}
    assert result.better is None and verify.check(result.certificate, table).groups == result.groups


def test_a_difference_that_could_be_infinite_is_unbounded(tmp_path):
    table = {"a": [0.9] * 99 + [1], "b": [0.5] * 100, "c": [0] + [0.5] * 99, "d": [0.8] * 100, "y": [1] * 100}
    result = compared(table, forecast=list("abcd"), score="log", out=tmp_path)
    pairs = {x["a"] + x["b"]: x for x in result.pairs}
    assert result.ranking == list("adbc") and result.scores["c"] == "inf" and pairs["bc"]["difference"] == "-inf"
    assert [name for name, x in pairs.items() if x["interval"] != ["-inf", "inf"]] == ["bd"]
    assert [x["better"] for x in result.pairs if x["better"]] == ["d"] and verify.check(result.certificate, table)


def test_means_are_scored_in_their_own_unit(tmp_path):
    table = {"a": [14] * 300, "b": [18] * 300, "y": [13, 16] * 150}
    result = compared(table, range="10,30", out=tmp_path, dependence="named")
    assert result.scores == pytest.approx({"a": 2.5, "b": 14.5}) and result.better == "a"
    assert result.interval[0] < -12 < result.interval[1] and verify.check(result.certificate, table)


def quantile_table(tasks, unit=1):
    chance, rows = random.Random(0), []
    for task in range(tasks):
        y = unit * round(chance.gauss(0, 1), 2)
        for model, shift in (("true", 0), ("high", 1.5)):
            rows += [(task, model, level, unit * (q + shift), y) for level, q in ((0.25, -0.7), (0.75, 0.7))]
    return columns(rows, ["task", "model", "level", "q", "y"])


@pytest.mark.parametrize("unit", [1e-6, 1, 1e9])
def test_quantiles_are_ranked_in_any_unit(unit, tmp_path):
    table = quantile_table(200, unit)
    result = compared(table, forecast="q", model="model", level="level", out=tmp_path)
    rows = zip(table["model"], table["level"], table["q"], table["y"], strict=True)
    score = sum(max(level * (y - q), (level - 1) * (y - q)) for model, level, q, y in rows if model == "true") / 200
    assert result.scores["true"] == pytest.approx(score) and result.better == "true"
    assert verify.check(result.certificate, table).score == "wis"


def test_the_bounds_on_an_interval_score_are_those_of_all_outcomes():
    quantiles = numpy.sort(numpy.random.default_rng(0).integers(0, 9, (2, 50, 3)), axis=2).astype(float)
    quantiles[:, :10, 1] = numpy.nan
    scored = [IntervalLosses([0.1, 0.5, 0.8], quantiles, numpy.full(50, y)) for y in range(-3, 13)]
    gaps = numpy.array([x.losses[0] - x.losses[1] for x in scored])
    assert numpy.allclose(scored[0].bounds(0, 1), [gaps.min(axis=0), gaps.max(axis=0)])


def test_it_says_how_many_rows_would_decide():
    table = {"a": [0.6], "b": [0.5], "y": [60], "n": [100]}
    needed = int(re.search(r"about ([0-9,]+) rows", compared(table, count="n").summary)[1].replace(",", ""))
    for rows, winner in ((needed, "a"), (needed // 25 * 20, None)):
        assert compared(table | {"y": [rows * 3 // 5], "n": [rows]}, count="n").better == winner


def test_a_horizon_makes_no_winner_without_a_lag():
    chance = numpy.random.default_rng(3)
    happened = (numpy.convolve(chance.normal(size=629), numpy.ones(30), "valid") < 0).astype(int)
    table = {"a": [0.7] * 600, "b": [0.3] * 600, "y": happened}
    assert compared(table, dependence="named").better and "lag=" in compared(table).summary
    assert compared(table).better is compared(table, lag=30, dependence="named").better is None


def test_a_few_long_spells_make_no_winner():
    spells = [1] * 45 + [0] * 12 + [1] * 50 + [0] * 3 + [1] * 10
    table = {"a": [0.7] * 120, "b": [0.3] * 120, "y": spells}
    assert compared(table).better is compared(table | {"day": range(120)}, time="day").better is None
    assert compared(table | {"y": random.Random(0).sample(spells, 120)}).better == "a"


def test_the_flare_forecasters_are_ranked_in_one_call(shared):
    path = shared / "data" / "SF.FC.M1.csv"
    header = path.read_text().splitlines()[0].replace('"', "").split(",")
    names = [name for name in header if name not in ("VALID_DATE", "rlz.M1")]
    result = verify.compare(path, forecast=names, outcome="rlz.M1", missing="-0.01")
    assert (len(result.ranking), result.rows, len(result.pairs)) == (18, 348, 153)


def test_a_season_of_flu_cannot_decide(shared):
    options = {"model": "model_id", "level": "output_type_id", "forecast": "value", "outcome": "observed"}
    result = verify.compare(shared / "data" / "flu_quantiles.csv.gz", **options)
    assert [result.scores[name] for name in result.ranking] == pytest.approx([47.102292, 59.8259, 82.772019])
    assert not any(x["better"] for x in result.pairs) and "times in place of 29" in result.summary


def test_copies_make_no_winner():
    table = columns([(*row, f"q{i}") for i, row in enumerate(equals(40, 1)) for _ in range(100)], "abyq")
    assert compared(table, dependence="named").better
    guessed, named = compared(table), compared(table, event="q")
    assert guessed.better is named.better is None and guessed.interval[0] <= named.interval[0]
    assert 'event="q"' in guessed.summary and "rows that share an event" in named.assumption


def test_blanks_that_hide_one_outcome_make_no_winner():
    table = columns([(a, b, y if y or i % 2 else None) for i, (a, b, y) in enumerate(equals(1000, 0))])
    result = compared(table)
    assert result.interval[0] < 0 < result.interval[1] and 'blank_outcomes="ignore"' in result.summary
    assert compared(table, blank_outcomes="ignore").better == "a"


def test_counts_are_their_trials_and_with_a_time_a_cluster():
    counted = {"a": [0.8, 0.3, 0.5], "b": [0.5, 0.6, 0.4], "y": [70, 0, None], "n": [90, 40, 5], "t": [1, 2, 3]}
    rows = [(0.8, 0.5, 1, 1)] * 70 + [(0.8, 0.5, 0, 1)] * 20 + [(0.3, 0.6, 0, 2)] * 40 + [(0.5, 0.4, None, 3)] * 5
    for options in ({}, {"time": "t"}):
        found = compared(counted, count="n", **options)
        expected = compared(columns(rows, "abyt"), dependence="named", **options)
        assert found.brier == pytest.approx(expected.brier) and found.rows == 130
        assert found.interval == pytest.approx(expected.interval)


def test_a_lag_widens_the_interval_by_about_its_root():
    table = columns(equals(2000, 0))
    plain, lagged = (x.interval[1] - x.interval[0] for x in (compared(table), compared(table, lag=4)))
    assert 2 < lagged / plain < 2.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"feature": "y"}, "has no meaning in compare"),
        ({"rounded_to": "0"}, "has no meaning in compare"),
        ({"score": "wis"}, "use brier or log"),
        ({"score": "log", "range": "0,1"}, "use squared"),
        ({"score": "logg"}, "did you mean 'log'"),
        ({"forecast": "a"}, "only 'a' has any forecasts"),
        ({"forecast": ["a", "early", "late"]}, "no row has an outcome and all 3"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(verify.BadInput, match=message):
        compared(columns(equals(3, 0)) | {"early": [0.5, None, None], "late": [None, 0.5, 0.5]}, **options)


def test_only_the_table_shows_that_the_sums_are_true(tmp_path):
    table = {"a": [0.2, 0.6, 0.9, 0.4], "b": [0.5] * 4, "y": [1, 0, None, 1], "day": [1, 2, 2, 3]}
    result = compared(table, time="day", out=tmp_path)
    assert verify.check(result.certificate, table).claim == "compared"
    for other in ({"day": [1, 2, 3, 4]}, {"y": [1, 1, None, 1]}, {"a": [0.2, 0.6, 0.8, 0.4]}):
        assert verify.check(result.certificate, table | other).verdict == "invalid"
    header, totals, pair, _ = read_records(result.certificate)
    (by_time,), (one_by_one, _) = header["statement"]["ways"], pair["ways"]

    for changes, records in [
        ({"ways": []}, [totals | {"clusters": []}, pair | {"ways": [one_by_one]}]),
        ({"ways": [by_time | {"guessed": True}]}, [totals, pair | {"ways": [one_by_one, None]}]),
        ({"blank_outcomes": "ignore"}, [totals | {"blank": 0}, pair | {"blank": ["0", "0"]}]),
        ({}, [totals | {"losses": ["0", "0"]}, pair]),
        ({}, [totals, pair | {"possible": ["0", "0"]}]),
        ({}, [totals, pair | {"ways": [one_by_one, one_by_one | {"bands": []}]}]),
    ]:
        referee = RankingReferee(header["statement"] | changes)
        for record in records:
            referee.read(record)
        lines = [header | {"statement": referee.statement}, *records, {"claims": dict(referee.close().claims)}]
        forged = write_records(tmp_path / "forged", lines)
        assert (verify.check(forged).verdict, verify.check(forged, table).verdict) == ("valid", "invalid")


def medians(truths, observed, **others):
    """Two equally good forecasters of a median: one is as much too high as the other is too low."""
    table = {"a": truths + 0.5, "b": truths - 0.5, "y": observed, "level": [0.5] * len(truths), **others}
    return {name: list(column) for name, column in table.items()}


def test_copied_tasks_make_no_winner():
    chance = numpy.random.default_rng(2)
    truths, picks = chance.normal(size=20), chance.integers(20, size=3000)
    table = medians(truths[picks], (truths + chance.normal(size=20))[picks], task=range(3000))
    assert compared(table, level="level", dependence="named").better
    assert compared(table, level="level").better is None


def test_a_horizon_that_spans_the_table_makes_no_winner():
    table = medians(numpy.arange(30.0), numpy.arange(30.0) + 2, week=range(30), horizon=[26] * 30)
    assert compared(table, level="level").better is None
    assert compared(table | {"horizon": [1] * 30}, level="level").better == "a"


def sites(seed, fault=0.0):
    """Twelve sites, each with luck of its own. One forecaster is as much too high as the other is too low."""
    chance = numpy.random.default_rng(seed)
    site = chance.permutation(numpy.arange(2400) % 12)
    truth = chance.uniform(0.35, 0.65, 2400)
    happened = chance.random(2400) < truth + chance.uniform(-0.2, 0.2, 12)[site]
    columns = {"a": truth + 0.15 - fault, "b": truth - 0.15 - fault, "y": happened.astype(int)}
    return columns | {"site": [f"site {x}" for x in site]}


def test_the_luck_of_a_few_sites_makes_no_winner():
    tables = [sites(seed) for seed in range(20)]
    fooling = [table for table in tables if compared(table, dependence="named").better]
    results = [compared(table) for table in fooling]
    assert len(fooling) >= 4 and sum(result.better is not None for result in results) <= 1
    assert all('event="site"' in result.summary for result in results if result.better is None)


def test_a_lead_that_holds_across_sites_is_kept():
    assert compared(sites(0, fault=0.15)).better == "a"


def test_a_column_of_horizons_counts_for_probabilities_too():
    table = {"a": [0.9] * 40, "b": [0.2] * 40, "y": [1] * 40, "week": range(40)}
    assert compared(table | {"horizon": [30] * 40}).better is None
    assert compared(table | {"horizon": [1] * 40}).better == "a"


def test_a_winner_that_ignores_a_dependence_does_not_check(tmp_path, monkeypatch):
    table = next(table for seed in range(20) if compared(table := sites(seed), dependence="named").better)
    with monkeypatch.context() as patch:
        patch.setattr("verify.games.comparison.comparing.clusterings_of", lambda contest, lag: [])
        assert compared(table, out=tmp_path / "careless").better
    assert verify.check(tmp_path / "careless" / "certificate.jsonl", table).verdict == "unknown"
    compared(table, out=tmp_path / "careful")
    assert verify.check(tmp_path / "careful" / "certificate.jsonl", table).verdict == "valid"
