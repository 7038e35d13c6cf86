"""Plays a Sceptic that is written as formulas."""

from typing import Any, TypeAlias

from gmpy2 import mpq

from verify.kernel.betting.protocol import Facts, Forecast, Foul, Gains, Outcome, Sceptic
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.exact.numbers import GRID, MAX_BITS, Rational, Scaled, bits
from verify.kernel.exact.ordered import Ordered
from verify.kernel.forecasting.strategy import CAPITAL, N, Strategy
from verify.kernel.formulas import terms
from verify.kernel.formulas.compiler import Result, compile_function, leaves, natural_scales
from verify.kernel.formulas.terms import Term, vector

MAX_CAPITAL_EXPONENT = 2**20  # a cut capital has a short mantissa, so only its exponent can grow
_SLOW_GROWTH_ROUNDS = 32

# The state, the inputs and n. It is the first argument of the compiled formulas, which take plain tuples fastest.
Move: TypeAlias = tuple[tuple[Scaled, ...], tuple[Scaled, ...], int]


def require_fixed_parameters(strategy: Strategy) -> None:
    for parameter in strategy.parameters:
        raise BadInput(f"sceptic.parameters.{parameter.value}: to play, give one number, not a range")


class InputRanges:
    """The ranges that a Strategy states for its inputs."""

    def __init__(self, strategy: Strategy) -> None:
        self._ranges = [(variable, low * GRID, high * GRID) for variable, (low, high) in strategy.inputs.items()]

    def require(self, inputs: tuple[Scaled, ...]) -> None:
        for (variable, low, high), value in zip(self._ranges, inputs, strict=True):
            if not low <= value <= high:
                raise FalseRecord(
                    f"the input {variable.value} is {mpq(value, GRID)}, outside its range [{low / GRID}, {high / GRID}]"
                )


