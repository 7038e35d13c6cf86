"""From the Python values of one call to what the referee takes."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from verify.kernel import fields
from verify.kernel.betting.game import read_game
from verify.kernel.betting.protocol import BetId, Feature, Forecast, Outcome
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.exact.numbers import GRID, Rational, Scaled, read_scaled, to_grid
from verify.kernel.ranges import Range
from verify.results.means import ends
from verify.tables import cell_text, outcome_reader
from verify.tables.cells import BLANK_GROUP, Missing
from verify.tables.entries import Entries, is_sequence, labelled, name_outcomes, scalar_text
from verify.tables.forecast_reader import ForecastReader, OtherScale, Reading
from verify.tables.labels import lone_outcome
from verify.tables.means import OutcomeRange

_MAX_WHOLE_ID = 10**1_000
_READER, _MISSING = ForecastReader(), Missing()


def read_id(value: object) -> BetId:
    if isinstance(value, str):
        return cell_text(value)
    if not (hasattr(value, "__index__") or (isinstance(value, float) and value.is_integer())):
        return str(value)
    if abs(number := int(value)) >= _MAX_WHOLE_ID:
        raise BadInput("the id is past the limit of 1,000 digits")
    return number


def named_features(features: object) -> Mapping[str, object]:
    """From a dictionary, or anything else whose entries have labels, such as a row of a frame."""
    if features is None:
        return {}
    if (pairs := labelled(features)) is None:
        raise BadInput(f"features: expected a dictionary of names and values, found {quoted(features)}")
    return dict(pairs)


def _feature(name: str, value: Any) -> Feature:
    """A number is a quantity, and anything else a label. True and False are 1 and 0."""
    if is_sequence(value) or isinstance(value, Mapping):
        raise BadInput(f"the feature {quoted(name)} is {quoted(value)}, not one number or label")
    if not (text := scalar_text(value)):
        return None
    if isinstance(value, str | bytes):
        return text
    try:
        number = float(value)
    except (TypeError, ValueError):
        return text
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise BadInput(f"the feature {quoted(name)} is {quoted(text)}; give a finite number, or None")
    return number


def _share(what: str, value: object, span: Range) -> Rational | None:
    """How far along the range a value is. None if it is missing."""
    if is_sequence(value) or isinstance(value, Mapping):
        raise BadInput(f"the {what} {quoted(value)} is not one number")
    if (text := scalar_text(value).strip()) in _MISSING:
        return None
    cells = OutcomeRange(*span)
    with at(f"the {what}"):
        number = cells.number(text)
    if not cells.holds(number):
        raise BadInput(f"the {what} {text} is outside the range, {ends(span)}")
    return min(max(span.share(number), 0), 1)


class Arguments:
    """Reads the arguments of calls for one game."""

    def __init__(self, certificate: Certificate) -> None:
        self.game = game = read_game(certificate.statement.get("game", certificate.statement))
        self.categories: dict[str, list[str]] = certificate.categories
        self.ranges = {name: fields.interval(bounds) for name, bounds in game.sceptic.get("inputs", {}).items()}
        self._read_outcome = outcome_reader(game.outcomes)
        self._blank_group = None if certificate.version == 1 else BLANK_GROUP

    @cached_property
    def _lone_outcome(self) -> int:
        """The outcome whose probability a single number is."""
        return lone_outcome("", self.game.outcomes)

    def outcome(self, value: object) -> Outcome | None:
        if span := self.game.range:
            share = _share("outcome", value, span)
            return share if share is None or share.denominator > 1 else int(share)
        return self._read_outcome(scalar_text(value))

    def forecast(self, value: object) -> Forecast | None:
        """Entries that have labels are matched with the outcomes by those labels."""
        if type(value) is Reading:  # a wrapper reads a whole batch before it plays any of it
            return value.forecast
        if span := self.game.range:
            share = _share("forecast", value, span)
            return None if share is None else (to_grid(1 - share), to_grid(share))
        try:
            if type(value) is float and 0 < value < 1 and len(self.game.outcomes) == 2:  # the usual call, kept quick
                return _READER.lone(cell_text(value), self._lone_outcome).forecast
            reading = Entries.of(value).read(self.game.outcomes, _READER)
        except OtherScale:
            raise BadInput(f"{quoted(value)} is not a forecast: give probabilities from 0 to 1") from None
        except BadInput as error:
            raise BadInput(f"{quoted(value)} is not a forecast: {error}") from None
        return reading and reading.forecast

    def named(self, given: object) -> Mapping[str, object]:
        """Each forecaster's forecast. A lone forecast is the lone forecaster's."""
        if given is None:
            return {}
        if type(given) is not float and (pairs := labelled(given)) is not None:
            by_label = dict(pairs)
            if by_label.keys() <= set(self.game.given) or (isinstance(given, Mapping) and not self._is_forecast(given)):
                return by_label
        if len(self.game.given) > 1:
            raise BadInput(f"there are several forecasters; give a dictionary with keys {self.game.given}")
        return {self.game.given[0] if self.game.given else "given": given}

    def _is_forecast(self, given: Mapping[Any, object]) -> bool:
        """Whether a dictionary has a probability for each outcome, and not a forecast for each forecaster."""
        if any(isinstance(entry, Mapping) or is_sequence(entry) for entry in given.values()):
            return False
        return not self.game.range and name_outcomes(tuple(map(scalar_text, given)), self.game.outcomes)

    def given(self, named: Mapping[str, object]) -> tuple[Forecast | None, ...]:
        for name in named:
            if name not in self.game.given:
                raise BadInput(f"the forecaster {quoted(name)} is new; name them all at the start, in given=[...]")
        return tuple([self.forecast(named.get(name)) for name in self.game.given])

    def inputs(self, inputs: Mapping[str, object] | None) -> tuple[Any, ...]:
        if inputs is None and not self.ranges:
            return ()
        with at("inputs"):
            named = {} if inputs is None else dict(labelled(inputs) or inputs)
            values = fields.table(named, self.ranges, named)
            return tuple([self._input(name, cell_text(values[name])) for name in self.ranges])

    def _input(self, name: str, text: str) -> Scaled:
        if name in self.categories:
            return self.categories[name].index(fields.choice(text, self.categories[name])) * GRID
        value, (low, high) = read_scaled(text), self.ranges[name]
        if not low * GRID <= value <= high * GRID:
            raise BadInput(f"{name} is {quoted(text)}, outside its range [{low}, {high}]")
        return value

    def features(self, features: Mapping[str, object]) -> tuple[Feature, ...]:
        for name in features:
            if name not in self.game.features:
                raise BadInput(f"the feature {quoted(name)} is new; name them all at the start, in features=[...]")
        return tuple([_feature(name, features.get(name)) for name in self.game.features])

    def groups(self, groups: Mapping[str, object] | None) -> tuple[str | None, ...]:
        if not groups:
            return (None,) * len(self.game.groups)
        for name in groups:
            if name not in self.game.groups:
                raise BadInput(f"the group {quoted(name)} is new; name them all at the start, in groups=[...]")
        return tuple([cell_text(groups[x]) or self._blank_group if x in groups else None for x in self.game.groups])
