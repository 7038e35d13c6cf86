"""The search among the moves. It follows the easiest-looking one first, and is allowed more detours in each pass."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy

from verify.kernel.errors import BadInput, Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ZERO, Term
from verify.kernel.proof.goals import Goal
from verify.kernel.proof.identities import RING, Ratio
from verify.search.provers.calculus import hypotheses, pieces, rewritings, roots, signs, slopes
from verify.search.provers.calculus.claims import Claim, Move, Reduced, claim_in, rewritten
from verify.search.provers.calculus.cloud import compared, is_transcendental, nodes_of
from verify.search.provers.calculus.forms import ChangesSign, Forms, factors_of
from verify.search.provers.effort import Effort, Step
from verify.search.provers.leaves import Leaf
from verify.search.provers.splits import forced_split, split
from verify.search.provers.tactics import Refute, axiom, cases, dropping, excluding, then

_DETOURS = (0, 1, 2, 4, 7)
_MAX_MOVES = 14  # along one path, and one more for each detour
_LONG_SHOT = 69  # a move of this difficulty is a detour in itself
_MAX_DEPTH = 80


@dataclass
class _Memory:
    """What the passes have learned."""

    proofs: dict[Goal, list[Step]] = field(default_factory=dict)
    failures: dict[Goal, tuple[int, int]] = field(default_factory=dict)  # with how many detours and moves left
    moves: dict[tuple[Goal, bool], list[Move]] = field(default_factory=dict)
    beyond_algebra: set[tuple[Goal, bool]] = field(default_factory=set)
    was_cut_short: bool = False


@dataclass(frozen=True)
class Calculus:
    """One path of the search."""

    effort: Effort
    algebra: Callable[[Effort], Refute]  # the polynomial methods
    memory: _Memory = field(default_factory=_Memory)
    detours: int = 0
    moves_left: int = _MAX_MOVES
    depth: int = 0
    is_inventive: bool = False  # whether to use the slower methods

    def prove(self, goal: Goal) -> list[Step]:
        with numpy.errstate(all="ignore"):
            for detours in _DETOURS:
                self.memory.was_cut_short = False
                with suppress(Undecided):
                    path = replace(self, detours=detours, moves_left=_MAX_MOVES + detours, is_inventive=detours > 0)
                    return path.refute(goal)
                self.effort.check()
                if detours and not self.memory.was_cut_short:
                    break
                self.memory.failures.clear()
        raise Undecided("no chain of steps was found")

    def refute(self, goal: Goal) -> list[Step]:
        self.effort.check()
        memory = self.memory
        if goal not in memory.proofs:
            detours, moves_left = memory.failures.get(goal, (-1, -1))
            if self.depth > _MAX_DEPTH or (self.detours <= detours and self.moves_left <= moves_left):
                raise Undecided("this has been tried")
            memory.failures[goal] = self.detours, self.moves_left  # until it is proved, which also stops circles
            try:
                memory.proofs[goal] = replace(self, depth=self.depth + 1)._refute(goal)
            # The points misled and the kernel refused a step, or a fact that a move counts on was folded away.
            except (BadInput, RecursionError, ValueError) as error:
                raise Undecided(str(error)) from None
        return memory.proofs[goal]

    def _refute(self, goal: Goal) -> list[Step]:
        if step := forced_split(goal):
            return then(goal, step, self.refute)
        if step := Leaf(goal, self.effort).by_products(1):
            return [step]
        if step := split(goal, keeps_selections=False):
            return then(goal, step, self.refute)
        if spare := [fact for fact in goal if fact.op == "or"]:  # each has a side among the facts
            return dropping(spare, self.refute, goal)
        equalities = [fact for fact in goal if compared(fact).relation == "=="]
        if moves := hypotheses.by_solving(goal, equalities, self._by_algebra):
            return self._first_to_succeed(moves)
        if not (claim := claim_in(goal)):
            raise Undecided("a point meets the goal")
        if moves := hypotheses.by_solving(goal, hypotheses.tight_hypotheses(claim), self._by_algebra):
            return self._first_to_succeed(moves[:1])
        unused = [fact for fact in goal if fact is not claim.fact and fact not in claim.hypotheses]
        if spare := list(filter(is_transcendental, unused)):
            return dropping(spare, self.refute, goal)
        if proof := hypotheses.by_forgetting(claim, self.refute) or hypotheses.by_clearing(claim, self.refute):
            return proof
        if not is_transcendental(claim.fact) and (claim.fact is not goal[-1] or claim.fact.degree <= 2):
            with suppress(Undecided):
                return self._algebraic_part(goal)
        try:
            return self._by_normal_form(claim)
        except ChangesSign as change:
            apart = (compared(fact).difference for fact in claim.hypotheses if compared(fact).relation == "!=")
            plainer = next((term for term in apart if not claim.cloud.sign(term)), change.factor)
            return rewritings.by_sign(goal, plainer, self.refute)

    def _by_algebra(self, goal: Goal) -> list[Step]:
        if (goal, self.is_inventive) not in self.memory.beyond_algebra:
            effort = replace(self.effort.share(0.1), is_thorough=self.is_inventive and self.effort.is_thorough)
            with suppress(Undecided):
                return self.algebra(effort)(goal)
            self.memory.beyond_algebra.add((goal, self.is_inventive))
        raise Undecided("the polynomial methods do not close the goal")

    def _by_normal_form(self, claim: Claim) -> list[Step]:
        forms, form = Forms.reading(claim.cloud, lambda forms: forms.of(claim.function))
        if form.top.is_zero():
            return rewritten(claim, ZERO, self.refute, self.refute)
        relation = compared(claim.fact).relation
        if relation == "!=":
            return then(claim.goal, axiom("trichotomy", *claim.fact.args[0].args), self.refute)
        if relation == "==":
            scale = forms.factored(form.top).scale * forms.factored(form.bottom).scale
            return rewritten(claim, terms.const(1 if scale > 0 else -1), self.refute, self.refute)
        powers: dict[Term, int] = {}
        polynomial = RING.constant(1)
        for factor, power in factors_of(form.top):
            if not forms.has_known_sign(factor):
                sign = claim.cloud.sign(forms.polynomial(factor))
                if not sign and power % 2:
                    return then(claim.goal, cases(terms.le(ZERO, self._simplest_change(forms, form))), self.refute)
                polynomial = factor * (sign or 1)
                powers[forms.polynomial(polynomial)] = power
        if not powers:
            return rewritten(claim, terms.ONE, self.refute, self.refute)
        if list(powers.values()) != [1]:
            return signs.by_factors(claim, powers, self.refute)
        return self._by_moves(Reduced(claim, forms, polynomial, form.bottom))

    @staticmethod
    def _simplest_change(forms: Forms, form: Ratio) -> Term:
        odd = (forms.polynomial(factor) for factor, power in factors_of(form.top) if power % 2)
        changing = (factor for factor in odd if not forms.cloud.sign(factor))
        return min(changing, key=lambda factor: (is_transcendental(factor), len(nodes_of(factor))))

    def _by_moves(self, reduced: Reduced) -> list[Step]:
        claim, function = reduced.claim, reduced.term
        if function.op == "sqrt" and is_transcendental(function):
            return rewritten(
                claim, function, partial(self._by_radicand, claim.failure(function), function), self.refute
            )
        has_roots = bool(reduced.forms.positions(reduced.polynomial, "sqrt"))
        is_slow_by_algebra = has_roots and len(reduced.polynomial) > 3
        if not is_transcendental(function) and (self.is_inventive or not is_slow_by_algebra):
            with suppress(Undecided):
                return rewritten(claim, function, self._algebraic_part, self.refute)
            if reduced.polynomial.total_degree() < 2 and not has_roots:
                raise Undecided("calculus has nothing to add")
        elif len(terms.variables([function])) < len(terms.variables([claim.fact])):
            return rewritten(claim, function, self.refute, self.refute)
        elif proof := pieces.by_enclosure(claim):
            return proof
        key = claim.goal, self.is_inventive
        if key not in self.memory.moves and self.moves_left:
            self.memory.moves[key] = sorted(self._moves(reduced), key=lambda move: move.difficulty)
        self.memory.was_cut_short |= not self.moves_left
        onward = replace(self, moves_left=self.moves_left - 1)
        return onward._first_to_succeed(self.memory.moves[key] if self.moves_left else [])

    def _first_to_succeed(self, moves: list[Move]) -> list[Step]:
        for rank, move in enumerate(moves):
            detours = self.detours - rank - (move.difficulty >= _LONG_SHOT)
            if detours < 0:
                self.memory.was_cut_short = True
                break
            with suppress(Undecided, BadInput):
                return move.play(replace(self, detours=detours).refute)
            self.effort.check()
        raise Undecided("no move leads to a proof")

    def _by_radicand(self, fact: Term, root: Term, goal: Goal) -> list[Step]:
        """A root has the sign of what is under it."""
        failure = terms.rebuild(fact, [root.args[0], ZERO])
        others = [other for other in goal if other not in (fact, terms.not_(failure))]
        return excluding(
            [failure], partial(dropping, [fact], self.refute), partial(dropping, others, self._by_algebra), goal
        )

    def _algebraic_part(self, goal: Goal) -> list[Step]:
        return dropping(list(filter(is_transcendental, goal)), self._by_algebra, goal)

    def _moves(self, reduced: Reduced) -> Iterator[Move]:
        if squared := list(roots.by_squaring_roots(reduced)):
            yield from squared
            return
        quick = [*signs.term_by_term(reduced), *rewritings.by_exponentials(reduced)]
        yield from quick
        if not self.is_inventive and any(move.difficulty < 1 for move in quick):
            return
        yield from slopes.by_calculus(reduced, self.is_inventive)
        yield from rewritings.by_logarithms(reduced)
        yield from rewritings.by_hypothesis(reduced.claim)
        yield from rewritings.by_renaming(reduced)
        yield from pieces.by_cutting(reduced)
