"""Clusterings that the rows themselves suggest."""

import numpy
from numpy.typing import NDArray

from verify.tables.dependence.clusterings import Clustering
from verify.tables.table import Table


def guessed_clusterings(
    table: Table,
    forecaster: int,
    target: int,
    rows: NDArray[numpy.integer],
    happened: NDArray[numpy.float64],
    fitted: NDArray[numpy.float64],
    stakes: NDArray[numpy.float64],
    lag: int,
) -> list[Clustering]:
    """No kind of dependence is guessed yet."""
    return []
