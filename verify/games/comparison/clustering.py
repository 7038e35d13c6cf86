"""The ways in which a comparison holds rows dependent."""

import numpy
from numpy.typing import NDArray

from verify.games.comparison.sums import CommonRows
from verify.games.forecasting.guessing import guesses
from verify.kernel.exact.numbers import GRID
from verify.tables import Table
from verify.tables.dependence import Clustering, named_clusterings

_LEAST_BLOCKS = 100  # fewer do not show their variance well enough


def clusterings_of(table: Table, rows: CommonRows, lag: int) -> list[Clustering]:
    guessed = [guess for guess in guesses(table, [0, 1], lag) if not _is_allowed_for(guess, rows)]
    return [*named_clusterings(table, lag), *guessed]


def _is_allowed_for(guess: Clustering, rows: CommonRows) -> bool:
    """Hoeffding's bound grants each row the most variance it could have, which often covers a mild correlation.

    So a guess of blocks is dropped if their differences vary less than the bound grants to the rows one by one.
    """
    ids = guess.ids[rows.scored]
    if guess.recipe["by"] not in ("blocks", "stretches") or numpy.count_nonzero(numpy.bincount(ids)) < _LEAST_BLOCKS:
        return False
    differences, trials = rows.differences(), rows.weights()
    errors = numpy.bincount(ids, (differences - numpy.average(differences, weights=trials)) * trials)
    gaps: NDArray[numpy.float64] = (rows.first[rows.scored] - rows.second[rows.scored]) / GRID
    half_ranges = numpy.ptp(gaps, axis=1) if gaps.shape[1] > 1 else gaps[:, 0]
    return bool(errors @ errors <= half_ranges**2 @ trials)
