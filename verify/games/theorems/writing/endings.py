"""The sentence for a step that closes its goal."""

from collections.abc import Sequence

from verify.games.theorems.writing.identities import identity_of
from verify.games.theorems.writing.notation import Notation
from verify.games.theorems.writing.phrases import MOST_LISTED, joined, listed
from verify.games.theorems.writing.tree import Node
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.intervals import box_of
from verify.kernel.referee import Record
from verify.results.prose import Line, Math
from verify.results.wording import plural


def ending(node: Node, denial: Term, known: Sequence[Term], notation: Notation) -> Line:
    """`known` are the facts that the step rests on, and that are worth naming."""
    if node.rule == "intervals":
        return _by_intervals(node, notation)
    if node.rule == "smt":
        return ["The solver z3 says so. This step is taken on its word (grade smt)."]
    given: Line = [", given ", *listed(notation, known)] if known else []
    if node.rule == "roots":
        how = "Their exact signs, at each real root and in between, settle it."
        return ["This is a question of polynomials in one unknown", *given, f". {how}"]
    if all(map(_is_linear, node.step["parts"])):
        return ["This follows from ", *listed(notation, known), "."] if known else ["This follows by algebra."]
    return [*_by_identity(node, denial, notation), *given, "."]


def _is_linear(part: Record) -> bool:
    return "equality" in part or (part.keys() == {"weight", "factors"} and len(part["factors"]) < 2)


def _by_intervals(node: Node, notation: Notation) -> Line:
    cells = plural(sum(not isinstance(x, str) for x in node.step["subdivision"]), "cell")
    ranges = [[Math(f"{low} <= {notation.formula(x)} <= {high}")] for x, (low, high) in box_of(node.goal).items()]
    where = [" on ", *joined(ranges), f", in {cells}"] if 0 < len(ranges) <= MOST_LISTED else []
    return ["Interval arithmetic shows this", *where, "."]


def _by_identity(node: Node, denial: Term, notation: Notation) -> Line:
    parts, is_cleared = node.step["parts"], bool(node.step["eliminate"])
    cells = sum(x is None for part in parts for x in part.get("bernstein", {}).get("subdivision", []))
    bernstein = f" (by its Bernstein coefficients on {cells:,} cells)" if cells > 1 else ""
    identity = identity_of(node, denial)
    left, right = map(notation.formula, identity) if identity else (None, None)
    if not (identity and left and right):
        kind = "squares" if any("gram" in part or "square" in part for part in parts) else "products"
        return [f"This follows from an identity that is too long to show: a sum of {kind} is not negative{bernstein}"]
    cleared = ", after substituting and clearing denominators," * is_cleared
    equation = Math(f"{left} == {right}", is_displayed=True)
    if identity.left is terms.ZERO:
        return [f"If not, then{cleared} ", equation, f", yet the right side would be positive{bernstein}"]
    if left != right:
        return [f"This follows{cleared} from the identity ", equation, f", whose right side is not negative{bernstein}"]
    if is_cleared:
        return [f"This follows{cleared} from ", Math(f"{right} >= 0", is_displayed=True), bernstein]
    return [f"This holds{bernstein}" if bernstein else "This holds, since no term of it is negative"]
