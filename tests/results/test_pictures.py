"""A picture never contradicts the text. These look at what is drawn."""

import math
import random
import re
from datetime import date, timedelta
from itertools import pairwise
from statistics import NormalDist

import polars
import pytest
from support import game

import verify
from verify.games.audit.parts import reading
from verify.results import scales, timeline
from verify.results.charts import layout
from verify.results.sampling import Samples

THRESHOLD = math.log10(20)
GROWTH = "How the evidence grew"
ON_A_WIN = game("capital * (y - p) / 2")
COLUMNS = {"forecast": "p", "outcome": "y"}


def picture(result, title):
    return next((x for x in result.section.pictures if x.title.startswith(title)), None)


def bands(result):
    panels = [panel for x in result.section.pictures for panel in x.panels]
    return [band for panel in panels for series in panel.series for band in series.bands]


def misses(band):
    return not band.low <= band.x <= band.high and band.reach != band.x


def drawn_again(result, folder):
    [part] = verify.report(result.certificate, out=folder / "again").parts
    return part


def days(count, each=1):
    return [str(date(2001, 1, 1) + timedelta(row // each)) for row in range(count)]


def early_fault(rows=6_000):
    """So brief that evenly spaced points would step over its peak."""
    chance = random.Random(1)
    p = [round(chance.uniform(0.3, 0.7), 6) for _ in range(rows)]
    return {"p": p, "y": [int(row < 23 or chance.random() < x) for row, x in enumerate(p)], "day": days(rows)}


def shared_luck():
    """Each day's rows have one outcome."""
    chance = random.Random(3)
    p = [round(chance.uniform(0.45, 0.55), 6) for _ in range(3_000)]
    return {"p": p, "y": [int(row // 100 % 5 < 3) for row in range(3_000)], "day": days(3_000, each=100)}


def assert_the_curve_agrees(result):
    [figures], drawn = result.forecasters.values(), picture(result, GROWTH)
    curve, threshold, ring = drawn.series
    first = next(point for point in curve.points if point[1] >= THRESHOLD - 1e-12)
    moment = (date.fromisoformat(figures["first_crossing_time"]) - date(1970, 1, 1)).days * 86_400e6
    assert [first] == ring.points and first[0] == moment
    assert max(y for _, y in curve.points) == pytest.approx(figures["log10_e_max"])
    assert threshold.points[0][1] == pytest.approx(THRESHOLD)
    on_page = layout(drawn)
    assert on_page.series[2].points[0][1] <= on_page.series[1].points[0][1]  # y grows downward
    assert len(on_page.x_ticks) > 2 and all(re.fullmatch(r"(19|20)\d\d", x.label) for x in on_page.x_ticks)
    return curve.points


def test_the_evidence_passes_the_threshold_where_the_text_says_and_ends_at_its_figure():
    result = verify.audit(early_fault(), **COLUMNS, time="day")
    assert assert_the_curve_agrees(result)[-1][1] == result.forecasters["p"]["log10_e_max"]


def test_it_does_so_for_the_nfl(shared):
    options = {"forecast": "elo_prob1", "outcome": "result1", "time": "date", "same_time": "independent"}
    result = verify.audit(shared / "data" / "nfl_games.csv", **options)
    assert_the_curve_agrees(result)
    assert "later rows did not keep it up" in result.section.brief.answer[1]


def test_a_played_curve_keeps_its_crossing_its_peak_and_its_end():
    result = verify.audit(ON_A_WIN, early_fault(3_000), **COLUMNS, time="day", dependence="named")
    assert assert_the_curve_agrees(result)[-1][1] == pytest.approx(result.forecasters["p"]["log10_e"])


def test_samples_keep_what_is_marked():
    samples = Samples(lambda: [int(samples.count == 777)])
    for _ in range(5_001):
        samples.tick()
        if samples.count == 777:
            samples.mark("peak")
    points = samples.series("", 0).points
    assert (777, 1) in points and points[-1] == (5_001, 0) and points == sorted(points) and len(points) < 410


@pytest.mark.parametrize("spec", [None, ON_A_WIN])
@pytest.mark.parametrize("options", [{"time": "day"}, {}], ids=["named", "guessed"])
def test_what_clusters_explain_is_not_drawn_as_a_fault(spec, options, tmp_path):
    rows = {key: values for key, values in shared_luck().items() if key != "day" or options}
    result = verify.audit(spec, rows, **COLUMNS, **options, out=tmp_path)
    assert result.verdict != "evidence" and bands(result)
    assert all(band.low <= band.x <= band.high for band in bands(result))
    again = drawn_again(result, tmp_path)
    assert not bands(again)
    for drawn in filter(None, (picture(x, GROWTH) for x in (result, again))):
        assert max(y for _, y in drawn.series[0].points) < THRESHOLD


def test_the_same_rows_taken_one_by_one_are_drawn_as_a_fault():
    result = verify.audit(shared_luck(), **COLUMNS, time="day", same_time="independent", dependence="named")
    assert result.verdict == "evidence" and any(map(misses, bands(result)))


def test_what_rounding_explains_is_not_drawn_as_a_fault(tmp_path):
    rows = {"p": [0.01, 0.02] * 10, "y": [140, 240] * 10, "n": [10_000] * 20}
    options = {**COLUMNS, "count": "n", "dependence": "named"}
    result, exact = verify.audit(rows, **options, out=tmp_path), verify.audit(rows, **options, rounded_to="0")
    assert (result.verdict, exact.verdict) == ("unknown", "evidence") and any(map(misses, bands(exact)))
    assert "rounding alone" in result.section.brief.answer[1]
    for drawn in (bands(result), bands(drawn_again(result, tmp_path))):
        assert drawn and all(band.low <= band.x <= band.high for band in drawn)


def test_a_gap_that_the_sceptic_did_not_confirm_is_joined_to_the_line():
    result = verify.audit(game("0"), forecast=[0.501] * 300, outcome=[1, 1, 1, 1, 0] * 60)
    [band] = bands(result)
    assert result.verdict == "no-evidence" and band.low > band.x == band.reach
    assert "does not confirm" in picture(result, "Reliability").caption


@pytest.mark.parametrize("spec", [None, ON_A_WIN])
def test_a_capital_is_not_drawn_for_evidence_that_is_infinite(spec):
    rows = early_fault(300)
    rows["p"][5] = 0
    result = verify.audit(spec, rows, **COLUMNS, time="day", rounded_to="0")
    assert result.forecasters["p"]["log10_e"] == "inf" and not picture(result, GROWTH)
    assert "ruled out" in result.section.brief.answer[1]


def test_a_monitor_is_drawn_since_its_last_restart(tmp_path):
    with verify.Monitor(log=tmp_path / "log.jsonl") as monitor:
        for _ in range(60):
            monitor.observe(0.2, 1)
        monitor.restart()
        for row in range(40):
            monitor.observe(0.5, row % 2)
    [part] = verify.report(tmp_path / "log.jsonl").parts
    assert sum(picture(part, "Reliability").panels[0].counts) == 40
    assert max(y for _, y in picture(part, GROWTH).series[0].points) < THRESHOLD
    assert "1 earlier run raised 1 alarm" in " ".join(part.section.brief.conditions)


def test_a_folder_that_is_read_in_parts_is_drawn_from_all_its_rows(tmp_path, monkeypatch):
    for name, rows in (("HELD_WHOLE", 500), ("PART", 1_500), ("SAMPLE", 1_100)):
        monkeypatch.setattr(reading, name, reading.Extent(rows, 10**9))
    (folder := tmp_path / "scores").mkdir()
    polars.DataFrame(early_fault(3_000)).drop("day").write_parquet(folder / "part.parquet")
    result = verify.audit(folder, **COLUMNS)
    assert "read in parts" in result.details[-1] and result.section.brief.title == "Audit of p in scores"
    assert sum(picture(result, "Reliability").panels[0].counts) == 3_000


def test_rare_events_are_spread_over_the_picture():
    rates, trials = [0.0001, 0.001, 0.01, 0.05] * 5, 20_000
    rows = {"p": rates, "y": [round(rate * trials) for rate in rates], "n": [trials] * 20}
    drawn = picture(verify.audit(rows, **COLUMNS, count="n"), "Reliability")
    places = [drawn.scales[0].place(x) for x, _ in drawn.panels[0].series[0].points]
    assert len(places) == 4 and min(b - a for a, b in pairwise(places)) > 0.1
    assert sum(drawn.panels[0].counts) == 20 * trials


def test_groups_stand_side_by_side_with_their_own_averages():
    rows = {"p": [0.501] * 600, "y": [1, 0, 1, 1] * 150, "site": ["a", "b"] * 300}
    grid = picture(verify.audit(rows, **COLUMNS, group="site", dependence="named"), "Side by side").grid
    assert [row[:4] for row in grid.rows] == [["a", "300", "50.1%", "100%"], ["b", "300", "50.1%", "50.0%"]]
    assert [bar.low <= bar.mark <= bar.high for *_, bar in grid.rows] == [False, True]


def test_quantiles_have_bands_that_agree_with_the_verdict():
    chance, levels = random.Random(0), (0.1, 0.5, 0.9)
    for spread, word in ((1, "no-evidence"), (0.4, "evidence")):
        centres = [chance.gauss(0, 5) for _ in range(400)]
        rows = {f"q{x}": [c + spread * NormalDist().inv_cdf(x) for c in centres] for x in levels}
        rows["y"] = [chance.gauss(centre, 1) for centre in centres]
        result = verify.audit(rows, outcome="y", quantile={x: f"q{x}" for x in levels})
        assert (result.verdict, len(bands(result))) == (word, 4)
        assert any(map(misses, bands(result))) == (word == "evidence")


def test_a_leaderboards_band_clears_the_line_just_where_the_leader_is_better():
    chance = random.Random(0)
    truth = [chance.uniform(0.05, 0.95) for _ in range(800)]
    rows = {"true": truth, "near": [x + 0.01 for x in truth], "wrong": [1 - x for x in truth]}
    result = verify.compare(rows | {"y": [int(chance.random() < x) for x in truth]}, forecast=list(rows), outcome="y")
    _, *others = picture(result, "The leaderboard").grid.rows
    assert [(row[1] == "wrong") for row in others] == [row[3].low > row[3].mark for row in others] == [False, True]


@pytest.mark.parametrize("values", [[], [0], [5, 5], [-1e-320, 1e-320], [1e15, 1e15 + 1], [-3, math.inf], [math.nan]])
def test_any_values_have_a_scale(values):
    for scale in (scales.linear(values), scales.tight(values), scales.powers_of_ten(values)):
        assert scale.low < scale.high and len(scale.ticks) > 1


def test_dates_are_marked_at_the_starts_of_months_or_years():
    def labels(first, last):
        scale = timeline.dates(*((day - date(1970, 1, 1)).days * 86_400e6 for day in (first, last)))
        return scale and [tick.label for tick in scale.ticks]

    assert labels(date(2020, 1, 15), date(2020, 4, 2)) == ["Feb 2020", "Mar 2020", "Apr 2020"]
    assert labels(date(1920, 9, 26), date(2021, 2, 7)) == ["1940", "1960", "1980", "2000", "2020"]
    assert labels(date(2020, 1, 15), date(2020, 2, 20)) is None
