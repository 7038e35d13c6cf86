"""What stands between a comparison and a winner, and what would decide it."""

import math
from collections.abc import Iterator

from verify.games.comparison.boards import Gap, Leaderboard
from verify.games.comparison.comparing import Comparing
from verify.games.comparison.contest import Contest
from verify.games.comparison.wording import listed
from verify.kernel.ranking.terms import BY_TIME
from verify.tables.dependence import remedy


def what_was_left_out(contest: Contest) -> Iterator[str]:
    if names := contest.left_out:
        yield f"Left out, with no forecasts at all: {listed(names, most=len(names))}."
    if contest.dropped_levels:
        yield "Each task is scored on the levels that all the forecasters give for it, so some quantiles are left out."


def what_would_decide(comparing: Comparing, board: Leaderboard) -> Iterator[str]:
    """For the leader's open pairs with its farthest and its nearest rival."""
    leader, *others = board.ranking
    gaps = [board.gap(leader, other) for other in others]
    if not (gaps := [gap for gap in gaps if not gap.better and gap.winners and gap.difference]):
        return
    yield from _lost_to_clusters(comparing, gaps[-1], is_alone=len(others) == 1)
    needs = []
    for gap in gaps[::-1] if len(gaps) < 3 else (gaps[-1], gaps[0]):
        if (growth := comparing.growth_needed(gap)) is None or growth > 1:
            needs.append(f"{_amount(comparing, board, growth)} to tell {gap.a} from {gap.b}")
        elif board.blank:
            yield _lost_to_blanks(gap)
            break
    if needs:
        yield f"If the differences went on as they are, it would take {listed(needs)}."
    if needs and len(others) > 1:
        yield "A comparison of two forecasters, picked before the outcomes are known, needs fewer."


def _amount(comparing: Comparing, board: Leaderboard, growth: float | None) -> str:
    if growth is None:
        return "over 1,000 times as many rows"
    for way, count in zip(comparing.referee.terms.ways[1:], board.clusters, strict=True):
        if way.recipe == BY_TIME:
            return f"about {_rounded_up(count * growth):,} distinct times in place of {count:,}"
    return f"about {_rounded_up(board.rows * growth):,} rows"


def _rounded_up(amount: float) -> int:
    """To two digits."""
    unit: int = 10 ** max(len(str(int(amount))) - 2, 0)
    return math.ceil(amount / unit) * unit


def _lost_to_clusters(comparing: Comparing, gap: Gap, is_alone: bool) -> Iterator[str]:
    """If the rows one by one show a winner, what takes that away: a guess, or else a way that was named."""
    if not gap.winners[0]:
        return
    terms = comparing.referee.terms
    way = max((terms.ways[x] for x, winner in gap.winners.items() if not winner), key=lambda x: x.is_guess)
    if way.recipe and (way.is_guess or terms.lag == 1):
        better = "better" if is_alone else f"better than {gap.b}"
        doubt = "seem to" if way.is_guess else "may"
        yield f"{gap.a} would be {better}, but {way.description} {doubt} depend on each other."
        yield remedy(way.recipe)


def _lost_to_blanks(gap: Gap) -> str:
    return (
        f"Without the rows whose outcome is blank, {gap.a} would be better than {gap.b}. If an outcome has no bearing "
        "on whether it is blank, use --blank-outcomes ignore."
    )
