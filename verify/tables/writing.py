"""forecasts.csv: the input's rows, then each outcome's probability, or the mean, as a decimal and as a fraction."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import MIN_EMIN, ROUND_DOWN, Context, Decimal
from functools import cache, lru_cache
from itertools import islice
from math import gcd
from typing import TextIO

from gmpy2 import mpq

from verify.kernel.betting.protocol import Forecast
from verify.kernel.exact.numbers import GRID, GRID_DIGITS, Scaled
from verify.kernel.exact.ordered import Ordered
from verify.kernel.ranges import Range
from verify.tables.columns import BLOCK_ROWS, in_blocks
from verify.tables.store import PlayedForecasts
from verify.tables.table import Table

_TRUNCATION = Context(GRID_DIGITS, ROUND_DOWN, MIN_EMIN)  # never reaches 0 or 1
_PER_GRID = mpq(1, GRID)
_NUMBER = r"[+-](?:[\d.]+(?:[eE][+-]?\d+|/\d+|%)?)?"
_FORMULA = re.compile(rf"\s*(?!{_NUMBER}\s*\Z)[=+@-]")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
# In cells that each follow a comma: the start of one that might be a formula.
_SUSPECT = re.compile(rf",(?=[\s=+@-])(?!{_NUMBER},)")


def write_forecasts(file: TextIO, table: Table, forecasts: PlayedForecasts) -> None:
    sheet, played = (table.long or table).sheet, table.in_input_order(forecasts)
    outcomes = table.options.outcome_range or table.outcomes
    _write_header(file, sheet.titles, outcomes, forecasts)
    by_row = dict(zip(table.schedule.order, forecasts.mixtures or (), strict=False))
    mixtures = (by_row.get(row, "") for row in (table.long.task_of_row if table.long else range(len(sheet))))
    for block in in_blocks(range(len(sheet))):
        columns = [safe_column(column.texts(block)) for column in sheet.columns]
        columns.append(_forecast_cells(islice(played, len(block)), outcomes))
        _write_rows(file, columns if forecasts.mixtures is None else [*columns, mixtures])


def write_simulated(
    file: TextIO,
    outcomes: Sequence[str] | Range,
    input_names: Sequence[str],
    rows: Iterable[tuple[Sequence[Scaled], int]],
    forecasts: PlayedForecasts,
    replies: Sequence[str] = (),
) -> None:
    """`rows` holds each round's inputs and the position of its outcome, or of the opponent's reply."""
    inputs = list(_renamed(input_names, ["round", "outcome", *_forecast_titles(outcomes)]))
    _write_header(file, ["round", *inputs, "outcome"], outcomes, forecasts)
    names, played, remaining, done = safe_column(replies or outcomes), iter(forecasts), iter(rows), 0
    while block := list(islice(remaining, BLOCK_ROWS)):
        rounds = map(str, range(done + 1, done + len(block) + 1))
        columns = [[_input_text(values[i]) for values, _ in block] for i in range(len(inputs))]
        cells = _forecast_cells(islice(played, len(block)), outcomes)
        mixtures = [] if forecasts.mixtures is None else [forecasts.mixtures[done : done + len(block)]]
        _write_rows(file, [rounds, *columns, [names[y] for _, y in block], cells, *mixtures])
        done += len(block)


def _write_rows(file: TextIO, columns: Sequence[Iterable[str]]) -> None:
    file.write("\n".join([*map(",".join, zip(*columns, strict=False)), ""]))


def _write_header(
    file: TextIO, titles: Sequence[str], outcomes: Sequence[str] | Range, forecasts: PlayedForecasts
) -> None:
    ours = _forecast_titles(outcomes) + ["mixture"] * (forecasts.mixtures is not None)
    file.write(",".join(safe_column([*_renamed(titles, ours), *ours])) + "\n")


def _forecast_titles(outcomes: Sequence[str] | Range) -> list[str]:
    if isinstance(outcomes, Range):
        return ["mean", "exact_mean"]
    return [f"{kind}_{name}" for name in outcomes for kind in ("p", "exact")]


def _renamed(titles: Sequence[str], ours: Sequence[str]) -> Iterator[str]:
    taken = {*titles, *ours}
    for title in titles:
        if title in ours:
            while title in taken:
                title = f"input_{title}"
            taken.add(title)
        yield title


def safe_column(cells: Sequence[str]) -> Sequence[str]:
    """Most columns need no change, which a look at all their text at once shows."""
    text = f",{','.join(cells)},"
    needs_quotes = text.count(",") != len(cells) + 1 or '"' in text or "\n" in text or "\r" in text
    is_suspect = any(sign in text for sign in "=+@-") and _SUSPECT.search(text)
    return list(map(_safe_cell, cells)) if needs_quotes or is_suspect else cells


def _safe_cell(text: str) -> str:
    if _FORMULA.match(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _forecast_cells(forecasts: Iterable[Forecast | None], outcomes: Sequence[str] | Range) -> list[str]:
    """For each row, its decimal and exact cells with commas between."""
    if isinstance(outcomes, Range):
        low, width = outcomes.low * GRID, outcomes.width
        return [_probabilities((p[1] * width + low,)) if p else "," for p in forecasts]
    size = len(outcomes)
    none, cells = "," * (2 * size - 1), _two_probabilities if size == 2 else _probabilities
    return [cells(p) if p else none for p in forecasts]


def _probabilities(forecast: Forecast) -> str:
    return ",".join([f"{_decimal(p)},{p * _PER_GRID!s}" for p in forecast])


def _two_probabilities(forecast: Forecast) -> str:
    """The same text, sooner: the two share their denominator and their number of decimal places."""
    q, p = forecast
    if type(p) is not int or not 0 < p < GRID:
        return _probabilities(forecast)
    common = gcd(p, GRID)
    bottom = _denominator(common)
    q_places, p_places = str(q).zfill(GRID_DIGITS), str(p).zfill(GRID_DIGITS)
    return f"0.{q_places.rstrip('0')},{q // common}/{bottom},0.{p_places.rstrip('0')},{p // common}/{bottom}"


@cache  # GRID has 361 divisors
def _denominator(common: int) -> str:
    return str(GRID // common)


def _decimal(value: Scaled) -> str:
    """Exact on the grid, else cut to GRID_DIGITS significant digits."""
    if isinstance(value, Ordered):
        value = value.cut()
    if value.denominator != 1:
        return str(_TRUNCATION.divide(Decimal(int(value.numerator)), Decimal(int(value.denominator) * GRID)))
    whole, places = divmod(abs(int(value)), GRID)
    return f"{'-' * (value < 0)}{whole}.{places:0{GRID_DIGITS}}".rstrip("0").rstrip(".")


@lru_cache(maxsize=2**15)
def _input_text(value: Scaled) -> str:
    return _decimal(value) if value.denominator == 1 else str(mpq(value, GRID))
