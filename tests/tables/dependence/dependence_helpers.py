"""Shared by the tests of dependence."""

import numpy as np

from verify.tables import TableOptions, read_table
from verify.tables.dependence import clustering_of, described, guessed_clusterings, is_guess, remedy


def table_of(columns, **options):
    cells = {name: np.asarray(column).tolist() for name, column in columns.items()}
    forecast = {"forecast": "p"} if "p" in columns else {}
    return read_table(cells, TableOptions.from_mapping({"outcome": "y", **forecast, **options}), {})


def dates(days):
    return (np.datetime64("2001-01-01") + np.asarray(days).astype(int)).astype(str)


def true_rows(chance, count, decimals=15):
    p = chance.uniform(0.1, 0.9, count).round(decimals)
    return {"p": p, "y": (chance.random(count) < p).astype(int)}


def picked(columns, rows):
    return {name: column[rows] for name, column in columns.items()}


def guessed(columns, lag=1, **options):
    """The recipes, for a bettor who believes the forecasts and stakes on their slope. Each must make its ids again."""
    table = table_of(columns, **options)
    view = table.columnar()
    happened = view.outcomes.positions.astype(float)
    p = view.forecasts(0).floats[:, 1] if table.forecasters else np.full(table.size, happened.mean())
    found = guessed_clusterings(table, 0, 1, np.arange(table.size), happened, p, p - 0.5, lag)
    for recipe, ids, _ in found:
        assert np.array_equal(clustering_of(table, recipe).ids, ids)
        assert is_guess(recipe)
        assert described(recipe)
        assert "--dependence named" in remedy(recipe)
    return [clustering.recipe for clustering in found]
