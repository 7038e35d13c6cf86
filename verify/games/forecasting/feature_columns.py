"""A table's `--feature` columns in order of play: as the Adviser reads them, and as records hold them."""

from collections.abc import Iterator
from math import isnan
from typing import TypeAlias

import numpy
from numpy.typing import NDArray

from verify.kernel.betting.protocol import Feature
from verify.tables import Table
from verify.tables.view import Labelled

FeatureColumn: TypeAlias = NDArray[numpy.float64] | Labelled


def feature_columns(table: Table) -> list[FeatureColumn]:
    """A number too large for a float counts as missing."""
    columns = map(table.columnar().feature, table.options.feature)
    return [x if isinstance(x, Labelled) else numpy.where(numpy.isfinite(x), x, numpy.nan) for x in columns]


def labels_at(column: Labelled, rows: slice | NDArray[numpy.intp]) -> list[str | None]:
    labels = [*column.labels, None]  # the code BLANK picks the last
    return list(map(labels.__getitem__, column.codes[rows].tolist()))


def feature_facts(table: Table) -> list[Iterator[Feature]]:
    return list(map(_as_recorded, feature_columns(table)))


def _as_recorded(column: FeatureColumn) -> Iterator[Feature]:
    if isinstance(column, Labelled):
        return iter(labels_at(column, slice(None)))
    return (None if isnan(value) else value for value in map(float, column))
