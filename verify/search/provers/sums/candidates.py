"""Facts about sums that may help: each holds of every term, as far as samples can tell, and is proved if chosen."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations, combinations_with_replacement

import numpy as np

from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import ONE, ZERO, Term
from verify.kernel.proof.axioms import selection
from verify.kernel.proof.goals import comparison
from verify.kernel.proof.sum_rules import axiom_instance, summed
from verify.search.provers.effort import Effort
from verify.search.provers.sums.context import Context, is_quantified
from verify.search.provers.sums.expansions import addition, reads, summands
from verify.search.provers.sums.inferences import Addition
from verify.search.provers.sums.samples import Samples, meeting, unknowns

_MAX_FORMS = 20


@dataclass(frozen=True)
class Candidate:
    fact: Term
    prove: Callable[[Effort], object]  # has the context learn the fact, or raises Undecided
    cost: float = 1  # how much it burdens the provers for numbers


class Summands:
    """The terms of the sums of one size, at a new index, and what is known of them there."""

    def __init__(self, context: Context, size: str, totals: Sequence[Term], effort: Effort) -> None:
        self.context, self.inner, self.effort = context, context.inner(size), effort
        self.position, self.count = self.inner.position, sums.size(size)
        written = [self.inner.normal(sums.body_at(total, self.position), effort) for total in totals]
        self.products = list(dict.fromkeys(x for body in written for x in summands(body, self.position)))
        compound = [body for body in written if len(addition(body, self.position).multiples) > 1]
        self.forms = [*self.products, *dict.fromkeys(compound)][:_MAX_FORMS]  # and each summand as it was written

    @cached_property
    def facts(self) -> list[Term]:
        """Those about the one term."""
        local = [fact for fact in self.inner.facts() if reads(fact, self.position) and not is_quantified(fact)]
        return [self.inner.normal(fact, self.effort) for fact in local]

    @cached_property
    def samples(self) -> Samples:
        around = [fact for fact in self.context.facts() if not is_quantified(fact)]
        read = {x for x in unknowns([*self.facts, *self.forms, self.count]) if x.op in ("var", "size")}
        simple = [fact for fact in around if len(unknowns([fact])) == 1 or read.issuperset(unknowns([fact]))]
        return meeting([*simple, *self.facts, *self._signs_of_inner_sums()], [*self.forms, self.count])

    def _signs_of_inner_sums(self) -> Iterator[Term]:
        for total in unknowns(self.products):
            if total.op == "sum" and reads(total, self.position):
                yield from (
                    x.fact for x in Summands(self.inner, total.value.index.value.size, [total], self.effort).signs()
                )

    def total(self, term: Term) -> Term:
        parts = addition(term, self.position)
        return summed(self.position, parts.constant, parts.multiples)

    def added_up(self, term: Term, relation: str = ">=", cost: float = 1) -> Candidate:
        stated = addition(term, self.position, relation)
        return Candidate(stated.of_sum, partial(self.context.add_up, stated), cost)

    def if_nonnegative(self, term: Term, cost: float = 1) -> Iterator[Candidate]:
        if self.samples.is_nonnegative(term):
            yield self.added_up(term, ">=", cost)

    def compared(self, form: Term, other: Term, cost: float = 1) -> Iterator[Candidate]:
        """In whichever direction holds."""
        if self.samples.is_zero(gap := terms.sub(form, other)):
            yield self.added_up(gap, "==", cost)
        else:
            yield from self.if_nonnegative(gap, cost)
            yield from self.if_nonnegative(terms.sub(other, form), cost)

    def is_within(self, term: Term) -> bool:
        """Whether its sum is a combination of the sums at hand."""
        return set(summands(term, self.position)) <= set(self.products)

    @cached_property
    def nonnegative(self) -> list[Term]:
        """The forms that keep one sign, taken with that sign."""
        return [x for form in self.forms for x in (form, terms.neg(form)) if self.samples.is_nonnegative(x)]

    def signs(self) -> Iterator[Candidate]:
        for form in self.nonnegative:
            if self.samples.is_positive(form):
                yield self.added_up(form, ">", 0.4)
            yield self.added_up(form, ">=", 0.5)

    def hypotheses(self) -> Iterator[Candidate]:
        """Each that is stated of every term, added up."""
        for fact in self.facts:
            found = comparison(fact)
            if found and found.relation != "!=" and self.position not in unknowns([fact]):
                yield self.added_up(found.difference, found.relation, 0.6)

    def orderings(self) -> Iterator[Candidate]:
        for a, b in combinations(self.products, 2):
            yield from self.compared(a, b)
            yield from self.if_nonnegative(terms.add(a, b)) if {a, b} - set(self.nonnegative) else ()
        for form in self.forms:
            values = self.samples[form].value
            for end in (np.nanmin(values), np.nanmax(values)):
                if 0.01 < abs(end) < 1_000:
                    yield from self.compared(form, terms.div(terms.const(round(end * 12)), terms.const(12)))

    def products_of_hypotheses(self) -> Iterator[Candidate]:
        found = [x for fact in self.facts if (x := comparison(fact)) and self.position not in unknowns([fact])]
        signed = [x.difference for x in found if x.relation in (">", ">=")]
        weights = list(dict.fromkeys([*self.nonnegative, *signed]))
        pairs = [*combinations_with_replacement(signed, 2), *((a, b) for a in signed for b in weights)]
        for a, b in pairs:
            if self.is_within(product := terms.mul(a, b)):
                yield self.added_up(product, ">=", 1.2)
        for size in (form for form in self.products if (call := selection(form)) and call.function == "abs"):
            for part in (terms.add(size, size.args[2]), terms.sub(size, size.args[2])):
                yield from (self.added_up(terms.mul(part, fact), ">=", 1.3) for fact in signed)
        for equality in (x.difference for x in found if x.relation == "=="):
            for weight in [x for x in unknowns(self.forms) if reads(x, self.position)]:
                if self.is_within(product := terms.mul(equality, weight)):
                    yield self.added_up(product, "==", 1.2)

    def single_terms(self, positions: Sequence[Term]) -> Iterator[Candidate]:
        """A nonnegative term is at most the sum."""
        for form in self.nonnegative:
            for position in positions:
                term = self.context.normal(sums.at_index(form, self.position, position), self.effort)
                fact = terms.le(ZERO, terms.sub(self.total(form), term))
                yield Candidate(fact, partial(self._term_below_sum, fact, form, position))

    def _term_below_sum(self, fact: Term, form: Term, position: Term, effort: Effort) -> None:
        parts, alone = addition(form, self.position), self.context.single_term(form, self.position, position)
        total = sums.bind("sum", self.position, form)
        others = self.context.add_up(parts._replace(multiples=(*parts.multiples, alone)), effort)
        self.context.deduce(fact, [axiom_instance("single_term", [total, position]), others], effort)

    def cauchy_schwarz(self, has_roots: bool) -> Iterator[Candidate]:
        """(Σc)² ≤ Σa·Σb, where c² = a·b."""
        for a, b in combinations([ONE, *self.nonnegative], 2):
            for c in [ONE, *self.forms]:
                if c not in (a, b) and self._is_product(c, 2, a, b):
                    other = self.inner.inner(self.count.value).position
                    there = partial(sums.at_index, old=self.position, new=other)
                    cross = terms.mul(terms.const(-2), terms.mul(c, there(c)))
                    squared = self._over_pairs(terms.add(terms.mul(a, there(b)), terms.mul(there(a), b), cross), other)
                    yield squared
                    for sign in (2, -2):
                        yield self.added_up(terms.add(a, b, terms.mul(terms.const(sign), c)))
                    yield from self._with_roots(squared, a, b, c) if has_roots else ()

    def _with_roots(self, squared: Candidate, a: Term, b: Term, c: Term) -> Iterator[Candidate]:
        def prove(fact: Term, effort: Effort) -> None:
            squared.prove(effort)
            signs = [self.context.add_up(addition(x, self.position), effort) for x in (a, b)]
            self.context.deduce(fact, [*signs, squared.fact], effort)

        bound = terms.mul(
            *(terms.sqrt(self.context.normal(sums.bind("sum", self.position, x), self.effort)) for x in (a, b))
        )
        for side in (self.total(c), terms.neg(self.total(c))):
            fact = terms.le(ZERO, terms.sub(bound, side))
            yield Candidate(fact, partial(prove, fact), 0.9)

    def products_of_sums(self) -> Iterator[Candidate]:
        """Σc ≤ Σa·Σb, where |c| = a·b."""
        for a, b in combinations_with_replacement(self.nonnegative, 2):
            for c in self.products:
                if self._is_product(c, 1, a, b):
                    yield self.added_up(terms.sub(terms.mul(self.total(a), b), c), ">=", 1.4)

    def _is_product(self, c: Term, power: int, a: Term, b: Term) -> bool:
        (first, first_error), (second, second_error) = self.samples[a], self.samples[b]
        product = first * second
        is_sure = (first_error < 1e-9 * first) & (second_error < 1e-9 * second) & (product > 1e-99) & (product < 1e99)
        sizes = abs(self.samples[c].value[is_sure]) ** power
        return is_sure.sum() > 20 and np.allclose(sizes, product[is_sure], 1e-4, 0)

    def chebyshev(self) -> Iterator[Candidate]:
        """Each hypothesis about two indices, added up over both."""
        for every in self.inner.facts():
            if every.op == "all" and every.value.index.value.size == self.count.value and reads(every, self.position):
                other = self.inner.inner(self.count.value).position
                found = comparison(sums.body_at(every, other))
                if found and found.relation != "!=" and not is_quantified(sums.body_at(every, other)):
                    yield self._over_pairs(found.difference, other, found.relation)

    def _over_pairs(self, term: Term, other: Term, relation: str = ">=") -> Candidate:
        first = addition(term, other, relation)
        second = addition(summed(other, first.constant, first.multiples), self.position, relation)
        return Candidate(second.of_sum, partial(self._twice, first, second), 1.5)

    def _twice(self, first: Addition, second: Addition, effort: Effort) -> None:
        self.context.add_up(second, effort, [self.inner.add_up(first, effort)])
