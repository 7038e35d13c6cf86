"""The rule `intervals`: the certificate's own subdivision, for the checker in Enclosures.v."""

from collections.abc import Sequence

from verify.coq.errors import Unsupported
from verify.coq.notation import name_of, whole
from verify.coq.proof_file import ProofFile, Refuted, hypothesis
from verify.coq.steps.evidence import listed
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import Goal, sides
from verify.kernel.proof.intervals import Box, Interval, box_of, excluder
from verify.kernel.referee import Record

MAX_EXPONENT = 10**6  # to add two numbers, Coq Interval writes out every bit between them


def script(proofs: ProofFile, goal: Goal, step: Record, children: Sequence[Refuted]) -> str:
    excluded = sorted({position for position in step["subdivision"] if isinstance(position, int)})
    proofs.require("Enclosures")
    box, stating = box_of(goal), {sides(fact): hypothesis(position) for position, fact in enumerate(goal)}
    _refuse_huge_exponentials([goal[position] for position in excluded], box)
    ranges, bounds = [], []
    for x, (low, high) in box.items():
        ends = (whole(int(n)) for end in (low, high) for n in (end.numerator, end.denominator))
        ranges.append(f"Enclosed.Range {' '.join(ends)}")
        bounds += [f"bound_from {stating[pair]}." for pair in ((terms.const(low), x), (x, terms.const(high)))]
    trees, unknowns = list[str](), [x.value for x in box]
    for cell in reversed(step["subdivision"]):  # they are listed depth first
        if isinstance(cell, str):
            trees.append(f"(Enclosed.Bisect {unknowns.index(cell)} {trees.pop()} {trees.pop()})")
        else:
            trees.append(f"(Enclosed.FalseFact {excluded.index(cell)})")
    check = f"check_intervals ({listed(map(name_of, box))} : list R) ({listed(ranges)} : list Enclosed.range)"
    return "\n".join([f"generalize {', '.join(map(hypothesis, excluded))}.", f"{check}\n  {trees.pop()}.", *bounds])


def _refuse_huge_exponentials(facts: Sequence[Term], box: Box) -> None:
    """Arguments are tested at the box's lowest and highest corner, since their enclosures on it can be far too wide."""
    corners = [{x: Interval(ends[side], ends[side]) for x, ends in box.items()} for side in (0, 1)]
    for exponent in (term.args[0] for term in terms.walk(facts) if term.op == "exp"):
        is_moderate = terms.le(terms.mul(exponent, exponent), terms.const(MAX_EXPONENT**2))
        if any(map(excluder(is_moderate), corners)):
            raise Unsupported(f"it encloses exp of a number whose size is past the limit of {MAX_EXPONENT:,}")
