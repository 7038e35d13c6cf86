import numpy as np
import pytest
from tables.dependence.dependence_helpers import dates, table_of

from verify.kernel.errors import BadInput
from verify.tables.dependence import clustering_of, described, is_guess, named_clusterings

ROWS = {
    "p": [0.2, 0.8, 0.2, 0.2, 0.2, 0.3],
    "y": [1, 0, 1, 1, 1, 0],
    "case": ["a", "b", "a", "", "", "b"],
    "date": dates([1, 1, 2, 3, 3, 0]),
}


def clusters(recipe):
    """As lists of the file's rows."""
    table = table_of(ROWS)
    ids, rows = clustering_of(table, recipe).ids, np.array(table.schedule.order)
    return sorted(sorted(rows[ids == cluster].tolist()) for cluster in set(ids))


@pytest.mark.parametrize(
    ("options", "lag", "kinds"),
    [
        ({}, 1, ["time"]),
        ({"time": "none"}, 1, []),
        ({"time": "none"}, 2, ["time"]),
        ({"same_time": "independent"}, 1, []),
        ({"event": "case"}, 1, ["time", "event"]),
    ],
)
def test_the_options_name_clusterings(options, lag, kinds):
    named = named_clusterings(table_of(ROWS, **options), lag)
    assert [(way.recipe["by"], way.is_in_order) for way in named] == [(kind, kind == "time") for kind in kinds]
    assert not any(is_guess(way.recipe) for way in named)


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        ({"by": "time"}, [[0, 1], [2], [3, 4], [5]]),
        ({"by": "column", "column": "case"}, [[0, 2], [1, 5], [3], [4]]),
        ({"by": "columns", "columns": ["date"], "forecaster": 0}, [[0], [1], [2], [3, 4], [5]]),
        ({"by": "forecast", "forecaster": 0, "mirrored": False}, [[0, 2, 3, 4], [1], [5]]),
        ({"by": "forecast", "forecaster": 0, "mirrored": True}, [[0, 1, 2, 3, 4], [5]]),
        ({"by": "copies", "forecaster": 0, "mirrored": False, "copies": 2}, [[0, 2], [1], [3, 4], [5]]),
        ({"by": "period", "rows": 3}, [[0, 3], [1, 4], [2, 5]]),
        ({"by": "blocks", "rows": 3, "order": "file"}, [[0, 1, 2], [3, 4, 5]]),
        ({"by": "blocks", "rows": 3, "order": "play"}, [[0, 1, 5], [2, 3, 4]]),
        ({"by": "stretches", "of": {"by": "time"}, "clusters": 2}, [[0, 1, 5], [2, 3, 4]]),
        ({"by": "stretches", "of": {"by": "column", "column": "case"}, "clusters": 2}, [[0, 1, 2, 5], [3, 4]]),
    ],
)
def test_a_recipe_makes_its_clusters(recipe, expected):
    assert clusters(recipe) == expected
    assert described(recipe).startswith(("rows", "blocks", "sets"))


@pytest.mark.parametrize(
    "recipe",
    [
        None,
        {},
        {"by": "luck"},
        {"by": "event"},
        {"by": "time", "rows": 2},
        {"by": "column", "column": "absent"},
        {"by": "columns", "columns": [], "forecaster": None},
        {"by": "forecast", "forecaster": 1, "mirrored": False},
        {"by": "blocks", "rows": 0, "order": "play"},
        {"by": "period", "rows": True},
        {"by": "stretches", "of": {"by": "stretches", "of": {"by": "time"}, "clusters": 2}, "clusters": 2},
    ],
)
def test_a_malformed_recipe_is_refused(recipe):
    with pytest.raises(BadInput):
        clusters(recipe)


def test_scattered_repeats_in_a_long_column_are_found():
    case = np.random.default_rng(0).permutation(200_000) // 2
    table = table_of({"case": case + 0.5, "y": case % 2 * 1.0})
    assert set(np.bincount(clustering_of(table, {"by": "column", "column": "case"}).ids)) == {2}
