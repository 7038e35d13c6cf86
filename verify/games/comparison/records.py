"""Writes a contest's sums as the statement and the records of a certificate."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy

from verify.games.comparison.contest import Board, Contest
from verify.games.comparison.margins import least_margin
from verify.games.comparison.sums import Bands, Pair, PairSums, pair_sums, total_losses
from verify.kernel.exact.numbers import Rational
from verify.kernel.ranking.rates import Bettors
from verify.kernel.ranking.referee import INFINITE
from verify.kernel.referee import Record, Statement
from verify.tables.dependence import Clustering, described, is_guess


class BoardSums(NamedTuple):
    """One leaderboard's sums."""

    totals: Record
    by_way: list[dict[Pair, PairSums]]  # of the pairs that use the way. An unbounded pair uses none.


def statement_of(contest: Contest, alpha: Rational, lag: int, clusterings: Sequence[Clustering]) -> Statement:
    options = contest.table.options
    return {
        "kind": "comparison",
        "alpha": str(alpha),
        "score": contest.score,
        "outcomes": list(contest.table.outcomes) if contest.score in ("brier", "log") else None,
        "range": None if (ends := options.outcome_range) is None else [str(ends.low), str(ends.high)],
        "given": contest.names,
        "groups": sum(board.group is not None for board in contest.boards()),
        "ways": [
            {"clusters": x.recipe, "description": described(x.recipe), "guessed": is_guess(x.recipe)}
            for x in clusterings
        ],
        "lag": lag,
        "blank_outcomes": options.blank_outcomes,
    }


def scored_boards(contest: Contest) -> Iterator[Board]:
    return (board for board in contest.boards() if not contest.is_blank[board.entries].all())


def board_sums(
    contest: Contest, board: Board, clusterings: Sequence[Clustering], pairs_by_way: Sequence[Sequence[Pair]]
) -> BoardSums:
    """The first way is the rows one by one."""
    trials, is_blank = contest.trials[board.entries], contest.is_blank[board.entries]
    totals = {
        "group": board.group,
        "scored": int(trials[~is_blank].sum()),
        "blank": int(trials[is_blank].sum()),
        "losses": [INFINITE if math.isinf(x) else _text(x) for x in total_losses(contest, board.entries)],
        "clusters": [len(numpy.unique(x.ids[contest.rows[board.entries]])) for x in clusterings],
    }
    ways = zip([None, *(x.ids for x in clusterings)], pairs_by_way, strict=True)
    return BoardSums(totals, [pair_sums(contest, board.entries, ids, pairs) for ids, pairs in ways])


def pair_record(sums: BoardSums, pair: Pair, bettors_by_way: Sequence[Bettors]) -> Record:
    if (one_by_one := sums.by_way[0].get(pair)) is None:
        return {"unbounded": True}
    ways = zip(sums.by_way, bettors_by_way, strict=True)
    return {
        "possible": _ends(*one_by_one.possible),
        "blank": _ends(*one_by_one.blank),
        "ways": [_way_record(way[pair].bands(), bettors) if pair in way else None for way, bettors in ways],
    }


def _way_record(bands: Bands, bettors: Bettors) -> Record:
    rows = zip(bands.steps.tolist(), bands.squares.tolist(), strict=True)
    record: Record = {"bands": [[step, *(f"{x:.12g}" for x in squares)] for step, squares in rows]}
    for side in ("below", "above"):
        margin = least_margin(bands, bettors, is_above=side == "above")
        record[side] = {"margin": f"{margin.size:.8g}", "rates": [margin.first, margin.last]}
    return record


def _ends(low: float, high: float) -> list[str]:
    """A proper score's difference can go either way, though rounding may hide that."""
    return [_text(min(0, low)), _text(max(0, high))]


def _text(number: float) -> str:
    return f"{number:.15g}"
