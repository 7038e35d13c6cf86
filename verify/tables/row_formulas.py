"""Formulas over the cells of a row, for --where and --outcome.

A cell with no value makes a comparison unknown. `and` and `or` still decide wherever their known parts do.
"""

import operator
import re
from collections.abc import Callable
from datetime import datetime
from functools import cache, partial
from typing import Any, NamedTuple

from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import parser as formulas
from verify.kernel.formulas import terms
from verify.kernel.formulas.compiler import Result, compile_function
from verify.kernel.formulas.terms import Term
from verify.tables import dates
from verify.tables.cells import Missing, cell_number, gist, number_if_any, plain_text
from verify.tables.sheet import Sheet

_OPERATORS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt,
    "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_TEXT_OR_AWKWARD_NAME = re.compile(
    r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|(?P<name>`(?:[^`]|``)*`|\b\w+(?:\.\w+)+)"""
    r"|\b(?P<function>text|day_first|month_first)\(\s*(?P<argument>`(?:[^`]|``)*`|[\w.]+)\s*\)"
)


class _Probe(NamedTuple):
    """Something that the formula asks of one or two cells. The answer is a number, or None for unknown."""

    columns: tuple[str, ...]
    answer: Callable[..., Any]


class _ColumnReading(NamedTuple):
    """A column inside one of the functions that say how its cells are read."""

    column: str
    function: str


class _Scope(dict[str, Term]):
    """The names that a formula may use, which are the sheet's columns."""

    sheet: Sheet

    def __contains__(self, name: object) -> bool:
        if not super().__contains__(name):
            self[str(name)] = self[self.sheet.title(str(name))]  # or refuses, and suggests the nearest column
        return True


