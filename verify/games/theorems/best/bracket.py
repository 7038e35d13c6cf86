"""What the kernel's verdicts at single values show about a best constant. `prove` and `check` both read them here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from verify.games.theorems.best.escapes import has_escape
from verify.games.theorems.best.goal import Goal, spelled, without_hints
from verify.games.theorems.wording import point_text
from verify.kernel.exact.numbers import Rational
from verify.results.section import Theorem


class End(NamedTuple):
    """One end of a bracket: the lemma at one cost, and its position among the certificate's specs."""

    cost: Rational
    theorem: Theorem
    position: int


@dataclass
class Bracket:
    """The best value at which one statement is proved, and the nearest at which it is refuted."""

    goal: Goal
    statement: dict[str, Any]
    positions: list[int] = field(default_factory=list)  # of all its lemmas, the undecided too
    proved: End | None = None
    refuted: End | None = None

    def is_about(self, goal: Goal, body: Mapping[str, Any]) -> bool:
        return goal == self.goal and goal.statement(body) == self.statement

    def add(self, end: End) -> None:
        self.positions.append(end.position)
        theorem = end.theorem
        if theorem.verdict == "proved" and (self.proved is None or end.cost < self.proved.cost):
            self.proved = end
        is_claim_refuted = theorem.verdict == "refuted" and without_hints(theorem.body) == theorem.body
        if is_claim_refuted and (self.refuted is None or end.cost > self.refuted.cost):
            self.refuted = end

    @property
    def decisive(self) -> End | None:
        """The end whose verdict answers the question. None while the bracket is open or too wide."""
        goal, proved, refuted = self.goal, self.proved, self.refuted
        if proved:
            is_best = proved.cost == goal.least_cost or (refuted and goal.is_narrow(refuted.cost, proved.cost))
            return proved if is_best else None
        return refuted if refuted and self._is_refuted_at_worst and not has_escape(goal, refuted.theorem) else None

    @property
    def _is_refuted_at_worst(self) -> bool:
        """With no value that is proved or undecided."""
        return self.refuted is not None and self.refuted.cost == self.goal.most_cost and len(self.positions) == 1

    def values(self) -> dict[str, str | None]:
        """The result's key `best`."""
        ends = {"proved": self.proved, "refuted": self.refuted}
        return {word: str(self.goal.value(end.cost)) if end else None for word, end in ends.items()}

    def summary(self) -> str:
        sentences = []
        if self.proved:
            is_by_z3 = any(entry["grade"] == "smt" for entry in self.proved.theorem.obligations)
            grade = ", on z3's word (grade smt)" if is_by_z3 else ""
            sentences.append(f"The claim is proved at {self._setting(self.proved)}{grade}.")
        if self.refuted:
            entry = next(x for x in self.refuted.theorem.obligations if x["verdict"] == "refuted")
            sizes, _, kind = entry["name"].rpartition(": ")
            fault = "A formula is undefined" if kind == "defined" else "The claim is false"
            place = ", ".join(filter(None, [sizes, point_text(entry["witness"])]))
            sentences.append(f"{fault} at {self._setting(self.refuted)}{f', where {place}' if place else ''}.")
        return " ".join([*sentences, self._conclusion()])

    def _setting(self, end: End) -> str:
        return f"{self.goal.name} = {spelled(self.goal.value(end.cost))}"

    def _conclusion(self) -> str:
        goal = self.goal
        best = f"the {goal.superlative} {goal.name}"
        direction = "grows" if goal.is_least else "falls"
        proviso = f"If the claim only gets easier as {goal.name} {direction}, which was not checked,"
        if self.proved and self.proved.cost == goal.least_cost:
            return f"That is {best} in the range; values outside it were not tried."
        if self.proved and self.decisive:
            return f"{proviso} {best} lies between the two."
        if self.decisive:
            return f"That is the end of the range. {proviso} no value in the range will do."
        if self._is_refuted_at_worst:
            return (
                f"That is the end of the range, but this counterexample was not shown to serve for every {goal.name} "
                "in it. The claim may hold for a few values in between; try a narrower range."
            )
        missing = "The two do not bracket it to one part in a million"
        if not (self.proved and self.refuted):
            missing = "No better value was refuted" if self.proved else "No value was proved"
        return f"The search for {best} is not settled. {missing}. Try a longer --timeout, or add steps."


def brackets_among(theorems: Iterable[Theorem]) -> list[Bracket]:
    """A certificate's words say only which goal a lemma serves. Values come from formulas, verdicts from the kernel."""
    brackets: list[Bracket] = []
    for position, theorem in enumerate(theorems):
        goal = Goal.stated_in(theorem.about) if theorem.body["kind"] == "lemma" else None
        if goal is None or (cost := goal.cost_in(theorem.body)) is None:
            continue
        bracket = next((x for x in brackets if x.is_about(goal, theorem.body)), None)
        if bracket is None:
            brackets.append(bracket := Bracket(goal, goal.statement(theorem.body)))
        bracket.add(End(cost, theorem, position))
    return brackets
