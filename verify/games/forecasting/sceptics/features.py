"""K29* on explicit features of the inputs, the forecast and the outcome, as formulas.

The summed errors e have |e|² <= M·(capital - 1) + budget in every play, which is the invariant. So where Forecaster
defends, every weighted sum of features has a small bias. An input with no range is divided by `reach`, which
doubles as needed; each time the sums start afresh, and that round is not controlled.
"""

from collections.abc import Mapping
from math import prod
from typing import Any

from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational

UNBOUNDED = 2**60
MAX_FEATURES = 2_000


def hat(position: str, cells: int, peak: str) -> str:
    """For a position in [0, 1]."""
    return f"max(0, 1 - abs({cells} * {position} - {peak}))"


class FeatureSceptic:
    """Collects blocks of features, then gives the [sceptic] table. Its own names end in an underscore."""

    def __init__(self, inputs: Mapping[str, Any], game: Game) -> None:
        if not game.epsilon:
            raise BadInput("a kernel Sceptic needs epsilon > 0")
        self.game, self.inputs = game, dict(inputs)
        self.categories = {name: len(x["values"]) for name, x in inputs.items() if isinstance(x, dict)}
        self.unbounded = [name for name, x in inputs.items() if x == "any"]
        if self.unbounded and game.max_open > 1:
            raise BadInput('an input of "any" range needs one bet at a time; give a range, or --same-time independent')
        self.numeric = [name for name in inputs if name not in self.categories]
        self.bets = "[1]" if len(game.outcomes) == 2 else f"range({len(game.outcomes)})"
        self.blocks: dict[str, int] = {}
        self.state: dict[str, Any] = {"budget_": 0, "banked_": 0, "restarts_": 0, "reach_": 1}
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
        """A feature may read w_, the outcome that it bets on, and the loops' counters."""
        if size := prod(loops.values()):
            name, each = f"f{len(self.blocks)}_", " ".join(f"for {i} in range({n})" for i, n in loops.items())
            self.blocks[name] = size
            self.let[name] = f"[[({feature}) if active_ else 0 {each}] for w_ in {self.bets}]"
            if sum(self.blocks.values()) > MAX_FEATURES:
                raise BadInput(f"the features are past the limit of {MAX_FEATURES:,}")

    def cell(self, cells: int) -> tuple[str, dict[str, int]]:
        """A partition of unity on the inputs: a product of bumps and of category indicators."""
        factors = [hat(f"units_[{i}]", cells, f"c{i}_") for i in range(len(self.numeric))]
        loops = {f"c{i}_": cells + 1 for i in range(len(self.numeric))}
        for i, (name, count) in enumerate(self.categories.items()):
            factors.append(f"({name} == g{i}_)")
            loops[f"g{i}_"] = count
        return " * ".join(factors) or "1", loops or {"c_": 1}

    def table(self, damping: Rational) -> dict[str, Any]:
        first, slots = int(self.bets == "[1]"), self.game.max_open
        row, by_outcome = f"[w_ - {first}]", f"for w_ in {self.bets}"

        def total(term: str) -> str:
            sums = (
                f"sum({term.format(f=f + row, e='e' + f + row)} for i_ in range({n}))" for f, n in self.blocks.items()
            )
            return f"[{' + '.join(sums)} {by_outcome}]"

        state = self.state | {f"e{f}": f"[[0 for i_ in range({n})] {by_outcome}]" for f, n in self.blocks.items()}
        let = self.let | {"stake_": total("{e}[i_] * {f}[i_]"), "kernel_": total("{f}[i_]**2")}
        let |= {"norm_": f"banked_ + sum({total('{e}[i_]**2')})", "limit_": f"{slots} * (capital - 1) + budget_"}
        let["bound_"] = f"(restarts_ + 1) * ({slots} * {self.game.epsilon} + budget_)"
        spread = f"(kernel_{row} + {damping})"
        growth = f"{spread} * p[w_] * (1 - p[w_])" if slots == 1 else f"{spread} / 4 + {slots} * kernel_{row}"
        update = self.update | {"budget_": f"budget_ + sum({growth} {by_outcome})"}
        for f, n in self.blocks.items():
            entry = f"e{f}{row}[i_] + {f}{row}[i_] * (y[w_] - p[w_]) if active_ else 0"
            update[f"e{f}"] = f"[[{entry} for i_ in range({n})] {by_outcome}]"
        if self.unbounded:
            update["reach_"] = f"max(reach_, min(2**i_ if 2**i_ >= size_ else {UNBOUNDED} for i_ in range(61)))"
            update |= {"banked_": "banked_ if active_ else norm_", "restarts_": "restarts_ + (not active_)"}
        return {
            "inputs": self.inputs,
            "state": state,
            "let": let,
            "move": f"sum((2 * stake_{row} + {spread} * (1 - 2 * p[w_])) * (y[w_] - p[w_]) {by_outcome})",
            "update": update,
            "invariant": ["norm_ <= limit_", *self.invariants],
            "report": {"norm_squared": "norm_", "bound_squared": "bound_", "restarts": "restarts_"} | self.report,
        }


def read_damping(settings: Mapping[str, Any]) -> Rational:
    with at("damping"):
        if (damping := fields.number(settings.get("damping", 20))) < 0:
            raise BadInput("it cannot be negative")
    return damping
