"""Prediction with expert advice under absolute loss. The kernel works every figure out itself."""

import re
from itertools import repeat
from operator import add
from typing import Any

from gmpy2 import lcm, mpq, mpz

from verify.kernel import fields
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.matrices import read_matrix
from verify.kernel.seal import pronounce
from verify.kernel.solved.expert_counts import MAX_ROUNDS, count_claims
from verify.kernel.verdict import Verdict

MAX_CLASS_ROUNDS = 22
MAX_CLASS_WORK = 2**29  # outcome sequences times experts, times the 64-bit words in a loss
MAX_COUNT_BITS = 10_000
_LISTED_ROUNDS = 10


class ExpertsReplay:
    def __init__(self, statement: dict[str, Any], _ask_solver: object = None) -> None:
        self.statement, is_count = statement, "count" in statement
        fields.table(
            statement, ["kind", "rounds", "count" if is_count else "experts"], [] if is_count else ["outcomes"]
        )
        with at("rounds"):
            self.rounds = fields.whole(statement["rounds"], 1, MAX_ROUNDS if is_count else MAX_CLASS_ROUNDS)

    def read(self, record: dict[str, Any]) -> None:
        raise BadInput("this kind has no records")

    def close(self) -> Verdict:
        if "count" in self.statement:
            with at("count"):
                claims = count_claims(self.rounds, read_count(self.statement["count"]))
        else:
            with at("outcomes"):
                path = [
                    fields.whole(y, 0, 1) for y in fields.sequence(self.statement.get("outcomes", []), 0, self.rounds)
                ]
            with at("experts"):
                claims = _class_claims(self.rounds, read_matrix(self.statement["experts"], 10**6), path)
        return pronounce(self.statement, {"verdict": "certified", **claims})


def read_count(value: object) -> int:
    if isinstance(value, str) and (power := re.fullmatch(r" *([0-9]{1,9}) *(?:\*\*|\^) *([0-9]{1,4}) *", value)):
        count = mpq(mpz(power[1], 10) ** int(power[2]))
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


def _class_claims(rounds: int, experts: list[list[Rational]], path: list[int]) -> dict[str, Any]:
    if len(experts[0]) != rounds or min(map(min, experts)) < 0 or max(map(max, experts)) > 1:
        raise BadInput(f"each expert needs a prediction from 0 to 1 for each of the {rounds} rounds")
    scale = int(lcm(*{said.denominator for expert in experts for said in expert}))
    if 2**rounds * len(experts) * (scale.bit_length() // 64 + 1) > MAX_CLASS_WORK:
        raise BadInput(f"2**rounds times the number of experts is past the limit of {MAX_CLASS_WORK:,}")
    whole = [[int(said * scale) for said in expert] for expert in experts]
    late = [_losses(expert[rounds // 3 :], scale) for expert in whole]
    best: list[int] = []
    for early in zip(*(_losses(expert[: rounds // 3], scale) for expert in whole), strict=True):
        totals = [map(add, tail, repeat(head)) for tail, head in zip(late, early, strict=True)]
        best += map(min, zip(*totals, strict=True))
    by_rademacher = mpq(rounds, 2) - mpq(sum(best), scale * 2**rounds)
    values, strategy, predictions = [-loss for loss in best], dict[str, str](), list[str]()
    for played in reversed(range(rounds)):  # backward induction, with values in units of 1/scale
        zeros, ones = values[::2], values[1::2]

        def prediction(history: int, zeros: list[int] = zeros, ones: list[int] = ones, scale: int = scale) -> str:
            return str(min(max(mpq(scale + ones[history] - zeros[history], 2 * scale), 0), 1))

        if played < _LISTED_ROUNDS:
            strategy = {format(h, f"0{played}b")[:played]: prediction(h) for h in range(2**played)} | strategy
        if played <= len(path) and path:
            predictions.insert(0, prediction(int("0" + "".join(map(str, path[:played])), 2)))
        values = [max(scale + a + b, 2 * a, 2 * b) for a, b in zip(zeros, ones, strict=True)]
        scale *= 2
    if mpq(values[0], scale) != by_rademacher:
        raise BadInput("backward induction and the Rademacher formula disagree")
    claims = {"minimax_regret": str(by_rademacher), "rademacher": str(by_rademacher), "first_prediction": strategy[""]}
    return claims | {"strategy": strategy} | ({"predictions": predictions} if path else {})
