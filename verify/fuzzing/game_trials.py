"""Holds the matrix solver, Blackwell's strategy and the prover to their definitions."""

from dataclasses import replace
from fractions import Fraction
from operator import mul
from typing import Any

from gmpy2 import mpq
from hypothesis import strategies as st

from verify.fuzzing import strategies
from verify.fuzzing.findings import Case
from verify.games.approach.spec import approach_statement
from verify.games.approach.strategy import Blackwell
from verify.kernel.approach.referee import ApproachReferee
from verify.runs.specs import load_spec
from verify.verbs.certify import certify
from verify.verbs.prove import prove


def _dot(a: Any, b: Any) -> Any:
    return sum(map(mul, map(mpq, a), map(mpq, b)))


def matrix_game(data: st.DataObject) -> str:
    loss = data.draw(strategies.matrices())
    case = Case({"kind": "matrix", "loss": [list(map(str, row)) for row in loss]})
    with case.blaming("the game"):
        result = certify(case.spec)
    values = {max(_dot(result.row, column) for column in zip(*loss, strict=True)), mpq(result.value)}
    case.require(values == {min(_dot(result.column, row) for row in loss)}, "the strategies do not give the value")
    return "matrix games"


def approach_game(data: st.DataObject) -> str:
    regret = data.draw(st.sampled_from([None, None, "external", "swap"]))
    spec = data.draw(strategies.approachable_games())
    if regret:
        spec = {"kind": "regret", "regret": regret, "loss": [[vector[0] for vector in row] for row in spec["payoff"]]}
    case = Case(spec)
    with case.blaming("the game"):
        referee = ApproachReferee(approach_statement(load_spec(spec)))
    game, player = referee.game, Blackwell(referee)
    moves = data.draw(st.lists(strategies.forecasts(len(game.payoff[0])), min_size=1, max_size=10))
    total, case.spec["data"] = [mpq(0)] * len(game.normals[0]), {"time": "none"}
    with case.blaming("the game"):
        for t, q in enumerate(moves, 1):
            case.rows.append({f"action {j}": str(x) for j, x in enumerate(q)})
            p = player.act()
            player.observe(list(map(mpq, q)))
            total = [x + _dot(p, [_dot(q, [a[c] for a in row]) for row in game.payoff]) for c, x in enumerate(total)]
            claims = referee.close().claims
            distance = mpq(claims["distance_squared"])
            case.require(list(map(mpq, claims["average"])) == [x / t for x in total], "the average is not as claimed")
            case.require(distance <= game.largest_squared * mpq(4001, 1000) / t, "the distance is above the rate")
            for normal, bound in zip(game.normals, game.bounds, strict=True):
                beyond = max(0, _dot(normal, total) / t - bound)
                case.require(beyond**2 <= distance * _dot(normal, normal), "the target is further than is claimed")
    return "approach games"


def illegal_proof(data: st.DataObject) -> str:
    """Nothing false is proved, and nothing true refuted."""
    bonus = data.draw(st.sampled_from([Fraction(1, 10**40), Fraction(0), Fraction(1)]))
    sceptic = replace(data.draw(strategies.sceptics(2, continuous=True)), bonus=bonus)
    case = Case(sceptic.spec(Fraction(1, 10**9)), ("prove",))
    with case.blaming("the prover"):
        verdict = prove(case.spec, timeout=5).verdict
    case.require(verdict != ("proved" if bonus else "refuted"), f"the verdict is {verdict}, which is wrong")
    return "proofs"


def matrix_game_or_proof(data: st.DataObject) -> str:
    """Proofs are slow, so only one example in eight is one."""
    is_proof = data.draw(st.sampled_from([True, *[False] * 7]))
    return (illegal_proof if is_proof else matrix_game)(data)
