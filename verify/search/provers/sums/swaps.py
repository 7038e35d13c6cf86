"""Takes a double sum in the other order."""

from collections.abc import Iterator
from functools import partial

from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import MINUS_ONE, ONE, ZERO, Term
from verify.kernel.proof.sum_rules import Multiple
from verify.search.provers.effort import Effort
from verify.search.provers.sums import inferences
from verify.search.provers.sums.candidates import Candidate, Summands
from verify.search.provers.sums.expansions import expanded, product_term
from verify.search.provers.sums.inferences import Addition


def swaps(at: Summands) -> Iterator[Candidate]:
    """Σ_i a(i)·Σ_j b(i, j) is Σ_j Σ_i a(i)·b(i, j)."""
    for summand in at.products:
        [whole] = expanded(summand, at.position).coefficients
        for inner_sum, power in sorted(whole, key=lambda pair: len(sums.walk_inside(pair[:1]))):
            if inner_sum.op == "sum" and power > 0:
                j = sums.private_index(inner_sum.value.index.value.size)
                rest = product_term([*(whole - {(inner_sum, power)}), (inner_sum, power - 1)])
                body = terms.mul(rest, sums.body_at(inner_sum, j))
                swapped = at.context.normal(sums.bind("sum", j, sums.bind("sum", at.position, body)), at.effort)
                fact = terms.eq(ZERO, terms.sub(sums.bind("sum", at.position, summand), swapped))
                yield Candidate(fact, partial(_by_swapping, at, summand, sums.bind("sum", j, body), fact), 0.3)


def _by_swapping(at: Summands, summand: Term, pulled_in: Term, fact: Term, effort: Effort) -> None:
    same = Addition(at.position, ZERO, (Multiple(ONE, summand), Multiple(MINUS_ONE, pulled_in)), "==")
    swap = inferences.axiom("swap", sums.bind("sum", at.position, pulled_in))
    at.context.learn(swap)
    at.context.deduce(fact, [at.context.add_up(same, effort), *swap.gives], effort)
