"""Outcomes that are numbers."""

from gmpy2 import mpq

from verify.kernel.betting.protocol import Outcome
from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import Rational
from verify.tables.cells import cell_number, nearest_float
from verify.tables.columns import Coded, rows_with
from verify.tables.means import OutcomeRange
from verify.tables.roles import Roles
from verify.tables.rows import Rows


def outcome_numbers(rows: Rows, roles: Roles, ends: OutcomeRange | None = None) -> Coded[Rational | None]:
    """Each row's outcome, from its column or its formula. None where it is blank."""

    def read(*cells: str) -> Rational | None:
        if roles.formula:
            value = roles.formula.value(*cells)
            return None if value is None else mpq(value)
        if cells[0] in rows.missing:
            return None
        return cell_number(cells[0]) if ends is None else ends.number(cells[0])

    numbers = rows.values(roles.outcome_columns, read)
    rows.warnings += roles.formula.warnings() if roles.formula else []
    return numbers


def shares_of_range(rows: Rows, roles: Roles, ends: OutcomeRange) -> Coded[Outcome | None]:
    """The outcomes as partial wins. One outside the range is never skipped, since that would choose rows by outcome."""
    numbers = outcome_numbers(rows, roles, ends)
    outside = {code for code, y in enumerate(numbers.values) if y is not None and not ends.holds(y)}
    if bad := [row for row in rows_with(numbers.codes, outside) if rows.in_use[row]]:
        first = quoted(f"{nearest_float(numbers[bad[0]] or mpq(0)):.12g}")
        others = f"; likewise {rows.line_list(bad[1:])}" if bad[1:] else ""
        raise BadInput(
            f"{rows.line_list(bad[:1])}: {rows.place(bad[0], roles.outcome_columns)}: the outcome {first} is outside "
            f"--range {ends}{others}. Give a range that holds every possible outcome, or see --missing. "
            "Such rows are never skipped, since that could make true forecasts look wrong"
        )
    return Coded([None if y is None else _partial_win(ends.share(y)) for y in numbers.values], numbers.codes)


def _partial_win(share: Rational) -> Outcome:
    return share if 0 < share < 1 else int(share >= 1)
