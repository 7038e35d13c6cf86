"""A rule as a formula: one that `--where` accepts if the table is at hand, and else one for a reader."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from verify.kernel.exact.numbers import Rational
from verify.kernel.ranges import Range
from verify.kernel.referee import Record
from verify.kernel.tallies.family import TOP_LABEL
from verify.kernel.tallies.rows import FORECAST
from verify.kernel.tallies.selections import Category, Condition, Rule, Selection, nearest_float
from verify.results.means import exact_text

if TYPE_CHECKING:
    from verify.games.audit.bets import Forecaster

_LONGEST_PROBABILITY = 2_000  # characters; a rule may read it three times


class RuleFormulas(ABC):
    """Spells the rules about one forecaster."""

    def __init__(self, columns: Sequence[Record], span: Range | None = None) -> None:
        self.columns, self._span = columns, span

    @abstractmethod
    def probability(self, target: int) -> str | None:
        """None if no formula is short enough."""

    @abstractmethod
    def number(self, column: int, condition: str, value: Rational) -> str: ...

    @abstractmethod
    def label(self, condition: Category) -> str: ...

    def rule(self, selection: Selection, target: int) -> str:
        if not isinstance(selection, Rule):
            return "True"
        parts = [self._condition(condition, target) for condition in selection.conditions]
        return " != ".join(f"({part})" for part in parts) if selection.is_exclusive else " and ".join(parts)

    def _condition(self, condition: Condition, target: int) -> str:
        if isinstance(condition, Category):
            return self.label(condition)
        symbol = ">=" if condition.holds_above else "<"
        if condition.column == FORECAST:
            threshold = exact_text(self._span.value_at(condition.value)) if self._span else _decimal(condition.value)
            return f"{self.probability(target)} {symbol} {threshold}"
        return self.number(condition.column, symbol, condition.value)


class StatedFormulas(RuleFormulas):
    """From the statement alone, which has the columns' names and not the dates."""

    def probability(self, target: int) -> str:
        return "the forecast"

    def number(self, column: int, condition: str, value: Rational) -> str:
        name, kind = self.columns[column]["name"], self.columns[column]["kind"]
        return f"{name if kind == 'number' else f'the count of earlier times in {name}'} {condition} {_decimal(value)}"

    def label(self, condition: Category) -> str:
        return f"{self.columns[condition.column]['name']} {'==' if condition.is_equal else '!='} {condition.label!r}"


class TableFormulas(RuleFormulas):
    """In the table's own names and dates."""

    def __init__(self, forecaster: "Forecaster") -> None:
        super().__init__(forecaster.audited.statement()["columns"], forecaster.audited.range)
        self._view, self._position = forecaster.audited.view, forecaster.position
        self._outcomes = len(forecaster.audited.table.outcomes)

    def probability(self, target: int) -> str | None:
        if target != TOP_LABEL:
            text = self._view.probability_formula(self._position, target)
            return text if text and len(text) < _LONGEST_PROBABILITY else None
        parts: list[str] = []
        for outcome in range(self._outcomes):
            if (part := self.probability(outcome)) is None or sum(map(len, parts)) > _LONGEST_PROBABILITY:
                return None
            parts.append(part)
        return f"max({', '.join(parts)})"

    def number(self, column: int, condition: str, value: Rational) -> str:
        if self.columns[column]["kind"] == "time" and self._view.times is not None:
            first = min(int(self._view.times.searchsorted(nearest_float(value))), len(self._view.times) - 1)
            return self._view.time_condition(first, condition == ">=")
        return f"{self._view.column_formula(self.columns[column]['name'])} {condition} {_decimal(value)}"

    def label(self, condition: Category) -> str:
        return self._view.label_condition(self.columns[condition.column]["name"], condition.label, condition.is_equal)


def _decimal(value: Rational) -> str:
    """A threshold is the shortest spelling of a float."""
    return repr(nearest_float(value)).removesuffix(".0")
