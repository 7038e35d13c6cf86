"""Shared by the tests of tables."""

import csv
import io

from gmpy2 import mpq

from verify.kernel.exact.numbers import GRID
from verify.tables import PlayedForecasts, TableOptions, read_table, write_forecasts


def load(source, inputs=None, **options):
    return read_table(source, TableOptions.from_mapping(options), inputs or {})


def rows(table):
    return [row for batch in table.batches() for row in batch]


def lines(table):
    return [[line for line, _, _ in batch] for batch in table.batches()]


def happened(table):
    return [y for _, _, y in rows(table)]


def given(table, forecaster=0):
    """Each row's forecast, as plain fractions."""
    forecasts = [facts.given[forecaster] for _, facts, _ in rows(table)]
    return [forecast and tuple(mpq(p, GRID) for p in forecast) for forecast in forecasts]


def seconds(table):
    """The probabilities of the second outcome, as text."""
    return [forecast and str(forecast[1]) for forecast in given(table)]


def played(forecasts):
    store = PlayedForecasts()
    for forecast in forecasts:
        store.append(forecast)
    return store


def written(table, forecasts=None):
    """forecasts.csv, parsed. By default the given forecasts are played."""
    forecasts = [facts.given[0] for _, facts, _ in rows(table)] if forecasts is None else forecasts
    file = io.StringIO(newline="")
    write_forecasts(file, table, played(forecasts))
    return list(csv.reader(io.StringIO(file.getvalue(), newline="")))
