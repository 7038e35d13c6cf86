"""What each referee guarantees per round, as lemmas about the very rules that it compiles."""

from collections.abc import Mapping, Sequence
from typing import Any

from verify.kernel.betting.game import Game
from verify.kernel.forecasting import rules
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.parser import Scope, Value, as_condition, parse
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.obligations import Obligation, RuleFormulas


def rule_lemma(
    name: str, table: Mapping[str, str], size: int | Term, scope: Scope, assume: Sequence[str], claim: str
) -> Obligation:
    known: dict[str, Value] = {"p": rules.variables("p", size), "gain": rules.variables("gain", size), **scope}
    known["outcomes"] = rules.positions(size)
    known |= rules.read_rules(table, size, scope)
    *hypotheses, conclusion = (as_condition(parse(text, known)) for text in [*assume, claim])
    failure = terms.and_(*hypotheses, terms.not_(conclusion))
    return Obligation(name, failure, formulas=RuleFormulas(known, assume, claim))


def referee_obligations(game: Game, size: int | Term) -> list[Obligation]:
    """For that many outcomes."""
    return _randomized(game, size) if game.kind == "randomized" else _continuous(game, size)


def _randomized(game: Game, size: int | Term) -> list[Obligation]:
    """Rounded gains and the charge are free variables wherever that only makes the claim stronger."""
    points = size if isinstance(size, int) else sums.size("support")
    scope = rules.mixture_scope(size, points) | {
        "epsilon": terms.const(game.epsilon),
        "K": terms.var("K"),
        "F": terms.var("F"),
    }
    scope["unit"] = terms.const(rules.tally_unit(game.epsilon)) if game.schedule == "harmonic" else scope["unit"]
    free = {"rounded": rules.variables("rounded", points, size), "charge": terms.var("charge")}
    free_means = {"mean_gain": rules.variables("mean_gain", size)}
    each = "for s in support for w in outcomes"
    lemmas: dict[str, tuple[dict[str, Any], list[str], str]] = {
        "no gain is rounded down": ({}, ["unit > 0"], f"all(rounded[s][w] >= weight * gain[s][w] {each})"),
        "the charge covers every mean gain and stays within the slack": (
            free_means,
            ["unit > 0", "spent <= epsilon", "allowance <= epsilon", "is_defensive"],
            "all(mean <= charge for mean in mean_gain) and 0 <= charge <= epsilon - spent",
        ),
        "the side bet is fair": (
            free,
            ["is_mixture", "all(mean <= charge for mean in mean_gain)"],
            "all(sum(chance[s] * side_bet[s][w] for s in support) <= 0 for w in outcomes)",
        ),
        "K <= (1 + epsilon) F after any outcome and draw": (
            free,
            ["(1 + epsilon) * F >= K + epsilon - spent", "charge <= epsilon - spent"],
            "all((1 + epsilon) * (F + side_bet[s][w]) >= K + rounded[s][w] + epsilon - spent - charge"
            f" >= K + rounded[s][w] {each})",
        ),
    }
    return [
        rule_lemma(f"referee: {name}", rules.RANDOMIZED, size, scope | more, assume, claim)
        for name, (more, assume, claim) in lemmas.items()
    ]


def _continuous(game: Game, size: int | Term) -> list[Obligation]:
    scope = {name: terms.var(name) for name in ("spent", "won", "n", "capital")}
    constants = {"epsilon": game.epsilon, "weight": 1, "unit": rules.tally_unit(game.epsilon)}
    scope |= {name: terms.const(value) for name, value in constants.items()}
    return [
        rule_lemma(
            "referee: an accepted forecast never raises the capital beyond the slack",
            rules.CONTINUOUS,
            size,
            scope,
            ["n >= 1", "0 <= spent <= epsilon", "capital <= 1 + spent", "won <= max(gain)", "is_defensive"],
            "capital + won <= next_capital <= 1 + spent + charge and 0 <= charge <= epsilon - spent",
        )
    ]
