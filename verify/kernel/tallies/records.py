"""Reads the statement and the records of an audit by tallies, and refuses tallies that no rows could have."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from verify.kernel import fields
from verify.kernel.audit.replay import MAX_LAG, read_alpha
from verify.kernel.betting.protocol import MAX_FORECASTERS
from verify.kernel.errors import BadInput, FalseRecord, at
from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.ranges import stated_range
from verify.kernel.referee import Record, Statement
from verify.kernel.tallies.cells import CELLS, EDGES
from verify.kernel.tallies.codes import GREATEST_SIZE, LEAST_SIZE, Size
from verify.kernel.tallies.counting import CellCount, CellTally, ClusterTally, GainCount, Place
from verify.kernel.tallies.family import Family, Pattern, read_shape, read_sign
from verify.kernel.tallies.quantiles import QuantileFamily
from verify.kernel.tallies.rows import Margins
from verify.kernel.tallies.selections import ColumnKinds, Selection, read_selection

MAX_CLASSES = 1_000
MAX_LEVELS = 1_000
MAX_COLUMNS = 1_000
MAX_TRIALS = 10**18
MAX_BETTORS = 1_000  # in one record
MAX_IMPOSSIBLE = 1_000  # the lines that are listed
SIDES = {"low": 1, "high": -1}
_MAX_DEPTH = 8
_NUMBER_KINDS = ("number", "time", "place")


class Terms(NamedTuple):
    """What was fixed before the outcomes were seen."""

    alpha: Rational
    forecasters: tuple[str, ...]
    family: Family
    is_ordered: bool  # a column was named as the time, so a capital's peak counts


@dataclass(frozen=True)
class Way:
    """One account of how the rows may depend on each other. Evidence must hold in every way that is listed."""

    is_clustered: bool  # or else "linear": each row is a cluster of its own
    lag: int
    margins: Margins
    is_in_order: bool  # its clusters follow one another in time
    recipe: Any = field(compare=False)  # how the clusters come from the table; the kernel claims nothing about it


class Listing(NamedTuple):
    """Bettors of one pattern."""

    pattern: Pattern
    sizes: list[Size]


class LevelCount(NamedTuple):
    """The tasks that have an outcome and a quantile at one level, and those whose outcome fell on each side of it."""

    tasks: int
    below: int
    above: int


def read_terms(statement: Statement) -> Terms:
    subject = "levels" if statement.get("kind") == "quantiles" else "outcomes"
    keys = ["kind", "alpha", subject, "given", "columns", "side", "ordered", "settings"]
    fields.table(statement, keys, ["range"] if subject == "outcomes" else [])
    if stated_range(statement) and len(fields.sequence(statement["outcomes"])) != 2:
        raise BadInput("range: its two ends are the outcomes, and there can be no others")
    read_remark(fields.mapping(statement["settings"]))  # for the wording alone
    with at("columns"):
        columns = [fields.table(x, ["name", "kind"]) for x in fields.sequence(statement["columns"], 0, MAX_COLUMNS)]
        kinds = [fields.choice(column["kind"], ("label", *_NUMBER_KINDS)) for column in columns]
        for column in columns:
            fields.text(column["name"])
    positions = ColumnKinds(
        numbers=[i for i, kind in enumerate(kinds) if kind != "label"],
        labels=[i for i, kind in enumerate(kinds) if kind == "label"],
        has_features="number" in kinds or "label" in kinds,
    )
    with at("side"):
        side = None if statement["side"] is None else SIDES[fields.choice(statement["side"], SIDES)]
    family: Family
    if subject == "levels":  # quantiles that are too low lose their rows, where probabilities that are too low win
        family = QuantileFamily(len(read_levels(statement)), positions, side and -side)
    else:
        family = Family(len(fields.names(statement["outcomes"], 2, MAX_CLASSES)), positions, side)
    forecasters = fields.names(statement["given"], 1, MAX_FORECASTERS)
    return Terms(read_alpha(statement["alpha"]), forecasters, family, fields.flag(statement["ordered"]))


def read_levels(statement: Statement) -> list[Rational]:
    with at("levels"):
        levels = list(map(fields.number, fields.sequence(statement["levels"], 1, MAX_LEVELS)))
        if levels[0] < 0 or levels[-1] > 1 or any(low >= high for low, high in pairwise(levels)):
            raise BadInput("they must rise, and lie from 0 to 1")
    return levels


def read_level_counts(value: object, levels: int, tasks: int) -> list[LevelCount]:
    counts = []
    for entry in fields.sequence(value, levels, levels):
        counts.append(count := LevelCount(*(fields.whole(x, 0, tasks) for x in fields.sequence(entry, 3, 3))))
        if count.below + count.above > count.tasks:
            raise FalseRecord("no tasks have these counts")
    return counts


def read_way(value: object) -> Way:
    entry = fields.table(value, ["clusters", "lag", "margin", "end_margin", "in_order"], ["linear"])
    lag, recipe = fields.whole(entry["lag"], 1, MAX_LAG), entry["clusters"]
    if recipe is None and lag > 1:
        raise BadInput("a lag needs clusters")
    margins = Margins(*(read_whole(entry[key], 0, GRID) for key in ("margin", "end_margin")))
    is_clustered = fields.flag(entry.get("linear", False)) or recipe is not None
    return Way(is_clustered, lag, margins, fields.flag(entry["in_order"]), read_remark(recipe))


def read_remark(value: Any, depth: int = _MAX_DEPTH) -> Any:
    """A value that the claims repeat and no rule reads. It is shallow, so that copying it cannot exhaust the stack."""
    if isinstance(value, dict | list):
        if not depth:
            raise BadInput(f"a value is nested past the limit of {_MAX_DEPTH} levels")
        for part in value.values() if isinstance(value, dict) else value:
            read_remark(part, depth - 1)
    return value


def read_whole(value: object, least: int, most: int) -> int:
    """A whole number, which may be written as text since it may be long."""
    number = fields.number(value)
    if number.denominator != 1 or not least <= number <= most:
        raise BadInput(f"expected a whole number from {least:,} to {most:,}")
    return int(number)


def read_rows_bet_on(entry: Record, family: Family) -> tuple[int, Selection]:
    """The target and the selection."""
    return family.read_target(entry["target"]), read_selection(entry["selection"], family.columns)


def read_listing(value: object, target: int, selection: Selection) -> Listing:
    entry = fields.table(value, ["shape", "sign", "sizes"])
    pattern = Pattern(target, selection, read_shape(entry["shape"]), read_sign(entry["sign"]))
    return Listing(pattern, list(map(Size.read, fields.sequence(entry["sizes"], 1, GREATEST_SIZE - LEAST_SIZE + 1))))


def read_cell_tally(value: object, selection: Selection) -> CellTally:
    tally: CellTally = {}
    for entry in fields.sequence(value):
        level, cell, trials, said, wins, losses = fields.sequence(entry, 6, 6)
        place = Place(fields.whole(level, -15, 15), fields.whole(cell, 0, CELLS - 1))
        trials, said = fields.whole(trials, 1, MAX_TRIALS), read_whole(said, 0, MAX_TRIALS * GRID)
        count = CellCount(trials, said, fields.number(wins), fields.number(losses))
        is_in_cell = trials * EDGES[cell] <= said <= trials * (EDGES[cell + 1] - 1)
        are_on_grid = all(x >= 0 and GRID % x.denominator == 0 for x in (count.wins, count.losses))
        has_outcomes = are_on_grid and count.wins + count.losses <= trials
        if place in tally or not (is_in_cell and has_outcomes and selection.allows(level)):
            raise FalseRecord("no rows have this tally")
        tally[place] = count
    return tally


def read_cluster_tally(gains: object, worst: object, lag: int) -> ClusterTally:
    limit = MAX_TRIALS * GRID * 2**32
    risk, counts = read_whole(worst, 0, limit), []
    for entry in fields.sequence(gains):
        phase, clusters, *sums = fields.sequence(entry, 5, 5)
        total, least, most = (read_whole(x, -limit, limit) for x in sums)
        count = GainCount(fields.whole(phase, 0, lag - 1), fields.whole(clusters, 1, MAX_TRIALS), total, least, most)
        has_both_ends = (clusters - 1) * least + most <= total <= least + (clusters - 1) * most
        if not (-risk <= least <= most and has_both_ends):
            raise FalseRecord("no clusters have this tally")
        counts.append(count)
    return ClusterTally(counts, risk)
