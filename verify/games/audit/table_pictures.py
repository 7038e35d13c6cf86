"""The pictures of an audit that are drawn from its table's rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy

from verify.games.audit import pictures
from verify.games.audit.averages import Clusters, ScoredBets
from verify.games.audit.bets import AuditedTable, Forecaster, Wholes
from verify.games.audit.group_tables import group_table, labels_named
from verify.games.audit.pictures import MOST_PANELS, Standing
from verify.games.audit.wording import Figures
from verify.kernel.exact.numbers import GRID
from verify.kernel.referee import Statement
from verify.kernel.tallies.cells import EDGES
from verify.kernel.tallies.family import TOP_LABEL
from verify.results.pictures import Picture, Series
from verify.results.reliability import Subject, Units, reliability_diagram
from verify.runs.time_axis import TimeAxis

MOST_GROUP_COLUMNS = 3
_MOST_GROUP_PANELS, _FEW_OUTCOMES = 6, 5
_PIECES_OF_MEANS = 200
_MOST_PERIODS, _TRIALS_IN_A_PERIOD = 24, 30
_ALLOWED = "The bands allow for rows that depend on each other, as the audit did."


@dataclass(frozen=True)
class TablePictures:
    """Those that fared worst are drawn; by group and in time, only the very worst."""

    audited: AuditedTable
    forecaster_at: Callable[[int], Forecaster]
    clusters_at: Callable[[int], Sequence[Clusters]]
    standings: Sequence[Standing]
    figures: Mapping[str, Figures]  # by forecaster

    def reliability(self, statement: Statement) -> list[Picture]:
        subjects: list[Subject] = []
        for standing in self.standings:
            if len(subjects) > MOST_PANELS:
                break
            for target in self._targets(standing):
                title = pictures.panel_title(standing.name, target, self.audited.table.outcomes)
                subjects.append(self._subject(title, standing.word, standing, partial(self._bets, standing, target)))
        return pictures.diagram(subjects, statement, _ALLOWED * any(x.worth_in_clusters is not None for x in subjects))

    def groups(self) -> Iterator[Picture]:
        worst, view = self.standings[0], self.audited.view
        columns = list(zip(self.audited.table.options.group, view.groups, strict=True))[:MOST_GROUP_COLUMNS]
        for number, (column, (codes, labels)) in enumerate(columns):
            bets = self._worst_bets()
            keys = codes[bets.rows].astype(numpy.int64)
            estimates = {labels[key]: x for key, x in bets.estimates(keys, self.clusters_at(worst.position)).items()}
            named = labels_named(self.figures[worst.name].get("findings", []), column)
            yield from group_table(column, self._worst_title(), estimates, worst.allowance, self.audited.range, named)
            if not number and 2 <= len(labels) <= _MOST_GROUP_PANELS:
                subjects = [
                    self._subject(f"{column} = {label}", "", worst, partial(bets.where, keys == key))
                    for key, label in enumerate(labels)
                ]
                if any(len(subject.pieces) > 1 for subject in subjects):
                    title = f"{self._worst_title()}, in each group"
                    yield from reliability_diagram(subjects, self.audited.range, "", title)

    def in_time(self, axis: TimeAxis) -> list[Picture]:
        """A period has about as many rows as any other, and no time is in two."""
        bets, units = self._worst_bets(), Units(self.audited.range)
        count = min(_MOST_PERIODS, int(bets.trials.sum()) // _TRIALS_IN_A_PERIOD)
        starts = numpy.unique(axis.moments[numpy.arange(count) * len(axis.moments) // max(count, 1)])
        if len(starts) < 3:
            return []
        firsts = axis.moments.searchsorted(starts)
        sizes = numpy.diff(firsts, append=len(axis.moments))
        totals = bets.totals(numpy.arange(len(firsts)).repeat(sizes)[bets.rows])
        middles = axis.moments[firsts + sizes // 2].tolist()
        said = [(middles[key], units.value(x.said / x.trials)) for key, x in totals.items()]
        happened = [(middles[key], units.value(x.happened / x.trials)) for key, x in totals.items()]
        series = [
            Series("what was forecast", said),
            Series("what happened", happened),
            Series("", happened, "dots", colour=1),
        ]
        caption = (
            f"Averages for {self._worst_title()}, in {len(totals)} periods with about as many rows each. Some gap is "
            "to be expected by chance, and errors in opposite directions cancel here."
        )
        heights = units.scale([y for _, y in said + happened], is_rare=False)
        return [Picture("Over time", caption, (axis.label, "average"), series, scales=(axis.scale, heights))]

    def _targets(self, standing: Standing) -> list[int]:
        """With many outcomes: those that findings name, the likeliest, and the others if there is room."""
        outcomes = self.audited.table.outcomes
        if len(outcomes) == 2:
            return [1]
        named = [x["outcome"] for x in self.figures[standing.name].get("findings", [])]
        targets = [outcomes.index(name) if name in outcomes else TOP_LABEL for name in named]
        has_room = len(self.standings) == 1 and len(outcomes) <= _FEW_OUTCOMES
        return list(dict.fromkeys([*targets, TOP_LABEL, *range(len(outcomes) * has_room)]))

    def _bets(self, standing: Standing, target: int) -> ScoredBets:
        return ScoredBets.of(self.forecaster_at(standing.position).bets(target))

    def _worst_bets(self) -> ScoredBets:
        return self._bets(self.standings[0], self._targets(self.standings[0])[0])

    def _worst_title(self) -> str:
        worst = self.standings[0]
        return pictures.panel_title(worst.name, self._targets(worst)[0], self.audited.table.outcomes)

    def _subject(self, title: str, note: str, standing: Standing, read: Callable[[], ScoredBets]) -> Subject:
        """The bets are read again when they are needed, since those of many forecasters would not fit."""
        bets, ways = read(), self.clusters_at(standing.position)
        pieces = bets.totals(_pieces(bets))

        def worths(bins: Sequence[int]) -> dict[int, float]:
            bets, bin_of = read(), numpy.zeros(max(pieces) + 1, numpy.int64)
            bin_of[list(pieces)] = bins
            return {key: x.worth for key, x in bets.estimates(bin_of[_pieces(bets)], ways).items()}

        return Subject(title, note, list(pieces.values()), standing.allowance, worths if ways else None)


def _pieces(bets: ScoredBets) -> Wholes:
    """For each bet, the kernel's cell. Means may all lie in one, so their own range is cut into narrow parts."""
    said = bets.said / bets.trials
    if not len(said):
        return numpy.zeros(0, numpy.int64)
    edges = numpy.linspace(said[0], said[-1], _PIECES_OF_MEANS) if bets.is_mean else numpy.array(EDGES[:-1]) / GRID
    return numpy.asarray(edges.searchsorted(said, side="right"), numpy.int64)
