"""Proves a Sceptic legal as a person would: one bet at a time, per unit staked, with its rate as a plain variable."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from gmpy2 import mpq

from verify.games.theorems import sceptic_bets as bets
from verify.games.theorems.sceptic_bets import Bet, Summand
from verify.games.theorems.sceptic_lemmas import (
    Lemma,
    Product,
    Way,
    by_adding,
    by_search,
    first_to_succeed,
    having,
    is_plausible,
    keeping,
    reads_only,
)
from verify.games.theorems.sceptic_lines import on_a_range, on_two_outcomes
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.forecasting.obligations import FormulaObligations
from verify.kernel.forecasting.outcomes import P, Range, Y
from verify.kernel.forecasting.plays import LOWER, UPPER, scaled_mean
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import ONE, ZERO, Term
from verify.kernel.proof.goals import Goal, goal_of
from verify.kernel.proof.term_records import write_term
from verify.kernel.rounds.program import N
from verify.search.provers.effort import Effort, Step
from verify.search.provers.tactics import Refute, cases, then

_RATE = terms.var("rate#")
_SIDE_SHARE = 1 / 10  # of the time left, for a lemma about a sign or a bound


def legality_steps(sceptic: FormulaObligations, condition: Term, effort: Effort) -> list[Step]:
    """The steps that refute the condition, which is that the Sceptic is illegal. Raises Undecided."""
    goal = goal_of([condition])
    if goal[-1:] != goal_of([sceptic.dynamics.is_illegal])[-1:] or not is_plausible(terms.FALSE, goal):
        raise Undecided("there is no mean gain to bound")
    try:
        return _Legality(sceptic, goal, effort).steps()
    except BadInput as error:  # a formula has grown too large
        raise Undecided(str(error)) from None


@dataclass
class _Legality:
    """One search for the proof. The goal's last fact is that the mean gain is positive."""

    sceptic: FormulaObligations
    goal: Goal
    effort: Effort
    signs: dict[Term, bool] = field(default_factory=dict)  # whether a factor is shown not to be negative
    proofs: dict[Goal, list[Step]] = field(default_factory=dict)  # the bets of a mixture are often one bet at any rate

    def __post_init__(self) -> None:
        strategy = self.sceptic.strategy
        self.varying = terms.dependents([strategy.move], [Y, *(y for way in strategy.outcomes.ways for y in way)])
        self.law = [*strategy.p, LOWER, UPPER]

    def steps(self) -> list[Step]:
        ways = [partial(self._bet_by_bet, division) for division in self._divisions()]
        return first_to_succeed(ways, self.effort, self.goal)

    def _mean(self, gain: Term) -> Term:
        """Or, for a range, a positive multiple of it."""
        strategy = self.sceptic.strategy
        if isinstance(self.sceptic.outcomes, Range):
            return scaled_mean(gain)
        ways = zip(strategy.p, strategy.outcomes.ways, strict=True)
        return terms.add(*(terms.mul(chance, sums.assigning(way)(gain)) for chance, way in ways))

    def _is_legal(self, gain: Term) -> Term:
        return terms.le(self._mean(gain), ZERO)

    def _facts_about(self, condition: Term, goal: Goal) -> list[Term]:
        is_known = reads_only([*terms.variables([condition]), *self.law])
        is_whole = terms.eq(terms.floor(N), N)  # with it, the provers would use no calculus
        return [fact for fact in goal if is_known(fact) and fact not in (self.goal[-1], is_whole)]

    def _seems_legal(self, gain: Term, goal: Goal) -> bool:
        self.effort.check()
        is_legal = self._is_legal(gain)
        return is_plausible(is_legal, self._facts_about(is_legal, goal))

    def _divisions(self) -> Iterator[list[Bet]]:
        """Ways to write the move as a sum of bets, each of which seems legal: as a mixture, and as one bet."""
        parts = bets.summands(self.sceptic.strategy.move)
        payoffs = [part for part in parts if not self.varying.isdisjoint(part.factors)]
        prices = [part for part in parts if part not in payoffs]

        def seems_legal(parts: Sequence[Summand]) -> bool:
            return self._seems_legal(self._bet(parts).gain, self.goal)

        if len(payoffs) > 1 and (pairs := bets.with_prices(payoffs, prices, seems_legal)):
            change = [*prices, *(Summand(-price.coefficient, price.factors) for _, price in pairs)]
            yield [bet for bet in map(self._bet, [*pairs, change]) if bet.gain is not ZERO]
        yield [self._bet(parts)]

    def _bet(self, parts: Sequence[Summand]) -> Bet:
        return bets.as_bet(parts, self._is_size)

    def _is_size(self, factor: Term) -> bool:
        if factor not in self.signs:
            self.signs[factor] = factor not in self.varying and self._shows(terms.le(ZERO, factor), self.goal)
        return self.signs[factor]

    def _shows(self, condition: Term, goal: Goal) -> bool:
        """Whether the side lemma is proved."""
        lemma = Lemma(condition, self._side_lemma)
        with suppress(Undecided):
            if condition in goal or is_plausible(condition, self._about_the_state(goal)):
                having([lemma], lambda _: [], goal)
                return True
        return False

    def _about_the_state(self, goal: Goal) -> list[Term]:
        """The facts that do not speak of the gains, nor of a law's values."""
        values = terms.dependents(goal, [LOWER, UPPER])
        return [fact for fact in goal if fact not in values and fact is not self.goal[-1]]

    def _side_lemma(self, goal: Goal) -> list[Step]:
        prove = partial(by_search, self.effort.share(_SIDE_SHARE))
        with suppress(Undecided):
            return keeping(list(filter(reads_only(terms.variables(goal[-1:])), goal)), prove, goal)
        return keeping(self._about_the_state(goal), prove, goal)

    def _bet_by_bet(self, division: Sequence[Bet], effort: Effort, goal: Goal) -> list[Step]:
        sizes = [Lemma(terms.le(ZERO, bet.size), self._side_lemma) for bet in division]
        gains = [Lemma(self._is_legal(bet.gain), partial(self._one_bet, bet.gain, effort)) for bet in division]
        products = [
            Product(goal[-1:]),
            *(Product([a.condition, b.condition]) for a, b in zip(sizes, gains, strict=True)),
        ]
        return having(sizes + gains, partial(by_adding, products), goal)

    def _one_bet(self, gain: Term, effort: Effort, goal: Goal) -> list[Step]:
        """The goal's last fact is that this gain has a positive mean."""
        ways: list[Way] = [partial(self._below_hoeffding, gain)]
        ways += [partial(self._at_bounded_rate, gain, rate) for rate in self._rates(gain)[:1]]
        prove = partial(first_to_succeed, [*ways, partial(self._plain_bet, gain)], effort)
        facts = [*self._facts_about(goal[-1], self.goal), goal[-1]]
        return keeping(facts, prove, goal)

    def _plain_bet(self, gain: Term, effort: Effort, goal: Goal) -> list[Step]:
        ways: list[Way] = [by_search]
        if isinstance(span := self.sceptic.outcomes, Range) and Y in terms.variables([gain]):
            ways = [partial(on_a_range, gain, span)]
        elif len(self.sceptic.strategy.p) == 2:
            ways.insert(0, partial(on_two_outcomes, gain))
        if goal not in self.proofs:
            self.proofs[goal] = first_to_succeed(ways, effort, goal)
        return self.proofs[goal]

    def _below_hoeffding(self, gain: Term, effort: Effort, goal: Goal) -> list[Step]:
        """Hoeffding's lemma is far easier at every rate than at one, such as 1/4 or 1/sqrt(n), where it is tight."""
        strategy, failure = self.sceptic.strategy, goal[-1]
        if isinstance(span := self.sceptic.outcomes, Range):
            above = bets.hoeffding_like(gain, Y, P, span.high - span.low)
            law = {terms.le(P, UPPER): {Y: LOWER}, terms.le(LOWER, P): {Y: UPPER}}
        else:  # as a bet on the last outcome
            above = bets.hoeffding_like(gain, [*strategy.outcomes.ways[0]][-1], strategy.p[-1], mpq(1))
            law = {terms.le(ZERO, p): way for p, way in zip(strategy.p, strategy.outcomes.ways, strict=True)}
        if above is None:
            raise Undecided("the bet is not like Hoeffding's")
        is_below = {weight: sums.assigning(way)(terms.le(gain, above.gain)) for weight, way in law.items()}
        if not all(is_plausible(condition, goal[:-1]) for condition in is_below.values()):
            raise Undecided("the bet gains more than Hoeffding's")

        def with_own_facts(prove: Way, later: Goal) -> list[Step]:
            return keeping([*goal[:-1], later[-1]], partial(prove, effort), later)

        lemmas = [Lemma(condition, partial(with_own_facts, by_search)) for condition in is_below.values()]
        is_legal = self._is_legal(above.gain)
        lemmas.append(Lemma(is_legal, partial(with_own_facts, partial(self._at_any_rate, *above))))
        products = [Product([failure]), Product([is_legal]), *map(Product, is_below.items())]
        return having(lemmas, partial(by_adding, products), goal)

    def _rates(self, gain: Term) -> list[Term]:
        """Its parts that are used twice and known before the outcome, such as a plug-in rate. Largest first."""
        nodes = terms.walk([gain])
        uses = Counter(arg for node in nodes for arg in node.args if node.op != "ite" and not node.is_condition)
        shared = [node for node in nodes[::-1] if uses[node] > 1 and node.args and not node.is_condition]
        outcome = terms.dependents([gain], [x for x in self.varying if x.op == "var"])
        return [node for node in shared if node not in outcome and _hides_variables(gain, node)]

    def _at_bounded_rate(self, gain: Term, rate: Term, effort: Effort, goal: Goal) -> list[Step]:
        bounds = [Lemma(bound, self._side_lemma) for bound in self._bounds(rate, goal[:-1])]
        return having(bounds, partial(self._at_any_rate, gain, rate, effort), goal)

    def _at_any_rate(self, gain: Term, rate: Term, effort: Effort, goal: Goal) -> list[Step]:
        """Put a variable for the rate, and drop the facts about what it was made of."""
        [general] = terms.substitute([gain], {rate: _RATE})
        step = {"rule": "generalize", "term": write_term(rate), "variable": _RATE.value}

        def generalized(goal: Goal) -> list[Step]:
            failure = terms.not_(self._is_legal(general))
            if failure not in goal or not self._seems_legal(general, tuple(x for x in goal if x is not failure)):
                raise Undecided("the bet is legal only at its own rate")
            facts = self._facts_about(failure, goal)
            return keeping(facts, partial(_ending_in, failure, partial(self._plain_bet, general, effort)), goal)

        return then(goal, step, generalized)

    def _bounds(self, rate: Term, goal: Goal) -> Iterator[Term]:
        """The tightest that are proved, among 0, 1 and the rate's own constants."""
        constants = [term.value for term in terms.walk([rate, ZERO, ONE]) if term.op == "const"]
        ends = list(map(terms.const, sorted({*constants, *(-value for value in constants)})))
        for bounds in ([terms.le(end, rate) for end in ends[::-1]], [terms.le(rate, end) for end in ends]):
            if bound := next((bound for bound in bounds if self._shows(bound, goal)), None):
                yield bound


def _hides_variables(gain: Term, part: Term) -> bool:
    """Whether some variable of the gain occurs only inside the part."""
    outside = terms.walk([gain], lambda term: () if term is part else term.args)
    return not set(terms.variables([part])) <= set(outside)


def _ending_in(fact: Term, go_on: Refute, goal: Goal) -> list[Step]:
    """Make the fact the goal's last."""
    return go_on(goal) if goal[-1] is fact else then(goal, cases(fact), go_on)
