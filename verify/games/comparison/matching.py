"""Whether a comparison's sums are those of a table."""

import math
from collections.abc import Sequence
from typing import Any

from verify.games.comparison.clustering import clusterings_of, pairs_by_way
from verify.games.comparison.contest import read_contest
from verify.games.comparison.records import board_sums, pair_record, scored_boards, statement_of
from verify.kernel import fields
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput, FalseRecord, Undecided
from verify.kernel.ranking.referee import INFINITE
from verify.kernel.ranking.terms import ComparisonTerms
from verify.kernel.referee import Record
from verify.results.floats import as_float
from verify.runs.matching import read_with, recorded_options
from verify.tables.dependence import clustering_of, described, named_clusterings

_TOLERANCE = 1e-10  # for another machine's logarithms, or another order of the rows. The kernel allows far more.


def summed_again(certificate: Certificate, records: Sequence[Record], source: object, has_winner: bool) -> str:
    """Sums the table in the ways of a certificate that the kernel has accepted. Returns the sentence that says so."""
    if certificate.table is None:
        raise BadInput("it was not made from a table")
    terms, options = ComparisonTerms(certificate.statement), recorded_options(certificate)
    contest = read_contest(source, options, terms.score)
    table, recipes = contest.table, [way.recipe for way in terms.ways[1:]]
    for named in named_clusterings(table, terms.lag):
        if named.recipe not in recipes:
            raise FalseRecord(f"it does not hold {described(named.recipe)} dependent")
    clusterings = [clustering_of(table, recipe) for recipe in recipes]
    own = statement_of(contest, terms.alpha, terms.lag, clusterings)
    if own | {"alpha": certificate.statement["alpha"]} != certificate.statement:
        raise FalseRecord(f"its forecasters, outcomes, groups, clusters or blanks differ from those of {table.name}")

    boards, length = list(scored_boards(contest)), 1 + len(terms.pairs)
    mismatch = FalseRecord(f"its sums are not those of {table.name}")
    # Guesses are no part of the format and may improve, so a certificate that lacks one is undecided, not false.
    doubt = Undecided(f"{table.name} shows a dependence that it does not allow for; run the comparison again")
    if len(records) != length * len(boards):
        raise mismatch
    for board, start in zip(boards, range(0, len(records), length), strict=True):
        totals, *pairs = records[start : start + length]
        stated = dict(zip(terms.pairs, pairs, strict=True))
        bounded = [(a, b) for a, b in terms.pairs if contest.is_bounded[a] and contest.is_bounded[b]]
        if bounded != [pair for pair, record in stated.items() if "ways" in record]:
            raise mismatch
        ways = range(len(terms.ways))
        sums = board_sums(contest, board, clusterings, [[x for x in bounded if stated[x]["ways"][w]] for w in ways])
        bettors = [terms.bettors(way, board.group is not None) for way in ways]
        is_same = totals["group"] == board.group and _agree(totals, sums.totals)
        if not (is_same and all(_agree(stated[pair], pair_record(sums, pair, bettors)) for pair in bounded)):
            raise mismatch
        if has_winner:
            needs = pairs_by_way(contest, board.entries, clusterings, terms.pairs, terms.lag)
            if not all(stated[pair]["ways"][way] for way in ways for pair in needs[way]):
                raise doubt
    if has_winner and any(way.recipe not in recipes for way in clusterings_of(contest, terms.lag)):
        raise doubt
    return read_with(table, options)


def _agree(stated: Any, own: Any) -> bool:
    """Of the sums in two records. Any margin will do that the kernel accepts."""
    if isinstance(own, dict):
        return all(_agree(stated[key], own[key]) for key in own if key not in ("group", "below", "above"))
    if isinstance(own, list):
        return len(stated) == len(own) and all(map(_agree, stated, own))
    if stated == own or not isinstance(own, str) or INFINITE in (stated, own):
        return bool(stated == own)
    return math.isclose(as_float(fields.number(stated)), float(own), rel_tol=_TOLERANCE)
