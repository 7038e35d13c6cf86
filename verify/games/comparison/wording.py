"""The verdict of a comparison, as figures and as sentences fit to print."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from gmpy2 import mpq

from verify.games.comparison.boards import SCORE_NAMES, Gap, Leaderboard
from verify.kernel.referee import Statement
from verify.results.wording import listed as listed
from verify.results.wording import plural

_OTHERWISE = "an outcome depends only on those that were known when it was forecast"
_GROUPS_SHOWN = 30


def figures(statement: Statement, boards: Sequence[Leaderboard]) -> dict[str, Any]:
    """The JSON keys."""
    overall, *groups = boards
    clusters = [
        way["clusters"] | {"description": way["description"], "count": count}
        for way, count in _ways_in_use(statement, boards)
    ]
    keys = {"score": statement["score"], "alpha": statement["alpha"], **board_figures(overall, statement["score"])}
    if groups:
        keys["groups"] = [{**(board.group or {}), **board_figures(board, statement["score"])} for board in groups]
    return keys | {"assumption": assumption(statement, boards), "lag": statement["lag"], "clusters": clusters}


def board_figures(board: Leaderboard, score: str) -> dict[str, Any]:
    keys = board.to_json()
    if len(board.ranking) == 2:
        keys |= {key: keys["pairs"][0][key] for key in ("difference", "interval", "better")}
    return keys | ({"brier": keys["scores"]} if score == "brier" else {})


def _ways_in_use(statement: Statement, boards: Sequence[Leaderboard]) -> list[tuple[dict[str, Any], int]]:
    """Each with its number of clusters."""
    used = {way for board in boards for gap in board.gaps.values() for way in gap.winners}
    ways = enumerate(zip(statement["ways"], boards[0].clusters, strict=True), 1)
    return [(way, count) for number, (way, count) in ways if number in used or not way["guessed"]]


def assumption(statement: Statement, boards: Sequence[Leaderboard]) -> str:
    if not (ways := _ways_in_use(statement, boards)):
        return f"It assumes that {_OTHERWISE}."
    held = "; or else ".join(f"{way['description']} ({plural(count, 'cluster')})" for way, count in ways)
    held += f"; with a lag of {statement['lag']}" * (statement["lag"] > 1)
    return f"Held dependent: {held}. Beyond that, it assumes that {_OTHERWISE}."


def summary(statement: Statement, boards: Sequence[Leaderboard]) -> str:
    overall, *groups = boards
    score, confidence = SCORE_NAMES[statement["score"]], confidence_of(statement)
    if len(overall.ranking) == 2:
        sentences = [of_two(overall, score, confidence)]
    else:
        sentences = list(_of_many(overall, score, confidence))
    if unbounded := sum(math.isinf(gap.low) for gap in overall.gaps.values()):
        pairs = "The interval is" if len(overall.gaps) == 1 else f"For {plural(unbounded, 'pair')}, the interval is"
        sentences.append(
            f"{pairs} unbounded: a forecaster gave some outcome a probability of 0, so the difference could have been "
            "infinite. --score brier can compare them."
        )
    if groups:
        decided = sum(any(gap.better for gap in board.gaps.values()) for board in groups)
        found = f"{decided:,} of {plural(len(groups), 'group')} show" if decided else "no group shows"
        sentences.append(f"At the same confidence, held for all groups at once, {found} one to be better than another.")
    sentences.append(assumption(statement, boards))
    if overall.blank:
        sentences.append(f"The worst is allowed for in {plural(overall.blank, 'more row')} with a blank outcome.")
    if statement["blank_outcomes"] == "ignore":
        sentences.append("Rows with a blank outcome were left out, as if blanks said nothing of the outcome.")
    return " ".join(sentences)


def confidence_of(statement: Statement) -> str:
    millionths = int((1 - mpq(statement["alpha"])) * 10**6)  # rounded down, so never to 100%
    return f"{millionths / 10**4:g}%"


def of_two(board: Leaderboard, score: str, confidence: str) -> str:
    """Who is better, both scores and the interval."""
    (gap,) = board.gaps.values()
    opening = f"These data cannot say whether {gap.a} or {gap.b} is better."
    if gap.better:
        loser = gap.b if gap.better == gap.a else gap.a
        opening = f"{gap.better} is better than {loser}, by {number(abs(gap.difference))} in {score}."
    scores = (
        f"On their {plural(board.rows, 'common row')}, {gap.a} scores {number(board.scores[gap.a])} and "
        f"{gap.b} {number(board.scores[gap.b])} ({'' if gap.better else score + '; '}lower is better)."
    )
    if math.isinf(gap.low):
        return f"{opening} {scores}"
    between = f"between {number(gap.low)} and {number(gap.high)}"
    return f"{opening} {scores} With {confidence} confidence, the expected difference on these rows is {between}."


def _of_many(board: Leaderboard, score: str, confidence: str) -> Iterator[str]:
    leader, *others = board.ranking
    yield (
        f"Of {len(board.ranking)} forecasters, {leader} has the lowest {score} on their "
        f"{plural(board.rows, 'common row')}: {number(board.scores[leader])}."
    )
    beaten, decided = board.beaten_by(leader), sum(gap.better is not None for gap in board.gaps.values())
    if not decided:
        yield f"With {confidence} confidence for all pairs at once, these data cannot tell any two apart."
        return
    yield f"With {confidence} confidence for all pairs at once, {decided:,} of the {len(board.gaps):,} are decided."
    if beaten:
        yield f"{leader} is better than {'all the others' if beaten == others else listed(beaten)}."
    if undecided := [name for name in others if name not in beaten]:
        yield f"These data cannot say that {leader} is better than {listed(undecided, 'or')}."


def number(value: float) -> str:
    """To four places, or to two digits if that would show fewer."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else "infinity" if value > 0 else "-infinity"
    return f"{value:.2g}" if 0 < abs(value) < 1e-3 else f"{value:.4f}"


def interval_text(gap: Gap) -> str:
    return "unbounded" if math.isinf(gap.low) else f"{number(gap.low)} to {number(gap.high)}"


def group_name(board: Leaderboard) -> str:
    return f"{board.group['column']} = {board.group['label']}" if board.group else "all rows"


def table_lines(boards: Sequence[Leaderboard]) -> Iterator[str]:
    """The leaderboard, and a line for each group, for the terminal."""
    overall, *groups = boards
    if len(overall.ranking) > 2:
        cells = [("", "forecaster", "score", "expected gap to the leader", "better than")]
        for place, name in enumerate(overall.ranking, 1):
            behind = interval_text(overall.gap(name, overall.ranking[0])) if place > 1 else ""
            count = f"{len(overall.beaten_by(name))} of {len(overall.ranking) - 1}"
            cells.append((str(place), name, number(overall.scores[name]), behind, count))
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        yield from ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    for board in groups[:_GROUPS_SHOWN]:
        leader, beaten = board.ranking[0], board.beaten_by(board.ranking[0])
        standing = f"is better than {listed(beaten)}" if beaten else "leads, but is not shown to be better"
        yield f"  {group_name(board)} ({plural(board.rows, 'row')}): {leader} {standing}"
    if len(groups) > _GROUPS_SHOWN:
        yield "  --json lists the other groups."
