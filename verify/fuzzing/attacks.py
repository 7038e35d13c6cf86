"""Searches for outcomes on which a Sceptic, fixed beforehand, multiplies its capital against a user's forecaster."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import cycle
from typing import Any

from gmpy2 import mpq
from hypothesis import strategies as st
from hypothesis import target

from verify.fuzzing.findings import ANY_SLACK, Case
from verify.games.forecasting.spec import ForecastingSpec
from verify.games.theorems.defended_plays import as_continuous
from verify.kernel.betting.protocol import Facts, Forecast, Foul
from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import GRID, Rational, read_scaled, to_grid
from verify.kernel.forecasting.continuous import ContinuousReferee
from verify.kernel.referee import Statement
from verify.online import Forecaster
from verify.online.advising import Advising
from verify.tables import cell_text, rescale

_LENGTHS = [1, 3, 10, 30, 100, 300]
Features = dict[str, Any]


class _Opponent:
    """Gives a river classifier, our own Forecaster and anything with `forecast` and `observe` one face."""

    def __init__(self, make: Any, size: int, has_features: bool) -> None:
        self.model = make.clone() if hasattr(make, "learn_one") and not isinstance(make, type) else make()
        self.size, self.has_features = size, has_features

    def forecast(self, features: Features, inputs: Features) -> Any:
        model = self.model
        if hasattr(model, "predict_proba_one"):
            said = model.predict_proba_one(features)
            return [said.get(w, 0) for w in range(self.size)] if said else [Fraction(1, self.size)] * self.size
        if isinstance(model, Forecaster):
            return model.forecast(inputs=inputs)
        return model.forecast(features | inputs) if self.has_features or inputs else model.forecast()

    def observe(self, features: Features, y: int) -> None:
        if hasattr(self.model, "learn_one"):
            self.model.learn_one(features, bool(y) if self.size == 2 else y)
        else:
            self.model.observe(y)


def _as_forecast(said: Any, size: int) -> Forecast:
    values = [read_scaled(cell_text(x) or "nan", 10**5) for x in (said if isinstance(said, Iterable) else [said])]
    if len(values) == 1 and size == 2:
        values.insert(0, GRID - values[0])
    if len(values) != size:
        raise BadInput("it needs one probability for each outcome")
    return rescale(values)[0]


class _StandardSceptic:
    """The Sceptic that `Forecaster` defends against, with its learners. It follows a play until it has won."""

    def __init__(self, statement: Statement, threshold: Rational) -> None:
        self.referee, self.threshold, self.has_won = ContinuousReferee(statement), threshold, False
        self.advising = Advising(self.referee.game)
        self.referee.watch(self.advising.learn)

    def follow(self, p: Forecast, y: int) -> None:
        self.has_won = self.has_won or 0 in p  # its bet on an outcome of probability 0 has no bound
        if not self.has_won:
            self.referee.announce(0, self.advising.advised(Facts()))
            self.referee.offer(p)
            self.referee.settle(0, y)
            self.has_won = self.referee.capital >= self.threshold


class ForecasterTrial:
    """One play against a new copy of the forecaster. It fails if the capital reaches the threshold.

    An audit cannot replay the standard Sceptic, which needs advice. So the portfolio attacks in its place, and its
    win counts once the standard Sceptic has won too.
    """

    def __init__(
        self, make: Callable[[], Any], game: ForecastingSpec, rows: Sequence[Features], threshold: Rational
    ) -> None:
        self.make, self.game, self.rows, self.threshold = make, game, rows, threshold
        self.statement = as_continuous(game.statement()) | {"epsilon": ANY_SLACK}
        sceptic = {"use": "portfolio"} if game.sceptic.get("use") == "standard" else game.sceptic
        self.spec = {"kind": game.spec.kind, "outcomes": self.statement["outcomes"], "sceptic": sceptic}
        self.standard = as_continuous(game.statement(advised=True)) | {"epsilon": ANY_SLACK}
        ContinuousReferee(self.statement)

    def __call__(self, data: st.DataObject) -> str:
        """Reality plays in stretches: the outcome that gains Sceptic most, the least likely one, or a fixed one."""
        referee, rows = ContinuousReferee(self.statement), cycle(self.rows or [{}])
        policies = st.sampled_from(["greedy", "least likely", *range(referee.size)])
        stretches = data.draw(
            st.lists(st.tuples(policies, st.sampled_from(_LENGTHS), st.integers(0, 4)), min_size=1, max_size=4)
        )
        case = Case(self.spec, ("audit", "--alpha", str(1 / self.threshold), "--rounded-to", "0"))
        with case.blaming("the forecaster"):
            opponent = _Opponent(self.make, referee.size, bool(self.rows))
        standard = _StandardSceptic(self.standard, self.threshold) if self.game.takes_advice else None
        for policy, length, quarter in stretches:
            for _ in range(length):
                self._round(case, referee, standard, opponent, next(rows), policy, mpq(quarter, 4))
        target(math.log(int(referee.max_capital * 1024 // 1)), label="peak capital")
        return "plays"

    def _round(
        self,
        case: Case,
        referee: ContinuousReferee,
        standard: _StandardSceptic | None,
        opponent: _Opponent,
        features: Features,
        policy: Any,
        place: Rational,
    ) -> None:
        inputs = {
            name: features.get(name, low + (high - low) * place) for name, (low, high) in self.game.inputs.items()
        }
        with case.blaming(f"in round {referee.n}, the forecaster"):
            said = opponent.forecast(features, inputs)
        try:
            p = _as_forecast(said, referee.size)
        except BadInput:
            case.add_row(None, [said] * 2 if referee.size == 2 else [said] * referee.size, inputs)
            case.require(False, f"in round {referee.n}, the forecaster said {quoted(said)}, which is not a forecast")
        scaled = tuple(read_scaled(cell_text(x)) if type(x) is not mpq else to_grid(x) for x in inputs.values())
        try:
            referee.announce(0, Facts(scaled))
            gains = referee.gains_at(p)
            y = {"greedy": gains.index(max(gains)), "least likely": p.index(min(p))}.get(policy, policy)
            referee.offer(p)
            referee.settle(0, y)
        except Foul as foul:
            raise BadInput(
                f"{self.game.spec.name}: the Sceptic itself is at fault ({foul}); fuzz it alone first"
            ) from None
        case.add_row(y, [mpq(x, GRID) for x in p], inputs)
        if standard:
            standard.follow(p, y)
        case.require(
            referee.capital < self.threshold or (standard is not None and not standard.has_won),
            f"in {len(case.rows)} rounds, the Sceptic multiplies its capital by {self.threshold} or more",
        )
        with case.blaming(f"in round {len(case.rows)}, the forecaster"):
            opponent.observe(features, y)
