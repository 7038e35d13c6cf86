"""Spells the rounds of a forecasting game as records, faster than a JSON encoder would."""

import json
from typing import TYPE_CHECKING

from gmpy2 import mpq

from verify.kernel.betting.protocol import BetId, Facts, Forecast, Mixture, Outcome
from verify.kernel.exact.numbers import GRID, scaled_text
from verify.kernel.exact.ordered import Ordered
from verify.runs.recording import Write

if TYPE_CHECKING:
    from verify.kernel.algebraic.roots import Root

_encode = json.JSONEncoder(separators=(",", ":")).encode


def forecast_value(p: Forecast) -> str | list[str]:
    """A forecast as a record holds it. With two outcomes, that is the second one's probability."""
    return scaled_text(p[1]) if len(p) == 2 else list(map(scaled_text, p))


def outcome_value(y: Outcome | None) -> int | str | None:
    """An outcome as a record holds it."""
    return y if y is None or type(y) is int else str(y)


def _forecast(p: Forecast | None) -> str:
    if p is None:
        return "null"
    return f'"{scaled_text(p[1])}"' if len(p) == 2 else '["' + '","'.join(map(scaled_text, p)) + '"]'


class RoundWriter:
    """Writes a game's records. A forecast whose outcome comes next shares its record, so the last is held back."""

    def __init__(self, write: Write, root: "Root | None" = None) -> None:
        """`root` is that of the last algebraic forecast, if the records so far have one."""
        self.write = write
        self.held_bet: BetId | None = None
        self.held = ""
        self.root = root

    def opened(self, bet: BetId, facts: Facts, p: Forecast, mixture: Mixture = ()) -> None:
        if self.held:
            self.flush()
        inputs, given, groups, advice, features = facts
        text = f'{{"id":{bet if type(bet) is int else _encode(bet)},"p":'
        is_algebraic = type(sum(p)) is not int and any(isinstance(q, Ordered) for q in p)
        text += self._algebraic(p) if is_algebraic else _forecast(p)
        if len(mixture) > 1:
            text += ',"mixture":[' + ",".join([f'["{weight}",{_forecast(q)}]' for weight, q in mixture]) + "]"
        if inputs:
            text += ',"inputs":["' + '","'.join(map(scaled_text, inputs)) + '"]'
        if given:
            text += f',"given":[{_forecast(given[0]) if len(given) == 1 else ",".join(map(_forecast, given))}]'
        if groups:
            text += f',"groups":{_encode(groups)}'
        if advice:
            text += f',"advice":{_forecast(advice)}'
            if features:
                text += f',"features":{_encode(features)}'
        self.held_bet, self.held = bet, text

    def _algebraic(self, p: Forecast) -> str:
        from verify.kernel.algebraic.numbers import value_of, write_exact, write_root

        exact = [write_exact(q * mpq(1, GRID)) for q in p]
        earlier, self.root = self.root, next(q.latest().root for q in p if isinstance(q, Ordered))  # type: ignore[attr-defined]
        text = _encode(exact[1] if len(p) == 2 else exact)
        if self.root is not earlier:
            text += f',"root":{_encode(write_root(self.root))}'
            if earlier and (previous := value_of(earlier).latest()).root is self.root:
                text += f',"previous":{_encode(write_exact(previous))}'
        return text

    def settled(self, bet: BetId, y: Outcome | None) -> None:
        outcome = y if type(y) is int else _encode(outcome_value(y))
        if self.held and bet == self.held_bet:
            self.write(f'{self.held},"y":{outcome}}}\n')
            self.held = ""
        else:
            self.flush()
            self.write(f'{{"id":{bet if type(bet) is int else _encode(bet)},"y":{outcome}}}\n')

    def flush(self) -> None:
        if self.held:
            self.write(self.held + "}\n")
            self.held = ""
