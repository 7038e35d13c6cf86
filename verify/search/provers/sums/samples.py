"""Floats that steer the search. To them each sum, entry and size is a variable of its own."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from verify.kernel.errors import BadInput
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, ZERO, Term
from verify.kernel.proof.goals import goal_of
from verify.search.counterexamples.estimates import DOUBLE, Array, Estimate, estimate, is_strict
from verify.search.counterexamples.evolution import Evolution
from verify.search.counterexamples.landscapes import Landscape
from verify.search.counterexamples.regions import Region

_POINTS, _FEWEST_POINTS = 3_000, 150
_MODERATE = 8  # beyond this, an exponential may round to 0
_POPULATIONS, _ENOUGH_FAILURES = 12, 24
_CLEARLY = 1e7
_ANYTHING = terms.var("anything#")


def unknowns(roots: Iterable[Term]) -> list[Term]:
    """Variables, sizes, indices, entries, sums and maxima, outside all sums."""
    return [term for term in terms.walk(roots) if not term.args and (term.op == "var" or not term.is_scalar)]


def as_scalar(roots: Sequence[Term], stand_ins: dict[Term, Term]) -> list[Term]:
    """Each unknown gets a variable in `stand_ins`, unless it has one."""
    for unknown in unknowns(roots):
        stand_ins.setdefault(unknown, terms.var(f"unknown#{len(stand_ins)}"))
    return terms.substitute(roots, stand_ins)


class Samples:
    """Values of unknowns at some points. An unknown that is first asked about later takes any values."""

    def __init__(self, columns: Mapping[Term, Array], count: int) -> None:
        self.columns, self.count, self._stand_ins = dict(columns), count, dict[Term, Term]()
        self._known: dict[Term, Estimate] = {}
        self._chance = np.random.default_rng(1)

    def __getitem__(self, term: Term) -> Estimate:
        if term not in self._known:
            self._known[term] = self._estimate(term)
        return self._known[term]

    def _estimate(self, term: Term) -> Estimate:
        [scalar] = as_scalar([term], self._stand_ins)
        for unknown in unknowns([term]):
            if unknown not in self.columns:
                self.columns[unknown] = self._chance.standard_cauchy(self.count)
        point = {self._stand_ins[unknown]: self.columns[unknown] for unknown in unknowns([term])}
        value, error = estimate(terms.walk([scalar]), point, DOUBLE)[scalar]
        return Estimate(value + np.zeros(self.count), 4 * error + np.zeros(self.count))

    def where(self, is_kept: Array) -> "Samples":
        return Samples({unknown: values[is_kept] for unknown, values in self.columns.items()}, int(is_kept.sum()))

    def breaks(self, fact: Term) -> Array:
        """Where it is clearly false, or strict and exactly on its boundary."""
        margin, error = self[fact]
        found: Array = (margin < -error) | (is_strict(fact) & (margin <= 0) & (error < 1e-200))
        return found

    def is_nonnegative(self, term: Term) -> bool:
        value, error = self[term]
        return not (value < -error).any() and np.isfinite(value).sum() * 4 > self.count

    def is_defined(self, term: Term) -> bool:
        return bool(self.breaks(terms.defined(term)).mean() < 0.5)

    def is_zero(self, term: Term) -> bool:
        return self.is_nonnegative(term) and self.is_nonnegative(terms.neg(term))

    def is_positive(self, term: Term) -> bool:
        value, error = self[term]
        return self.is_nonnegative(term) and bool((value > error)[self._is_moderate].all())

    @cached_property
    def _is_moderate(self) -> Array:
        found: Array = np.ones(self.count, bool)
        for values in self.columns.values():
            found &= (abs(values) < _MODERATE) & ((abs(values) > 1e-3) | (values == 0))
        return found


def meeting(facts: Sequence[Term], others: Sequence[Term]) -> Samples:
    """Points for the unknowns of both. They meet the facts, except any that too few would."""
    stand_ins: dict[Term, Term] = {}
    mentioned = [terms.le(x, x) for x in unknowns([*others, _ANYTHING])]
    region = Region(tuple(as_scalar([*facts, *mentioned], stand_ins)))
    columns = region.by_variable(region.placed(region.sample(_POINTS, np.random.default_rng(0))))
    samples = Samples({unknown: columns[x] for unknown, x in stand_ins.items() if x in columns}, _POINTS)
    for fact in facts:
        margin, error = samples[fact]
        is_met = margin > error if is_strict(fact) else (margin >= -error) & (error < 1e50)
        if _FEWEST_POINTS <= is_met.sum() < samples.count:
            samples = samples.where(is_met)
    return samples


def search_for(facts: Sequence[Term], generations: int) -> Samples | None:
    """Points that meet the facts, and the last of them clearly. None if the minimiser reaches none."""
    stand_ins: dict[Term, Term] = {}
    is_thin = not facts or facts[-1].op == "eq" or not unknowns(facts[-1:])
    goal = goal_of(as_scalar([*facts, terms.lt(ZERO, terms.add(_ANYTHING, ONE))] if is_thin else facts, stand_ins))
    try:
        landscape = Landscape(goal)
    except BadInput:  # solving an equality has made a formula too large
        return None
    yardsticks = np.arange(_POPULATIONS) % min(landscape.yardstick_count, 4)
    evolution, patience = Evolution(landscape, yardsticks, np.random.default_rng(0)), 3
    for _ in range(generations):
        is_clear = _is_clear(evolution)
        patience -= bool(is_clear.any())
        if is_clear.sum() >= _ENOUGH_FAILURES or patience < 0:
            break
        evolution.step()
    if not (is_clear := _is_clear(evolution)).any():
        return None
    columns = landscape.region.by_variable(evolution.points[:, is_clear])
    return Samples({unknown: columns[x] for unknown, x in stand_ins.items() if x in columns}, int(is_clear.sum()))


def _is_clear(evolution: Evolution) -> Array:
    """Where the last fact holds by far more than the rounding that is forgiven in the others."""
    is_met: Array = evolution.costs < 0
    if is_met.any():
        survey, sizes = evolution.landscape.survey(evolution.points), abs(evolution.points)
        is_met &= (survey.slack + _CLEARLY * survey.error < 0) & ((sizes == 0) | (sizes > 1e-30)).all(axis=0)
    return is_met
