"""The Sceptic of a decision problem: its features are the differences in loss between us and each rival.

We act on the forecast by a continuous choice that is within `delta` of the best. So our regret is at most delta a
round, plus the bias of such a feature, which the invariant bounds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

from msgspec import UNSET

from verify.games.forecasting.sceptics.features import FeatureSceptic, for_each, read_damping
from verify.games.forecasting.sceptics.kernels import with_features
from verify.games.forecasting.sceptics.settings import DecisionSettings
from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import as_number, parse
from verify.kernel.matrices import read_matrix
from verify.runs.spec_model import key_names, read_keys

MAX_ACTIONS = 12
_REAL_LOSSES = {"absolute": "abs(a - y)", "square": "(a - y)**2"}


def read_grid(value: object) -> list[Rational]:
    """[low, high, points]: the values to which a real outcome is rounded."""
    with at("grid"):
        *ends, points = fields.sequence(value, 3, 3)
        (low, high), count = fields.interval(ends), fields.whole(points, 2, 12)
        if low == high:
            raise BadInput("its ends must differ")
    return [low + (high - low) * i / (count - 1) for i in range(count)]


def action_names(settings: dict[str, Any]) -> list[str]:
    """From the settings, or from a whole decision spec."""
    own = {key: settings[key] for key in key_names(DecisionSettings) if key in settings}
    return _action_names(read_keys(DecisionSettings, own))


def _action_names(settings: DecisionSettings) -> list[str]:
    if settings.actions is not UNSET:
        listed = settings.actions
    elif settings.grid is not UNSET:
        listed = read_grid(settings.grid)
    else:
        raise BadInput("the key 'actions' is missing")
    with at("actions"):
        return list(fields.names(list(map(str, listed)), 2, MAX_ACTIONS))


@dataclass(frozen=True)
class _Losses:
    """What each action costs at each outcome."""

    table: list[list[Rational]]  # by action, then outcome
    rounding: Rational = 0  # how far rounding a real outcome to the grid can move a loss

    @property
    def span(self) -> Rational:
        """Their range, or 1 if all are equal."""
        return max(map(max, self.table)) - min(map(min, self.table)) or Rational(1)


def _read_losses(settings: DecisionSettings, actions: Sequence[str], outcomes: int) -> _Losses:
    if settings.grid is not UNSET:
        losses = _real_losses(settings.loss, list(map(fields.number, actions)), read_grid(settings.grid))
    elif isinstance(settings.loss, str):
        losses = _Losses(_tabulated(settings.loss, range(len(actions)), range(outcomes)))
    else:
        losses = _Losses(read_matrix(settings.loss))
    if (len(losses.table), len(losses.table[0])) != (len(actions), outcomes):
        raise BadInput("give a row for each action, with an entry for each outcome")
    return losses


def _real_losses(name: object, actions: Sequence[Rational], grid: Sequence[Rational]) -> _Losses:
    formula = _REAL_LOSSES[fields.choice(name, _REAL_LOSSES)]
    half_step = (grid[1] - grid[0]) / 2
    furthest = max(abs(a - y) for a in actions for y in grid) + half_step
    return _Losses(_tabulated(formula, actions, grid), half_step if name == "absolute" else 2 * half_step * furthest)


def _tabulated(formula: str, actions: Sequence[Rational], outcomes: Sequence[Rational]) -> list[list[Rational]]:
    def loss(action: Rational, outcome: Rational) -> str:
        return str(as_number(parse(formula, {"a": terms.const(action), "y": terms.const(outcome)})).value)

    return read_matrix([[loss(action, outcome) for outcome in outcomes] for action in actions])


def decision(settings: dict[str, Any], game: Game) -> dict[str, Any]:
    chosen = read_keys(DecisionSettings, settings)
    for key in ("level", "lipschitz"):
        if key in settings:
            raise BadInput(f"{key}: it is only for outcomes in a range, as in outcomes = {{ range = [0, 1] }}")
    actions = _action_names(chosen)
    with at("loss"):
        losses = _read_losses(chosen, actions, len(game.outcomes))
    with at("delta"):
        delta = losses.span / 50 if chosen.delta is UNSET else fields.number(chosen.delta)
        if delta <= 0:
            raise BadInput("it must be above 0: the best action jumps, so no continuous choice is exactly optimal")
    sceptic = with_features(chosen, game)
    _add_our_choice(sceptic, losses.table, delta)
    rivals = _Rivals(sceptic, losses, delta)
    rules = {f"always {name}": str(position) for position, name in enumerate(actions)} | chosen.rules
    for number, (name, formula) in enumerate(rules.items()):
        rivals.add_rule(f"rule{number}_", name, formula)
    with at("cells"):
        rivals.add_hindsight(chosen.cells, len(actions))
    return sceptic.table(read_damping(chosen.damping))


def _add_our_choice(sceptic: FeatureSceptic, table: list[list[Rational]], delta: Rational) -> None:
    """Formulas for our mixed action (`choice_`), its loss at each outcome (`ours_`), and the total so far."""
    actions, outcomes = f"for a_ in range({len(table)})", f"for v_ in range({len(table[0])})"
    let = sceptic.let
    let["loss_"] = str([list(map(str, row)) for row in table]).replace("'", "")
    let["expected_"] = f"[sum(p[v_] * loss_[a_][v_] {outcomes}) {actions}]"
    let["keen_"] = f"[max(0, 1 - (expected_[a_] - min(expected_)) / ({delta})) {actions}]"
    # Each action takes its share of what those before it left. The best one takes all the rest.
    shares = [" * ".join([f"keen_[{a}]", *(f"(1 - keen_[{b}])" for b in range(a))]) for a in range(len(table))]
    let["choice_"] = f"[{', '.join(shares)}]"
    let["ours_"] = f"[sum(choice_[a_] * loss_[a_][v_] {actions}) {outcomes}]"
    sceptic.state["total_"], sceptic.update["total_"] = 0, f"total_ + sum(y[v_] * ours_[v_] {outcomes})"
    sceptic.report["loss"] = "total_"


class _Rivals:
    """Adds to a Sceptic, for each rival way to act, its features, its total loss and the bound on our regret to it."""

    def __init__(self, sceptic: FeatureSceptic, losses: _Losses, delta: Rational) -> None:
        self.sceptic, self.delta = sceptic, delta
        self.outcomes = len(sceptic.game.outcomes)
        self.span, self.rounding = losses.span, losses.rounding

    def _excess(self, action: str) -> str:
        """Our loss less the action's, as a stake on the outcome w_."""
        at_zero = f" - ours_[0] + loss_[{action}][0]" * (self.outcomes == 2)
        return f"(ours_[w_] - loss_[{action}][w_]{at_zero}) / ({self.span})"

    def _paid(self, action: str) -> str:
        """The action's loss in this round."""
        return f"sum(y[v_] * loss_[{action}][v_] for v_ in range({self.outcomes}))"

    def _claim(self, name: str, their_loss: str, features: int) -> None:
        """Bound and report our regret to a rival, by Cauchy-Schwarz over the number of features that it added."""
        sceptic, factor = self.sceptic, features * (1 if self.outcomes == 2 else self.outcomes) * self.span**2
        steady = f"{self.delta} * (n - 1) + {self.span} * restarts_"
        regret = f"total_ - ({their_loss})"
        sceptic.invariants.append(f"max(0, {regret} - ({steady}))**2 <= {factor} * (restarts_ + 1) * limit_")
        sceptic.report |= {f"regret: {name}": regret, f"root term squared: {name}": f"{factor} * bound_"}
        sceptic.report["linear term"] = f"{steady} + {2 * self.rounding} * (n - 1)"

    def add_rule(self, key: str, name: str, formula: str) -> None:
        """A rival whose action is a formula in the inputs. Formulas call it `key`, and reports `name`."""
        sceptic = self.sceptic
        sceptic.let[key] = formula
        sceptic.add(self._excess(key), {"j_": 1})
        sceptic.state[f"paid_{key}"], sceptic.update[f"paid_{key}"] = 0, f"paid_{key} + {self._paid(key)}"
        self._claim(name, f"paid_{key}", 1)

    def add_hindsight(self, cells: int, actions: int) -> None:
        """A rule of the class takes one action in each cell, and may change at each restart."""
        sceptic = self.sceptic
        cell, loops = sceptic.partition(cells)
        count, each = prod(loops.values()), for_each(loops)
        sceptic.let |= {"cell_": f"[{cell} {each}]", "best_": "earlier_ + sum(min(row_) for row_ in paid_)"}
        sceptic.add(f"cell_[j_] * {self._excess('k_')}", {"j_": count, "k_": actions})
        grid = f"for k_ in range({actions})] for j_ in range({count})]"
        sceptic.state |= {"paid_": f"[[0 {grid}", "earlier_": 0}
        sceptic.update["paid_"] = f"[[paid_[j_][k_] + cell_[j_] * {self._paid('k_')} if active_ else 0 {grid}"
        sceptic.update["earlier_"] = (
            f"earlier_ if active_ else best_ + min({self._paid('k_')} for k_ in range({actions}))"
        )
        self._claim("the best rule in hindsight", "best_", count)
