"""What is known at one place in a proof: the given facts, their instances, and the normal form of each sum."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from verify.kernel.errors import Undecided
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import FALSE, MINUS_ONE, ONE, TRUE, ZERO, Term
from verify.kernel.proof import sum_rules
from verify.kernel.proof.goals import goal_of
from verify.kernel.proof.sum_rules import Multiple
from verify.search.provers.effort import Effort
from verify.search.provers.sums import inferences
from verify.search.provers.sums.expansions import addition, reads
from verify.search.provers.sums.inferences import Addition, Inference, Refutation
from verify.search.provers.sums.samples import unknowns

_FIRST_NEW_INDEX = 10  # the indices of a goal's own sums have lower numbers
_MAX_DEPTH = 5
_MAX_FACTS = 400


@dataclass
class Shared:
    """What all the contexts of one search have in common."""

    # Refutes a comparison, given some facts that may help. Raises Undecided.
    refute: Callable[["Context", Term, Sequence[Term], Effort], Refutation]
    numbers: Iterator[int] = field(default_factory=lambda: count(_FIRST_NEW_INDEX))

    def new_index(self, size: str) -> Term:
        if (number := next(self.numbers)) > sums.MAX_INDEX_NUMBER:
            raise Undecided("the search has used up the names for indices")
        return sums.index(size, number)


def is_quantified(fact: Term) -> bool:
    return any(unknown.op == "all" for unknown in unknowns([fact]))


class Context:
    """Facts, and how each was inferred. An inner context is about one new index, and sees the facts around it."""

    def __init__(self, shared: Shared, given: Iterable[Term], outer: "Context | None" = None) -> None:
        self.shared, self.outer, self.given = shared, outer, list(given)
        self.depth: int = outer.depth + 1 if outer else 0
        self.position: Term = ZERO  # of an inner context
        self.own: dict[Term, bool] = dict.fromkeys(self.given, True)  # and whether each is offered to every goal
        self.inferences: list[Inference] = []
        self._values: dict[Term, Term] = {}
        self._indices: dict[Term, None] = {}
        self._done: set[object] = set()
        self._inner: dict[str, Context] = {}

    def facts(self) -> list[Term]:
        around = self.outer.facts() if self.outer else []
        return [*around, *(fact for fact, is_offered in self.own.items() if is_offered)]

    def knows(self, fact: Term) -> bool:
        return fact is TRUE or fact in self.own or (self.outer is not None and self.outer.knows(fact))

    def learn(self, inference: Inference, is_offered: bool = False) -> None:
        if new := [fact for fact in inference.gives if not self.knows(fact)]:
            self.inferences.append(inference._replace(gives=tuple(new)))
            self.own |= dict.fromkeys(new, is_offered)

    def concluded(self, ending: Refutation) -> Refutation:
        """The refutation from the given facts, and from those of the contexts around this one."""
        return inferences.after(self.inferences, ending)

    def inner(self, size: str) -> "Context":
        if size not in self._inner:
            if self.depth >= _MAX_DEPTH:
                raise Undecided("the sums are nested too deeply")
            self._inner[size] = inner = Context(self.shared, [], self)
            inner.position = self.shared.new_index(size)
        self._inner[size].take_in([self._inner[size].position])
        return self._inner[size]

    def _home(self, term: Term) -> "Context":
        """The outermost context in which the term has a meaning."""
        is_own = self.outer is None or not sums.free_indices(term).isdisjoint([self.position, *self._named])
        return self if is_own or self.outer is None else self.outer._home(term)

    @property
    def _named(self) -> list[Term]:
        return [i for i in self._indices if self.outer is None or i not in self.outer.indices()]

    def indices(self) -> list[Term]:
        return list(dict.fromkeys([*(self.outer.indices() if self.outer else ()), *self._indices]))

    def take_in(self, roots: Sequence[Term]) -> None:
        """Learn the plain facts about the sizes, indices and maxima of these terms, and of those facts in turn."""
        pending = list(roots)
        while len(self.own) < _MAX_FACTS:
            before = len(self.own)
            for unknown in unknowns(pending):
                self._explain(unknown)
            self._indices |= dict.fromkeys(sorted(sums.free_indices(*pending), key=lambda i: i.value.number))
            for fact in self.facts():
                self._open_up(fact)
            if not (pending := list(self.own)[before:]):
                break

    def _explain(self, unknown: Term) -> None:
        home = self._home(unknown)
        if unknown.op in ("size", "index", "max") and home._is_new(unknown):
            home.learn(inferences.axiom({"max": "maximum"}.get(unknown.op, unknown.op), unknown), is_offered=True)
            if home is not self:
                home.take_in(home.facts())
        elif unknown.op in ("sum", "all"):
            self._explain(sums.size(unknown.value.index.value.size))

    def _open_up(self, fact: Term) -> None:
        if fact.op == "all":
            for position in self._indices if fact not in self.own else self.indices():
                if position.value.size == fact.value.index.value.size and self._is_new((fact, position)):
                    self.learn(inferences.instance(fact, position), is_offered=True)
        elif fact.op == "not" and fact.args[0].op == "all" and self.own.get(fact):
            self.own[fact] = False  # the rule uses the fact up
            position = self.shared.new_index(fact.args[0].value.index.value.size)
            self.learn(inferences.exception(fact, position), is_offered=True)

    def _is_new(self, task: object) -> bool:
        is_new = task not in self._done
        self._done.add(task)
        return is_new

    def add_up(self, stated: Addition, effort: Effort, helps: Sequence[Term] = ()) -> Term:
        """Learn the comparison of sums, by proving it of each term. `helps` are facts of the inner context."""
        if not self.knows(stated.of_sum):
            inner = self.inner(stated.position.value.size)
            failing_term = self.shared.refute(inner, terms.not_(stated.of_term), helps, effort)
            self.learn(inferences.add_up(stated, inner.concluded(failing_term)))
        return stated.of_sum

    def deduce(self, fact: Term, helps: Sequence[Term], effort: Effort) -> Term:
        if not self.knows(fact):
            self.learn(inferences.lemma(fact, self.shared.refute(self, terms.not_(fact), helps, effort)))
        return fact

    def single_term(self, summand: Term, over: Term, position: Term) -> Multiple:
        """Learn that the summand, put to 0 at all other indices, sums to its value at this one. Gives that summand."""
        total = sums.bind("sum", over, summand)
        self.learn(inferences.axiom("single_term", total, position))
        alone = sum_rules.only_at(total, position)
        self._home(alone)._values.setdefault(alone, alone)
        return Multiple(MINUS_ONE, sums.body_at(alone, over))

    def values(self, roots: Sequence[Term], effort: Effort) -> dict[Term, Term]:
        """The normal form of each sum: a combination of sums of products. It is known to equal the sum."""
        return {total: self._home(total)._value(total, effort) for total in unknowns(roots) if total.op == "sum"}

    def normal(self, term: Term, effort: Effort) -> Term:
        return terms.substitute([term], self.values([term], effort))[0]

    def _value(self, total: Term, effort: Effort) -> Term:
        if total not in self._values:
            self._values[total] = total  # while its normal form is being proved, and if that fails
            with suppress(Undecided):
                self._values[total] = self._normalized(total, effort.share(0.3))
            effort.check()
        return self._values[total]

    def _normalized(self, total: Term, effort: Effort) -> Term:
        inner = self.inner(total.value.index.value.size)
        i, whole = inner.position, Multiple(ONE, sums.body_at(total, inner.position))
        body = inner.normal(whole.summand, effort)
        nodes = terms.walk([body])
        if choice := next((x for x in nodes if x.op == "ite" and reads(x, i) and not reads(x.args[0], i)), None):
            test = choice.args[0]  # it is the same for every term, so it goes outside the sum
            sides = [terms.substitute([body], {test: truth})[0] for truth in (TRUE, FALSE)]
            weights = [terms.ite(test, MINUS_ONE, ZERO), terms.ite(test, ZERO, MINUS_ONE)]
            stated, helps = Addition(i, ZERO, (whole, *map(Multiple, weights, sides)), "=="), []
            value = terms.ite(test, *(self.normal(sums.bind("sum", i, side), effort) for side in sides))
        elif same := next((term for term in nodes if _other_index(term, i)), None):
            position = _other_index(same, i) or ZERO
            there, elsewhere = (_without_zeros(terms.substitute([body], {same: x})[0]) for x in (TRUE, FALSE))
            jump = terms.sub(there, elsewhere)
            stated = Addition(
                i, ZERO, (whole, Multiple(MINUS_ONE, elsewhere), self.single_term(jump, i, position)), "=="
            )
            helps = [*goal_of([sum_rules.axiom_instance("single_term", [sums.bind("sum", i, jump), position])])]
            value = self.normal(terms.add(sums.bind("sum", i, elsewhere), sums.at_index(jump, i, position)), effort)
        else:
            parts = addition(body, i, "==")
            value = sum_rules.summed(i, parts.constant, parts.multiples)
            if value is total:
                return total
            self._values |= {
                x: x for part in parts.multiples if (x := sums.bind("sum", i, part.summand)) not in self._values
            }
            opposite = (Multiple(terms.neg(factor), summand) for factor, summand in parts.multiples)
            stated, helps = Addition(i, terms.neg(parts.constant), (whole, *opposite), "=="), []
        self.deduce(terms.eq(total, value), [*helps, self.add_up(stated, effort)], effort)
        return value


def _without_zeros(term: Term) -> Term:
    """Terms keep 0·log x and 0/x, which could be undefined. Here the facts say that they are defined."""
    while zeros := [x for x in terms.walk([term]) if x.op in ("mul", "div") and x.args[0] is ZERO]:
        [term] = terms.substitute([term], dict.fromkeys(zeros, ZERO))
    return term


def _other_index(test: Term, position: Term) -> Term | None:
    """The index that the test compares this one with, as `y` does with the outcome."""
    if test.op == "eq" and position in test.args:
        other = test.args[test.args[0] is position]
        if other.op == "index" and other.value.size == position.value.size and not reads(other, position):
            return other
    return None
