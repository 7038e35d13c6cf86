"""The Sceptic of a decision problem: its features are the differences in loss between us and each rival.

We act on the forecast by a continuous choice that is within `delta` of the best. So our regret is at most delta a
round, plus the bias of such a feature, which the invariant bounds.
"""

from collections.abc import Sequence
from math import prod
from typing import Any

from verify.games.forecasting.sceptics.features import FeatureSceptic, read_damping
from verify.games.forecasting.sceptics.kernels import FEATURE_KEYS, with_features
from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import as_number, parse
from verify.kernel.matrices import read_matrix

DECISION_KEYS = ["actions", "loss", "delta", "rules", "cells", "grid", *FEATURE_KEYS]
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
    with at("actions"):
        listed = settings.get("actions", list(map(str, read_grid(settings["grid"]))) if "grid" in settings else None)
        return list(fields.names([str(x) for x in fields.sequence(listed)], 2, MAX_ACTIONS))


def _losses(settings: dict[str, Any], game: Game) -> tuple[list[list[Rational]], Rational]:
    """By action and outcome; and how far rounding a real outcome can move a loss."""
    loss, actions = settings["loss"], action_names(settings)
    ys: Sequence[Rational] = read_grid(settings["grid"]) if "grid" in settings else range(len(game.outcomes))
    values: Sequence[Rational] = list(map(fields.number, actions)) if "grid" in settings else range(len(actions))
    rounding = 0
    if "grid" in settings:
        formula = _REAL_LOSSES[fields.choice(loss, _REAL_LOSSES)]
        half = (ys[1] - ys[0]) / 2
        furthest = max(abs(a - y) for a in values for y in ys) + half
        loss, rounding = formula, half if loss == "absolute" else 2 * half * furthest
    if isinstance(loss, str):
        found = [[as_number(parse(loss, {"a": terms.const(a), "y": terms.const(y)})) for y in ys] for a in values]
        loss = [[str(term.value) for term in row] for row in found]
    table = read_matrix(loss)
    if (len(table), len(table[0])) != (len(actions), len(game.outcomes)):
        raise BadInput("give a row for each action, with an entry for each outcome")
    return table, rounding


def decision(settings: dict[str, Any], game: Game) -> dict[str, Any]:
    fields.table(settings, ["loss"], DECISION_KEYS)
    with at("loss"):
        table, rounding = _losses(settings, game)
    span = max(map(max, table)) - min(map(min, table)) or Rational(1)
    with at("delta"):
        if (delta := fields.number(settings["delta"]) if "delta" in settings else span / 50) <= 0:
            raise BadInput("it must be above 0: the best action jumps, so no continuous choice is exactly optimal")
    sceptic, size = with_features(settings, game), len(game.outcomes)
    actions, outcomes = f"for a_ in range({len(table)})", f"for v_ in range({size})"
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
    rivals = _Rivals(sceptic, size, span, delta, rounding)
    with at("rules"):
        rules = {f"always {name}": str(a) for a, name in enumerate(action_names(settings))}
        rules |= {name: fields.text(text) for name, text in fields.mapping(settings.get("rules", {})).items()}
    for number, (name, text) in enumerate(rules.items()):
        rivals.add_rule(f"rule{number}_", name, text)
    with at("cells"):
        rivals.add_hindsight(fields.whole(settings.get("cells", 1), 1, 100), len(table))
    return sceptic.table(read_damping(settings))


class _Rivals:
    def __init__(self, sceptic: FeatureSceptic, size: int, span: Rational, delta: Rational, rounding: Rational) -> None:
        self.sceptic, self.size, self.span, self.delta, self.rounding = sceptic, size, span, delta, rounding

    def _excess(self, action: str) -> str:
        """Our loss less the action's, as a stake on the outcome w_."""
        at_zero = f" - ours_[0] + loss_[{action}][0]" * (self.size == 2)
        return f"(ours_[w_] - loss_[{action}][w_]{at_zero}) / ({self.span})"

    def _paid(self, action: str) -> str:
        return f"sum(y[v_] * loss_[{action}][v_] for v_ in range({self.size}))"

    def _claim(self, name: str, their_loss: str, features: int) -> None:
        """By Cauchy-Schwarz over this many features."""
        sceptic, factor = self.sceptic, features * (1 if self.size == 2 else self.size) * self.span**2
        steady = f"{self.delta} * (n - 1) + {self.span} * restarts_"
        regret = f"total_ - ({their_loss})"
        sceptic.invariants.append(f"max(0, {regret} - ({steady}))**2 <= {factor} * (restarts_ + 1) * limit_")
        sceptic.report |= {f"regret: {name}": regret, f"root term squared: {name}": f"{factor} * bound_"}
        sceptic.report["linear term"] = f"{steady} + {2 * self.rounding} * (n - 1)"

    def add_rule(self, key: str, name: str, formula: str) -> None:
        sceptic = self.sceptic
        sceptic.let[key] = formula
        sceptic.add(self._excess(key), {"j_": 1})
        sceptic.state[f"paid_{key}"], sceptic.update[f"paid_{key}"] = 0, f"paid_{key} + {self._paid(key)}"
        self._claim(name, f"paid_{key}", 1)

    def add_hindsight(self, cells: int, actions: int) -> None:
        """A rule of the class takes one action in each cell, and may change at each restart."""
        sceptic, (cell, loops) = self.sceptic, self.sceptic.cell(cells)
        count, each = prod(loops.values()), " ".join(f"for {i} in range({n})" for i, n in loops.items())
        sceptic.let |= {"cell_": f"[{cell} {each}]", "best_": "earlier_ + sum(min(row_) for row_ in paid_)"}
        sceptic.add(f"cell_[j_] * {self._excess('k_')}", {"j_": count, "k_": actions})
        grid = f"for k_ in range({actions})] for j_ in range({count})]"
        sceptic.state |= {"paid_": f"[[0 {grid}", "earlier_": 0}
        sceptic.update["paid_"] = f"[[paid_[j_][k_] + cell_[j_] * {self._paid('k_')} if active_ else 0 {grid}"
        sceptic.update["earlier_"] = (
            f"earlier_ if active_ else best_ + min({self._paid('k_')} for k_ in range({actions}))"
        )
        self._claim("the best rule in hindsight", "best_", count)
