"""From the Python values of one call to what the referee takes."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

from verify.kernel import fields
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.game import read_game
from verify.kernel.numbers import GRID, Scaled, read_scaled
from verify.kernel.protocol import BetId, Forecast, Outcome
from verify.tables import cell_text, outcome_reader, rescale

_MAX_WHOLE_ID = 10**1_000


def read_id(value: object) -> BetId:
    if isinstance(value, str):
        return cell_text(value)
    if not (hasattr(value, "__index__") or (isinstance(value, float) and value.is_integer())):
        return str(value)
    if abs(number := int(value)) >= _MAX_WHOLE_ID:
        raise BadInput("the id is past the limit of 1,000 digits")
    return number


class Arguments:
    def __init__(self, certificate: Certificate) -> None:
        self.game = game = read_game(certificate.statement.get("game", certificate.statement))
        self.categories: dict[str, list[str]] = certificate.categories
        self.ranges = {name: fields.interval(ends) for name, ends in game.sceptic.get("inputs", {}).items()}
        self._read_outcome = outcome_reader(game.outcomes)

    def outcome(self, value: object) -> Outcome | None:
        return self._read_outcome(cell_text(value))

    def forecast(self, value: object) -> Forecast | None:
        texts = [cell_text(value)] if isinstance(value, float | str) else self._texts(value)
        if not any(texts):
            return None
        values, size = [read_scaled(text) for text in texts], len(self.game.outcomes)
        if len(values) == 1 and size == 2:
            values.insert(0, GRID - values[0])
        if len(values) != size or min(values) < 0:
            raise BadInput(f"{quoted(value)} is not a forecast: give a probability from 0 to 1 for each outcome")
        return rescale(values)[0]

    def _texts(self, value: Any) -> list[str]:
        if isinstance(value, Mapping):  # as river gives them: an outcome that is left out has no chance
            by_position = {self.outcome(name): cell_text(probability) for name, probability in value.items()}
            if len(by_position) < len(value) or not all(type(w) is int for w in by_position):
                raise BadInput(f"the keys of {quoted(value)} are not different outcomes")
            return [by_position.get(w, "0") for w in range(len(self.game.outcomes))] if value else []
        is_list = isinstance(value, Iterable) and not isinstance(value, Set | bytes) and getattr(value, "ndim", 1) != 0
        return list(map(cell_text, value)) if is_list else [cell_text(value)]

    def named(self, given: object) -> Mapping[str, object]:
        """A lone forecast is the lone forecaster's."""
        if given is None:
            return {}
        if type(given) is not float and isinstance(given, Mapping):
            return given
        if len(self.game.given) > 1:
            raise BadInput(f"there are several forecasters; give a dictionary with keys {self.game.given}")
        return {self.game.given[0] if self.game.given else "given": given}

    def given(self, named: Mapping[str, object]) -> tuple[Forecast | None, ...]:
        for name in named:
            if name not in self.game.given:
                raise BadInput(f"the forecaster {quoted(name)} is new; name them all at the start, in given=[...]")
        return tuple([self.forecast(named.get(name)) for name in self.game.given])

    def inputs(self, inputs: Mapping[str, object] | None) -> tuple[Any, ...]:
        if not (inputs or self.ranges):
            return ()
        with at("inputs"):
            values = fields.table(dict(inputs or {}), self.ranges, inputs or ())
            return tuple([self._input(name, cell_text(values[name])) for name in self.ranges])

    def _input(self, name: str, text: str) -> Scaled:
        if name in self.categories:
            return self.categories[name].index(fields.choice(text, self.categories[name])) * GRID
        value, (low, high) = read_scaled(text), self.ranges[name]
        if not low * GRID <= value <= high * GRID:
            raise BadInput(f"{name} is {quoted(text)}, outside its range [{low}, {high}]")
        return value

    def groups(self, groups: Mapping[str, object] | None) -> tuple[str | None, ...]:
        if not groups:
            return (None,) * len(self.game.groups)
        for name in groups:
            if name not in self.game.groups:
                raise BadInput(f"the group {quoted(name)} is new; name them all at the start, in groups=[...]")
        return tuple([cell_text(groups.get(name)) or None for name in self.game.groups])
