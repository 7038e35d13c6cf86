"""The ways in which a comparison holds rows dependent, and the pairs that need each."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import cast

import numpy

from verify.games.comparison.contest import Contest
from verify.games.comparison.few_clusters import columns_of_few_values, decides_by_luck
from verify.games.comparison.scoring import Floats, Integers
from verify.games.comparison.spells import blocks_of_spells
from verify.games.comparison.sums import Pair, blocks, total_losses
from verify.games.forecasting.guessing import guesses
from verify.kernel.exact.numbers import GRID
from verify.kernel.ranking.terms import BY_TIME
from verify.tables.dependence import Clustering, clustering_of, guessed_clusterings, is_guess, named_clusterings
from verify.tables.dependence.horizons import horizons_of, timeline

_HORIZONS_TO_A_BLOCK = 2  # then the overlap between blocks adds a fifth to the variance
_LEAST_CLUSTERS = 30  # fewer do not show their variance well enough
_HARMLESS_INFLATION = 1.5  # of the variance; the prior's cost keeps wrong winners rare up to this factor


def clusterings_of(contest: Contest, lag: int) -> list[Clustering]:
    """Dependence is looked for in how the leader differs from the runner-up, and from the last."""
    found = named_clusterings(contest.table, lag)
    if contest.table.options.dependence == "named":
        return found
    found += _overlapping_times(contest, lag)
    ranked = total_losses(contest, numpy.arange(len(contest.rows))).argsort(kind="stable").tolist()
    ranked = [x for x in ranked if contest.is_bounded[x]]
    is_counted, rows = contest.table.options.count is not None, contest.rows[~contest.is_blank]
    few_valued = [] if is_counted else list(columns_of_few_values(contest.table))
    leaders_errors = cache(lambda: _errors(contest, contest.names[ranked[0]], rows))
    for rival in dict.fromkeys([*ranked[1:2], *ranked[1:][-1:]]):
        found += _guesses(contest, (ranked[0], rival), lag)
        if few_valued:
            _, gaps = _gaps(contest, (ranked[0], rival))
            found += [column for column in few_valued if decides_by_luck(column, rows, gaps, leaders_errors())]
    # Spells say nothing more where a lag is named, or where rows that belong together explain them.
    if ranked and lag == 1 and not is_counted and all(_is_of_neighbours(x) for x in found):
        found += blocks_of_spells(contest.table, rows, leaders_errors())
    return list({str(way.recipe): way for way in found}.values())


def _overlapping_times(contest: Contest, lag: int) -> Iterator[Clustering]:
    """What the dates and horizons show beyond the lag. No outcome is read, so a short table shows it.

    Questions that stay open together, such as loans, are seldom one series. So probabilities need a column of horizons.
    """
    table = contest.table
    if contest.quantiles is None and table.options.range is None and not horizons_of(table):
        return
    if (line := timeline(table)) and line.overlap > lag:
        recipe = {"by": "stretches", "of": line.clustering.recipe, "clusters": _HORIZONS_TO_A_BLOCK * line.overlap}
        yield clustering_of(table, recipe)


def _is_of_neighbours(way: Clustering) -> bool:
    return way.recipe["by"] in ("time", "blocks", "stretches")


def _errors(contest: Contest, name: str, rows: Integers) -> Floats:
    """What happened less what was forecast: of the commonest outcome, or of lying above a quantile."""
    if contest.quantiles is not None:
        quantiles = contest.quantiles.quantiles[name][rows]
        above = (contest.quantiles.observed[rows, None] > quantiles).sum(axis=1)
        return cast(Floats, above / (~numpy.isnan(quantiles)).sum(axis=1))
    view = contest.table.columnar()
    said = view.forecasts(contest.table.forecasters.index(name)).floats[rows]
    if said.shape[1] == 2:
        return view.outcomes.wins[rows] / GRID - said[:, 1]
    commonest = numpy.bincount(view.outcomes.positions[rows]).argmax()
    return cast(Floats, (view.outcomes.positions[rows] == commonest) - said[:, commonest])


def _gaps(contest: Contest, pair: Pair) -> tuple[Integers, Floats]:
    """The places of the rows that have an outcome, and in each the first one's loss less the second's."""
    entries = numpy.flatnonzero(~contest.is_blank)
    gaps = [numpy.subtract(*x.scored.losses[list(pair)]) for x in blocks(contest, entries)]
    return contest.rows[entries], numpy.concatenate(gaps)


def _guesses(contest: Contest, pair: Pair, lag: int) -> Iterator[Clustering]:
    table = contest.table
    if contest.quantiles is None:
        positions = [table.forecasters.index(contest.names[x]) for x in sorted(pair)]
        # Copies are told by the first forecaster's values, so one that always says much the same goes second.
        sample = contest.rows[:: 1 + len(contest.rows) // 1_000]
        variety = {x: len(numpy.unique(table.columnar().forecasts(x).units[sample, -1])) for x in positions}
        yield from guesses(table, sorted(positions, key=variety.__getitem__, reverse=True), lag)
        return
    rows, gaps = _gaps(contest, pair)
    observed = contest.quantiles.observed[rows]
    middles = numpy.nanmean(contest.quantiles.quantiles[contest.names[pair[0]]][rows], axis=1)
    # A number has no wins, so two questions stand in: was it above the forecast, and did the leader lose?
    for answers in (observed > middles, gaps > 0):
        rate = numpy.full(len(rows), (answers.sum() + 1) / (len(rows) + 2))
        yield from guessed_clusterings(table, 0, 1, rows, answers.astype(float), rate, numpy.abs(gaps), lag)


def pairs_by_way(
    contest: Contest, entries: Integers, clusterings: Sequence[Clustering], pairs: Sequence[Pair], lag: int
) -> list[list[Pair]]:
    """For the rows one by one, and then for each clustering.

    A pair needs no guess whose many clusters vary little more than the named ways allow for already.
    """
    bounded = [(a, b) for a, b in pairs if contest.is_bounded[a] and contest.is_bounded[b]]
    if not any(is_guess(way.recipe) for way in clusterings):
        return [bounded] * (1 + len(clusterings))
    allowed = _variances(contest, entries, None)
    for way in clusterings:
        if not is_guess(way.recipe):
            variances = _variances(contest, entries, way.ids) * (lag if way.recipe == BY_TIME else 1)
            allowed = numpy.maximum(allowed, variances)
    needs = [bounded]
    for way in clusterings:
        sizes = numpy.bincount(way.ids[contest.rows[entries]], contest.trials[entries])
        if is_guess(way.recipe) and sizes.sum() ** 2 >= _LEAST_CLUSTERS * (sizes**2).sum():
            is_harmless = _variances(contest, entries, way.ids) <= _HARMLESS_INFLATION * allowed
            needs.append([pair for pair in bounded if not is_harmless[pair]])
        else:
            needs.append(bounded)
    return needs


def _variances(contest: Contest, entries: Integers, ids: Integers | None) -> Floats:
    """Of each pair's total difference, if these clusters are independent. It means nothing where a loss is infinite."""
    entries = entries[~contest.is_blank[entries]]
    means = total_losses(contest, entries) / contest.trials[entries].sum()
    products = numpy.zeros((len(means), len(means)))
    with numpy.errstate(invalid="ignore"):
        for block in blocks(contest, entries, ids):
            errors = block.by_cluster(block.scored.losses - means[:, None])
            products += (block.weighted(errors) if ids is None else errors) @ errors.T
        variances: Floats = products.diagonal() + products.diagonal()[:, None] - 2 * products
    return variances
