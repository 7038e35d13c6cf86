"""Which columns the options name, what the outcomes are called, and which outcome each column is for."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

from verify.kernel.betting.protocol import MAX_OUTCOMES
from verify.kernel.errors import BadInput, at, quoted
from verify.tables import labels
from verify.tables.cells import folded, number_if_any
from verify.tables.columns import BLOCK_ROWS, in_blocks
from verify.tables.entries import Entries, keyed_outcomes
from verify.tables.options import TableOptions, outcome_names, split_names
from verify.tables.outcomes import BINARY
from verify.tables.row_formulas import RowFormula
from verify.tables.rows import Rows
from verify.tables.sheet import Sheet

_LAST_ZERO = re.compile(r"(?<![\d.])0(?!.*\d)")


class ForecastPlace(NamedTuple):
    """Where a table holds one forecaster's numbers."""

    columns: list[str]  # in the outcomes' order
    lone_outcome: int | None = None  # of a single column of numbers; None if its cells hold whole forecasts


class Roles:
    """The part that each named column plays. With `format_1`, columns whose names leave doubt go by position."""

    def __init__(
        self, rows: Rows, options: TableOptions, format_1: bool = False, max_outcomes: int = MAX_OUTCOMES
    ) -> None:
        self._max_outcomes = max_outcomes
        self._rows, self._format_1, sheet = rows, format_1, rows.sheet
        if options.outcome is None:
            raise BadInput(f"say which column is the outcome with --outcome: {', '.join(sheet.header[:30])}")
        self._outcome_text = options.outcome
        with at("--outcome"):
            self.formula = _outcome_formula(rows, options.outcome)
            self.outcome_columns = self.formula.columns if self.formula else _columns(sheet, options.outcome)
            self.indicators = self.outcome_columns if not self.formula and self.outcome_columns[1:] else []
        self._event = "" if self.formula or self.indicators else self.outcome_columns[0]
        with at("--forecast"):
            listed = [_columns(sheet, text) for text in options.forecast]
        self._range = options.outcome_range
        self._is_number = self._range is not None or options.has_quantiles
        if self._is_number and (self.indicators or any(columns[1:] for columns in listed)):
            raise BadInput("the outcome is a number, so it and each forecast are one column, not a list of them")
        if self._is_number and options.outcomes and options.outcomes[2:]:
            raise BadInput("with --range the outcome is a number, so it cannot be one of several named outcomes")
        with at("the outcomes"):
            self.outcomes = outcome_names(options.outcomes or self._default_outcomes(listed), max_outcomes)
        self._is_counted = options.count is not None
        if self._is_counted and (self.indicators or self.outcomes[2:]):
            raise BadInput("--count needs one event: a column of how many happened, and the probability of each")
        self.sentences: list[str] = []  # how columns were read, where the user may have meant otherwise
        self._spellings: list[Sequence[str]] = [self.outcomes]  # of the outcomes, in their order
        if self.indicators:
            with at("--outcome"):
                self.indicators = self._in_outcome_order(self.indicators)
        with at("--forecast"):
            self.forecasters = list(map(self._place, listed))

    def _default_outcomes(self, forecasters: Sequence[Sequence[str]]) -> Sequence[str]:
        if self._is_number:
            return BINARY
        if self.indicators:
            return self._labels(self.indicators)
        candidates = (self._labels(x) if x[1:] else self._labels_in_cells(x[0]) for x in forecasters)
        return next((self._as_the_cells_spell(found) for found in candidates if found[1:]), BINARY)

    def _labels(self, columns: Sequence[str]) -> list[str]:
        """The columns of a matrix name the outcomes without the matrix's own name."""
        own = {title: label for parts in self._rows.sheet.wide.values() for title, label in parts.items()}
        return [own.get(title, title) for title in columns]

    def _cells(self, column: str) -> Iterator[str]:
        sheet = self._rows.sheet
        blocks = map(sheet.columns[sheet.position(column)].texts, in_blocks(range(len(sheet))))
        return (cell.strip() for block in blocks for cell in dict.fromkeys(block))

    def _holds_whole_forecasts(self, column: str) -> bool:
        """Whether most of its cells are lists or dictionaries."""
        sheet = self._rows.sheet
        if self._format_1 or not sheet.columns[sheet.position(column)].holds_any("[{"):
            return False
        are_whole = [cell[0] in "[{" for cell in self._cells(column) if cell not in self._rows.missing]
        return 2 * sum(are_whole) > len(are_whole)

    def _labels_in_cells(self, column: str) -> Sequence[str]:
        """The keys of a column of dictionaries, or the positions of a column of lists."""
        keys: set[str] = set()
        for cell in self._cells(column) if self._holds_whole_forecasts(column) else ():
            with suppress(BadInput):  # the row is refused when it is read
                entries = Entries.in_cell(cell)
                if entries.labels is None and entries.texts[1:]:
                    return labels.positions(len(entries.texts))
                keys.update(entries.labels or ())
            if len(keys) > self._max_outcomes:
                break
        return BINARY if keys and keyed_outcomes(tuple(keys), BINARY) else sorted(keys)

    @cached_property
    def _outcome_cells(self) -> set[str]:
        return set(map(folded, self._rows.sheet.distinct([self._event]).columns[0])) if self._event else set()

    def _as_the_cells_spell(self, names: Sequence[str]) -> Sequence[str]:
        """The labels of a forecast name the outcomes: whole, or by what tells them apart, or by its initials."""
        if self._outcome_cells.intersection(map(folded, names)):
            return names
        cells = {cell for cell in self._outcome_cells if cell not in self._rows.missing}
        if len(names) == 2 and (self._format_1 or all(map(_is_binary, cells))):
            return BINARY
        stems = labels.stems(names)
        if all(number_if_any(stem) is not None for stem in stems):  # p1,p2,p3 may stand for 0, 1 and 2
            numbers = set(map(number_if_any, cells)) - {None}
            if numbers and numbers <= set(map(number_if_any, stems)):
                return stems
        elif self._outcome_cells.intersection(map(folded, stems)):
            return stems
        initials = [stem[:1].upper() for stem in stems]
        if cells and len(set(initials)) == len(stems) and cells <= set(map(folded, filter(str.isalpha, initials))):
            return initials
        return names if names[2:] else BINARY

    def _place(self, columns: list[str]) -> ForecastPlace:
        if columns[1:]:
            ordered = self._in_outcome_order(columns)
            if ordered != columns or labels.stems(self._labels(ordered)) != labels.stems(self.outcomes):
                self.sentences.append(
                    f"{', '.join(ordered)} are read as the probabilities of {', '.join(self.outcomes)}."
                )
            return ForecastPlace(ordered)
        (column,) = columns
        if self._range is not None:
            self.sentences.append(f"{column} is read as the mean of {self._outcome_text}, which lies in {self._range}.")
        if self._is_number:
            return ForecastPlace(columns, 1)
        if self._holds_whole_forecasts(column):
            return ForecastPlace(columns)
        if len(self.outcomes) > 2:
            raise BadInput(f"{quoted(column)} is not one column for each of the outcomes ({', '.join(self.outcomes)})")
        outcome = 1 if self._format_1 else self._lone_outcome(column)
        self.sentences.append(f"{column} is read as the probability that {self._statement(outcome)}.")
        return ForecastPlace(columns, outcome)

    def _statement(self, outcome: int) -> str:
        if self._is_counted:
            return f"a trial {('is not', 'is')[outcome]} counted in {self._event or self._outcome_text}"
        if self.indicators:
            return f"{self.indicators[outcome]} is 1"
        if self.formula and self.formula.is_condition and self.outcomes == BINARY:
            return f"{self._outcome_text} is {('false', 'true')[outcome]}"
        return f"{self._event or self._outcome_text} is {self.outcomes[outcome]}"

    def _in_outcome_order(self, columns: list[str]) -> list[str]:
        """Names are matched with the outcomes, or else with the columns that were matched before."""
        names, found = self._labels(columns), None
        try:
            found = self._by_event(names)
            for spelling in self._spellings:
                found = found or labels.match_labels(names, spelling)
            if not found and len(names) == 2 and self.outcomes == BINARY and labels.event_comes_first(names):
                raise BadInput(
                    f"an outcome of 1 means the second column, but the names in {quoted(','.join(columns))} suggest "
                    f"the first; write {quoted(','.join(reversed(columns)))}, or end their names in 0 and 1"
                )
        except BadInput:
            if not self._format_1 or len(columns) != len(self.outcomes):
                raise
        ordered = [column for _, column in sorted(zip(found, columns, strict=True))] if found else columns
        self._spellings.append(self._labels(ordered))
        return ordered

    def _by_event(self, names: Sequence[str]) -> list[int] | None:
        """A 1 in the column rain_won is the outcome that p_rain is for."""
        if len(names) != 2 or self.outcomes != BINARY or keyed_outcomes(tuple(labels.stems(names)), BINARY):
            return None
        event = labels.mentioned(self._event, names)
        return None if event is None else [1 - event, event]

    def _lone_outcome(self, column: str) -> int:
        if (shown := self._shown_by_neighbours(column)) is not None:
            return shown
        for spelling in self._spellings[1:]:
            if (named := labels.named_outcome(column, spelling)) is not None:
                return named
        if self.indicators:
            labels.lone_outcome(column, self._labels(self.indicators))  # refuses a name that is in doubt
        return labels.lone_outcome(column, self.outcomes, self._event)

    def _shown_by_neighbours(self, column: str) -> int | None:
        """Beside p1, the column p0 is for the outcome 0 if the two sum to 1. If not, they are two forecasters."""
        sheet, other = self._rows.sheet, _LAST_ZERO.sub("1", column)
        if other == column or self.outcomes != BINARY or not sheet.has(other):
            return None
        samples = (sheet.cells(range(min(len(sheet), BLOCK_ROWS)), sheet.position(name)) for name in (column, other))
        pairs = ((number_if_any(x.strip()), number_if_any(y.strip())) for x, y in zip(*samples, strict=True))
        sums = [x + y for x, y in pairs if x is not None and y is not None]
        fitting = sum(any(abs(total / whole - 1) <= 0.02 for whole in (1, 100)) for total in sums)
        return 0 if 10 * fitting > 9 * len(sums) else 1

    def require_unseen(self, known_before: Collection[str]) -> None:
        """Whatever is known before a round must not give its outcome away."""
        seen = [name for name in self.outcome_columns if name in known_before]
        if seen and (not self.formula or seen == self.outcome_columns):
            raise BadInput(
                f"column {quoted(seen[0])} gives the outcome away, so it cannot also be a forecast, "
                f"an input, a group, a feature, the event, the count or the time; "
                f"use columns that were known beforehand"
            )


def _is_binary(cell: str) -> bool:
    number = number_if_any(cell)
    return cell in ("n", "y", "f", "t") if number is None else 0 <= number <= 1


def _columns(sheet: Sheet, text: str) -> list[str]:
    """The column of exactly that name, or else a list of them."""
    if text in sheet.wide:
        return list(sheet.wide[text])
    names = [text] if sheet.has(text) else split_names(text) or [text]
    columns = list(map(sheet.title, names))
    if len(set(columns)) < len(columns):
        raise BadInput(f"a column occurs twice in {quoted(text)}")
    return columns


def _outcome_formula(rows: Rows, text: str) -> RowFormula | None:
    sheet, names = rows.sheet, split_names(text)
    if (
        text in sheet.wide
        or sheet.has(text)
        or all(map(sheet.has, names))
        or (names[1:] and not re.search(r"[(\[<=>]", text))
    ):
        return None
    try:
        formula = RowFormula(text, sheet, rows.missing)
    except BadInput:
        if text.isdigit() or (not re.search("[<=>]", text) and get_close_matches(text, sheet.header, 1, 0.8)):
            return None  # more likely a misspelt column
        raise
    return formula if formula.columns else None
