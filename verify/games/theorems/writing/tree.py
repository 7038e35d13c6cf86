"""A checked proof's steps, replayed into a tree of goals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof import steps
from verify.kernel.proof.goals import Goal, goal_of, is_closed
from verify.kernel.proof.sum_rules import stand_ins
from verify.kernel.referee import Record

CLOSING_RULES = ("combination", "roots", "intervals", "smt")


@dataclass(eq=False)
class Node:
    """A goal and the step that acts on it. A goal that is closed as it stands has no step."""

    goal: Goal
    step: Record = field(default_factory=dict)
    children: list["Node"] = field(default_factory=list)

    @property
    def rule(self) -> str | None:
        return self.step.get("rule")

    @property
    def fact(self) -> Term:
        """The fact that the step names."""
        position: int = self.step["fact"]
        return self.goal[position]

    @property
    def kept(self) -> list[Term]:
        """The facts that the step lists."""
        return [self.goal[position] for position in self.step["facts"]]

    def abstracted(self, facts: Sequence[Term]) -> list[Term]:
        """The facts as an `abstract` step would leave them."""
        return terms.substitute(facts, stand_ins(self.kept))

    def after_drops(self) -> "Node":
        node = self
        while node.rule == "drop":
            [node] = node.children
        return node

    def descendants(self) -> Iterator["Node"]:
        """This node and all below it."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)

    def size(self) -> int:
        return sum(node.rule not in (None, "drop") for node in self.descendants())

    def cited(self) -> list[Term]:
        """The facts on which the step itself rests. Where the step does not say, all of them."""
        if self.rule == "combination":
            literals = {x for part in self.step["parts"] for x in _literals_of(part)}
            literals |= {x for equality, _, nonzero in self.step["eliminate"] for x in (equality, nonzero)}
            return [self.goal[position] for i, position in enumerate(self.step["facts"]) if i in literals]
        if self.rule == "roots":
            return self.kept
        if self.rule is None:
            facts = set(self.goal)
            clashes = [(x, x.args[0]) for x in self.goal if x.op == "not" and x.args[0] in facts]
            return list(clashes[0] if clashes else self.goal)
        if self.rule in ("drop", "axiom", "cases", "add_up", "sum_axiom", "abstract"):
            return []
        return [self.fact] if self.rule in ("or", "rewrite", "instance", "exception") else list(self.goal)

    def needs(self, fact: Term) -> bool:
        """Whether the proof from here may rest on the fact. It errs toward yes."""
        pending = [self]
        while pending:
            node = pending.pop()
            if fact not in node.goal or fact in node.cited():
                return True
            if node.rule == "abstract":
                if fact in node.kept and node.children[0].needs(*node.abstracted([fact])):
                    return True
            elif not (node.rule == "drop" and node.fact is fact):
                pending += node.children
        return False


def _literals_of(part: dict[str, Any]) -> list[int | None]:
    if "equality" in part:
        return [part["equality"]]
    return [*part["factors"], *(literal for _, literal in part.get("bernstein", {}).get("at", []))]


def tree_of(contradiction: Term, checked_steps: Sequence[Record]) -> Node:
    """The steps must be ones that the kernel accepted: the evidence that closes a goal is not checked again."""
    root = Node(goal_of([contradiction]))
    pending = [root]
    for step in checked_steps:
        node = pending.pop()
        node.step = step
        if node.rule not in CLOSING_RULES:
            node.children = list(map(Node, steps.apply(node.goal, step)))
            pending += [child for child in reversed(node.children) if not is_closed(child.goal)]
    return root
