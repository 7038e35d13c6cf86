"""Prediction with expert advice under absolute loss. The kernel works every figure out itself."""

import re
from itertools import repeat
from operator import add
from typing import NamedTuple

from gmpy2 import lcm, mpq, mpz

from verify.kernel import fields
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.matrices import read_matrix
from verify.kernel.referee import Record, Statement
from verify.kernel.seal import pronounce
from verify.kernel.solved.expert_counts import MAX_ROUNDS, count_claims
from verify.kernel.verdict import Verdict

MAX_CLASS_ROUNDS = 22
MAX_CLASS_WORK = 2**29  # outcome sequences times experts, times the 64-bit words in a loss
MAX_EXPERTS = 10**6
MAX_COUNT_BITS = 10_000
_LISTED_ROUNDS = 10


class ExpertsReplay:
    """The referee of a game against a listed class of experts, or against any so many. It reads no records."""

    def __init__(self, statement: Statement, _ask_solver: object = None) -> None:
        if "count" in statement:
            self._statement, most_rounds = fields.table(statement, ["kind", "rounds", "count"]), MAX_ROUNDS
        else:
            self._statement = fields.table(statement, ["kind", "rounds", "experts"], ["outcomes"])
            most_rounds = MAX_CLASS_ROUNDS
        with at("rounds"):
            self._rounds = fields.whole(statement["rounds"], 1, most_rounds)

    @property
    def statement(self) -> Statement:
        return self._statement

    def read(self, record: Record) -> None:
        raise BadInput("this kind has no records")

    def close(self) -> Verdict:
        if "count" in self._statement:
            with at("count"):
                claims = count_claims(self._rounds, read_count(self._statement["count"]))
        else:
            with at("outcomes"):
                listed = fields.sequence(self._statement.get("outcomes", []), 0, self._rounds)
                outcomes = [fields.whole(y, 0, 1) for y in listed]
            with at("experts"):
                claims = _class_claims(self._rounds, read_matrix(self._statement["experts"], MAX_EXPERTS), outcomes)
        return pronounce(self._statement, {"verdict": "certified", **claims})


def read_count(value: object) -> int:
    """A number of experts, which may be written as a power: "2**100" or "2^100"."""
    if isinstance(value, str) and (power := re.fullmatch(r" *([0-9]{1,9}) *(?:\*\*|\^) *([0-9]+) *", value)):
        base, exponent = (mpz(digits, 10) for digits in power.groups())
        count = mpq(base ** min(exponent, MAX_COUNT_BITS + 1))  # a higher one is past the limit too, or changes nothing
    else:
        count = fields.number(value)
    if count < 1 or count.denominator != 1 or count > 2**MAX_COUNT_BITS:
        raise BadInput(f'expected a whole number from 1 to "2**{MAX_COUNT_BITS}"')
    return int(count)


def _losses(advice: list[int], scale: int) -> list[int]:
    """One expert's total loss on each outcome sequence, in binary order."""
    losses = [0]
    for said in advice:
        losses = [total + loss for total in losses for loss in (said, scale - said)]
    return losses


def _least_losses(experts: list[list[int]], scale: int) -> list[int]:
    """The best expert's loss on each outcome sequence. Cutting the game in two keeps each expert's tables short."""
    cut = len(experts[0]) // 3
    early = [_losses(advice[:cut], scale) for advice in experts]
    late = [_losses(advice[cut:], scale) for advice in experts]
    least: list[int] = []
    for heads in zip(*early, strict=True):
        totals = [map(add, tails, repeat(head)) for tails, head in zip(late, heads, strict=True)]
        least += map(min, zip(*totals, strict=True))
    return least


class _Values(NamedTuple):
    """The game's value after each sequence of outcomes of one length, in binary order and in units of 1/scale."""

    by_history: list[int]
    scale: int

    def prediction(self, history: int) -> Rational:
        """The best prediction in the round before, after that shorter history."""
        if_zero, if_one = self.by_history[2 * history], self.by_history[2 * history + 1]
        return min(max(mpq(self.scale + if_one - if_zero, 2 * self.scale), 0), 1)

    def one_round_earlier(self) -> "_Values":
        """A step of backward induction."""
        pairs, scale = zip(self.by_history[::2], self.by_history[1::2], strict=True), self.scale
        return _Values([max(scale + a + b, 2 * a, 2 * b) for a, b in pairs], 2 * scale)


def _class_claims(rounds: int, experts: list[list[Rational]], outcomes: list[int]) -> Record:
    """The minimax regret against these experts, worked out in two ways, and the strategy that attains it."""
    if len(experts[0]) != rounds or min(map(min, experts)) < 0 or max(map(max, experts)) > 1:
        raise BadInput(f"each expert needs a prediction from 0 to 1 for each of the {rounds} rounds")
    scale = int(lcm(*{said.denominator for expert in experts for said in expert}))
    if 2**rounds * len(experts) * (scale.bit_length() // 64 + 1) > MAX_CLASS_WORK:
        raise BadInput(f"2**rounds times the number of experts is past the limit of {MAX_CLASS_WORK:,}")
    least = _least_losses([[int(said * scale) for said in expert] for expert in experts], scale)
    by_rademacher = mpq(rounds, 2) - mpq(sum(least), scale * 2**rounds)

    values = _Values([-loss for loss in least], scale)
    strategy: dict[str, str] = {}  # the prediction after each short history
    predictions: list[str] = []  # along the given outcomes
    for played in reversed(range(rounds)):
        if played < _LISTED_ROUNDS:
            histories = {format(history, f"0{played}b")[:played]: history for history in range(2**played)}
            strategy = {text: str(values.prediction(history)) for text, history in histories.items()} | strategy
        if outcomes and played <= len(outcomes):
            history = int("0" + "".join(map(str, outcomes[:played])), 2)
            predictions.insert(0, str(values.prediction(history)))
        values = values.one_round_earlier()
    if mpq(values.by_history[0], values.scale) != by_rademacher:
        raise BadInput("backward induction and the Rademacher formula disagree")

    claims = {
        "minimax_regret": str(by_rademacher),
        "rademacher": str(by_rademacher),
        "first_prediction": strategy[""],
        "strategy": strategy,
    }
    return claims | ({"predictions": predictions} if outcomes else {})
