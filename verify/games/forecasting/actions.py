"""A decision problem: a forecasting game whose forecasts are turned into randomized actions."""

import random
from functools import partial
from typing import Any

from gmpy2 import mpq

from verify.games.forecasting import certifying as forecasting
from verify.games.forecasting.sceptics.decision import action_names
from verify.kernel.formulas.compiler import Result as Compiled
from verify.kernel.formulas.compiler import compile_function
from verify.kernel.formulas.parser import Value, parse
from verify.kernel.formulas.terms import vector
from verify.results.result import Result
from verify.runs.output import Output
from verify.runs.request import Request
from verify.tables.writing import safe_column

ACTIONS = "actions.csv"
_CHOICE = ("loss_", "expected_", "keen_", "choice_")


def certify(request: Request) -> Result:
    return forecasting.certify(request, partial(_add_actions, request), [ACTIONS])


def _add_actions(request: Request, result: Any, statement: dict[str, Any], output: Output) -> None:
    if result.verdict != "certified":
        return
    p, names = vector("p", len(statement["outcomes"])), action_names(request.spec.body)
    scope: dict[str, Any] = {"p": list[Value](p)}
    for name in _CHOICE:
        scope[name] = parse(statement["sceptic"]["let"][name], scope)
    choose, draw = compile_function([p], {}, [Compiled(scope["choice_"])]), random.Random(f"actions {request.seed}")
    chances = [x and list(map(mpq, choose(list(map(mpq, x)))[0])) for x in result.forecasts]
    result.actions = [x and draw.choices(names, list(map(float, x)))[0] for x in chances]
    if output.folder:
        with output.open(ACTIONS) as file:
            file.write(",".join(safe_column(["action", *(f"chance_{name}" for name in names)])) + "\n")
            safe = dict(zip(names, safe_column(names), strict=True))
            for action, row in zip(result.actions, chances, strict=True):
                file.write(",".join([safe[action], *map(str, row)] if row else [""] * (len(names) + 1)) + "\n")
