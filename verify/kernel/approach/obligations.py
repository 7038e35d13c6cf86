"""The obligations of a target: that it can be approached, and the step and the rate from the referee's rules."""

from collections.abc import Sequence
from functools import partial

from verify.kernel.approach.games import Matrix, VectorGame, read_vector_game
from verify.kernel.approach.replies import require_replies
from verify.kernel.approach.rules import MAX_NODES, Names, approach_scope, handed_on
from verify.kernel.formulas import terms
from verify.kernel.formulas.conditions import on_simplex
from verify.kernel.formulas.parser import as_condition, parse
from verify.kernel.formulas.terms import Term, vector
from verify.kernel.proof.obligations import Obligation, RuleFormulas
from verify.kernel.referee import Statement

APPROACHABLE, NOT_EMPTY = "approachable", "the target is not empty"
NEAREST_POINT = "the multipliers give the nearest point and its half-space"
SAFE_ACTION = "a safe action is safe against every mixed reply"
_EACH = "for c in coordinates"
ROW_HOLDS_Z = f"sum(normals[r][c] * z[c] {_EACH}) <= t * bounds[r]"
_IS_PAID_SAFE = f"sum(normal[c] * paid[c] {_EACH}) <= offset + slack"
_JUMP = f"sum((paid[c] - nearest[c] - away[c])**2 {_EACH})"  # the payoff's squared distance from the average


def approach_obligations(statement: Statement) -> list[Obligation]:
    """The target has a point, no half-space separates it from the payoffs, and the referee's rules give the rate."""
    game = read_vector_game(statement)
    scope, excess = approach_scope(game), game.excess()
    inside = f"all(sum(normals[r][c] * total[c] {_EACH}) <= bounds[r] for r in rows)"
    rate_lemmas = _rate_lemmas if any(game.bounds) else _cone_rate_lemmas
    return [
        Obligation(NOT_EMPTY, _condition(inside, scope), is_existence=True),
        Obligation(APPROACHABLE, _separated(excess, scope), shortcut=partial(require_replies, excess)),
        *_round_lemmas(game, scope),
        *rate_lemmas(_step_scope(game, scope), _rate_scope(game, scope)),
    ]


def _separated(excess: list[Matrix], scope: Names) -> Term:
    """The condition that, against q, every action's payoff is past the mean of the target's rows by the multipliers."""
    q, multipliers = scope["q"], scope["multiplier"]

    def beyond(action: int) -> Term:
        by_row = [terms.add(*map(terms.mul, map(terms.const, matrix[action]), q)) for matrix in excess]
        return terms.add(*map(terms.mul, multipliers, by_row))

    all_beyond = [terms.lt(terms.ZERO, beyond(action)) for action in range(len(scope["p"]))]
    return terms.and_(on_simplex(q), on_simplex(multipliers), *all_beyond)


def _condition(text: str, scope: Names) -> Term:
    return as_condition(parse(text, scope, max_nodes=MAX_NODES))


def _lemma(name: str, scope: Names, assume: Sequence[str], claim: str, steps: Sequence[str] = ()) -> list[Obligation]:
    """A lemma's obligations. Its steps need no hypotheses; they point the search to the right squares."""
    premises = {f"referee: {name} (step {i})": _condition(text, scope) for i, text in enumerate(steps, 1)}
    hypotheses = [_condition(text, scope) for text in assume]
    failure = terms.and_(*hypotheses, terms.not_(_condition(claim, scope)))
    return [
        *(Obligation(step, terms.not_(condition)) for step, condition in premises.items()),
        Obligation(f"referee: {name}", failure, premises, formulas=RuleFormulas(scope, assume, claim)),
    ]


def nearest_point_scope(scope: Names) -> Names:
    """The rules, and any other point z."""
    return scope | {"z": vector("z", len(scope["total"]))}


