"""The rule `intervals`: the certificate's own subdivision, for the checker in Enclosures.v."""

from collections.abc import Sequence

from verify.coq.errors import Unsupported
from verify.coq.notation import name_of, whole
from verify.coq.proof_file import ProofFile, Refuted, hypothesis
from verify.coq.steps.evidence import listed
from verify.kernel.formulas import terms
from verify.kernel.proof.goals import Goal, sides
from verify.kernel.proof.intervals import box_of
from verify.kernel.referee import Record


def script(proofs: ProofFile, goal: Goal, step: Record, children: Sequence[Refuted]) -> str:
    excluded = sorted({position for position in step["subdivision"] if isinstance(position, int)})
    if any(term.op == "cut" for term in terms.walk(goal[position] for position in excluded)):
        raise Unsupported("it encloses a number that is rounded to 128 bits")
    proofs.require("Enclosures")
    box, stating = box_of(goal), {sides(fact): hypothesis(position) for position, fact in enumerate(goal)}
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
