"""Picks the few facts about sums that rule out a claim's failure, and has them proved.

Points that meet the facts so far show which candidate to take next. When no point is left, facts are dropped again
as long as none turns up, since the provers for numbers do best on short goals.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from verify.kernel.errors import Undecided
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import goal_of
from verify.search.counterexamples.witnesses import rational_near
from verify.search.provers.effort import Effort, Found
from verify.search.provers.sums import bounds, inferences
from verify.search.provers.sums.candidates import Candidate, Summands
from verify.search.provers.sums.context import Context, is_quantified
from verify.search.provers.sums.inferences import Refutation
from verify.search.provers.sums.numbers import by_linear_algebra, by_numbers, in_a_combination
from verify.search.provers.sums.samples import Samples, as_scalar, search_for, unknowns
from verify.search.provers.sums.separation import separating
from verify.search.provers.sums.swaps import swaps

_GENERATIONS, _GLANCE = 40, 12
_FEW_FACTS = 5
_GIVEN_COST = 0.55  # more than the sign of a sum, and less than any other candidate
_MAX_ROUNDS = 60
_MAX_SUMS = 22
_MAX_WIDENINGS = 2
_DEEPEST_SEARCH = 2  # further in, only signs and single terms are tried
_LINKS_NOTHING = ("size",)


def refute_in(context: Context, failure: Term, helps: Sequence[Term], effort: Effort) -> Refutation:
    """Refute one comparison. `helps` are known facts that are likely to matter."""
    effort.check()
    if proof := inferences.plainly(goal_of([*context.facts(), *helps, failure])):
        return proof
    context.take_in([*helps, failure])
    own = list(goal_of([*helps, failure]))
    with suppress(Undecided):
        return by_linear_algebra(own, context.values(own, effort), effort)
    return _Selection(context, own, effort).refutation()


def _linked(start: Sequence[Term], facts: Sequence[Term]) -> list[Term]:
    """The facts that share an unknown with those at the start, or with one another in turn."""
    reached, found = set(unknowns(start)), set[Term]()
    links = {fact: [x for x in unknowns([fact]) if x.op not in _LINKS_NOTHING] for fact in facts}
    while new := [fact for fact in facts if fact not in found and not reached.isdisjoint(links[fact])]:
        found.update(new)
        reached.update(x for fact in new for x in links[fact])
    return [fact for fact in facts if fact in found or not links[fact]]


def _is_bound(fact: Term) -> bool:
    """Such a fact costs the provers nothing, and they may need it where floats do not."""
    is_linear = all(x.op in ("const", "add", "mul", "le", "lt", "not") or not x.args for x in terms.walk([fact]))
    return is_linear and as_scalar([fact], {})[0].degree == 1 and len(unknowns([fact])) == 1


class _Selection:
    """One search for a short contradictory list of facts. Facts are held in normal form."""

    def __init__(self, context: Context, own: Sequence[Term], effort: Effort) -> None:
        self.context, self.effort = context, effort
        offered = [fact for fact in context.facts() if not is_quantified(fact) and self._may_matter(fact, own)]
        self.written = {context.normal(fact, effort): fact for fact in [*offered, *own]}
        self.own = list(dict.fromkeys(context.normal(fact, effort) for fact in own))
        self.given = [fact for fact in self.written if fact not in self.own]
        self.totals = [x for x in unknowns([*self.written.values(), *self.written]) if x.op == "sum"]
        self.chosen = _linked(self.own, self.given) if context.outer else list(self.given)
        if context.outer:
            self.totals = [x for x in unknowns([*own, *self.own, *self.chosen]) if x.op == "sum"]
        self.candidates: dict[Term, Candidate] = {}
        self.refused: set[Term] = set()
        self.needed: set[Term] = set()  # for points that floats do not reach
        self.widenings = -1

    def _may_matter(self, fact: Term, own: Sequence[Term]) -> bool:
        """To one term, a fact about other indices seldom does, nor an involved one about sums."""
        if self.context.outer is None or fact in self.context.own:
            return True
        if not sums.free_indices(fact) <= sums.free_indices(*own):
            return False
        totals = {x for x in unknowns([fact]) if x.op == "sum"}
        return not totals or len(unknowns([fact])) <= 2 or totals <= set(unknowns(own))

    def _goal(self, facts: Sequence[Term]) -> list[Term]:
        return [*facts, *self.own]

    def refutation(self) -> Refutation:
        for _ in range(_MAX_ROUNDS):
            self.effort.check()
            used = in_a_combination(self._goal(self.chosen), self.effort)
            generations = _GENERATIONS if self.candidates else _GLANCE
            points = None if used else search_for(self._goal(self.chosen), generations)
            if points:
                try:
                    self.chosen.append(self._ruling_out(points))
                    continue
                except Undecided:  # the points may owe themselves to rounding
                    if len(self.chosen) > 2 * _FEW_FACTS:
                        raise
            core = [x for x in self.chosen if not used or x in used] if points or used else self._core()
            try:
                ending = self._by_numbers(core)
            except Found as found:
                columns = {x: np.array([float(rational_near(value))]) for x, value in found.point.items()}
                self.chosen = core
                self.chosen.append(self._ruling_out(Samples(columns, 1)))
                if self.chosen[-1] in self.needed:
                    raise Undecided("the search for facts about the sums goes round in a circle") from None
                self.needed.add(self.chosen[-1])
                continue
            except Undecided:
                if not (signs := self._signs_under_roots()):
                    raise
                self.chosen += signs
                continue
            if all(map(self._is_proved, core)):
                return ending
            self.chosen = [fact for fact in self.chosen if fact not in self.refused]
        raise Undecided("no short list of facts about the sums was found")

    def _by_numbers(self, core: list[Term]) -> Refutation:
        """Floats may have missed why a fact is needed, so the whole list is tried too."""
        shorter_first = [core, self.chosen] if len(core) < len(self.chosen) else [core]
        for facts, share in zip(shorter_first, (0.5, 0.7), strict=False):
            written = [self.written.get(fact, fact) for fact in self._goal(facts)]
            with suppress(Undecided):
                proof = by_numbers(written, self.context.values(written, self.effort), self.effort.share(share))
                core[:] = facts
                return proof
            self.effort.check()
        raise Undecided("the provers for numbers do not close the goal")

    def _signs_under_roots(self) -> list[Term]:
        """No point has a negative sum under a root, so no point shows that its sign is needed."""
        roots = [x for x in terms.walk(self._goal(self.chosen)) if x.op == "sqrt" and not x.is_scalar]
        if roots and not self.candidates:
            self._widen()
        under = set(unknowns(roots))
        left = [x for x in self.candidates if x not in self.chosen and x not in self.refused]
        return [x for x in left if self.candidates[x].cost < _GIVEN_COST and under.issuperset(unknowns([x]))]

    def _is_proved(self, fact: Term) -> bool:
        if fact not in self.written:
            try:
                self.candidates[fact].prove(self.effort.share(0.6))
            except Undecided:
                self.refused.add(fact)
        return fact not in self.refused

    def _core(self) -> list[Term]:
        """Halves of the list are dropped, then quarters, and so on."""
        kept = _linked(self.own, self.chosen) if self.own else self.chosen
        kept = kept if not search_for(self._goal(kept), _GLANCE) else self.chosen
        if len(kept) <= _FEW_FACTS and all(fact in self.written for fact in kept):
            return list(kept)
        spare = [fact for fact in kept if fact not in self.needed and not _is_bound(fact)]
        spare.sort(key=self._burden, reverse=True)
        groups = [spare[: len(spare) // 2], spare[len(spare) // 2 :]]
        while groups:
            self.effort.check()
            group = groups.pop(0)
            rest = [fact for fact in kept if fact not in group]
            if group and not search_for(self._goal(rest), _GENERATIONS):
                kept = rest
            elif len(group) > 1:
                groups[:0] = [group[: len(group) // 2], group[len(group) // 2 :]]
        read = set(unknowns(self._goal([fact for fact in kept if not _is_bound(fact)])))
        weaker = {terms.le(*fact.args) for fact in kept if fact.op == "lt"}
        return [fact for fact in kept if read.issuperset(unknowns([fact])) and fact not in weaker] if read else kept

    def _burden(self, fact: Term) -> tuple[float, int]:
        cost = self.candidates[fact].cost if fact not in self.written else 0 if _is_bound(fact) else _GIVEN_COST
        return cost, len(terms.walk([fact]))

    def _ruling_out(self, points: Samples) -> Term:
        """The fact that the most points break, for its cost. More are sought if none is broken."""
        while True:
            at_hand = set(points.columns)
            left = [x for x in [*self.given, *self.candidates] if x not in self.chosen and x not in self.refused]
            if signs := [x for x in left if x in self.candidates and self._is_sign(x, at_hand)]:
                self.chosen += signs[:-1]
                return signs[-1]
            scores = {fact: self._score(fact, points, at_hand) for fact in left}
            if scores and max(scores.values()) > 0:
                return max(scores, key=scores.__getitem__)
            self._widen()

    def _is_sign(self, fact: Term, at_hand: set[Term]) -> bool:
        """Those are taken unasked, so that the points are like real sums."""
        return self.candidates[fact].cost < _GIVEN_COST and at_hand.issuperset(unknowns([fact])) and not self.needed

    def _score(self, fact: Term, points: Samples, at_hand: set[Term]) -> float:
        """A fact with new unknowns rules out no point yet, and comes last."""
        cost, new = self._burden(fact)[0], set(unknowns([fact])) - at_hand
        if any(x.op != "size" for x in new):
            is_linked = len(new) < len(unknowns([fact])) or not self.own
            return 1e-9 / (len(new) + cost) if is_linked and self._is_expected(new) else 0
        if new:
            return 1e-8 if len(new) < len(unknowns([fact])) else 0
        return float(points.breaks(fact).mean()) ** 4 / (1 + cost / 10) + 1e-6 * points.breaks(fact).any()

    def _is_expected(self, new: set[Term]) -> bool:
        return not self.own or all(x.op != "sum" or x in self.totals for x in new)

    def _widen(self) -> None:
        """First the candidates about the goal's own sums; then also about those that the bounds bring in."""
        self.effort.check()
        self.widenings += 1
        if self.widenings > (_MAX_WIDENINGS if self.context.depth < _DEEPEST_SEARCH else 0):
            raise Undecided("a point meets all the facts that were found about the sums")
        by_cost = sorted(self.candidates.values(), key=lambda candidate: candidate.cost)
        brought = [x for x in unknowns(candidate.fact for candidate in by_cost) if x.op == "sum"]
        totals = list(dict.fromkeys([*self.totals, *brought]))[:_MAX_SUMS]
        if self.widenings and len(totals) <= len(self.totals):
            raise Undecided("a point meets all the facts that were found about the sums")
        self.totals = totals
        for candidate in self._all_candidates():
            if candidate.fact not in self.written and candidate.fact is not terms.TRUE:
                self.candidates.setdefault(candidate.fact, candidate)

    def _all_candidates(self) -> Iterator[Candidate]:
        sizes = [x.value.index.value.size for x in self.totals]
        if self.context.outer is None:
            sizes += [fact.value.index.value.size for fact in self.context.facts() if fact.op == "all"]
        indices = sorted(sums.free_indices(*self._goal(self.chosen)), key=lambda i: i.value.number)
        for size in dict.fromkeys(sizes):
            totals = [x for x in self.totals if x.value.index.value.size == size]
            at = Summands(self.context, size, totals, self.effort)
            yield from at.signs()
            yield from at.single_terms([i for i in indices if i.value.size == size])
            yield from at.hypotheses()
            yield from at.orderings()
            yield from at.products_of_hypotheses()
            if self.context.depth < _DEEPEST_SEARCH:
                yield from separating(at, self._goal(self.given)[:-1], self.own[-1]) if self.own else ()
                yield from at.cauchy_schwarz(any(x.op == "sqrt" for x in terms.walk(self.own)))
                yield from at.products_of_sums()
                yield from at.chebyshev()
                yield from swaps(at)
                for kind in (bounds.branches, bounds.chords, bounds.jensen, bounds.series):
                    yield from kind(at)
