"""Plays a Sceptic whose move or state has exp, log or sqrt.

Its real gains are only known to lie in enclosures. A referee is handed the ends that go against its claim: the upper
ones where the capital is claimed to stay small, and the lower ones where it is claimed to be large.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from operator import mul
from typing import Any, NamedTuple, TypeAlias

from gmpy2 import mpq

from verify.kernel.betting.protocol import Facts, Forecast, Foul, Gains, Outcome, Sceptic
from verify.kernel.betting.snapshots import in_snapshots
from verify.kernel.errors import BadInput
from verify.kernel.exact import enclosures
from verify.kernel.exact.enclosures import Real, Unbounded, lower, upper
from verify.kernel.exact.numbers import GRID, Rational, Scaled
from verify.kernel.forecasting.enclosed_state import EnclosedClaims, Guided, kept
from verify.kernel.forecasting.formula_sceptic import FormulaSceptic, InputRanges, require_fixed_parameters
from verify.kernel.forecasting.strategy import CAPITAL, N, Strategy
from verify.kernel.formulas import terms
from verify.kernel.formulas.enclosing import Enclosing
from verify.kernel.formulas.terms import Term

_PER_GRID = mpq(1, GRID)
_ROUNDING_OF_CAPITAL = mpq(1, 2**64)  # an audit's count that is this near Sceptic's own differs only by rounding

Move: TypeAlias = tuple[tuple[Real, ...], tuple[Scaled, ...], int]  # the state with the capital last, the inputs and n


@in_snapshots
class Placed(NamedTuple):
    """An open bet."""

    move: Move
    real_gains: Sequence[Real]
    guide_gains: Sequence[Real]  # from the guides of the state
    handed: Gains  # to the referee


class AnalyticSceptic(Sceptic[Move, Placed]):
    """A Strategy in play over the reals. Each bet has the given weight."""

    _state: tuple[Real, ...]  # the capital is last
    _guides: tuple[Real, ...]  # one for each of those; see `kept`

    def __init__(self, strategy: Strategy, weight: Rational) -> None:
        require_fixed_parameters(strategy)
        self.strategy, self._weight, self._ranges = strategy, weight, InputRanges(strategy)
        self.variables = [*strategy.opening, CAPITAL]
        self.move_shape = (self.variables, list(strategy.inputs), N)
        self.scales = dict.fromkeys(self.variables, 1) | dict.fromkeys(strategy.inputs, GRID) | {N: 1}
        known = [*self.variables, *strategy.inputs, N, *strategy.p]
        self._gains = Enclosing(known, [terms.defined(*strategy.gains), *strategy.gains])
        self._updates = [Enclosing(known, [terms.defined(*update), *update]) for update in strategy.updates]
        self._counts_capital = strategy.cuts_capital or CAPITAL in terms.variables(strategy.invariants.values())
        self._claims = EnclosedClaims(strategy, self.variables)
        self._keep([*(_opening(*entry) for entry in strategy.opening.items()), Guided(mpq(1), mpq(1))])
        self._settled = 0
        self._last_asked: tuple[Move, Forecast, list[Real]] | None = None

    def require_invariants(self) -> None:
        if self.strategy.invariants:
            self._claims.require_invariants([*self._state, mpq(self._settled + 1)])

    def move(self, facts: Facts, n: int, capital: Rational | None = None) -> Move:
        self._ranges.require(facts.inputs)
        return self._state, facts.inputs, n

    def real_gains(self, move: Move, p: Forecast) -> list[Real]:
        """The last answer is kept: a solver, the referee and `place` ask in turn about one forecast."""
        if (last := self._last_asked) and last[0] is move and last[1] == p:
            return last[2]
        is_defined, *gains = self._gains(_point(move, p))
        if is_defined is False:
            raise Foul("undefined", formula="move")
        try:
            gains = list(map(enclosures.within_limits, gains))
        except Unbounded as unbounded:
            raise BadInput(f"sceptic.move: {unbounded}") from None
        self._last_asked = move, p, gains
        return gains

    def settle(self, placed: Placed, p: Forecast, gains: Gains, y: Outcome | None, batch: int = 1) -> None:
        if y is None:
            return
        _, inputs, n = placed.move
        won, won_by_guides = placed.real_gains, placed.guide_gains
        if gains != placed.handed:  # an audit has priced the bet, or cut it down
            won = won_by_guides = [mpq(gain, self.scale) for gain in gains]

        def updated(state: tuple[Real, ...], outcome: int, gain: Real) -> list[Any]:
            """Whether the update is defined, and then the new values."""
            gain = enclosures.mul(self._weight / batch, gain) if self._counts_capital else mpq(0)
            return [*self._updates[outcome](_point((state, inputs, n), p)), enclosures.add(state[-1], gain)]

        def state_after(outcome: int) -> list[Guided]:
            is_defined, *values = updated(self._state, outcome, won[outcome])
            if is_defined is False:
                raise Foul("undefined", formula="update")
            guides = values
            if self._guides != self._state or won_by_guides != won:
                _, *guides = updated(self._guides, outcome, won_by_guides[outcome])
            return list(map(_carried, self.variables, values, guides))

        if type(y) is int:
            self._keep(state_after(y))
        else:
            self._keep(map(partial(_blended, y), self.variables, state_after(0), state_after(1)))
        self._settled += 1
        self.require_invariants()

    def reported(self) -> dict[str, str | None]:
        return self._claims.reported([*self._state, mpq(self._settled + 1)])

    def learned(self) -> tuple[Any, ...]:
        return self._state, self._guides, self._settled

    def resume(self, learned: tuple[Any, ...]) -> None:
        self._state, self._guides, self._settled = learned

    def _keep(self, state: Iterable[Guided]) -> None:
        self._state, self._guides = zip(*state, strict=True)

    def _placed(self, move: Move, p: Forecast, handed: Gains) -> Placed:
        """The bet, with what it gains from the Sceptic's own state."""
        state, inputs, n = move
        real_gains = guide_gains = self.real_gains(move if state == self._state else (self._state, inputs, n), p)
        if self._counts_capital and self._guides != self._state:
            _, *guide_gains = self._gains(_point((self._guides, inputs, n), p))
        return Placed(move, real_gains, guide_gains, handed)


