"""What each obligation of a Sceptic or an algorithm says, in the file of statements."""

from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial, reduce
from typing import NamedTuple

from verify.coq.folding import Folded, plain
from verify.coq.formulas.tree import TRUE, Written
from verify.coq.rounds.definitions import OF_ROUND, OF_STATE, Call
from verify.coq.rounds.ties import Change, ScepticTies, Ties
from verify.coq.rounds.written import all_defined, every, guarded, holding
from verify.kernel.forecasting.outcomes import P
from verify.kernel.forecasting.plays import LOWER, UPPER
from verify.kernel.formulas.terms import ZERO


class About(Enum):
    """What a claim holds for."""

    SIZES = "all parameters"
    PARAMETERS = "admissible parameters"
    STATE = "every state that a play reaches"
    DEFENDED_STATE = "every state that a defended play reaches"
    ROUND = "every round that is allowed after a play"


class Claim(NamedTuple):
    """One condition, and the obligation that proves or refutes it."""

    obligation: str
    name: str
    words: str
    about: About
    call: Call
    tied: Callable[..., Folded]  # takes each `Change` of the state or the outcome
    quantified: Sequence[str] = ()  # the kernel's names for variables that its definition is for all values of


def _of_formula(ties: Ties, obligation: str, name: str, words: str, about: About, written: Written) -> Claim:
    arguments = {About.SIZES: ["given"], About.PARAMETERS: ["given"], About.ROUND: OF_ROUND}.get(about, OF_STATE)
    formula = ties.defined.formula(name, written, arguments)
    return Claim(obligation, name, words, about, formula.call, partial(ties.of, formula))


def promises(ties: Ties) -> list[Claim]:
    """The invariants and the guarantees."""
    kernel, found = ties.defined.kernel, []
    of_guarantees = About.DEFENDED_STATE if isinstance(ties, ScepticTies) else About.STATE
    kinds = [("invariant", kernel.invariants, About.STATE), ("guarantee", kernel.guarantees, of_guarantees)]
    for kind, names, about in kinds:
        for position, name in enumerate(names, 1):
            words = name.removeprefix(kernel.prefix)
            short = words if words == "nonnegative" else f"{kind}_{position}"
            found.append(_of_formula(ties, name, short, words, about, ties.defined.written.promise(name)))
    return found


def definedness(ties: Ties) -> list[Claim]:
    """Only of formulas that can fail to be defined."""
    defined, written, prefix, found = ties.defined, ties.defined.written, ties.defined.kernel.prefix, []
    if (where := every(map(all_defined, written.opening.values()))) is not TRUE:
        words = "the opening values are defined"
        found.append(_of_formula(ties, prefix + "defined", "opening_is_defined", words, About.PARAMETERS, where))
    if defined.where_defined is not TRUE:
        call, tied = defined.is_defined.call, partial(ties.of, defined.is_defined)
        if isinstance(ties, ScepticTies) and not ties.defined.range:
            body = ties.defined.at_each_outcome(call.stated(outcome="w'"))
            call, tied = defined.define("all_is_defined", OF_ROUND, "Prop", body), partial(_at_each, ties, tied)
        found.append(Claim(prefix + "defined", "defined", "the round's formulas are defined", About.ROUND, call, tied))
    for key, hypotheses, about in [("assume", written.assumed, About.SIZES), ("require", written.required, None)]:
        if (name := f"{prefix}{key}: defined") in defined.export.spec.obligations:
            words = f"where no condition under `{key}` is false, all are defined"
            formula = defined.formula(f"{key}_is_defined", guarded(hypotheses), ["given"] if about else OF_ROUND)
            tied = partial(ties.of, formula)
            found.append(Claim(name, f"{key}_is_defined", words, about or About.STATE, formula.call, tied))
    return found


def _at_each(ties: ScepticTies, tied: Callable[..., Folded], _: Change) -> Folded:
    return ties.over_outcomes("all", lambda way, _: tied(way))


def step(ties: Ties, position: int) -> Claim:
    name, written = f"{ties.defined.kernel.prefix}step {position}", ties.defined.written.conditions("steps")
    formula = ties.defined.formula(f"step_{position}", holding(written[position - 1]), OF_ROUND)
    about = About.STATE if name in ties.defined.kernel.of_state else About.ROUND
    return Claim(name, f"step_{position}", f"step {position}", about, formula.call, partial(ties.of, formula))


def legality(ties: ScepticTies) -> Claim:
    name = ties.defined.kernel.prefix + "legal"
    call, tied = _legal_on_a_range(ties) if ties.defined.range else _legal(ties)
    law = "any law on two values whose mean is p" if ties.defined.range else "the forecast"
    return Claim(name, "legal", f"the move's mean gain under {law} is at most 0", About.ROUND, call, tied)


def _legal(ties: ScepticTies) -> tuple[Call, Callable[..., Folded]]:
    defined, folding = ties.defined, ties.folding
    chance, gain = defined.fields[defined.written.p].stated(), defined.gain.call.stated(outcome="w'")
    body = f"sum {defined.count} (fun w' => {chance} w' * {gain}) <= 0"
    if where := (not defined.is_always_defined and defined.move_is_defined):
        body = defined.at_each_outcome(where.call.stated(outcome="w'")) + f" ->\n  {body}"

    def tied(_: Change) -> Folded:
        mean = ties.over_outcomes("sum", lambda way, p: folding.mul(p, ties.of(defined.gain, way)))
        is_legal = folding.apply("le", mean, plain(ZERO))
        return folding.implies(ties.move_is_defined()[0], is_legal) if where else is_legal

    return defined.define("is_legal", OF_ROUND, "Prop", body), tied


def _legal_on_a_range(ties: ScepticTies) -> tuple[Call, Callable[..., Folded]]:
    """The mean gain is multiplied by the distance between the two values."""
    defined, folding, ends = ties.defined, ties.folding, ("lower", "upper")
    p, asked = (
        defined.fields[defined.written.p].stated(),
        list(filter(None, [defined.in_range, defined.move_is_defined])),
    )
    at_lower, at_upper = (defined.gain.call.stated(outcome=end) for end in ends)
    premises = [*(x.call.stated(outcome=end) for x in asked for end in ends), f"lower <= {p} <= upper"]
    body = " -> ".join(premises) + f" ->\n  (upper - {p}) * {at_lower} + ({p} - lower) * {at_upper} <= 0"
    defined.types |= dict.fromkeys(ends, "R")

    def tied(_: Change) -> Folded:
        ways, (lower, mean, upper) = [ties.way_at(LOWER), ties.way_at(UPPER)], map(plain, (LOWER, P, UPPER))
        gains, weights = (
            (ties.of(defined.gain, way) for way in ways),
            (folding.sub(upper, mean), folding.sub(mean, lower)),
        )
        is_legal = folding.apply("le", folding.add(*map(folding.mul, weights, gains)), plain(ZERO))
        between = folding.and_(folding.apply("le", lower, mean), folding.apply("le", mean, upper))
        given = [*(ties.of(x, way) for x in asked for way in ways), between]
        return reduce(lambda rest, premise: folding.implies(premise, rest), reversed(given), is_legal)

    return defined.define("is_legal", [*OF_ROUND, *ends], "Prop", body), tied


# The arguments of a claim that stand for a variable of the kernel's.
TWO_VALUES = {"lower": LOWER, "upper": UPPER}
