"""Rows that share a value, and share their outcome or their errors beyond chance."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from math import log, sqrt

import numpy

from verify.tables.dependence import keys
from verify.tables.dependence.clusterings import Clustering
from verify.tables.dependence.inflation import SURE, pair_sum, sums_by
from verify.tables.dependence.keys import Codes, Floats
from verify.tables.dependence.scored import Allowance, Scored, inflation_within, is_allowed_for, recalibrated

_SURPRISE = 9  # the log of a likelihood ratio, which chance passes once in 8,000 times
_MIXED = 1 / 4  # the share of an event column's values that may be shared by accident
_FEW_VALUES, MANY_VALUES = 8, 15
_VALUES_TO_SHOW_A_BIAS = 100
_LEAST_CORRELATION = 0.03  # a weaker one is a bias of the forecasts
_MOST_PAIRED_COLUMNS, _MOST_PAIRED_ROWS = 5, 100_000
# Alone, "event", "match" and "race" may be an outcome or a group.
_EVENT_NAME = re.compile(
    r"(question|market|contract|game|fixture|contest|election|(event|match|race|case|q)(?=.))"
    r"[\W_]*(id|name|title|text|slug|no|number)?",
    re.IGNORECASE,
)


class SharedValues:
    """The scored rows, grouped by one key."""

    def __init__(self, scored: Scored, ids: Codes, column: str | None = None, is_mirrored: bool = False) -> None:
        self.scored, self.ids, self.column = scored, ids, column
        self.codes = keys.coded(ids[scored.rows])
        self.sizes = sums_by(self.codes)
        self.happened, self.fitted = scored.happened, scored.fitted
        if scored.table.options.range is not None:
            self.happened, self.fitted = scored.above_median
        elif is_mirrored:  # what two sides of a match share is whether the favourite won
            probabilities = scored.probabilities[scored.rows]
            positions = scored.table.columnar().outcomes.positions[scored.rows]
            said = probabilities.max(axis=1)
            self.happened = 1.0 * (probabilities[numpy.arange(len(positions)), positions.clip(0)] == said)
            is_bias_known = len(self.sizes) >= _VALUES_TO_SHOW_A_BIAS
            self.fitted = recalibrated(said, self.happened, len(self.sizes)) if is_bias_known else said

    @cached_property
    def repeats(self) -> bool:
        return len(self.sizes) > 1 and (self.sizes**2).sum() >= 1.1 * len(self.codes)

    @cached_property
    def shares_outcomes(self) -> bool:
        """Whether the rows of a value nearly always have one outcome, beyond chance."""
        if not self.repeats or self.scored.table.options.count is not None:
            return False
        # The best bettor may be far from the truth, so the plain rate must not explain them either.
        if self._agrees_beyond(self.fitted) and self._agrees_beyond(numpy.full_like(self.fitted, self.happened.mean())):
            return True
        # Where a rare event never happened, the best bettor expects no discord, and only the forecasts show events.
        if self.column is None or self._discord.any() or not self.has_like_forecasts:
            return False
        # A few grades, each with one forecast, are no events.
        is_grade = len(self.sizes) < 2 * MANY_VALUES and self._has_one_forecast_each()
        return not is_grade and len(self.sizes) >= _FEW_VALUES and self._surprise(self.scored.said) >= _SURPRISE

    @cached_property
    def is_named_as_events(self) -> bool:
        """Too few events, or just one, show no pattern. But their column's name may say what they are."""
        if not _EVENT_NAME.fullmatch(self.column or "") or self.scored.table.options.count is not None:
            return False
        return bool(self.sizes.max() > 1 and not self._discord.any())

    def _has_one_forecast_each(self) -> bool:
        return bool(numpy.allclose((self._sums(self.scored.said) / self.sizes)[self.codes], self.scored.said))

    @cached_property
    def has_like_forecasts(self) -> bool:
        """Whether a value says more of the forecast than the outcome does, as an event would."""
        said, won = self.scored.said, (self.happened > 0.5).astype(numpy.int64)
        left = said - (numpy.bincount(won, said) / numpy.bincount(won).clip(1))[won]
        return bool(left.std() > 1e-9) and self._correlation(left) >= 0.25

    @cached_property
    def is_shaped_like_events(self) -> bool:
        """A status or a score line has a few values that hold many rows, whatever their forecasts."""
        largest, rows = self.sizes.max(), len(self.codes)
        if largest <= rows / 100 or largest <= min(rows / 9, 2.5 * self.sizes.mean()):
            return True
        return len(self.sizes) >= 4 and self.has_like_forecasts

    def has_threshold(self, is_known_in_advance: bool) -> bool:
        """Whether the outcome seldom changes from one value to the next, as with a margin."""
        order = self._order()
        order = order[self.sizes[order] > 1]
        won, chance = ((self._sums(x) / self.sizes)[order] for x in (self.happened, self.fitted))
        changes = numpy.count_nonzero(numpy.diff(won > 0.5))
        expected = (chance[1:] * (1 - chance[:-1]) + chance[:-1] * (1 - chance[1:])).sum()
        if 0 < changes <= min(expected / 3, expected - 2.5 * sqrt(expected)):
            return True
        return bool(changes <= 1 if is_known_in_advance else changes <= 2 and not self.has_like_forecasts)

    def shares_errors(self, allowances: Sequence[Allowance]) -> bool:
        """Whether the errors of a value's rows are correlated, in many values and not just the worst."""
        if not self.repeats or len(self.codes) ** 2 < MANY_VALUES * (self.sizes**2).sum():
            return False
        for terms in self.scored.errors:
            if self._correlation(terms) >= _LEAST_CORRELATION:
                is_other = self.codes != numpy.abs(self._sums(terms)).argmax()
                others = numpy.where(is_other, terms - terms[is_other].mean(), 0)
                if inflation_within(others, self.codes, allowances).is_shown(SURE):
                    return True
        return False

    @cached_property
    def has_trend(self) -> bool:
        """Whether the residuals follow the size of a number, as they do a team's score or an omitted feature."""
        residuals = self.scored.errors[0]
        if self._correlation(residuals) < _LEAST_CORRELATION or self._numbers is None:
            return False
        order = self._order()
        sizes = self.sizes[order]
        ranks, scores = sizes.cumsum() - sizes / 2, self._sums(residuals)[order] / numpy.sqrt(sizes)
        degree = 1 if len(sizes) < MANY_VALUES else 3
        curves = numpy.vander(ranks / ranks[-1], degree + 1) * numpy.sqrt(sizes)[:, None]
        left, chance = numpy.linalg.lstsq(curves, scores)[1].sum(), len(sizes) * residuals.var()
        return bool(left - chance <= ((scores**2).sum() - chance) / 3)

    @cached_property
    def is_measurement(self) -> bool:
        """Whether the column has fractions, as another model's forecasts do, and names of things do not."""
        return self._numbers is not None and bool((self._numbers % 1 > 0).any())

    @cached_property
    def _numbers(self) -> Floats | None:
        numbers = None if self.column is None else self.scored.table.columnar().numbers(self.column)
        return None if numbers is None else numbers[self.scored.rows]

    def _order(self) -> Codes:
        """The codes in the order of their values. A key that is no column goes by its forecasts."""
        values = self.fitted if self.column is None else self._numbers
        if values is None:
            values = self.scored.table.columnar().labelled(str(self.column)).codes[self.scored.rows].astype(float)
        return numpy.argsort(self._sums(values) / self.sizes, kind="stable")

    def _sums(self, terms: Floats) -> Floats:
        return sums_by(self.codes, terms)

    def _correlation(self, terms: Floats) -> float:
        scale = (self.sizes * (self.sizes - 1)).sum() / 2 * terms.var()
        return float(pair_sum(terms, self.codes) / scale) if scale else 0.0

    @cached_property
    def _discord(self) -> Floats:
        """For each value, how many pairs of its rows differ in outcome."""
        return numpy.round(self.sizes * self._sums(self.happened**2) - self._sums(self.happened) ** 2, 6)

    def _agrees_beyond(self, chances: Floats) -> bool:
        wins = self._sums(chances)
        expected_discord = (wins * (self.sizes - wins)).sum() - (chances * (1 - chances)).sum()
        return bool(self._discord.sum() <= expected_discord / 3 and self._surprise(chances) >= _SURPRISE)

    def _surprise(self, chances: Floats) -> float:
        """The log of how much likelier the outcomes are if most values are one event than if rows are independent."""
        chances = chances.clip(1e-4, 1 - 1e-4)
        log_chances = self._sums(numpy.log(numpy.where(self.happened > 0.5, chances, 1 - chances)))
        as_one = numpy.where(self._discord > 0, -numpy.inf, log_chances / self.sizes - log_chances)
        return float(numpy.logaddexp(log(_MIXED), log(1 - _MIXED) + as_one).sum())


