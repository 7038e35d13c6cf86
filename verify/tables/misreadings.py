"""Refuses a table whose cells can each be read, but which as a whole shows that the options mistake it."""

from collections import Counter
from collections.abc import Sequence

from verify.kernel.betting.protocol import Outcome
from verify.kernel.errors import BadInput, quoted
from verify.tables.columns import Coded
from verify.tables.outcomes import outcome_reader
from verify.tables.probabilities import GivenColumn
from verify.tables.roles import Roles
from verify.tables.rows import Rows


def require_not_swapped(rows: Rows, given: Sequence[GivenColumn], happened: Coded[Outcome | None]) -> None:
    """Certain forecasts of outcomes that are fractions: the two columns have changed places."""
    outcomes = happened.occurring(rows.in_use) - {None}
    fractions = [y for y in outcomes if type(y) is not int]
    if not given or not fractions or len(fractions) == 1 < len(outcomes):  # one fraction is a tie
        return
    forecasts = (p for column in given for p in rows.used(column.at(range(len(rows.sheet)))) if p)
    if (first := next(forecasts, None)) and 0 in first and all(0 in p for p in forecasts):
        theirs = "no outcome is" if len(fractions) == len(outcomes) else "the outcomes are not"
        raise BadInput(f"the forecasts are all 0 or 1, and {theirs}; --forecast and --outcome look swapped")


def require_no_lost_outcome(rows: Rows, roles: Roles, happened: Coded[Outcome | None]) -> None:
    """Leaving out every row of one outcome would make true forecasts look wrong."""
    if roles.formula or roles.indicators:
        return
    column, seen = roles.outcome_columns[0], happened.occurring(rows.in_use)
    unseen = [name for w, name in enumerate(roles.outcomes) if w not in seen]
    for name in unseen:
        if None in seen and (name in rows.missing or name == "None"):
            raise BadInput(
                f"the outcome {quoted(name)} never occurs in column {quoted(column)}, but missing values do. "
                "If they stand for it, fill them in, or read the file with keep_default_na=False in pandas; "
                "if not, leave those rows out with --where"
            )
    if not (unseen and rows.bad):
        return
    cells = rows.sheet.distinct([column])
    texts = Coded(list(cells.trimmed()), cells.codes)
    skipped = Counter(texts[row] for row in sorted(rows.bad) if happened[row] is None)
    for text, count in skipped.most_common():
        if count > 1 and not _is_readable(text, roles.outcomes, rows):
            raise BadInput(
                f"column {quoted(column)} has {quoted(text)} in {count:,} rows and the outcome {quoted(unseen[0])} "
                "in none, so those rows are not skipped; name the outcomes with --outcomes, or see --missing"
            )


def _is_readable(text: str, outcomes: Sequence[str], rows: Rows) -> bool:
    try:
        outcome_reader(outcomes, rows.missing)(text)
    except BadInput:
        return False
    return True
