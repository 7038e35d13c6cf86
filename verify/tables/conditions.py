"""Writing formulas that --where accepts, and with which it selects exactly the rows that are meant."""

import keyword
import re
from collections.abc import Callable, Collection, Iterable
from datetime import time
from itertools import chain

from verify.kernel.errors import BadInput
from verify.tables import dates
from verify.tables.cells import BLANK_GROUP, Missing, cell_number
from verify.tables.contents import Contents
from verify.tables.ordering import TimeKind

_MAX_CHARACTERS = 1_000
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]*)\.[0-9]+")
_DATE_READERS = {TimeKind.DAY_FIRST: "day_first", TimeKind.MONTH_FIRST: "month_first"}


def column_formula(title: str) -> str:
    is_plain = title.isascii() and title.isidentifier() and not keyword.iskeyword(title)
    return title if is_plain else f"`{title.replace('`', '``')}`"


def label_condition(title: str, label: str, is_equal: bool, cells: Collection[str], missing: Missing) -> str:
    """A plain comparison knows dates and missing values, so where those matter the cell's own text is compared."""
    column, symbol = column_formula(title), "==" if is_equal else "!="
    if label == BLANK_GROUP and BLANK_GROUP in cells:
        return f"text({column}) {'in' if is_equal else 'not in'} ['', {label!r}]"
    text = "" if label == BLANK_GROUP else label
    absent = {cell for cell in cells if cell in missing}
    is_plain = absent <= {text} if not text else (is_equal or not absent) and not dates.date_count([text])
    return f"{column if is_plain else f'text({column})'} {symbol} {text!r}"


def probability_formula(
    table: Contents, forecaster: int, outcome: int, cells_of: Callable[[str], Iterable[str]]
) -> str | None:
    given, scale = table.given[forecaster], table.options.scale
    titles, lone_outcome = given.place.columns, given.place.lone_outcome
    if lone_outcome is None and not titles[1:]:  # each cell holds a whole forecast
        return None
    if table.options.label is not None:  # --where would choose among a forecast's own rows
        return None
    form = "1 / {}" if scale == "odds" else "{}"
    if scale == "percent":
        have_sign = {"%" in cell for cell in chain.from_iterable(map(cells_of, titles)) if cell not in table.missing}
        if len(have_sign) > 1:
            return None
        form = "{}" if True in have_sign else "{} / 100"
    if table.long is not None:
        titles = [table.long.source_of[title] for title in titles]
    parts = [form.format(column_formula(title)) for title in titles]
    if lone_outcome is not None:
        return parts[0] if outcome == lone_outcome else f"1 - {parts[0]}"
    if scale != "odds" and not given.missed():
        return parts[outcome]
    formula = f"{parts[outcome]} / ({' + '.join(parts)})"
    return formula if len(formula) <= _MAX_CHARACTERS else None


def time_condition(table: Contents, row: int, is_at_least: bool) -> str:
    if table.time_column is None:
        raise BadInput("the table has no time")
    column, symbol, kind = column_formula(table.time_column), ">=" if is_at_least else "<", table.schedule.time_kind
    cell = table.sheet.cells([table.schedule.order[row]], table.sheet.position(table.time_column))[0].strip()
    if kind is TimeKind.NUMBER:
        return f"{column} {symbol} {cell if _DECIMAL.fullmatch(cell) else cell_number(cell)}"
    if kind is TimeKind.PERIOD:
        return f"text({column}) {symbol} {cell!r}"
    moment = dates.read_date(cell, kind is TimeKind.DAY_FIRST)
    written = moment.date() if moment.tzinfo is None and moment.time() == time() else moment
    if kind in _DATE_READERS:
        column = f"{_DATE_READERS[kind]}({column})"
    return f"{column} {symbol} {written.isoformat()!r}"
