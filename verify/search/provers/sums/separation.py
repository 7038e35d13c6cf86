"""Weighs the facts that are linear in the sums so that they contradict one another term by term."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import ZERO, Term
from verify.kernel.proof.goals import comparison
from verify.search.counterexamples.witnesses import nearest_fraction
from verify.search.provers.sums.candidates import Candidate, Summands
from verify.search.provers.sums.expansions import Expansion, expanded
from verify.search.provers.sums.samples import unknowns

_DENOMINATORS = (1, 2, 4, 12, 60)
_TOLERANCE = 1e-6
_PRICE_OF_WEIGHT, _MOST_EXCESS = 1e-4, 1e-2
_MAX_ROWS = 1_200


class _Share(NamedTuple):
    """One term's share of a fact."""

    local: Term
    rest: Term  # of the whole fact
    is_equality: bool


def _share(at: Summands, fact: Term) -> _Share | None:
    found = comparison(fact)
    if not found or found.relation == "!=":
        return None
    bodies = {sums.bind("sum", at.position, summand): summand for summand in at.products} | {at.count: terms.ONE}
    local: list[Term] = []
    rest: list[Term] = []
    for product, coefficient in expanded(found.difference, at.position).coefficients.items():
        if total := next((x for x in bodies if (x, 1) in product), None):
            local.append(terms.mul(Expansion({product - {(total, 1)}: coefficient}).term(), bodies[total]))
        else:
            rest.append(Expansion({product: coefficient}).term())
    return _Share(terms.add(*local), terms.add(*rest), found.relation == "==") if local or rest else None


def separating(at: Summands, facts: Sequence[Term], claim: Term) -> Iterator[Candidate]:
    """A combination with constant weights, in which the claim's failure has weight 1."""
    first, others = (
        _share(at, claim),
        [share for fact in facts if (share := _share(at, fact)) and share.local is not ZERO],
    )
    if first is None or first.local is ZERO:
        return
    shares = [first, *others, *_scaled_shares(at, first, others)]
    columns = [terms.add(share.local, terms.div(share.rest, at.count)) for share in shares]
    weights = _weights(at, columns, [share.is_equality for share in shares])
    if weights is None:
        return
    for denominator in _DENOMINATORS:
        rounded = [terms.const(-nearest_fraction(weight, denominator)) for weight in weights]
        if at.samples.is_nonnegative(gap := terms.add(*map(terms.mul, rounded, columns))):
            rest = terms.add(*(terms.mul(weight, share.rest) for weight, share in zip(rounded, shares, strict=True)))
            if not expanded(rest, at.position).coefficients:  # the proof of one term then has no size in it
                gap = terms.add(*(terms.mul(weight, x.local) for weight, x in zip(rounded, shares, strict=True)))
            if unknowns([gap]):
                yield at.added_up(gap, ">" if at.samples.is_positive(gap) and claim.op == "le" else ">=", 1.1)
            return


def _scaled_shares(at: Summands, claim: _Share, others: Sequence[_Share]) -> Iterator[_Share]:
    """The claim's rest may be shared out by weights that sum to 1; and a sum under a log may be divided by itself."""
    for share in others if unknowns([claim.rest]) else ():
        if share.is_equality and share.rest.op == "const":
            yield _Share(terms.mul(claim.rest, share.local), terms.mul(claim.rest, share.rest), True)
    for summand in at.products:
        if terms.log(total := sums.bind("sum", at.position, summand)) in terms.walk([claim.rest]):
            yield _Share(terms.div(summand, total), terms.MINUS_ONE, True)


def _weights(at: Summands, columns: Sequence[Term], are_equalities: Sequence[bool]) -> list[float] | None:
    """The least weights under which the columns add up to at most 0 at every sample."""
    if len(columns) == 1:
        return [1.0]
    from scipy.optimize import linprog  # it is slow to import

    estimates = [at.samples[column] for column in columns]
    rows, errors = np.array([x.value for x in estimates]).T, np.array([x.error for x in estimates]).T
    sizes = abs(rows).max(axis=1)
    is_sure = np.isfinite(sizes) & (errors.max(axis=1) < _TOLERANCE * sizes / 10)
    rows = (rows[is_sure] / sizes[is_sure, None])[:_MAX_ROWS]
    if not len(rows):
        return None
    free = [j for j, is_equality in enumerate(are_equalities) if is_equality and j]
    matrix = np.hstack([rows[:, 1:], -rows[:, free], -np.ones((len(rows), 1))])  # the last weight is the worst excess
    costs = np.append(np.full(matrix.shape[1] - 1, _PRICE_OF_WEIGHT), 1)
    solution = linprog(costs, np.where(abs(matrix) < 1e-8, 0, matrix), -rows[:, 0], method="highs")
    if solution.status or solution.x[-1] > _MOST_EXCESS:
        return None
    weights = [1.0, *solution.x[: len(columns) - 1]]
    for j, negative_part in zip(free, solution.x[len(columns) - 1 : -1], strict=True):
        weights[j] -= negative_part
    return list(map(float, weights))
