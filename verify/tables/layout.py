"""Where the table lies among the rows of a file: its header, and the titles and totals around it."""

import keyword
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from verify.kernel.errors import quoted
from verify.tables.cells import folded
from verify.tables.columns import BLOCK_ROWS
from verify.tables.options import TableOptions, split_names
from verify.tables.sheet import Sheet

HEAD_ROWS = 100  # the header is among these
_NUMBER_OR_DATE = re.compile(r"[\s+.,-]*\d[\d\s.,:/%-]*")
_NAME_IN_FORMULA = re.compile(r"""'[^']*'|"[^"]*"|`([^`]*)`|([^\W\d][\w.]*)""")
_TOTAL = re.compile(r"(?:grand )?(?:totals?|totale|totaal|sum|summe|suma|gesamt|average|mean|mittelwert|moyenne):?")


class Wanted:
    """What the options say that the table holds."""

    def __init__(self, options: TableOptions, inputs: Iterable[str]) -> None:
        # Plain words side by side are one column's name. Taken apart, they would make a space look like the separator.
        is_a_name = all(x.isidentifier() and not keyword.iskeyword(x) for x in (options.outcome or "").split())
        formulas = list(filter(None, (None if is_a_name else options.outcome, options.where)))
        single = (options.outcome, options.time, options.event, options.count)
        long = (options.model, options.label, options.level, *options.id, *options.quantile_columns.values())
        texts = list(filter(None, (*single, *long, *options.forecast, *options.group, *options.feature, *inputs)))
        in_formulas = ("".join(found) for text in formulas for found in _NAME_IN_FORMULA.findall(text))
        names = chain(texts, *map(split_names, texts), (x for x in in_formulas if not keyword.iskeyword(x)))
        self.columns = set(map(folded, names)) - {""}
        self._words = set(re.findall(r"\w+", folded(" ".join([*texts, *formulas, *(options.outcomes or ())]))))

    def words_in(self, text: str) -> int:
        """How many of the options' words beyond ASCII occur. They tell one code page from another."""
        return sum(word in folded(text) for word in self._words if not word.isascii())


class Rank(NamedTuple):
    """How much a row is like the header."""

    names: int  # the wanted columns that it names
    spans: bool  # it is about as wide as most rows
    is_wordy: bool


def find_header(head: Sequence[Sequence[str]], wanted: Wanted) -> tuple[Rank, int]:
    """The first of the rows that rank highest. Below the top of the table, a row with a number is data."""
    filled = {index: record for index, record in enumerate(head) if _reach(record)}
    widths = Counter(map(len, reversed(filled.values())))
    width = max(widths, key=widths.__getitem__, default=0)
    ranks: dict[int, Rank] = {}
    for index, record in filled.items():
        is_wordy = not any(map(_NUMBER_OR_DATE.fullmatch, record))
        if is_wordy or not any(rank.spans for rank in ranks.values()):
            spans = width > 1 and len(record) >= width - 1 and 2 * _reach(record) > width
            if is_wordy or spans or not ranks:
                ranks[index] = Rank(len(wanted.columns.intersection(map(folded, record))), spans, is_wordy)
    best = max(ranks, key=ranks.__getitem__, default=0)
    return ranks.get(best, Rank(-1, False, False)), best


def _reach(record: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((len(record) - back for back, cell in enumerate(reversed(record)) if cell.strip()), 0)


def start_sheet(name: str, header: Sequence[str], below: Sequence[Sequence[str]]) -> Sheet:
    """Where the rows have one cell more than the header, they end in a separator or start with R's row names."""
    rows = list(filter(_reach, below))
    longer = [row for row in rows if len(row) == len(header) + 1]
    if 2 * len(longer) <= len(rows):
        return Sheet(name, header)
    if not any(row[-1].strip() for row in longer):
        return Sheet(name, [*header, ""])
    labels = {row[0] for row in longer if not re.fullmatch(r"[+-]?\d*[.,]\d+", row[0])}
    if len(labels) < len(longer) or any(len(row) == len(header) for row in rows):
        return Sheet(name, header)
    sheet = Sheet(name, ["", *header])
    sheet.warnings.append("The header is one cell short, so each row's first cell is read as its name, as R writes it.")
    return sheet


def leave_out_footer(sheet: Sheet) -> None:
    """Totals and notes below the table. A row of means would otherwise pass for a forecast and a partial win."""
    if len(sheet.header) < 2 or not len(sheet):
        return
    last = range(len(sheet))[-2 * BLOCK_ROWS :]
    columns = [column.texts(last) for column in sheet.columns]
    tail = zip(last, zip(*columns, strict=True), strict=True)
    empty = set(sheet.empty)
    for row, cells in reversed(list(tail)):
        if row in empty:
            continue
        label = cells[0].strip()
        is_apart = row in sheet.ragged or row - 1 in empty or (row and sheet.lines[row] > sheet.lines[row - 1] + 1)
        is_note = is_apart and _reach(cells) == 1 and not label[0].isdigit() and not _NUMBER_OR_DATE.fullmatch(label)
        if not (is_note or (_TOTAL.fullmatch(label.lower()) and columns[0].count(cells[0]) == 1)):
            return
        sheet.empty.append(row)
        sheet.warnings.append(f"Line {sheet.lines[row]} ({quoted(label)}) is a total or a note, and is left out.")
