"""The rules of the randomized game, compiled for a support of a given size."""

from functools import lru_cache
from typing import Any

from verify.kernel.forecasting import rules
from verify.kernel.formulas import terms
from verify.kernel.formulas.compiler import Result, compile_function, leaves
from verify.kernel.formulas.terms import vector

SCALARS = ("epsilon", "weight", "unit", "spent", "allowance", "diameter")


def mixture_scope(outcomes: int, points: int) -> dict[str, Any]:
    """The variables that the rules read."""
    return {
        "support": [terms.const(s) for s in range(points)],
        "chance": vector("chance", points),
        "p": [vector(f"p[{s}]", outcomes) for s in range(points)],
        "gain": [vector(f"gain[{s}]", outcomes) for s in range(points)],
        **{name: terms.var(name) for name in SCALARS},
    }


@lru_cache(maxsize=256)
def mixture_rules(outcomes: int, points: int, results: tuple[str, ...], is_rounded: bool = True) -> Any:
    """A function of chance, p, gain and the tuple of SCALARS, which returns these rules' values."""
    scope = mixture_scope(outcomes, points)
    rule = rules.read_rules(rules.RANDOMIZED, outcomes, scope if is_rounded else scope | {"rounded": scope["gain"]})
    arguments = [scope["chance"], scope["p"], scope["gain"], leaves([scope[name] for name in SCALARS])]
    return compile_function(arguments, {}, [Result(rule[name]) for name in results])
