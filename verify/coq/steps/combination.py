"""The rule `combination`: the certificate's own multipliers, for the checker in Combination.v."""

from collections.abc import Sequence

from flint import fmpq

from verify.coq.proof_file import ProofFile, Refuted
from verify.coq.steps import evidence
from verify.coq.steps.evidence import listed, rational, weighted
from verify.coq.steps.gram import squares
from verify.coq.steps.literals import Literals
from verify.kernel import fields
from verify.kernel.algebraic.numbers import read_rational
from verify.kernel.proof.goals import Goal
from verify.kernel.proof.polynomials import read_polynomial, ring_of
from verify.kernel.referee import Record


def script(proofs: ProofFile, goal: Goal, step: Record, children: Sequence[Refuted]) -> str:
    proofs.require("Combination")
    literals = Literals(goal, step, (position for part in step["parts"] for position in _positions(part)))
    return literals.script(evidence.sums_to_zero(_part(literals, part) for part in step["parts"]))


def _positions(part: Record) -> list[int]:
    """Of the literals that the part uses."""
    if "equality" in part:
        return [part["equality"]]
    places = part["bernstein"]["at"] if "bernstein" in part else []
    return [*part["factors"], *(position for _, position in places if position is not None)]


def _part(literals: Literals, part: Record) -> str:
    ring, others = literals.system.ring, []
    if "equality" in part:
        multiplier = literals.written(read_polynomial(part["multiplier"], ring))
        return f"ByEquality {literals.places[part['equality']]} {multiplier}"
    if "square" in part:
        others.append(f"BySquare {literals.written(read_polynomial(part['square'], ring))}")
    if "gram" in part:
        others.append(_sum_of_squares(literals, part["gram"]))
    if "bernstein" in part:
        others.append(_bernstein(literals, part["bernstein"]))
    return weighted(read_rational(part["weight"]), (literals.places[n] for n in part["factors"]), *others)


def _sum_of_squares(literals: Literals, record: Record) -> str:
    ring, parts = literals.system.ring, []
    basis = [read_polynomial(z, ring) for z in record["basis"]]
    for weight, coefficients in squares([list(map(read_rational, row)) for row in record["matrix"]]):
        root = sum((c * z for c, z in zip(coefficients, basis, strict=False)), ring.constant(0))
        parts.append(weighted(weight, [], f"BySquare {literals.written(root)}"))
    return f"SumOf {listed(parts)}"


def _bernstein(literals: Literals, record: Record) -> str:
    places = [weighted(read_rational(w), [] if n is None else [literals.places[n]]) for w, n in record["at"]]
    form = read_polynomial(record["form"], ring_of(len(places)))
    return evidence.bernstein(places, form, _cells(record["subdivision"]))


def _cells(subdivision: object) -> str:
    """The tree whose nodes are listed depth first. Coq numbers the unknowns from 1."""
    trees: list[str] = []
    for step in reversed(fields.sequence(subdivision)):
        if step is None:
            trees.append("SettledCell")
        elif isinstance(step, dict):  # sorted by taking out the least unknown, repeatedly
            unknowns = [str(unknown + 1) for unknown in step["symmetric"]]
            for rank, least in enumerate(unknowns[1:], 2):
                others, scale = listed(f"{i}%positive" for i in unknowns[: rank - 1]), rational(fmpq(1, rank))
                trees.append(f"(LeastBySymmetry {least} {others} {scale} {trees.pop()})")
        else:
            i, j, share = step
            trees.append(f"(SplitEdge {i + 1} {j + 1} {rational(read_rational(share))} {trees.pop()} {trees.pop()})")
    return trees.pop()
