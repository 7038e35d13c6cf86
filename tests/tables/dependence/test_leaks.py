import numpy as np
import pytest
from tables.dependence.dependence_helpers import dates, picked, table_of, true_rows

from verify.tables import TableOptions, read_table
from verify.tables.dependence import order_leak


@pytest.mark.parametrize(
    ("first", "phrase"), [(None, "outcome"), ("p", "forecast, then by outcome"), ("shop", "'shop', then by outcome")]
)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_sorted_table_leaks(chance, first, phrase, sign):
    rows = true_rows(chance, 500, 2) | {"shop": chance.integers(0, 3, 500)}
    assert order_leak(table_of(rows)) is None
    order = np.lexsort([sign * rows["y"], *([rows[first]] if first else [])])
    assert order_leak(table_of(picked(rows, order))) == f"the rows are sorted by {phrase}"


def test_dates_undo_a_sorting(chance):
    rows = true_rows(chance, 500) | {"date": dates(np.arange(500) // 5)}
    assert order_leak(table_of(picked(rows, rows["y"].argsort()))) is None


def test_a_closing_date_leaks_unless_it_is_named_as_the_time(chance):
    rows = true_rows(chance, 1_000)
    rows["date"] = dates(chance.uniform(0, 300, 1_000) + np.where(rows["y"], 30, 200))
    assert "'date'" in order_leak(table_of(rows))
    assert order_leak(table_of(rows, time="date")) is None


def test_a_mere_trend_leaks_only_under_a_closing_name(chance):
    y = (chance.random(2_000) < np.linspace(0.2, 0.8, 2_000)) * 1
    assert order_leak(table_of({"y": y, "date": dates(range(2_000))})) is None
    assert order_leak(table_of({"y": y, "closed_on": dates(range(2_000))})) is not None


def test_runs_of_one_event_and_retries_do_not_leak(chance):
    assert order_leak(table_of(picked(true_rows(chance, 40), np.arange(800) // 20))) is None
    job = np.arange(300).repeat(chance.geometric(0.5, 300))
    assert order_leak(table_of({"job": job, "y": np.append(np.diff(job), 1)})) is None


@pytest.mark.parametrize("y", [[1], [1] * 5, [0] * 100, [0, 0, 0, 1, 1, 1]])
def test_short_or_constant_tables_do_not_leak(y):
    assert order_leak(table_of({"y": y})) is order_leak(table_of({"y": y, "date": dates(range(len(y)))})) is None


@pytest.mark.parametrize(
    ("name", "outcome"),
    [("nfl_games.csv", "result1"), ("SF.FC.C1.csv", "rlz.C1"), ("seattle-weather.csv", "precipitation > 0")],
)
def test_seasons_do_not_leak(shared, name, outcome):
    assert order_leak(read_table(shared / "data" / name, TableOptions(outcome=outcome), {})) is None
