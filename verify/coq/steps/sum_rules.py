"""The rules for sums, maxima and `all` of any length. library/Sums.v proves what they rest on."""

from collections.abc import Sequence

from verify.coq.facts import contradiction, hypotheses, introduce
from verify.coq.folding import Folded, Folding, plain
from verify.coq.notation import name_of, natural, printed
from verify.coq.proof_file import ProofFile, Refuted
from verify.coq.substitution import at_index, in_range, substitute
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import ZERO, Term
from verify.kernel.proof.goals import Goal, fact_at
from verify.kernel.proof.sum_rules import Multiple, axiom_instance, stand_ins
from verify.kernel.proof.term_records import read_any_term
from verify.kernel.referee import Record

_COMPARISONS = {">=": "le", ">": "lt", "==": "eq"}  # of 0 with a term
_ADD_UP_LEMMAS = {">=": "add_up_nonnegative", ">": "add_up_positive", "==": "add_up_zero"}


def instance(proofs: ProofFile, goal: Goal, step: Record, children: Sequence[Refuted]) -> str:
    folding, known = Folding(proofs), hypotheses(goal)
    every, index = fact_at(goal, step["fact"]), read_any_term(step["index"])
    body = at_index(folding, every, index)
    added = {body.term: body.forward(f"({known[every]} {natural(index)} {in_range(index)})")}
    return f"{introduce(goal, [index])}exact {contradiction(folding, children[0], added | known)}."


def exception(proofs: ProofFile, goal: Goal, step: Record, children: Sequence[Refuted]) -> str:
    folding, known = Folding(proofs), hypotheses(goal)
    denial, index = fact_at(goal, step["fact"]), read_any_term(step["index"])
    failure = folding.not_(at_index(folding, denial.args[0], index))
    return (
        f"destruct (exception {known[denial]}) as ({natural(index)} & {in_range(index)} & fails).\n"
        f"exact {contradiction(folding, children[0], known | {failure.term: failure.forward('fails')})}."
    )


def add_up(proofs: ProofFile, goal: Goal, step: Record, children: Sequence[Refuted]) -> str:
    folding, known = Folding(proofs), hypotheses(goal)
    index, constant = read_any_term(step["index"]), read_any_term(step["constant"])
    multiples = [Multiple(*map(read_any_term, pair)) for pair in step["multiples"]]
    i, size = natural(index), sums.size(index.value.size)

    of_sum, of_term = [folding.mul(plain(constant), plain(size))], [plain(constant)]
    linearity = f"(sum_constant {natural(size)} {printed(constant)})"
    for factor, summand in multiples:
        of_sum.append(folding.mul(plain(factor), folding.bind("sum", index, plain(summand))))
        of_term.append(folding.mul(plain(factor), plain(summand)))
        linearity = f"(sum_add_multiple {printed(factor)} (fun {i} => {printed(summand)}) {linearity})"
    comparison = _COMPARISONS[step["relation"]]
    total = folding.apply(comparison, plain(ZERO), folding.add(*of_sum))
    failure = folding.not_(folding.apply(comparison, plain(ZERO), folding.add(*of_term)))

    mentioned = [size, constant, *(part for multiple in multiples for part in multiple)]
    return (
        f"{introduce(goal, mentioned, apart_from=[i])}"
        f"refine ({_ADD_UP_LEMMAS[step['relation']]} {in_range(size)} {linearity} _ _).\n"
        f"- intro total. exact {contradiction(folding, children[0], known | {total.term: total.forward('total')})}.\n"
        f"- intros {i} {in_range(index)} fails.\n"
        f"  exact {contradiction(folding, children[1], known | {failure.term: failure.forward('fails')})}."
    )


def sum_axiom(proofs: ProofFile, goal: Goal, step: Record, children: Sequence[Refuted]) -> str:
    folding, arguments = Folding(proofs), list(map(read_any_term, step["arguments"]))
    added = {axiom_instance(step["name"], arguments): _axiom_proof(folding, step["name"], arguments)}
    return f"{introduce(goal, arguments)}exact {contradiction(folding, children[0], added | hypotheses(goal))}."


def _axiom_proof(folding: Folding, name: str, arguments: Sequence[Term]) -> str:
    subject = arguments[0]
    if name in ("size", "index"):
        return f"({name}_axiom {in_range(subject)})"
    if name == "whole_size":
        return f"(whole_size_axiom {natural(subject)})"
    index, body = subject.value.index, subject.value.body
    size = sums.size(index.value.size)
    if name == "swap":
        sizes = f"{natural(size)} {natural(sums.size(body.value.index.value.size))}"
        return f"(swap_axiom {sizes} (fun {natural(index)} {natural(body.value.index)} => {printed(body.value.body)}))"
    function = f"(fun {natural(index)} => {printed(body)})"
    if name == "maximum":
        return f"(maximum_axiom {function} {in_range(size)})"
    return _single_term(folding, *arguments).forward(f"(single_term_axiom {function} {in_range(arguments[1])})")


def _single_term(folding: Folding, total: Term, position: Term) -> Folded:
    i = sums.unused_index(position.value.size, sums.free_indices(total, position))
    only_there = folding.ite(plain(terms.eq(i, position)), at_index(folding, total, i), plain(ZERO))
    return folding.apply("eq", folding.bind("sum", i, only_there), at_index(folding, total, position))


def abstract(proofs: ProofFile, goal: Goal, step: Record, children: Sequence[Refuted]) -> str:
    folding, known = Folding(proofs), hypotheses(goal)
    kept = [fact_at(goal, position) for position in step["facts"]]
    replacements, values = dict[Term, Folded](), dict[str, str]()
    for old, new in stand_ins(kept).items():
        if old.is_condition:
            replacements[old] = Folded(printed(old), new, f"(as_sign {printed(old)})")
            values[name_of(new.args[1])] = f"(ite {printed(old)} 1 0)"
        else:
            replacements[old], values[name_of(new)] = plain(new), printed(old)
    scalar = zip(kept, substitute(folding, kept, replacements), strict=True)
    proof = contradiction(folding, children[0], {new.term: new.forward(known[old]) for old, new in scalar})
    return f"exact ({''.join(f'let {name} := {value} in ' for name, value in values.items())}{proof})."
