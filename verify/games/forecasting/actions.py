"""A decision problem: a forecasting game whose forecasts are turned into randomized actions."""

import random
from typing import Any

from gmpy2 import mpq

from verify.games.forecasting.sceptics.decision import action_names
from verify.kernel.formulas.compiler import Result as Compiled
from verify.kernel.formulas.compiler import compile_function
from verify.kernel.formulas.parser import Value, parse
from verify.kernel.formulas.terms import vector
from verify.kernel.referee import Statement
from verify.results.verb_results import CertifyResult
from verify.runs.output import Output
from verify.runs.request import Request
from verify.tables.writing import safe_column

ACTIONS = "actions.csv"
_CHOICE = ("loss_", "expected_", "keen_", "choice_")


def add_actions(request: Request, result: CertifyResult, statement: Statement, output: Output) -> None:
    """Draws an action for each forecast of a certified play, and writes them with their chances."""
    p, names = vector("p", len(statement["outcomes"])), action_names(request.spec.body)
    scope: dict[str, Any] = {"p": list[Value](p)}
    for name in _CHOICE:
        scope[name] = parse(statement["sceptic"]["let"][name], scope)
    choose, draw = compile_function([p], {}, [Compiled(scope["choice_"])]), random.Random(f"actions {request.seed}")
    chances = [x and list(map(mpq, choose(list(map(mpq, x)))[0])) for x in result.forecasts]
    actions = [draw.choices(names, list(map(float, x)))[0] if x else None for x in chances]
    result.actions = actions  # an attribute, and not a key of the JSON
    if output.folder:
        with output.open(ACTIONS) as file:
            file.write(",".join(safe_column(["action", *(f"chance_{name}" for name in names)])) + "\n")
            safe = dict(zip(names, safe_column(names), strict=True))
            for action, row in zip(actions, chances, strict=True):
                file.write(
                    ",".join([safe[action], *map(str, row)] if action is not None and row else [""] * (len(names) + 1))
                    + "\n"
                )
