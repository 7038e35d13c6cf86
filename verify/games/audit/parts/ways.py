"""The ways in which the audit of a large folder holds rows dependent. Their clusters are those of its sample."""

from collections.abc import Iterator, Sequence

from verify.games.audit.bets import Forecaster
from verify.games.audit.parts.clusters import Clusters
from verify.games.audit.parts.spreads import BLOCKS
from verify.games.audit.parts.survey import Survey
from verify.games.audit.ways import TableWay
from verify.kernel.referee import Record
from verify.kernel.tallies.rows import Margins
from verify.tables.dependence import Clustering, leaks
from verify.tables.dependence.clusterings import file_places

_MOST_INFLATED = 3  # each way costs the kernel a pass over the rows
_WIDE_BLOCKS = 256


class FolderWays:
    """Those of one forecaster."""

    def __init__(self, survey: Survey, forecaster: Forecaster) -> None:
        """`forecaster` is that of the sample."""
        self._survey, self._scores = survey, survey.scores[forecaster.position]
        self._table, self._lag = survey.sample.table, survey.source.settings.lag
        self._clusters = Clusters(survey.source.folder, survey.sample_rows, forecaster, survey.coding)
        margin = self._scores.half_step
        self.margins = Margins(0 if self._table.options.rounded_to is None else margin, margin)

    def way(self, recipe: Record | None, lag: int, margins: Margins) -> TableWay:
        """None is in order: no capital is followed in time."""
        clustering = None if recipe is None else Clustering(recipe, self._clusters.ids(recipe), False)
        return TableWay(clustering, lag, margins, None)

    def assumed(self) -> list[TableWay]:
        """A time that no two rows of one part share may be shared across parts."""
        options, ways = self._table.options, [self.way(None, 1, self.margins)]
        has_times = self._table.time_column is not None
        if self._lag > 1 or (has_times and (options.same_time == "dependent" or options.count is not None)):
            ways.append(self.way({"by": "time"}, self._lag, self.margins))
        if options.event is not None:
            ways.append(self.way({"by": "event"}, 1, self.margins))
        return ways

    def guessed(self, in_sample: Sequence[Clustering]) -> list[TableWay]:
        """From all the rows' errors, and from the guesses about the sample."""
        recipes = self._inflated()
        has_explained_copies = bool(recipes)
        for guess in in_sample:
            if not (has_explained_copies and guess.recipe["by"] in ("copies", "period")):
                recipes += self._in_whole_folder(guess)
        by_forecast = self._scores.spreads[0]
        if not recipes and self._table.options.count is None and by_forecast.shows_copies():
            recipes.append(by_forecast.recipe)
        return [self.way(x, 1, self.margins) for i, x in enumerate(recipes) if x not in recipes[:i]]

    def _inflated(self) -> list[Record]:
        """The order of a folder that is sorted by outcome means nothing."""
        spreads = self._scores.spreads
        if leaks.sorting(self._table, file_places(self._table).argsort()) is not None:
            spreads = [x for x in spreads if x.recipe["by"] not in ("blocks", "place")]
        # Rounded, so that of two that are about equal the plainer comes first.
        factors = [round(x.inflation(), 1) for x in spreads]
        ranked = sorted(range(len(spreads)), key=lambda i: -factors[i])
        return [spreads[i].recipe for i in ranked[:_MOST_INFLATED] if factors[i] > 1]

    def _in_whole_folder(self, guess: Clustering) -> Iterator[Record]:
        """Recipes that hold the guess's clusters together in all the rows."""
        recipe, count = guess.recipe, int(guess.ids.max()) + 1
        kind, times = recipe["by"], self._survey.coding.moments
        if kind in ("column", "columns", "forecast") or recipe.get("of") == {"by": "time"}:
            yield recipe
        elif kind == "blocks":
            yield self._blocks(min(count, BLOCKS))
        elif kind == "stretches" and times is not None:
            yield {"by": "stretches", "of": {"by": "time"}, "clusters": -(-len(times) // min(count, _WIDE_BLOCKS))}
        elif kind == "stretches":
            yield self._blocks(min(count, _WIDE_BLOCKS))
        elif kind == "copies":
            yield self._scores.spreads[0].recipe
        else:  # nothing says where the rows that depend on each other are, so all are one cluster
            yield self._blocks(1)

    def _blocks(self, count: int) -> Record:
        return {"by": "blocks", "rows": -(-self._survey.source.folder.rows // count), "order": "file"}
