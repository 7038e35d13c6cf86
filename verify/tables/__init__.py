"""Reading tables of forecasts and outcomes, and writing forecasts.csv."""

from verify.tables.cells import cell_text
from verify.tables.forecast_reader import rescale
from verify.tables.keyword_columns import table_with_columns
from verify.tables.options import TableKeywords, TableOptions
from verify.tables.outcomes import outcome_reader
from verify.tables.reading import read_quantiles, read_table
from verify.tables.sources import UnreadableTable
from verify.tables.store import PlayedForecasts
from verify.tables.table import Table
from verify.tables.writing import write_forecasts, write_simulated

__all__ = [
    "PlayedForecasts",
    "Table",
    "TableKeywords",
    "TableOptions",
    "UnreadableTable",
    "cell_text",
    "outcome_reader",
    "read_quantiles",
    "read_table",
    "rescale",
    "table_with_columns",
    "write_forecasts",
    "write_simulated",
]
