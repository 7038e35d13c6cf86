"""The rules that split a goal, or put one term in place of another."""

from collections.abc import Mapping, Sequence

from verify.coq.facts import contradiction, hypotheses, introduce
from verify.coq.folding import Folded, Folding, plain
from verify.coq.notation import name_of, printed
from verify.coq.proof_file import ProofFile, Refuted, hypothesis
from verify.coq.substitution import substitute
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import FALSE, TRUE, Term
from verify.kernel.proof.goals import Goal, fact_at
from verify.kernel.proof.term_records import read_any_term
from verify.kernel.referee import Record


def closed(proofs: ProofFile, goal: Goal) -> Refuted:
    """The lemma for a goal that has `false`, or a fact and its negation. It takes only those."""
    if FALSE in goal:
        return proofs.refuted([FALSE], f"exact {hypothesis(0)}.")
    facts = set(goal)
    denial = next(fact for fact in goal if fact.op == "not" and fact.args[0] in facts)
    return proofs.refuted([denial, denial.args[0]], f"exact ({hypothesis(0)} {hypothesis(1)}).")


def cases(proofs: ProofFile, goal: Goal, step: Record, children: Sequence[Refuted]) -> str:
    folding, condition = Folding(proofs), read_any_term(step["condition"])
    text, denial = printed(condition), folding.not_(plain(condition))
    where_true = substituted(folding, goal, {condition: Folded(text, TRUE, "(known_true holds)")})
    where_false = substituted(folding, goal, {condition: Folded(text, FALSE, "(known_false fails)")})
    return (
        f"{introduce(goal, [condition])}destruct (classic {text}) as [holds | fails].\n"
        f"- exact {contradiction(folding, children[0], where_true | {condition: 'holds'})}.\n"
        f"- exact {contradiction(folding, children[1], where_false | {denial.term: denial.forward('fails')})}."
    )


def disjuncts(proofs: ProofFile, goal: Goal, step: Record, children: Sequence[Refuted]) -> str:
    folding, others, disjunction = Folding(proofs), hypotheses(goal), fact_at(goal, step["fact"])
    splits = len(disjunction.args) - 1
    lines = [f"destruct {others.pop(disjunction)} as {'[side | ' * splits}side{']' * splits}."]
    for side, child in zip(disjunction.args, children, strict=True):
        lines.append(f"- exact {contradiction(folding, child, others | {side: 'side'})}.")
    return "\n".join(lines)


def replace(proofs: ProofFile, goal: Goal, step: Record, children: Sequence[Refuted]) -> str:
    folding, old, new = Folding(proofs), read_any_term(step["term"]), read_any_term(step["by"])
    where_same = substituted(folding, goal, {old: Folded(printed(old), new, "same")})
    unequal = folding.compare("<>", plain(old), plain(new))
    where_not = hypotheses(goal) | {unequal.term: unequal.forward("differs")}
    return (
        f"{introduce(goal, [old, new])}destruct (Req_dec {printed(old)} {printed(new)}) as [same | differs].\n"
        f"- exact {contradiction(folding, children[0], where_same)}.\n"
        f"- exact {contradiction(folding, children[1], where_not)}."
    )


def generalize(proofs: ProofFile, goal: Goal, step: Record, children: Sequence[Refuted]) -> str:
    folding, old, fresh = Folding(proofs), read_any_term(step["term"]), terms.var(step["variable"])
    proof = contradiction(folding, children[0], substituted(folding, goal, {old: plain(fresh)}))
    return f"{introduce(goal, [old])}exact (let {name_of(fresh)} := {printed(old)} in {proof})."


def substituted(folding: Folding, goal: Goal, replacements: Mapping[Term, Folded]) -> dict[Term, str]:
    """What each fact becomes, and its proof."""
    new = substitute(folding, goal, replacements)
    return {fact.term: fact.forward(hypothesis(position)) for position, fact in enumerate(new)}
