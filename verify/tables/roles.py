"""Which columns the options name, what the outcomes are called, and the mistakes that names give away."""

import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches

from verify.kernel.errors import BadInput, at, quoted
from verify.tables.cells import folded, number_if_any
from verify.tables.options import TableOptions, outcome_names, split_names
from verify.tables.outcomes import BINARY
from verify.tables.row_formulas import RowFormula
from verify.tables.rows import Rows
from verify.tables.sheet import Sheet


class Roles:
    def __init__(self, rows: Rows, options: TableOptions) -> None:
        self._rows, sheet = rows, rows.sheet
        if options.outcome is None:
            raise BadInput(f"say which column is the outcome with --outcome: {', '.join(sheet.header[:30])}")
        with at("--outcome"):
            self.formula = _outcome_formula(rows, options.outcome)
            self.outcome_columns = self.formula.columns if self.formula else _columns(sheet, options.outcome)
            self.indicators = self.outcome_columns if not self.formula and self.outcome_columns[1:] else []
        with at("--forecast"):
            self.forecasters = [_columns(sheet, text) for text in options.forecast]
        self.outcomes = options.outcomes or self._default_outcomes()
        if self.indicators:
            with at("--outcome"):
                _require_one_each(self.indicators, self.outcomes)
        with at("--forecast"):
            for columns in self.forecasters:
                self._require_lined_up(columns)

    def _default_outcomes(self) -> tuple[str, ...]:
        names = self.indicators or next((columns for columns in self.forecasters if columns[1:]), [])
        if not self.indicators and len(names) < 3 and not self._outcome_uses(names):
            return BINARY
        with at("the outcomes"):
            return outcome_names(self._labels(names))

    def _labels(self, columns: Sequence[str]) -> list[str]:
        """The columns of a matrix name the outcomes without the matrix's own name."""
        labels = {title: label for parts in self._rows.sheet.wide.values() for title, label in parts.items()}
        return [labels.get(title, title) for title in columns]

    def _outcome_uses(self, names: Sequence[str]) -> bool:
        """Two forecast columns name the outcomes only if the cells use them. The order is the same."""
        if self.formula or not names:
            return False
        sheet, wanted = self._rows.sheet, set(map(folded, self._labels(names)))
        position = sheet.position(self.outcome_columns[0])
        cells = (cell for block in sheet.blocks for cell in set(block.column(position)))
        return any(folded(cell) in wanted for cell in cells)

    def _require_lined_up(self, columns: Sequence[str]) -> None:
        for names in filter(None, (self.outcomes, self.indicators)):
            if len(columns) == 1 and len(names) == 2:
                _require_second_forecast(columns[0], names)
            else:
                _require_one_each(columns, names)
        if len(columns) == 2 and self.outcomes == BINARY and not (self.formula or self.indicators):
            _require_second_outcome(self.outcome_columns[0], columns)
        if columns[1:]:  # nor may two forecasters disagree with each other
            _require_one_each(columns, next(other for other in self.forecasters if other[1:]))

    def require_unseen(self, known_before: Collection[str]) -> None:
        """Whatever is known before a round must not give its outcome away."""
        seen = [name for name in self.outcome_columns if name in known_before]
        if seen and (not self.formula or seen == self.outcome_columns):
            raise BadInput(
                f"column {quoted(seen[0])} gives the outcome away, so it cannot also be a forecast, "
                f"an input, a group or the time; use columns that were known beforehand"
            )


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
        return RowFormula(text, sheet, rows.missing)
    except BadInput:
        if text.isdigit() or (not re.search("[<=>]", text) and get_close_matches(text, sheet.header, 1, 0.8)):
            return None  # more likely a misspelt column
        raise


def _words(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall(r"\d+|[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])", name))


def _distinctive_words(names: Sequence[str]) -> list[frozenset[str]]:
    """What tells p_dry and p_rain apart."""
    words = [_words(name) for name in names]
    return [own - frozenset.intersection(*words) for own in words]


def _require_one_each(columns: Sequence[str], outcomes: Sequence[str]) -> None:
    listed = quoted(",".join(columns))
    if len(columns) != len(outcomes):
        raise BadInput(f"{listed} is not one column for each of the outcomes ({', '.join(outcomes)})")
    ours, theirs = _distinctive_words(columns), _distinctive_words(outcomes)
    if ours != theirs and set(ours) == set(theirs) and len(set(ours)) == len(ours):
        ordered = quoted(",".join(columns[ours.index(words)] for words in theirs))
        raise BadInput(f"{listed} is not in the outcomes' order ({', '.join(outcomes)}); write {ordered}")


def _is_named_after_first(column: str, pair: Sequence[str]) -> bool:
    (first, second), words = _distinctive_words(pair), _words(column)
    return bool(first) and first <= words and not (second and second <= words)


def _require_second_forecast(column: str, outcomes: Sequence[str]) -> None:
    if number_if_any(outcomes[0]) is None and _is_named_after_first(column, outcomes):
        raise BadInput(
            f"a single column is the probability of the second outcome, {quoted(outcomes[1])}, but "
            f"{quoted(column)} is named after the first; swap the outcomes, or give one column for each"
        )


def _require_second_outcome(column: str, forecast: Sequence[str]) -> None:
    if _is_named_after_first(column, forecast):
        raise BadInput(
            f"a 1 in {quoted(column)} means the second outcome, but that column is named after "
            f"{quoted(forecast[0])}, which comes first; write {quoted(','.join(reversed(forecast)))}"
        )