class RoundedUp(AnalyticSceptic):
    """In a forecasting game. It is paid at least what it really gains, and fouls only by the least that it may gain."""

    scale = 2**enclosures.BITS

    def gains(self, move: Move, p: Forecast) -> Gains:
        return tuple([-int(-upper(gain) * self.scale // 1) for gain in self.real_gains(move, p)])

    def least_gains(self, move: Move, p: Forecast) -> Gains:
        return tuple([lower(gain) * self.scale for gain in self.real_gains(move, p)])

    def place(self, move: Move, p: Forecast) -> Placed:
        return self._placed(move, p, self.gains(move, p))


class RoundedDown(AnalyticSceptic):
    """In an audit. Its bet is the rational one of the lower ends, which the referee tests and pays exactly."""

    scale = 1
    _free = mpq(1)  # the audit's capital, in the round that is opening

    def move(self, facts: Facts, n: int, capital: Rational | None = None) -> Move:
        """The bet is made from the audit's capital. Invariants go on reading the real one, if that is all but equal."""
        state, inputs, _ = super().move(facts, n)
        self._free = free = mpq(capital)
        if not self.strategy.cuts_capital:
            return state, inputs, n
        with_free = (*state[:-1], free)
        if not self.strategy.invariants or abs(lower(state[-1]) - free) > free * _ROUNDING_OF_CAPITAL:
            self._state, self._guides = with_free, (*self._guides[:-1], free)
        return with_free, inputs, n

    def gains(self, move: Move, p: Forecast) -> Gains:
        """A legal bet that may be staking exactly all there is, and no more, is cut down to that."""
        real_gains = self.real_gains(move, p)
        gains = tuple(map(lower, real_gains))
        if min(gains) < -self._free <= min(map(upper, real_gains)) and sum(map(mul, p, gains)) <= 0:
            return tuple([gain * self._free / -min(gains) for gain in gains])
        return gains

    def place(self, move: Move, p: Forecast) -> Placed:
        handed = self.gains(move, p)
        if not self.strategy.invariants:  # then nothing needs the real capital
            return Placed(move, handed, handed, handed)
        return self._placed(move, p, handed)


class WithAnalyticClaims(FormulaSceptic):
    """A Sceptic that has these functions only in invariants and reports. Its gains and its state are exact."""

    def _compile_invariants(self) -> None:
        self._claims = EnclosedClaims(self.strategy, self.variables)

    def _state_and_n(self) -> list[Real]:
        unscaled = [x * mpq(1, self.scales[v]) for v, x in zip(self.variables, self._state, strict=True)]
        return [*map(enclosures.of_exact, unscaled), mpq(self._settled + 1)]

    def require_invariants(self) -> None:
        self._claims.require_invariants(self._state_and_n())

    def reported(self) -> dict[str, str | None]:
        return self._claims.reported(self._state_and_n())


def _point(move: Move, p: Forecast) -> list[Real]:
    state, inputs, n = move
    return [*state, *[x * _PER_GRID for x in inputs], mpq(n), *[q * _PER_GRID for q in p]]


def _opening(variable: Term, formula: Term) -> Guided:
    is_defined, value = Enclosing([], [terms.defined(formula), formula])([])
    if is_defined is False:
        raise BadInput(f"sceptic.state.{variable.value}: the opening value is undefined")
    return _carried(variable, value, value)


def _carried(variable: Term, value: Real, guide: Real) -> Guided:
    try:
        return kept(value, guide)
    except Unbounded as unbounded:
        name = "the capital" if variable is CAPITAL else f"sceptic.state.{variable.value}"
        raise BadInput(f"{name}: {unbounded}") from None


def _blended(y: Rational, variable: Term, lost: Guided, won: Guided) -> Guided:
    """After a partial win."""
    value, guide = (
        enclosures.add(enclosures.mul(1 - y, a), enclosures.mul(y, b)) for a, b in zip(lost, won, strict=True)
    )
    return _carried(variable, value, guide)
