"""The referee of decisions whose outcome is a number in a range.

In each round Reality shows the inputs, Sceptic names a target, we take an action, and Reality shows the outcome.
Sceptic gains (action - target) times the slope of the loss. That has mean 0 under a law for which our action is best.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.betting.protocol import MAX_ROWS
from verify.kernel.decisions.bounds import RegretBounds
from verify.kernel.decisions.inputs import BEST_CONSTANT, read_inputs, read_rules
from verify.kernel.decisions.losses import UNIT, Loss
from verify.kernel.decisions.sceptic import Move, MultiscaleSceptic
from verify.kernel.errors import BadInput, FalseRecord, at
from verify.kernel.exact.numbers import MAX_PLAYED_DIGITS, Rational
from verify.kernel.referee import AskSolver, Record, Statement
from verify.kernel.seal import pronounce
from verify.kernel.verdict import Verdict

MAX_LIPSCHITZ_CONSTANTS = 20
_KEYS = ("kind", "range", "loss", "actions", "inputs", "rules", "lipschitz", "epsilon", "sceptic")


class _Round(NamedTuple):
    """A round in which Sceptic has moved."""

    id: int
    move: Move
    rule_positions: list[int]


class DecisionReferee:
    """Accepts an action only if no outcome in the range would take Sceptic's gains past epsilon."""

    def __init__(self, statement: Statement, _ask_solver: AskSolver | None = None) -> None:
        self.statement = fields.table(statement, _KEYS)
        self.loss = Loss(statement)
        with at("inputs"):
            self.inputs = read_inputs(statement["inputs"])
        with at("rules"):
            self._rules = read_rules(statement["rules"], self.inputs)
        with at("lipschitz"):
            self._constants = list(
                map(fields.number, fields.sequence(statement["lipschitz"], 0, MAX_LIPSCHITZ_CONSTANTS))
            )
            if min(self._constants, default=0) < 0:
                raise BadInput("a Lipschitz constant cannot be negative")
        with at("epsilon"):
            self._epsilon = fields.read_epsilon(statement["epsilon"])
        with at("sceptic"):
            self._sceptic = MultiscaleSceptic(statement["sceptic"], self.inputs, len(self._rules))
        self.decisions = self.rows = self.finest = 0
        self._watcher: Callable[[], None] | None = None
        self._shown: _Round | None = None  # waits for our action
        self._open: dict[int, tuple[_Round, int]] = {}  # each with our position; they wait for their outcomes
        self._unsettled: list[tuple[Move, int]] = []  # each with its slope, since the last decision
        self._slack_used = 0
        self._bounds = RegretBounds()
        self._outcomes = Counter[Rational]()
        self._our_loss, self._rule_losses = 0, [0] * len(self._rules)

    def watch(self, watcher: Callable[[], None]) -> None:
        """It is called after each outcome that is scored."""
        self._watcher = watcher

    def show(self, round_id: int, values: Sequence[Rational]) -> int:
        """Reality shows the inputs. Returns Sceptic's target."""
        if round_id in self._open:
            raise FalseRecord(f"the decision {round_id} is open already")
        if len(values) != len(self.inputs):
            raise BadInput(f"expected {len(self.inputs)} inputs, found {len(values)}")
        if self.decisions == MAX_ROWS:
            raise BadInput(f"the decisions are past the limit of {MAX_ROWS:,}")
        self._settle()
        places = [x.place(value) for x, value in zip(self.inputs, values, strict=True)]
        rule_positions = [self.loss.position(rule.action(values)) for rule in self._rules]
        self._shown = _Round(round_id, self._sceptic.move(places, rule_positions, self.decisions + 1), rule_positions)
        return self._shown.move.target

    def decide(self, position: int) -> None:
        """The slope never rises with the outcome, so the gain is greatest at an end of the range."""
        shown, loss = self._shown, self.loss
        if shown is None:
            raise BadInput("no inputs were shown for this action")
        if stake := fields.whole(position, 0, UNIT) - shown.move.target:
            charge = max(0, stake * loss.slope(position, loss.low), stake * loss.slope(position, loss.high))
            if (self._slack_used + charge) * loss.scale > self._epsilon:
                raise FalseRecord("the action is not defensive: an outcome would gain the Sceptic more than the slack")
            self._slack_used += charge
        self._open[shown.id], self._shown = (shown, position), None
        self.decisions, self.finest = self.decisions + 1, shown.move.finest

    def observe(self, round_id: int, y: Rational | None) -> None:
        """Reality shows the outcome. None leaves the decision unscored."""
        loss = self.loss
        if round_id not in self._open:
            raise FalseRecord(f"the decision {round_id} is not open")
        if y is not None and not loss.low <= y <= loss.high:
            raise FalseRecord(f"the outcome is outside the range [{loss.low}, {loss.high}]")
        played, position = self._open.pop(round_id)
        if y is None:
            return
        slope = loss.slope(position, y)
        self._unsettled.append((played.move, slope))
        self._bounds.add(played.move, slope)
        self._our_loss += self._cost(loss.action(position), y)
        for number, theirs in enumerate(played.rule_positions):
            self._rule_losses[number] += self._cost(loss.action(theirs), y)
        self._outcomes[y] += 1
        self.rows += 1
        if self._watcher:
            self._watcher()

    def _cost(self, action: Rational, y: Rational) -> int:
        """Rounded down to a whole number of `loss.scale`, so that sums stay short whatever the outcomes."""
        return int(self.loss.expected(action, y) // self.loss.scale)

    def _settle(self) -> None:
        self._sceptic.settle(self._unsettled)
        self._unsettled = []

    @property
    def total_loss(self) -> Rational:
        return self._our_loss * self.loss.scale

    def read(self, record: Record) -> None:
        if "y" in record:
            y = fields.table(record, ["id", "y"])["y"]
            self.observe(_read_id(record), None if y is None else read_played(y))
        else:
            fields.table(record, ["id", "inputs", "position"])
            self.show(_read_id(record), list(map(read_played, fields.sequence(record["inputs"]))))
            self.decide(record["position"])

    def close(self) -> Verdict:
        if self._open:
            raise FalseRecord(f"the decision {next(iter(self._open))} has no record of its outcome")
        self._settle()
        bounds, scale = self._bounds, self.loss.scale

        def bound(but_for_gains: Rational) -> str:
            """No rival's loss is below 0, so ours, rounded up, is a bound too."""
            return str(min(but_for_gains + self._slack_used, self._our_loss + self.rows) * scale)

        def regret(their_loss: int, but_for_gains: Rational) -> dict[str, str]:
            if self._our_loss - their_loss > but_for_gains + self._slack_used:
                raise FalseRecord("a regret is above its bound")
            return {"regret": str((self._our_loss - their_loss) * scale), "bound": bound(but_for_gains)}

        regrets = {BEST_CONSTANT: regret(self._best_constant_loss(), bounds.to_constants())}
        for rule, their_loss, account in zip(self._rules, self._rule_losses, self._sceptic.rules, strict=True):
            regrets[rule.name] = regret(their_loss, bounds.to_rule(account))
        ladder = self._sceptic.ladders[0]
        claims = {
            "verdict": "certified",
            "rows": self.rows,
            "unscored": self.decisions - self.rows,
            "loss": str(self.total_loss),
            "slack_used": str(mpq(self._slack_used) * scale),
            "cells": 2**self.finest,
            "regrets": regrets,
            "lipschitz_bounds": {str(x): bound(bounds.to_lipschitz_rules(ladder, x)) for x in self._constants},
        }
        return pronounce(self.statement, claims)

    def _best_constant_loss(self) -> int:
        counts = self._outcomes
        actions = self.loss.best_constants(counts) if counts else []
        return min((sum(self._cost(action, y) * count for y, count in counts.items()) for action in actions), default=0)


def _read_id(record: Record) -> int:
    with at("id"):
        return fields.whole(record["id"], 0, 2**53)


def read_played(value: object) -> Rational:
    """An input or an outcome, as a record spells it."""
    return fields.number(value, MAX_PLAYED_DIGITS)
