"""The best bettors where rows are taken one by one. All their capitals follow from sums by level and cell."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import cast

import numpy

from verify.games.audit.bets import Bets, Floats, Wholes
from verify.games.audit.search.candidates import Candidates
from verify.games.audit.search.fits import (
    Curve,
    Fit,
    Scored,
    levels,
    listed,
    log_of,
    shape_values,
    size_logs,
    size_values,
    sums_by,
)
from verify.games.audit.ways import TableWay
from verify.kernel.exact.numbers import GRID
from verify.kernel.tallies.cells import CELLS, EDGES, SHAPE_UNIT
from verify.kernel.tallies.codes import Size
from verify.kernel.tallies.family import CENTRES, MAX_HALF_PERIODS, Family, Pattern, Plain, Shape, Tilt, Wave
from verify.kernel.tallies.rows import Margins
from verify.kernel.tallies.selections import Everywhere, Selection

SHIFT, SLOPE = Plain("shift"), Plain("slope")
_WAVES = [Wave(*x) for x in product(range(1, MAX_HALF_PERIODS + 1), (False, True), (False, True))]
_TILTS = [Tilt(Size(centre), is_negative) for centre in CENTRES for is_negative in (False, True)]
_SIZES = numpy.arange(-52, 24)
_WAVES_TRIED, _TILTS_TRIED = 2, 8
_USUALLY_LISTED, _LISTED_NEAR_THRESHOLD = 16, 300
_JUST_BELOW, _JUST_ABOVE = 1, 0.7  # in nats
_WORTH_A_TALLY = 4  # in nats below the best: a selection costs the kernel a pass over the rows
_MOST_CHECKPOINTS = 4_000
_PASSING_SIZES = numpy.arange(-18, 6)
_PASSING_TILTS = [Tilt(Size(centre), is_negative) for centre in (-10, -6) for is_negative in (False, True)]
_TILT_NEIGHBOURS = 2  # in nats
_HIGHEST_LEVEL = 15


class _Sums:
    """One selection's rows, summed by level and cell."""

    def __init__(self, bets: Bets, level: Wholes | None, margins: Margins, kept: Floats | None = None) -> None:
        """`kept` is 1 for the rows that count, and 0 for the rest."""
        self.bets, self.keys = bets, bets.cells if level is None else (level + _HIGHEST_LEVEL) * CELLS + bets.cells

        def total(values: Floats) -> Floats:
            return sums_by(self.keys, values if kept is None else values * kept)

        count = total(bets.count)
        self.places = numpy.flatnonzero(count)
        if level is not None:
            self.places = self.places[self.places // CELLS != _HIGHEST_LEVEL]
        self.cells = self.places % CELLS
        self.levels = numpy.ones(len(self.places)) if level is None else self.places // CELLS - _HIGHEST_LEVEL
        self.count, self.won, self.lost = count[self.places], *(total(x)[self.places] for x in (bets.won, bets.lost))
        self.p = total(bets.p if bets.trials is None else bets.p * bets.count)[self.places] / self.count
        margin = numpy.array([margins.around(EDGES[cell]) for cell in self.cells.tolist()]) / GRID
        self.high, self.low = numpy.minimum(self.p + margin, 1), numpy.maximum(self.p - margin, 0)

    def shape(self, shape: Shape) -> Floats:
        if isinstance(shape, Tilt):  # the slope's values, moved
            return self.shape(SLOPE) + (shape.at(0, 1) - SLOPE.at(0, 1)) / SHAPE_UNIT
        return shape_values(shape, 1, self.cells)

    def stakes(self, pattern: Pattern, positions: Wholes) -> Floats:
        """With a row for each size."""
        unit_stakes = pattern.sign * self.shape(pattern.shape) * self.levels / pattern.selection.UNIT
        return numpy.outer(size_values(positions), unit_stakes)

    def prices(self, stakes: Floats) -> Floats:
        """The log of 1 + (r - 1)·p."""
        p = numpy.where(stakes > 0, self.high, self.low)
        with numpy.errstate(divide="ignore"):
            return cast(Floats, numpy.logaddexp(numpy.log1p(-p), numpy.log(p) + stakes))

    def log_capitals(self, stakes: Floats) -> Floats:
        wins = numpy.where(stakes > 0, self.won, self.count - self.lost)
        return cast(Floats, numpy.sum(stakes * wins - self.count * self.prices(stakes), axis=1))

    def promising(self, shapes: Sequence[Shape], how_many: int) -> Iterator[tuple[Shape, int]]:
        """The shapes, with their signs, that follow the errors most closely."""
        values = numpy.array([self.shape(shape) for shape in shapes])
        errors = self.won * (1 - self.p) - self.lost * self.p
        along, spread = values @ errors, values**2 @ (self.count * self.p * (1 - self.p)) + 1e-9
        merit = along**2 / (2 * spread) + [_shape_log(shape) for shape in shapes]
        for i in numpy.argsort(-merit, kind="stable")[:how_many].tolist():
            yield shapes[i], 1 if along[i] >= 0 else -1


@cache
def _shape_log(shape: Shape) -> float:
    return log_of(shape.weight)


class OneByOneModel:
    """Every shape on all the rows, and a shift on each candidate selection."""

    def __init__(self, candidates: Candidates, way: TableWay, family: Family, threshold: float) -> None:
        self._candidates, self._way, self._family, self._threshold = candidates, way, family, threshold
        self._levels: dict[tuple[int, Selection], Wholes | None] = {}
        self._wholes: dict[tuple[int, Selection], _Sums] = {}

    def _sums(self, target: int, selection: Selection, until: int | None) -> _Sums:
        bets, key, steps = self._candidates.bets[target], (target, selection), self._way.steps
        if key not in self._levels:
            self._levels[key] = None if isinstance(selection, Everywhere) else levels(selection, bets)
            self._wholes[key] = _Sums(bets, self._levels[key], self._way.margins)
        if until is None or steps is None:
            return self._wholes[key]
        return _Sums(bets, self._levels[key], self._way.margins, (steps[bets.rows] <= until).astype(float))

    def _patterns(self, until: int | None, tilts: int) -> Iterator[tuple[Pattern, _Sums]]:
        for target in self._candidates.bets:
            sums = self._sums(target, Everywhere(), until)
            shapes: list[tuple[Shape, int]] = [*product((SHIFT, SLOPE), (1, -1))]
            if not self._family.side and len(sums.places):
                shapes += [*sums.promising(_TILTS, tilts), *sums.promising(_WAVES, _WAVES_TRIED)]
            yield from ((Pattern(target, Everywhere(), shape, sign), sums) for shape, sign in shapes)
        for target, selection, sign in self._candidates.selections:
            yield Pattern(target, selection, SHIFT, sign), self._sums(target, selection, until)

    def _prior(self, pattern: Pattern, positions: Wholes) -> Floats:
        return log_of(self._family.weight(pattern, is_clustered=False)) + size_logs(positions)

    def _scored(self, until: int | None, tilts: int) -> list[Scored]:
        return [
            Scored(pattern, _SIZES, self._prior(pattern, _SIZES) + sums.log_capitals(sums.stakes(pattern, _SIZES)))
            for pattern, sums in self._patterns(until, tilts)
            if self._family.has(pattern, is_clustered=False)
        ]

    def fit(self, until: int | None = None) -> Fit:
        """Near the threshold every neighbour counts, so many more are tried and listed."""
        scored = self._scored(until, _TILTS_TRIED)
        is_near = -_JUST_BELOW < Fit(scored, until).log - self._threshold < _JUST_ABOVE
        if is_near:
            scored = self._scored(until, len(_TILTS))
        logs = {x.pattern: x.log for x in scored}
        findings = [x for x in scored if self._candidates.is_finding(x.pattern) and logs[x.pattern] >= self._threshold]
        best = max(logs.values())
        worthy = [x for x in scored if x.pattern.selection == Everywhere() or logs[x.pattern] > best - _WORTH_A_TALLY]
        fit = listed(worthy, _LISTED_NEAR_THRESHOLD if is_near else _USUALLY_LISTED, findings, until)
        # A report draws the reliability diagram from the tally of all the rows.
        rows = scored[0].pattern.target, Everywhere()
        is_drawable = until is not None or any((x.pattern.target, x.pattern.selection) == rows for x in fit.scored)
        smallest = Scored(scored[0].pattern, _SIZES[:1], scored[0].logs[:1])
        return fit if is_drawable else Fit([*fit.scored, smallest], until)

    def curve(self, fits: Sequence[Fit]) -> Curve:
        steps = self._way.steps
        if steps is None or not len(steps):
            return Curve(numpy.zeros(0, numpy.int64), numpy.zeros(0))
        last = int(steps[-1])
        stride = last // _MOST_CHECKPOINTS + 1
        ends = numpy.minimum(numpy.arange(stride - 1, last + stride, stride), last)
        by_rows: dict[tuple[int, Selection], list[tuple[Pattern, Wholes]]] = {}
        for pattern, positions in self._followed(fits).items():
            by_rows.setdefault((pattern.target, pattern.selection), []).append((pattern, positions))
        logs = [self._running(self._sums(*key, None), steps // stride, x) for key, x in by_rows.items()]
        return Curve(ends, _log_sums(numpy.concatenate(logs, axis=1)))

    def _followed(self, fits: Sequence[Fit]) -> Mapping[Pattern, Wholes]:
        shapes: list[Shape] = [SHIFT, SLOPE, *_PASSING_TILTS]
        usual = [
            Pattern(target, Everywhere(), shape, sign)
            for target, shape, sign in product(self._candidates.bets, shapes, (1, -1))
        ]
        followed = {pattern: _PASSING_SIZES for pattern in usual if self._family.has(pattern, is_clustered=False)}
        for pattern, positions, _ in (x for fit in fits for x in fit.scored):
            followed[pattern] = numpy.union1d(followed.get(pattern, positions), positions)
        return followed

    def _running(self, sums: _Sums, checkpoints: Wholes, bettors: Sequence[tuple[Pattern, Wholes]]) -> Floats:
        """With a row for each checkpoint and a column for each bettor. A cell is priced at its mean over all time."""
        bets, width, height = sums.bets, len(sums.places) + 1, int(checkpoints[-1]) + 1
        column = numpy.full(int(sums.keys.max(initial=0)) + 1, width - 1)  # the last is for rows with no bet
        column[sums.places] = numpy.arange(width - 1)
        keys = checkpoints[bets.rows] * width + column[sums.keys]
        count, won, lost = (
            sums_by(keys, x, height * width).reshape(height, width)[:, :-1] for x in (bets.count, bets.won, bets.lost)
        )
        stakes = numpy.concatenate([sums.stakes(pattern, positions) for pattern, positions in bettors])
        gains = won @ numpy.maximum(stakes, 0).T + (count - lost) @ numpy.minimum(stakes, 0).T
        # Few of the tilts are followed, so each stands for its neighbours too.
        priors = numpy.concatenate(
            [self._prior(x, sizes) + _TILT_NEIGHBOURS * (x.shape in _PASSING_TILTS) for x, sizes in bettors]
        )
        return cast(Floats, numpy.cumsum(gains - count @ sums.prices(stakes).T, axis=0) + priors)


def _log_sums(logs: Floats) -> Floats:
    top = logs.max(axis=1)
    return cast(Floats, top + numpy.log(numpy.exp(logs - top[:, None]).sum(axis=1)))