class ColumnSearch:
    """Looks through a table's columns for events, and for clusters whose errors are correlated."""

    def __init__(self, scored: Scored, allowances: Sequence[Allowance]) -> None:
        self._scored, self._allowances = scored, allowances
        table, options = scored.table, scored.table.options
        self._named = {table.sheet.title(name) for name in (*options.group, *options.feature) if table.sheet.has(name)}
        columns = {
            name: SharedValues(scored, keys.column_codes(table, name), name) for name in keys.other_columns(table)
        }
        self._columns = {name: values for name, values in columns.items() if values.repeats}
        self._event_columns = {name: values for name, values in columns.items() if values.is_named_as_events}

    @cached_property
    def neutral_columns(self) -> dict[str, Codes]:
        """Those that repeat and tell little of the outcome. With one that tells of it, any key would seem an event."""
        return {name: x.ids for name, x in self._columns.items() if not (x.shares_outcomes or x.has_trend)}

    def events(self) -> Iterator[Clustering]:
        """The keys whose rows share their outcome: single columns first, as they are the easiest to confirm."""
        for name, values in (self._event_columns | self._columns).items():
            if name in self._event_columns or self._is_event(values, is_known_in_advance=name in self._named):
                yield Clustering({"by": "column", "column": name}, values.ids, False)
        scored = self._scored
        for is_mirrored in (False, True):
            ids = scored.mirrored_codes if is_mirrored else scored.forecast_codes
            if ids.max() + 1 < len(ids) and self._is_event(SharedValues(scored, ids, None, is_mirrored), True):
                yield Clustering(
                    {"by": "forecast", "forecaster": scored.forecaster, "mirrored": is_mirrored}, ids, False
                )

    def compound_events(self) -> Iterator[Clustering]:
        """Rows that are alike in every column that repeats, or in two, such as a year and a state."""
        scored, neutral = self._scored, self.neutral_columns
        has_forecasts = bool(scored.forecast_codes.any())  # a constant one tells no rows apart
        for names, with_forecast in self._compound_keys(has_forecasts):
            parts = [neutral[name] for name in names]
            values = SharedValues(scored, keys.combined([*parts, scored.forecast_codes] if with_forecast else parts))
            if not self._is_event(values, has_forecasts) or (has_forecasts and not values.has_like_forecasts):
                continue
            if with_forecast or not any(self._columns[name].is_measurement for name in names):
                forecaster = scored.forecaster if with_forecast else None
                yield Clustering({"by": "columns", "columns": names, "forecaster": forecaster}, values.ids, False)

    def _compound_keys(self, has_forecasts: bool) -> Iterator[tuple[list[str], bool]]:
        """The columns of each, and whether the forecast is part of it."""
        scored, names = self._scored, list(self.neutral_columns)
        if len(scored.rows) <= _MOST_PAIRED_ROWS:
            for pair in combinations(names[:_MOST_PAIRED_COLUMNS], 2):
                yield list(pair), False
        if names and scored.forecast_codes.max() + 1 < scored.table.size:
            yield names, has_forecasts

    def correlated(self, allowances: Sequence[Allowance]) -> Iterator[Clustering]:
        """A bias in a named group or feature is a finding, so those are left out."""
        for name, values in self._columns.items():
            if name in self._named or values.shares_outcomes or not values.shares_errors(allowances):
                continue
            if not (values.has_trend or values.is_measurement):
                yield Clustering({"by": "column", "column": name}, values.ids, False)

    def _is_event(self, values: SharedValues, is_known_in_advance: bool) -> bool:
        return (
            values.shares_outcomes
            and values.is_shaped_like_events
            and not is_allowed_for(values.codes, self._allowances)
            and not values.has_threshold(is_known_in_advance)
        )
