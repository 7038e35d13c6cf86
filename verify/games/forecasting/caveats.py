"""What a certificate about forecasts assumes, and what it does not claim."""

from verify.kernel.referee import Statement
from verify.results.section import Caveats

_COMPLETE = "that no rows were left out"
_DRAWS = "that the draws were random, or kept from Reality"
ROWS = f"{_COMPLETE} or made up (the check can match them to a table)"
IN_ADVANCE = "that each forecast was made before its outcome was known"
NO_TABLE = f"Without the table, it does not show {_COMPLETE}."


def of_forecasts(statement: Statement) -> Caveats:
    last = _DRAWS if statement["kind"] == "randomized" else "that another Sceptic could not win"
    assumed = "The Sceptic is the one stated below, and it reads only the inputs that are recorded."
    return Caveats(assumed, [IN_ADVANCE, ROWS, last])


def unchecked(statement: Statement, has_table: bool) -> list[str]:
    """For the summary of `check`: what a replay cannot show."""
    sentences = [f"It shows that each forecast was legal, not {IN_ADVANCE}."]
    if statement["kind"] == "randomized":
        sentences.append(f"It holds for any draws, and does not show {_DRAWS}.")
    return sentences if has_table else [*sentences, NO_TABLE]
