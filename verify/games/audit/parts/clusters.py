"""Clusters that span the parts of a folder.

Rows are clustered by a hash of what they share, or by stretches of time or of lines, so that there are at most
MOST_CLUSTERS. Merging clusters holds more rows dependent, which can cost evidence but cannot make any.
"""

import zlib
from functools import cached_property
from itertools import accumulate
from typing import TypeAlias

import numpy
import polars
from numpy.typing import NDArray

from verify.games.audit.bets import Forecaster, Wholes
from verify.games.audit.parts.reading import Coding
from verify.kernel import fields
from verify.kernel.errors import BadInput
from verify.kernel.referee import Record
from verify.tables.dependence import keys
from verify.tables.dependence.clusterings import file_places
from verify.tables.folders import Folder, FolderRows

Hashes: TypeAlias = NDArray[numpy.uint64]
MOST_CLUSTERS = 2**14
_PLACES = 10**9  # forecasts that agree this far are alike, since 1 - p is seldom written exactly
_MOST_ROWS = 10**18


class Clusters:
    """The clusters of some rows of a folder, for one forecaster. Each array is in the order of play."""

    def __init__(self, folder: Folder, rows: FolderRows, forecaster: Forecaster, coding: Coding | None) -> None:
        """Without a coding there are no clusters by time."""
        self._folder, self._rows, self._forecaster, self._coding = folder, rows, forecaster, coding
        self._table, self._lines = forecaster.audited.table, forecaster.audited.view.lines
        self._columns: dict[str, Hashes] = {}

    def ids(self, recipe: Record) -> Wholes:
        """The recipe may come from a certificate, and is not trusted."""
        kind = fields.choice(
            fields.mapping(recipe).get("by"),
            ("time", "stretches", "blocks", "place", "event", "column", "columns", "forecast"),
        )
        if kind == "time":
            return self._by_time(1)
        if kind == "stretches":
            if recipe.get("of") != {"by": "time"}:
                raise BadInput("in a large folder, only times come in stretches")
            return self._by_time(fields.whole(recipe.get("clusters"), 1, _MOST_ROWS))
        if kind == "blocks":
            size = fields.whole(recipe.get("rows"), -(-self._folder.rows // MOST_CLUSTERS), _MOST_ROWS)
            return (self._lines - 2) // size
        return (self._hashes(kind, recipe) % MOST_CLUSTERS).astype(numpy.int64)

    def _by_time(self, stretch: int) -> Wholes:
        """With no time, each row in use is one."""
        assert self._coding is not None
        if (times := self._coding.times(self._table)) is not None and self._coding.moments is not None:
            count = len(self._coding.moments)
        else:
            times, count = file_places(self._table), self._table.size
            if isinstance(self._rows.lines, range):  # a part, and not the sample
                times, count = times + self._coding.rows_before[self._rows.lines[0]], self._coding.rows
        return times // max(stretch, -(-count // MOST_CLUSTERS))

    def _hashes(self, kind: str, recipe: Record) -> Hashes:
        if kind == "place":
            firsts = numpy.array(list(accumulate((file.rows for file in self._folder.files), initial=2)))
            return _mixed((self._lines - firsts[firsts.searchsorted(self._lines, side="right") - 1]).view(numpy.uint64))
        if kind == "forecast":
            return self._mirrored if fields.flag(recipe.get("mirrored")) else self._forecast(is_mirrored=False)
        if kind != "columns":
            return self._column(fields.text(self._table.options.event if kind == "event" else recipe.get("column")))
        hashes = numpy.zeros_like(self._mirrored) if recipe.get("forecaster") is None else self._mirrored
        for name in fields.names(recipe.get("columns"), 1, len(self._folder.schema)):
            hashes = _mixed(hashes + self._column(name, are_blanks_alike=True))
        return hashes

    @cached_property
    def _mirrored(self) -> Hashes:
        return self._forecast(is_mirrored=True)

    def _forecast(self, is_mirrored: bool) -> Hashes:
        """Mirrored, forecasts are alike if they give the same probabilities to the outcomes in any order."""
        whole = numpy.rint(self._forecaster.forecasts.floats * _PLACES).astype(numpy.uint64)
        if not is_mirrored:
            whole += numpy.arange(whole.shape[1], dtype=numpy.uint64) << numpy.uint64(32)
        return _mixed(numpy.einsum("ij->i", _mixed(whole)))

    def _column(self, name: str, are_blanks_alike: bool = False) -> Hashes:
        """A row whose cell is blank is like no other, unless they are alike."""
        if name not in self._columns:
            cells = self._rows.frame.to_series(self._table.sheet.position(name))
            self._columns[name] = _cell_hashes(cells, self._table.missing.words)[keys.sheet_rows(self._table)]
        hashes = self._columns[name]
        return hashes if are_blanks_alike else numpy.where(hashes == 0, _mixed(~self._lines.view(numpy.uint64)), hashes)


def _cell_hashes(cells: polars.Series, missing: set[str]) -> Hashes:
    """0 for a blank. polars' own hashes may change with its version, and a certificate must outlive that."""
    if cells.dtype.is_nested() or isinstance(cells.dtype, polars.BaseExtension):
        cells = polars.Series([None if x is None else repr(x) for x in cells.to_list()], dtype=polars.String)
    if cells.dtype.is_float():
        cells = cells.cast(polars.Float64).fill_nan(None)
        values = (cells.fill_null(0).to_numpy() + 0.0).view(numpy.uint64)
    elif cells.dtype.is_integer() or cells.dtype.is_temporal():
        values = cells.to_physical().cast(polars.Int64, wrap_numerical=True).fill_null(0).to_numpy().view(numpy.uint64)
    else:
        cells = cells.bin.encode("hex") if cells.dtype == polars.Binary else cells.cast(polars.String)
        cells = cells.str.strip_chars()
        cells = cells.set(cells.str.to_lowercase().is_in(sorted(missing)).fill_null(False), None)
        texts = cells.fill_null("").cast(polars.Binary).to_list()
        values = numpy.fromiter(map(zlib.crc32, texts), numpy.uint64, len(texts))
    return numpy.where(cells.is_null().to_numpy(), numpy.uint64(0), _mixed(values))


def _mixed(values: Hashes) -> Hashes:
    """The step of SplitMix64."""
    values = values + numpy.uint64(0x9E3779B97F4A7C15)
    values = (values ^ (values >> numpy.uint64(30))) * numpy.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> numpy.uint64(27))) * numpy.uint64(0x94D049BB133111EB)
    return values ^ (values >> numpy.uint64(31))