class RowFormula:
    """A formula over some columns, which gives a value for the cells of each row."""

    def __init__(self, text: str, sheet: Sheet, missing: Missing) -> None:
        self._sheet, self._missing = sheet, missing
        self._probes: dict[Term, _Probe] = {}
        self._numbers: dict[Term, str] = {}  # the terms that stand for a whole cell
        self._readings: dict[Term, _ColumnReading] = {}  # the terms that stand for text(...) and its like
        self._unmatched: dict[tuple[str, str], None] = {}
        self._near_misses: dict[tuple[str, str], str] = {}
        root = self._parse(text)
        self.is_condition = root.is_condition
        asked = [term for term in terms.walk([root]) if term in self._probes]
        probes = [self._probes[term] for term in asked]
        self.columns = list(dict.fromkeys(name for probe in probes for name in probe.columns))
        self.is_always_true = root is terms.TRUE
        if not (self.columns or self.is_always_true):
            raise BadInput(f"{quoted(text)} reads no column")
        for name in self.columns:
            sheet.position(name)
        self._asks = [(probe.answer, [self.columns.index(name) for name in probe.columns]) for probe in probes]
        self._evaluate = compile_function([term.args for term in asked], {}, [Result(_known(root)), Result(root)])

    def value(self, *cells: str) -> Rational | bool | None:
        """None if it turns on a missing cell. An unreadable cell is an error only if it turns on that."""
        arguments, error = [], None
        for answer, places in self._asks:
            try:
                found = answer(*[cells[place] for place in places])
            except BadInput as cause:
                found, error = None, cause
            arguments.append((0, 0) if found is None else (found, 1))
        is_known, result = self._evaluate(*arguments)
        if is_known:
            return result
        if error or (0, 0) not in arguments:
            raise error or BadInput("the formula divides by zero, or indexes outside a list")
        return None

    def warnings(self) -> list[str]:
        """Once every row is read: the texts that matched no cell, or nearly matched one, and may be misspelt."""
        unmatched = [f"Column {quoted(column)} never holds {quoted(text)}." for column, text in self._unmatched]
        return unmatched + [
            f"In column {quoted(column)}, {quoted(cell)} does not count as {quoted(text)}."
            for (column, text), cell in self._near_misses.items()
        ]

    def _parse(self, text: str) -> Term:
        scope = _Scope({name: self._number(name) for name in self._sheet.header})
        scope.sheet = self._sheet
        source = _TEXT_OR_AWKWARD_NAME.sub(partial(self._alias, scope), text)
        root = formulas.as_term(formulas.parse(source, scope, compare_text=self._compare_text))
        if self._readings and (misused := [self._readings[t] for t in terms.walk([root]) if t in self._readings]):
            raise BadInput(f"{misused[0].function}(...) can only be compared with text in quotes")
        pairs = [t for t in terms.walk([root]) if t.op == "eq" and all(x in self._numbers for x in t.args)]
        return terms.substitute([root], {pair: self._same_cells(pair) for pair in pairs})[0]

    def _alias(self, scope: _Scope, match: re.Match[str]) -> str:
        """A name that Python can parse, for a column in backticks, with dots in its name, or inside `text(...)`."""
        name, function = match["name"] or match["argument"], match["function"]
        if name is None or (name[0].isdigit() and not function):
            return match[0]
        position = self._sheet.position(name[1:-1].replace("``", "`") if name[0] == "`" else name)
        title, alias = self._sheet.header[position], f"_{function or 'column'}_{position + 1}_"
        scope[alias] = terms.var(alias) if function else scope[title]
        if function:
            self._readings[scope[alias]] = _ColumnReading(title, function)
        return f" {alias} "

    def _ask(self, answer: Callable[..., Any], *columns: str) -> Term:
        """The answer divided by whether there is one, so that `terms.defined` tracks what is unknown."""
        number = len(self._probes)
        term = terms.div(terms.var(f"answer {number}"), terms.var(f"known {number}"))
        self._probes[term] = _Probe(columns, answer)
        return term

    def _number(self, column: str) -> Term:
        term = self._ask(lambda cell: None if cell in self._missing else cell_number(cell), column)
        self._numbers[term] = column
        return term

    def _compare_reading(self, reading: _ColumnReading, compare: Callable[..., bool], text: str) -> Term:
        if reading.function == "text":
            return formulas.as_condition(self._ask(lambda cell: compare(cell, text), reading.column))
        if dates.reads_both_ways(text):
            raise BadInput(f"write the date {quoted(text)} with its year first, as in '2024-12-31'")
        moment, is_day_first = dates.microseconds(dates.read_date(text)), reading.function == "day_first"

        def answer(cell: str) -> bool | None:
            if cell in self._missing:
                return None
            return compare(dates.microseconds(dates.read_date(cell, is_day_first)), moment)

        return formulas.as_condition(self._ask(answer, reading.column))

    def _same_cells(self, equation: Term) -> Term:
        """`winner == home` compares texts, unless both cells are numbers."""

        def answer(left: str, right: str) -> bool | None:
            if left in self._missing or right in self._missing:
                return None
            return left == right or ((x := number_if_any(left)) is not None and x == number_if_any(right))

        return formulas.as_condition(self._ask(answer, *(self._numbers[x] for x in equation.args)))

    def _compare_text(self, term: Term, symbol: str, text: str) -> Term:
        if term in self._readings:
            return self._compare_reading(self._readings[term], _OPERATORS[symbol], plain_text(text))
        if term not in self._numbers:
            raise BadInput(f"only a column can be compared with the text {quoted(text)}")
        column, compare = self._numbers[term], _OPERATORS[symbol]
        text = plain_text(text)
        if dates.date_count([text]) and not (dates.reads_both_ways(text) and symbol in ("==", "!=")):
            if dates.reads_both_ways(text):
                raise BadInput(f"write the date {quoted(text)} with its year first, as in '2024-12-31'")
            answer = partial(self._compare_dates, compare, dates.read_date(text))
        elif symbol in ("==", "!="):
            answer = partial(self._compare_words, compare, column, text)
            if text not in self._missing:
                self._unmatched[column, text] = None
        else:
            raise BadInput(f"{symbol} needs a number without quotes, or a date such as '2024-12-31'")
        return formulas.as_condition(self._ask(answer, column))

    def _compare_words(self, compare: Callable[..., bool], column: str, text: str, cell: str) -> bool | None:
        if cell == text:
            self._unmatched.pop((column, text), None)
        elif text and gist(cell) == gist(text):
            self._near_misses.setdefault((column, text), cell)
        if cell not in self._missing:
            return compare(cell, text)
        if text == "":  # stands for every spelling of no value
            return compare("", "")
        return compare(cell, text) if text in self._missing else None

    def _compare_dates(self, compare: Callable[..., bool], moment: datetime, cell: str) -> bool | None:
        if cell in self._missing:
            return None
        answers = {compare(dates.microseconds(x), dates.microseconds(moment)) for x in dates.readings(cell)}
        if len(answers) > 1:
            raise BadInput(f"{quoted(cell)} reads both day first and month first; write it as 2024-12-31")
        return answers.pop()


def _known(root: Term) -> Term:
    @cache
    def known(term: Term) -> Term:
        if term.op == "not":
            return known(term.args[0])
        if term.op not in ("and", "or"):
            return terms.defined(term)
        deciders = [terms.and_(known(x), x if term.op == "or" else terms.not_(x)) for x in term.args]
        return terms.or_(terms.and_(*map(known, term.args)), *deciders)

    return known(root)
