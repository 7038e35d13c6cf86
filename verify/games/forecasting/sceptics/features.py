"""K29* on explicit features of the inputs, the forecast and the outcome, as formulas.

The summed errors e have |e|² <= M·(capital - 1) + budget in every play, which is the invariant. So where Forecaster
defends, every weighted sum of features has a small bias. An input with no range is divided by `reach`, which
doubles as needed; each time the sums start afresh, and that round is not controlled.
"""

from collections.abc import Mapping
from math import prod
from typing import Any, NamedTuple

from msgspec import to_builtins

from verify.games.forecasting.sceptics.settings import Categories, Input
from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.runs.spec_model import Number

UNBOUNDED = 2**60
MAX_FEATURES = 2_000


def hat(position: str, cells: int, peak: str) -> str:
    """A triangular bump in a position in [0, 1]: 1 at peak/cells, and 0 from one cell away."""
    return f"max(0, 1 - abs({cells} * {position} - {peak}))"


def for_each(loops: Mapping[str, int]) -> str:
    """The `for` clauses of a comprehension, from each counter's name and length."""
    return " ".join(f"for {counter} in range({length})" for counter, length in loops.items())


class Partition(NamedTuple):
    """Functions of the inputs that sum to 1."""

    formula: str  # one of them, chosen by the counters
    loops: dict[str, int]  # each counter's length


class FeatureSceptic:
    """Collects blocks of features, then gives the [sceptic] table. Its own names end in an underscore."""

    def __init__(self, inputs: Mapping[str, Input], game: Game) -> None:
        if not game.epsilon:
            raise BadInput("a kernel Sceptic needs epsilon > 0")
        self.game, self.inputs = game, dict(inputs)
        self.categories = {name: len(x.values) for name, x in inputs.items() if isinstance(x, Categories)}
        self.unbounded = [name for name, x in inputs.items() if x == "any"]
        if self.unbounded and game.opening_slots > 1:
            raise BadInput('an input of "any" range needs one bet at a time; give a range, or --same-time independent')
        self.numeric = [name for name in inputs if name not in self.categories]
        # The outcomes that it bets on. Of two, one is enough.
        self.bets = "[1]" if len(game.outcomes) == 2 else f"range({len(game.outcomes)})"
        self.blocks: dict[str, int] = {}  # how many features each has, by its name in formulas
        self.state: dict[str, int | str] = {"budget_": 0, "banked_": 0, "restarts_": 0, "reach_": 1}
        size = f"max(0, {', '.join(f'abs({name})' for name in self.unbounded)})" if self.unbounded else "0"
        self.let = {"size_": size, "active_": "size_ <= reach_" if self.unbounded else "True"}
        self.let["units_"] = f"[{', '.join(map(self._unit, self.numeric))}]"
        self.update: dict[str, str] = {}
        self.report: dict[str, str] = {}
        self.invariants: list[str] = []

    def _unit(self, name: str) -> str:
        """The input, moved to [0, 1]."""
        if name in self.unbounded:
            return f"({name} / reach_ + 1) / 2"
        low, high = fields.interval(self.inputs[name])
        return f"({name} - ({low})) / ({high - low or 1})"

    def add(self, feature: str, loops: Mapping[str, int]) -> None:
        """Add a block: one feature for each value of the loops' counters.

        A feature may read w_, the outcome that it bets on, and the counters.
        """
        if size := prod(loops.values()):
            name, each = f"f{len(self.blocks)}_", for_each(loops)
            self.blocks[name] = size
            self.let[name] = f"[[({feature}) if active_ else 0 {each}] for w_ in {self.bets}]"
            if sum(self.blocks.values()) > MAX_FEATURES:
                raise BadInput(f"the features are past the limit of {MAX_FEATURES:,}")

    def partition(self, cells: int) -> Partition:
        """A partition of unity on the inputs: a product of bumps and of category indicators."""
        factors = [hat(f"units_[{i}]", cells, f"c{i}_") for i in range(len(self.numeric))]
        loops = {f"c{i}_": cells + 1 for i in range(len(self.numeric))}
        for i, (name, count) in enumerate(self.categories.items()):
            factors.append(f"({name} == g{i}_)")
            loops[f"g{i}_"] = count
        return Partition(" * ".join(factors) or "1", loops or {"c_": 1})

    def table(self, damping: Rational) -> dict[str, Any]:
        """The [sceptic] table. A block f has its summed errors in the state ef, with a row for each outcome bet on."""
        first, max_open = int(self.bets == "[1]"), self.game.opening_slots
        row, by_outcome = f"[w_ - {first}]", f"for w_ in {self.bets}"

        def over_features(term: str) -> str:
            """For each outcome, the sum over all blocks of a term in their {features} and {errors}."""
            sums = (
                f"sum({term.format(features=block + row, errors='e' + block + row)} for i_ in range({size}))"
                for block, size in self.blocks.items()
            )
            return f"[{' + '.join(sums)} {by_outcome}]"

        let = self.let | {
            "stake_": over_features("{errors}[i_] * {features}[i_]"),
            "kernel_": over_features("{features}[i_]**2"),
            "norm_": f"banked_ + sum({over_features('{errors}[i_]**2')})",
            "limit_": f"{max_open} * (capital - 1) + budget_",
            "bound_": f"(restarts_ + 1) * ({max_open} * {self.game.epsilon} + budget_)",
        }
        spread = f"(kernel_{row} + {damping})"
        growth = f"{spread} * p[w_] * (1 - p[w_])" if max_open == 1 else f"{spread} / 4 + {max_open} * kernel_{row}"
        state = dict(self.state)
        update = self.update | {"budget_": f"budget_ + sum({growth} {by_outcome})"}
        for block, size in self.blocks.items():
            entry = f"e{block}{row}[i_] + {block}{row}[i_] * (y[w_] - p[w_]) if active_ else 0"
            state[f"e{block}"] = f"[[0 for i_ in range({size})] {by_outcome}]"
            update[f"e{block}"] = f"[[{entry} for i_ in range({size})] {by_outcome}]"
        if self.unbounded:
            update["reach_"] = f"max(reach_, min(2**i_ if 2**i_ >= size_ else {UNBOUNDED} for i_ in range(61)))"
            update |= {"banked_": "banked_ if active_ else norm_", "restarts_": "restarts_ + (not active_)"}
        return {
            "inputs": to_builtins(self.inputs),
            "state": state,
            "let": let,
            "move": f"sum((2 * stake_{row} + {spread} * (1 - 2 * p[w_])) * (y[w_] - p[w_]) {by_outcome})",
            "update": update,
            "invariant": ["norm_ <= limit_", *self.invariants],
            "report": {"norm_squared": "norm_", "bound_squared": "bound_", "restarts": "restarts_"} | self.report,
        }


def read_damping(value: Number) -> Rational:
    with at("damping"):
        if (damping := fields.number(value)) < 0:
            raise BadInput("it cannot be negative")
    return damping
