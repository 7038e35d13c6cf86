"""The obligations of a target: that it can be approached, and the step and the rate from the referee's rules."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from verify.kernel.approach.games import VectorGame, read_vector_game
from verify.kernel.approach.replies import require_replies
from verify.kernel.approach.rules import approach_scope, handed_on
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import as_condition, parse
from verify.kernel.formulas.terms import vector
from verify.kernel.proof.obligations import Obligation, on_simplex

APPROACHABLE, NOT_EMPTY = "approachable", "the target is not empty"


def approach_obligations(statement: dict[str, Any]) -> list[Obligation]:
    game = read_vector_game(statement)
    scope = approach_scope(game)
    excess = game.excess()
    beyond = [
        terms.add(
            *(
                terms.mul(
                    weight,
                    terms.add(*(terms.mul(terms.const(x), q) for x, q in zip(matrix[i], scope["q"], strict=True))),
                )
                for weight, matrix in zip(scope["multiplier"], excess, strict=True)
            )
        )
        for i in range(len(game.payoff))
    ]
    separated = terms.and_(
        on_simplex(scope["q"]), on_simplex(scope["multiplier"]), *(terms.lt(terms.ZERO, x) for x in beyond)
    )
    inside = "all(sum(normals[r][c] * total[c] for c in coordinates) <= bounds[r] for r in rows)"
    return [
        Obligation(NOT_EMPTY, as_condition(parse(inside, scope, max_nodes=10**8)), is_existence=True),
        Obligation(APPROACHABLE, separated, shortcut=partial(require_replies, excess)),
        *_rule_lemmas(game, scope),
    ]


def _lemma(
    name: str, scope: dict[str, Any], assume: Sequence[str], claim: str, steps: Sequence[str] = ()
) -> list[Obligation]:
    """The steps need no hypotheses; they point the search to the right squares."""

    def condition(text: str) -> terms.Term:
        return as_condition(parse(text, scope, max_nodes=10**8))

    proved = {f"referee: {name} (step {i})": condition(text) for i, text in enumerate(steps, 1)}
    failure = terms.and_(*map(condition, assume), terms.not_(condition(claim)))
    return [
        *(Obligation(step, terms.not_(x)) for step, x in proved.items()),
        Obligation(f"referee: {name}", failure, proved),
    ]


def _rule_lemmas(game: VectorGame, rule: dict[str, Any]) -> list[Obligation]:
    size, each, t = len(rule["total"]), "for c in coordinates", rule["t"]
    z, nearest, away, paid = (vector(name, size) for name in ("z", "nearest", "away", "paid"))
    # Write the average payoff as nearest + away.
    normal = [terms.mul(t, v) for v in away]
    placed: dict[str, Any] = {"nearest": nearest, "away": away, "paid": paid, "normal": normal}
    placed["total"] = [terms.add(terms.mul(t, x), u) for x, u in zip(nearest, normal, strict=True)]
    placed["offset"] = terms.add(*map(terms.mul, normal, nearest))
    step = approach_scope(game, placed)
    scalars = {name: terms.var(name) for name in ("gap_squared", "before", "spread", "grown", "jump")}
    rate = approach_scope(game, scalars | {"t": terms.add(t, terms.ONE)}) | {"t": t}
    is_safe = f"sum(normal[c] * paid[c] {each}) <= offset + slack"
    found = [
        *_lemma(
            "the multipliers give the nearest point and its half-space",
            rule | {"z": z},
            ["is_projection", f"all(sum(normals[r][c] * z[c] {each}) <= t * bounds[r] for r in rows)"],
            f"gap_squared <= sum((total[c] - z[c])**2 {each})"
            f" and t * offset == sum(normal[c] * (total[c] - normal[c]) {each})",
            [f"all((total[c] - normal[c] - z[c])**2 >= 0 {each})"],
        ),
        *_lemma(
            "a safe action is safe against every mixed reply",
            approach_scope(game, handed_on(rule)),
            ["is_safe", "all(x >= 0 for x in q)", "sum(q) == 1"],
            is_safe,
        ),
    ]
    if not any(game.bounds):
        return [
            *found,
            *_lemma(
                "the step inequality, toward a cone",
                step | {"offset": terms.ZERO},
                [is_safe],
                f"sum((next_total[c] - t * nearest[c])**2 {each}) <= gap_squared + sum(x**2 for x in paid) + 2 * slack",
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
    jump = f"sum((paid[c] - nearest[c] - away[c])**2 {each})"
    return [
        *found,
        *_lemma(
            "the step inequality",
            step,
            ["t >= 1", is_safe],
            f"t * sum((next_total[c] - (t + 1) * nearest[c])**2 {each})"
            f" <= t * ((t**2 - 1) * sum(x**2 for x in away) + {jump}) + 2 * (t + 1) * slack",
        ),
        *_lemma(
            "the payoffs' spread about their mean grows by t/(t + 1) of the squared jump",
            step,
            [],
            f"(t + 1) * sum(x**2 for x in paid) - sum(x**2 for x in next_total)"
            f" + (t + 1) * t * sum((nearest[c] + away[c])**2 {each}) == t * {jump}",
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
