import numpy as np
import pytest
from scipy.special import ndtr
from tables.dependence.dependence_helpers import dates, guessed, picked, true_rows

import verify


def with_horizon(chance, days, horizon):
    noise = np.convolve(chance.normal(size=days + horizon - 1), np.ones(horizon), "valid") / horizon**0.5
    p = chance.uniform(0.3, 0.7, days)
    return {"p": p, "y": (ndtr(noise) < p).astype(int), "date": dates(range(days))}


@pytest.mark.parametrize("decimals", [1, 2, 15])
@pytest.mark.parametrize("order", [[], ["y"], ["y", "p"], ["y", "shop"], ["p"], ["p", "y"]])
def test_independent_rows_give_no_guess_in_any_order(chance, decimals, order):
    rows = true_rows(chance, 1_500, decimals) | {"shop": chance.integers(0, 60, 1_500)}
    assert guessed(picked(rows, np.lexsort([np.arange(1_500), *(rows[name] for name in order)]))) == []


def test_a_column_of_events_is_guessed_until_it_is_named(chance):
    rows = picked(true_rows(chance, 200) | {"case": np.arange(200)}, chance.permutation(1_000) // 5)
    assert guessed(rows) == [{"by": "column", "column": "case"}]
    assert guessed(rows, event="case") == []
    assert guessed(rows, dependence="named") == []
    assert guessed({name: rows[name] for name in ("case", "y")}) == [{"by": "column", "column": "case"}]


def test_events_are_seen_where_a_rare_outcome_never_happened(chance):
    rows = {"p": chance.uniform(0.01, 0.06, 100), "y": np.zeros(100, int), "case": np.arange(100)}
    assert guessed(picked(rows, np.arange(1_000) // 10)) == [{"by": "column", "column": "case"}]


def test_shuffled_copies_of_rounded_forecasts_are_counted(chance):
    rows = picked(true_rows(chance, 1_000, 2), chance.permutation(3_000) // 3)
    assert guessed(rows) == [{"by": "copies", "forecaster": 0, "mirrored": False, "copies": 3}]


def test_both_sides_of_a_match_are_paired(chance):
    rows = true_rows(chance, 300)
    sides = picked({name: np.append(column, 1 - column) for name, column in rows.items()}, chance.permutation(600))
    assert guessed(sides) == [{"by": "forecast", "forecaster": 0, "mirrored": True}]


def test_cases_that_come_round_again_are_guessed(chance):
    rows = picked(true_rows(chance, 300), np.tile(np.arange(300), 3))
    rows["p"] = rows["p"] + chance.uniform(-0.02, 0.02, 900)
    assert guessed(rows) == [{"by": "period", "rows": 300}]


def test_a_table_made_by_a_pattern_is_not_taken_for_copies():
    assert guessed({"p": [0.5] * 400, "y": [1, 1, 1, 0] * 100}) == []
    assert guessed({"p": np.repeat(np.arange(1, 10) / 10, 100), "y": [1, 0] * 450}) == []


@pytest.mark.parametrize("kind", ["margin", "overdue", "status", "score"])
def test_a_column_that_gives_the_outcome_away_is_no_event(chance, kind):
    rows, size = true_rows(chance, 2_000), chance.geometric(0.4, 2_000)
    won, low = rows["y"] == 1, chance.poisson(1, 2_000)
    column = {
        "margin": np.where(won, 1, -1) * chance.integers(1, 40, 2_000),
        "overdue": np.where(won, chance.integers(90, 200, 2_000), 0),
        "status": np.where(won, "paid", "lost"),
        "score": [f"{a + b}-{a}" if y else f"{a}-{a + b}" for a, b, y in zip(low, size, won, strict=True)],
    }[kind]
    assert guessed(rows | {kind: column}) == []


def test_correlated_errors_are_a_cluster_unless_their_column_is_a_group(chance):
    shop, p = chance.integers(0, 50, 2_000), chance.uniform(0.3, 0.7, 2_000)
    rows = {"p": p, "y": (chance.random(2_000) < p + chance.uniform(-0.3, 0.3, 50)[shop]) * 1, "shop": shop}
    assert guessed(rows) == [{"by": "column", "column": "shop"}]
    assert guessed(rows, group="shop") == guessed(rows, feature="shop") == []


def test_a_horizon_is_guessed_until_the_lag_covers_it(chance):
    rows = with_horizon(chance, 2_000, 7)
    (recipe,) = guessed(rows)
    assert recipe["of"] == {"by": "time"}
    assert 7 <= recipe["clusters"] <= 32
    assert guessed(rows, lag=2) != []
    assert guessed(rows, lag=7) == guessed(rows | {"week": np.arange(2_000) // 7}, lag=7) == []


def test_stations_show_a_horizon_in_a_month_of_days(chance):
    stations = [with_horizon(chance, 30, 30) for _ in range(10)]
    rows = {name: np.concatenate([station[name] for station in stations]) for name in stations[0]}
    assert {"by": "time"} in [recipe.get("of") for recipe in guessed(rows)]
    assert guessed(rows, lag=30) == []


def test_neighbours_in_the_file_count_where_their_dates_are_far_apart(chance):
    rows = with_horizon(chance, 1_000, 7) | {"date": dates(chance.permutation(1_000))}
    assert [recipe["order"] for recipe in guessed(rows)] == ["file"]


def test_blocks_hold_whole_events(chance):
    case, lead = np.divmod(np.arange(3_000), 3)
    rows = picked(with_horizon(chance, 1_000, 10), case) | {"case": case, "date": dates(case - lead)}
    assert guessed(rows, event="case")[0]["of"] == {"by": "event"}


@pytest.mark.parametrize("bias", [np.repeat([0, 0.25], 2_000), np.linspace(-0.2, 0.2, 4_000)])
def test_drift_is_not_dependence(chance, bias):
    p = chance.uniform(0.3, 0.7, 4_000)
    rows = {"p": p, "y": (chance.random(4_000) < p + bias) * 1}
    assert guessed(rows) == guessed(rows | {"date": dates(np.arange(4_000) // 20)}, time="date") == []


def test_tied_forecasts_that_are_far_too_timid_are_no_events():
    chance = np.random.default_rng(0)
    common, rare = chance.uniform(0.3, 0.4, 100), chance.uniform(0.42, 0.5, 333)
    said = chance.permutation([*chance.choice(common, 2_500), *chance.choice(rare, 1_000)])
    rows = {"p": said, "y": (chance.random(len(said)) < np.where(said < 0.4, 0.02, 0.5)).astype(int)}
    assert "same or the opposite forecast" not in verify.certify(rows, forecast="p", outcome="y").summary
    assert verify.audit(rows, forecast="p", outcome="y").forecasters["p"]["log10_e"] > 100
