"""A comparison's answer in two plain sentences."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from verify.games.comparison import wording
from verify.games.comparison.boards import SCORE_NAMES, Leaderboard
from verify.kernel.referee import Statement
from verify.results.brief import Brief, Origin
from verify.results.pictures import Badge
from verify.results.wording import listed, plural

_MEANINGS = {
    "brier": "The mean squared gap between the forecast and the outcome.",
    "log": "A score that punishes confident mistakes hard.",
    "wis": "A score for quantiles, in the outcome's units, that rewards narrow ranges which hold the outcome.",
    "squared": "The mean squared gap between the forecast and the outcome.",
}
_EXPECTED_GAP = ("Expected gap", "The difference in score on these rows, with the luck of their outcomes taken out.")


def comparison_brief(
    statement: Statement, boards: Sequence[Leaderboard], figures: Mapping[str, Any], origin: Origin
) -> Brief:
    board, score = boards[0], statement.get("score", "brier")
    leader, *others = board.ranking
    beaten, name = board.beaten_by(leader), SCORE_NAMES[score]
    if beaten == others:
        verdict = Badge("A clear winner", "good")
    elif any(gap.better for gap in board.gaps.values()):
        verdict = Badge("No single winner", "neutral")
    else:
        verdict = Badge("These data cannot say", "neutral")
    return Brief(
        origin.title("Comparison of", statement["given"]),
        [f"{plural(board.rows, 'task' if score == 'wis' else 'row')} that all have forecast", *origin.facts()],
        verdict,
        _answer(board),
        list(_conditions(statement, boards, figures)),
        glossary=[(name[0].upper() + name[1:], f"{_MEANINGS[score]} Lower is better."), _EXPECTED_GAP],
    )


def _answer(board: Leaderboard) -> tuple[str, str]:
    leader, *others = board.ranking
    beaten, runner_up = board.beaten_by(leader), others[0]
    own, next_best = (wording.number(board.scores[name]) for name in (leader, runner_up))
    scores = f"{own}, against {next_best} for {runner_up}"
    if beaten == others:
        whom = listed(others) if len(others) <= 2 else f"all {len(others)} others"
        return (
            f"On these rows, {leader} forecast better than {whom}, by more than chance explains.",
            f"Its error score is {scores}.",
        )
    rest = [name for name in others if name not in beaten]
    if beaten:
        return (
            f"On these rows, {leader} has the lowest error, and forecast better than {listed(beaten, most=3)} by more "
            "than chance explains.",
            f"These data cannot say that it is better than {listed(rest, 'or', most=3)}.",
        )
    subject = f"whether {leader} or {runner_up} is better" if len(others) == 1 else "which forecaster is best"
    why = "chance could explain that gap"
    if math.isinf(board.gap(leader, runner_up).low):
        why = "one of them ruled an outcome out altogether, so by this score the gap could have been of any size"
    elif board.scores[leader] == board.scores[runner_up]:
        return f"These data cannot say {subject}.", f"Both {leader} and {runner_up} have the error score {own}."
    return f"These data cannot say {subject}.", f"The lowest error score is that of {leader} ({scores}), but {why}."


def _conditions(statement: Statement, boards: Sequence[Leaderboard], figures: Mapping[str, Any]) -> Iterator[str]:
    yield f"This holds with {wording.confidence_of(statement)} confidence, and is about these rows alone."
    if held := [way["description"] for way in figures.get("clusters", [])]:
        yield f"Allowed to err together: {'; '.join(held[:3])}{'; and more' * (len(held) > 3)}."
    elif "clusters" in figures:
        yield "Each row is taken as a separate event."
    if decided := sum(any(gap.better for gap in board.gaps.values()) for board in boards[1:]):
        yield f"In {decided:,} of {plural(len(boards) - 1, 'group')}, some forecaster is shown to beat another."
    if left_out := figures.get("left_out"):
        yield f"It leaves out {listed(left_out)}, with no forecasts."
    if statement.get("blank_outcomes") == "ignore":
        yield "Rows with no outcome were left out, as if that had nothing to do with what happened."
    if skipped := figures.get("skipped"):
        yield f"It leaves out {plural(len(skipped), 'row')} that could not be read."