def _step_scope(game: VectorGame, scope: Names) -> Names:
    """The rules, with the average payoff written as nearest + away, and any vector as the round's payoff."""
    t = scope["t"]
    nearest, away, paid = (vector(name, len(scope["total"])) for name in ("nearest", "away", "paid"))
    normal = [terms.mul(t, x) for x in away]
    total = [terms.add(terms.mul(t, x), u) for x, u in zip(nearest, normal, strict=True)]
    offset = terms.add(*map(terms.mul, normal, nearest))
    placed = {"nearest": nearest, "away": away, "paid": paid, "normal": normal, "total": total, "offset": offset}
    return approach_scope(game, placed)


def _rate_scope(game: VectorGame, scope: Names) -> Names:
    """The rules after round t + 1, with a variable for each squared length."""
    t = scope["t"]
    lengths = {name: terms.var(name) for name in ("gap_squared", "before", "spread", "grown", "jump")}
    return approach_scope(game, lengths | {"t": terms.add(t, terms.ONE)}) | {"t": t}


def _round_lemmas(game: VectorGame, scope: Names) -> list[Obligation]:
    """What the referee's two tests in a round establish."""
    return [
        *_lemma(
            NEAREST_POINT,
            nearest_point_scope(scope),
            ["is_projection", f"all({ROW_HOLDS_Z} for r in rows)"],
            f"gap_squared <= sum((total[c] - z[c])**2 {_EACH})"
            f" and t * offset == sum(normal[c] * (total[c] - normal[c]) {_EACH})",
            [f"all((total[c] - normal[c] - z[c])**2 >= 0 {_EACH})"],
        ),
        *_lemma(
            SAFE_ACTION,
            approach_scope(game, handed_on(scope)),
            ["is_safe", "all(x >= 0 for x in q)", "sum(q) == 1"],
            _IS_PAID_SAFE,
        ),
    ]


def _cone_rate_lemmas(step: Names, rate: Names) -> list[Obligation]:
    """Safe actions keep the rate, if the target is a cone."""
    return [
        *_lemma(
            "the step inequality, toward a cone",
            step | {"offset": terms.ZERO},
            [_IS_PAID_SAFE],
            f"sum((next_total[c] - t * nearest[c])**2 {_EACH}) <= gap_squared + sum(x**2 for x in paid) + 2 * slack",
        ),
        *_lemma(
            "the rate",
            rate,
            [
                "t >= 0",
                "before <= t * (largest_squared + 2 * slack)",
                "jump <= largest_squared",
                "gap_squared <= before + jump + 2 * slack",
            ],
            "is_on_rate",
        ),
    ]


def _rate_lemmas(step: Names, rate: Names) -> list[Obligation]:
    """Safe actions keep the rate, whatever the target."""
    return [
        *_lemma(
            "the step inequality",
            step,
            ["t >= 1", _IS_PAID_SAFE],
            f"t * sum((next_total[c] - (t + 1) * nearest[c])**2 {_EACH})"
            f" <= t * ((t**2 - 1) * sum(x**2 for x in away) + {_JUMP}) + 2 * (t + 1) * slack",
        ),
        *_lemma(
            "the payoffs' spread about their mean grows by t/(t + 1) of the squared jump",
            step,
            [],
            f"(t + 1) * sum(x**2 for x in paid) - sum(x**2 for x in next_total)"
            f" + (t + 1) * t * sum((nearest[c] + away[c])**2 {_EACH}) == t * {_JUMP}",
        ),
        *_lemma(
            "the step inequality, divided by t",
            rate,
            ["t >= 1", "t * gap_squared <= t * before + 2 * (t + 1) * slack"],
            "gap_squared <= before + 4 * slack",
        ),
        *_lemma(
            "the spread grows by at least half the squared jump",
            rate,
            ["t >= 1", "jump >= 0", "(t + 1) * (grown - spread) == t * jump"],
            "grown >= spread + jump / 2",
        ),
        *_lemma(  # `before` is the squared distance of the average
            "the rate",
            rate,
            [
                "t >= 1 and before >= 0 and spread >= 0",
                "t == 1 or t**2 * before <= 2 * spread + 4 * t * slack",
                "gap_squared <= (t**2 - 1) * before + jump + 4 * slack",
                "spread + jump / 2 <= grown <= (t + 1) * largest_squared",
            ],
            "gap_squared <= 2 * grown + 4 * (t + 1) * slack and is_on_rate",
        ),
    ]