class FormulaSceptic(Sceptic[Move, Move]):
    """A Strategy in play: its formulas compiled, and its state. Each bet has the given weight."""

    def __init__(self, strategy: Strategy, weight: Rational) -> None:
        require_fixed_parameters(strategy)
        self.strategy = strategy
        gain = vector("gain#", len(strategy.p))  # as fixed when the bet was opened; no spec can spell this name
        opening, updates = dict(strategy.opening), [list(update) for update in strategy.updates]
        if strategy.cuts_capital or CAPITAL in terms.variables(strategy.invariants.values()):
            opening[CAPITAL] = terms.ONE
            for update, won in zip(updates, gain, strict=True):
                update.append(strategy.next_capital(terms.mul(terms.const(weight), won)))
        for variable, value in opening.items():
            if value.op != "const":
                raise BadInput(f"sceptic.state.{variable.value}: the opening value is undefined")
        self.variables = list(opening)
        self.move_shape = (self.variables, list(strategy.inputs), N)
        self.scales = self._settle_on_scales(opening, updates, gain)
        self.scale = self.scales[gain[0]]
        self._state = tuple(_whole_if_possible(x.value * self.scales[v]) for v, x in opening.items())
        self._settled = 0
        self._ranges = InputRanges(strategy) if strategy.inputs else None
        self._size_period = _SLOW_GROWTH_ROUNDS if _grows_slowly(leaves(updates), self.variables) else 1
        self._compile(updates, gain)

    def _settle_on_scales(
        self, opening: dict[Term, Term], updates: list[list[Term]], gain: list[Term]
    ) -> dict[Term, int]:
        """Scales that keep the state whole from round to round, where there are any. Any scale is sound."""
        scales = dict.fromkeys([*self.strategy.p, *self.strategy.inputs], GRID) | {N: 1}
        scales |= {variable: int(value.value.denominator) for variable, value in opening.items()}
        for attempts_left in reversed(range(5)):
            scales |= dict.fromkeys(gain, natural_scales([self.strategy.gains], scales)[0])
            needed = natural_scales(list(zip(*updates, strict=True)), scales)
            changed = {v: scale for v, scale in zip(opening, needed, strict=True) if scales[v] % scale}
            if not changed:
                break
            scales |= changed if attempts_left else dict.fromkeys(changed, 1)
        return scales

    def _compile(self, updates: list[list[Term]], gain: list[Term]) -> None:
        gains, p, scales = self.strategy.gains, self.strategy.p, self.scales
        self._gains = compile_function(
            [self.move_shape, p], scales, [Result(terms.defined(*gains)), Result(gains, self.scale)]
        )
        self._updates = [
            compile_function(
                [self.variables, list(self.strategy.inputs), N, p, gain],
                scales,
                [Result(terms.defined(*update)), list(map(Result, update, map(scales.__getitem__, self.variables)))],
            )
            for update in updates
        ]
        self._compile_invariants()

    def _compile_invariants(self) -> None:
        holds = [Result(terms.and_(terms.defined(c), c)) for c in self.strategy.invariants.values()]
        self._invariants = compile_function([self.variables, N], self.scales, holds) if holds else None

    def require_invariants(self) -> None:
        if self._invariants:
            holds = self._invariants(self._state, self._settled + 1)
            if not all(holds):
                raise Foul("invariant", formula=list(self.strategy.invariants)[holds.index(False)])

    def move(self, facts: Facts, n: int, capital: Rational | None = None) -> Move:
        if self._ranges:
            self._ranges.require(facts.inputs)
        if capital is not None and self.strategy.cuts_capital:  # then the capital is the last of the state
            self._state = (*self._state[:-1], mpq(capital) * self.scales[CAPITAL])
        return self._state, facts.inputs, n

    def facts_of(self, move: Move) -> dict[Term, Scaled]:
        """The value of each variable but p, unscaled."""
        state, inputs, n = move
        values = zip(leaves(self.move_shape), (*state, *inputs, n), strict=True)
        return {variable: value * mpq(1, self.scales[variable]) for variable, value in values}

    def gains(self, move: Move, p: Forecast) -> Gains:
        is_defined, gains = self._gains(move, p)
        if not is_defined:
            raise Foul("undefined", formula="move")
        return gains  # type: ignore[no-any-return]

    def place(self, move: Move, p: Forecast) -> Move:
        return move

    def settle(self, placed: Move, p: Forecast, gains: Gains, y: Outcome | None, batch: int = 1) -> None:
        if y is None:
            return
        _, inputs, n = placed
        if batch > 1:
            gains = tuple(mpq(gain, batch) for gain in gains)
        if type(y) is int:
            is_defined, state = self._updates[y](self._state, inputs, n, p, gains)
        else:
            (first, lost), (second, won) = (f(self._state, inputs, n, p, gains) for f in self._updates)
            is_defined = first and second
            state = tuple(_whole_if_possible(a + y * (b - a)) for a, b in zip(lost, won, strict=True))
        if not is_defined:
            raise Foul("undefined", formula="update")
        self._state = state
        self._settled += 1
        if not self._settled % self._size_period:
            self._limit_size()
        if self.strategy.invariants:
            self.require_invariants()

    def _limit_size(self) -> None:
        for variable, value in zip(self.variables, self._state, strict=True):
            if bits(value) <= MAX_BITS:
                continue
            if variable is not CAPITAL:
                remedy = "round it in its update, as in cut(...)"
            elif not self.strategy.cuts_capital:
                remedy = "round what the move divides by with cut(...), or drop the invariant that reads it"
            elif bits(value) <= MAX_CAPITAL_EXPONENT:
                continue
            else:
                raise BadInput(f"the capital's binary exponent is past the limit of {MAX_CAPITAL_EXPONENT:,}")
            raise BadInput(f"{variable.value} has grown past the limit of {MAX_BITS:,} bits; {remedy}")

    def reported(self) -> dict[str, str | None]:
        figures = [[Result(terms.defined(term)), Result(term)] for term in self.strategy.reports.values()]
        values = compile_function([self.variables, N], self.scales, figures)(self._state, self._settled + 1)
        texts = [str(value * mpq(1)) if is_defined else None for is_defined, value in values]
        return dict(zip(self.strategy.reports, texts, strict=True))

    @property
    def state(self) -> tuple[Scaled, ...]:
        """The value of each of `variables`, times its scale."""
        return self._state

    def learned(self) -> tuple[Any, ...]:
        return self._state, self._settled

    def resume(self, learned: tuple[Any, ...]) -> None:
        self._state, self._settled = learned


def _whole_if_possible(value: Scaled) -> Scaled:
    return int(value) if not isinstance(value, Ordered) and value.denominator == 1 else value


def _grows_slowly(updates: list[Term], state: list[Term]) -> bool:
    """Whether a round can only add to the state's length, and never multiply it."""
    reads_state = set(state)
    for term in terms.walk(updates):
        readers = [arg for arg in term.args if arg in reads_state]
        if readers:
            if term.op == "div" or (term.op == "mul" and len(readers) == 2):
                return False
            reads_state.add(term)
    return True
