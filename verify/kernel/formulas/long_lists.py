"""What the formula language does with lists of any length."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from verify.kernel.errors import BadInput
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.sums import Nested, Vector
from verify.kernel.formulas.terms import MINUS_ONE, TRUE, ZERO, Term


class Run(NamedTuple):
    """The values of `item` at all choices of the indices where `kept` holds."""

    indices: tuple[Term, ...]
    kept: Term
    item: Term


@dataclass(frozen=True)
class Runs:
    """A comprehension of any length that has several loops, or an `if`. It can be aggregated, and nothing else."""

    runs: Sequence[Run]


def whole_range(bounds: Sequence[Term]) -> Vector | None:
    """`range` of these bounds, if one of them has a size in it."""
    if all(bound.is_scalar for bound in bounds):
        return None
    if bounds[-1].op != "size" or list(bounds[:-1]) not in ([], [ZERO]):
        raise BadInput("a loop of any length runs over range(N); to leave indices out, add a test such as 'if j < i'")
    position = sums.private_index(bounds[-1].value)
    return Vector(position, position)


def entry_of(vector: Vector, key: Term) -> Nested:
    if key is ZERO:
        return vector.at(sums.index(vector.size, sums.FIRST))
    if key in (MINUS_ONE, terms.add(sums.size(vector.size), MINUS_ONE)):
        return vector.at(sums.index(vector.size, sums.LAST))
    if key.op != "index" or key.value.size != vector.size:
        raise BadInput(f"a list of length {vector.size} is indexed by 0, -1 or the name of a loop over that length")
    return vector.at(key)


def aggregated(name: str, run: Run) -> Term:
    """`sum`, `min`, `max`, `all` or `any` of the run."""
    if name == "any":
        return terms.not_(aggregated("all", run._replace(item=terms.not_(run.item))))
    if name == "min":
        return terms.neg(aggregated("max", run._replace(item=terms.neg(run.item))))
    if name == "max" and run.kept is not TRUE:
        raise BadInput("min and max of any length cannot have an 'if', since nothing might be left")
    body = terms.or_(terms.not_(run.kept), run.item) if name == "all" else terms.ite(run.kept, run.item, ZERO)
    for position in reversed(run.indices):
        body = sums.bind(name, position, body)
    return body
