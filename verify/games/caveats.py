"""What each kind of certificate assumes, and what it does not claim."""

from collections.abc import Mapping
from typing import Any

from verify.games.audit.wording import assumption

_COMPLETE = "that no rows were left out"
_ROWS = f"{_COMPLETE} or made up (the check can match them to a table)"
_IN_ADVANCE = "that each forecast was made before its outcome was known"
_DRAWS = "that the draws were random, or kept from Reality"
_CHOSEN = "Sceptic and the options were chosen before the outcomes were known"
_BEYOND = "anything about rounds that were not played"
_FORECASTS = "The Sceptic is the one stated below, and it reads only the inputs that are recorded."
_TARGET = "The payoffs and the target are the ones stated.", [_BEYOND, "that the opponent's recorded moves are real"]
_CAVEATS = {
    "continuous": (_FORECASTS, [_IN_ADVANCE, _ROWS, "that another Sceptic could not win"]),
    "randomized": (_FORECASTS, [_IN_ADVANCE, _ROWS, _DRAWS]),
    "audit": (
        f"The {_CHOSEN}.",
        [_IN_ADVANCE, _ROWS, "that forecasts with no evidence against them are right"],
    ),
    "compare": ("The two forecasters were picked before the outcomes were known.", [_ROWS, _BEYOND]),
    "approach": _TARGET,
    "regret": _TARGET,
    "matrix": ("The row player minimises the expected loss.", ["that no other strategies are optimal"]),
    "experts": ("Outcomes are 0 or 1, and the loss is absolute.", ["any limit as the rounds or the experts grow"]),
    "predictor": ("Circuits are made of NAND gates.", ["membership of an error space, which is about all sizes"]),
    "proofs": (
        "Each spec's hypotheses. Grade kernel rests on the kernel alone, and grade smt also on z3.",
        ["anything at sizes that are not listed, or in a limit", "that a spec's words say the same as its formulas"],
    ),
}


def caveats(statement: Mapping[str, Any]) -> tuple[str, list[str]]:
    """For a report: what is assumed, and what is not claimed."""
    assumed, unclaimed = _CAVEATS[statement["kind"]]
    return f"{assumed} {assumption(statement)}" if statement["kind"] == "audit" else assumed, unclaimed


def unchecked(kind: str, has_table: bool) -> list[str]:
    """For the summary of `check`: what a replay of forecasts or of bets on them cannot show."""
    legal = f"It shows that each forecast was legal, not {_IN_ADVANCE}."
    sentences = {
        "continuous": [legal],
        "randomized": [legal, f"It holds for any draws, and does not show {_DRAWS}."],
        "audit": [f"It cannot show that the {_CHOSEN}."],
        "compare": [],
    }[kind]
    return sentences if has_table else [*sentences, f"Without the table, it does not show {_COMPLETE}."]
