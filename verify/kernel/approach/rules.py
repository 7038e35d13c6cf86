"""The arithmetic of Blackwell's game, as formulas: the referee compiles them, and they can be proved.

After t rounds the payoffs sum to `total`. It is compared with t times the target, so nothing is divided.
"""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from verify.kernel.approach.games import VectorGame
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import Value, parse
from verify.kernel.formulas.terms import vector

APPROACH = {
    # The multipliers show that total - normal is the nearest point of t times the target.
    "normal": "[sum(multiplier[r] * normals[r][c] for r in rows) for c in coordinates]",
    "offset": "sum(multiplier[r] * bounds[r] for r in rows)",
    "room": "[t * bounds[r] - sum(normals[r][c] * (total[c] - normal[c]) for c in coordinates) for r in rows]",
    "is_projection": "all(multiplier[r] >= 0 and room[r] >= 0 and multiplier[r] * room[r] == 0 for r in rows)",
    "gap_squared": "sum(x**2 for x in normal)",
    # Blackwell's step: whatever the opponent replies, the payoff is on the target's side of that point.
    "reply": "[[sum(p[i] * payoff[i][j][c] for i in ours) for c in coordinates] for j in theirs]",
    "slack": "epsilon * largest_squared",
    "is_safe": "all(sum(normal[c] * reply[j][c] for c in coordinates) <= offset + slack for j in theirs)",
    "paid": "[sum(q[j] * reply[j][c] for j in theirs) for c in coordinates]",
    "next_total": "[total[c] + paid[c] for c in coordinates]",
    # The rate. For a cone it is twice as good, and holds from the first round.
    "limit": """t * largest_squared + 2 * t * slack if is_cone
                else (4 if t == 1 else 2 * t) * largest_squared + 4 * t * slack""",
    "is_on_rate": "gap_squared <= limit",
}
MAX_NODES = 10**8  # the game's own size has been limited
# What each name means: a term, or lists of terms to a depth that depends on the name.
Names: TypeAlias = dict[str, Any]


def _constants(value: Rational | Sequence[object]) -> Value:
    return list(map(_constants, value)) if isinstance(value, list | range) else terms.const(value)


def given_scope(game: VectorGame, overrides: Names) -> Names:
    """The game's constants and the variables of a round. Overrides take the place of these or of rules."""
    sizes = {
        "ours": len(game.payoff),
        "theirs": len(game.payoff[0]),
        "rows": len(game.normals),
        "coordinates": len(game.normals[0]),
    }
    constants = {
        "payoff": game.payoff,
        "normals": game.normals,
        "bounds": game.bounds,
        "epsilon": game.epsilon,
        "largest_squared": game.largest_squared,
        **{name: range(size) for name, size in sizes.items()},
    }
    variables = {
        "p": vector("p", sizes["ours"]),
        "q": vector("q", sizes["theirs"]),
        "multiplier": vector("multiplier", sizes["rows"]),
        "total": vector("total", sizes["coordinates"]),
        "t": terms.var("t"),
    }
    scope: Names = {name: _constants(value) for name, value in constants.items() if name not in overrides}
    return scope | variables | {"is_cone": terms.FALSE if any(game.bounds) else terms.TRUE} | overrides


def with_rules(given: Names, names: Iterable[str]) -> Names:
    """The given names, and the named rules worked out in order."""
    scope = dict(given)
    for name in names:
        if name not in given:
            scope[name] = parse(APPROACH[name], scope, max_nodes=MAX_NODES)
    return scope


def approach_scope(game: VectorGame, overrides: Names | None = None) -> Names:
    """Every name that the rules read or define."""
    return with_rules(given_scope(game, overrides or {}), APPROACH)


def handed_on(scope: Names) -> Names:
    """Variables in place of the values that one stage of a round hands to the next."""
    size = len(scope["total"])
    replies = [vector(f"reply[{j}]", size) for j in range(len(scope["q"]))]
    return {"normal": vector("normal", size), "offset": terms.var("offset"), "reply": replies}
