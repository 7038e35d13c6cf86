"""Rows that each stand for several trials."""

from typing import NamedTuple

from gmpy2 import mpq

from verify.kernel.betting.protocol import Outcome
from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import Rational
from verify.tables.cells import cell_number
from verify.tables.columns import Coded
from verify.tables.roles import Roles
from verify.tables.rows import Rows

MAX_TRIALS = 10**9  # in one row


class Counts(NamedTuple):
    """For each row of the sheet, its trials and how many of them happened. The two have the same codes."""

    trials: Coded[int | None]  # None in a bad row
    wins: Coded[int | None]  # None also where the outcome is blank

    def shares(self) -> Coded[Outcome | None]:
        """The rows as partial wins, for those who play them one by one."""
        return Coded(list(map(_share, self.wins.values, self.trials.values)), self.wins.codes)


class _Count(NamedTuple):
    trials: int
    wins: int | None


def read_counts(rows: Rows, roles: Roles, column: str) -> Counts:
    def read(count: str, *outcome: str) -> _Count:
        if count in rows.missing:
            raise BadInput("the count is missing")
        if not _is_whole(trials := cell_number(count), MAX_TRIALS):
            raise BadInput(f"the count {quoted(count)} is not a whole number from 0 to {MAX_TRIALS:,}")
        if roles.formula:
            wins = roles.formula.value(*outcome)
        else:
            wins = None if outcome[0] in rows.missing else cell_number(outcome[0])
        if wins is not None and not _is_whole(mpq(wins), int(trials)):
            shown = quoted(str(wins) if roles.formula else outcome[0])
            raise BadInput(f"the outcome {shown} is not a whole number from 0 to the count, {int(trials):,}")
        return _Count(int(trials), None if wins is None else int(wins))

    both = rows.values([column, *roles.outcome_columns], read)
    rows.warnings += roles.formula.warnings() if roles.formula else []
    trials = [None if x is None else x.trials for x in both.values]
    wins = [None if x is None else x.wins for x in both.values]
    return Counts(Coded(trials, both.codes), Coded(wins, both.codes))


def _is_whole(number: Rational, most: int) -> bool:
    return bool(number.denominator == 1 and 0 <= number <= most)


def _share(wins: int | None, trials: int | None) -> Outcome | None:
    if wins is None or not trials:
        return None
    return mpq(wins, trials) if 0 < wins < trials else wins // trials
