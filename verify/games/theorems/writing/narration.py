"""Tells a tree of goals as a direct proof.

The kernel shows that a goal's facts are contradictory. Here one of them, the *denial*, is read as the negation of
what is to be shown, and the others as what is known.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from verify.games.theorems.writing.endings import ending
from verify.games.theorems.writing.identities import is_multiple
from verify.games.theorems.writing.notation import Notation
from verify.games.theorems.writing.phrases import MOST_LISTED, joined, listed, shown
from verify.games.theorems.writing.routine import OBVIOUS_AXIOMS, is_routine, law_of, methods_of
from verify.games.theorems.writing.tree import CLOSING_RULES, Node
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof import axioms, sum_rules
from verify.kernel.proof.goals import comparison, goal_of, sides
from verify.kernel.proof.term_records import read_any_term
from verify.results.prose import PRIME, Line, Math, Part, WrittenProof, length_of
from verify.results.wording import plural

_SUFFICES = "It suffices to show that "
_GUARDED = ("div", "sqrt", "exp_of_log", "log_product", "log_tangent")  # "outside the domain, or ..."
_AT_ANCHOR, _ON_THE_RIGHT, _ON_THE_LEFT = 0, 4, 7  # among the goals that `derivative` leaves


class _Task(NamedTuple):
    """What is to be shown at a node."""

    node: Node
    denial: Term


class _Conjunct(NamedTuple):
    """One of the things that a claim says, and what it supposes for that."""

    task: _Task
    supposed: Sequence[Term]


class _Promise(NamedTuple):
    """A part that has been referred to, and has yet to be written."""

    opening: Line
    task: _Task
    notation: Notation


def narrated(obligation: str, root: Node, room: int) -> WrittenProof:
    """The main line, then the parts that it refers to, until `room` lines are written."""
    return _Narrator(root, room).proof(obligation)


def _is_bound(fact: Term) -> bool:
    return {side.op for side in sides(fact)} in ({"const", "var"}, {"const", "entry"})


def _new_facts(parent: Node, child: Node) -> list[Term]:
    known = set(parent.goal)
    return [fact for fact in child.goal if fact not in known]


def _newest(parent: Node, child: Node) -> _Task:
    """The child, where what is to be shown is that its newest fact fails."""
    return _Task(child, (_new_facts(parent, child) or child.goal or [terms.TRUE])[-1])


def _carried(task: _Task, child: Node) -> _Task:
    """The child, with the same thing to be shown, in the form that the step gave it."""
    step, replacements = task.node.step, {}
    if task.node.rule == "cases":
        replacements[read_any_term(step["condition"])] = terms.TRUE if child is task.node.children[0] else terms.FALSE
    elif task.node.rule in ("replace", "generalize"):
        replacements[read_any_term(step["term"])] = (
            read_any_term(step["by"]) if "by" in step else terms.var(step["variable"])
        )
    forms = [*goal_of(terms.substitute([task.denial], replacements)), task.denial]
    return next((_Task(child, form) for form in forms if form in child.goal), None) or _newest(task.node, child)


def _conjuncts(node: Node, supposed: Sequence[Term]) -> Iterator[_Conjunct]:
    """Those that need proof, where an `or` takes a claim's denial apart."""
    for child in node.children:
        task, more = _newest(node, child), [*supposed, *_new_facts(node, child)[:-1]]
        if child.rule == "or" and child.fact is task.denial:
            yield from _conjuncts(child, more)
        elif child.rule:
            yield _Conjunct(task, more)


class _Narrator:
    """Writes the parts of one proof. Each rule's method adds its lines, and returns the task that continues them."""

    def __init__(self, root: Node, room: int) -> None:
        self.root, self.room = root, room
        self.notation = Notation(root.goal)
        self.waiting: deque[_Promise] = deque()
        self.part = 0  # the number of the one being written
        self.parts_promised = 0
        self.obvious: set[Term] = set()  # facts such as exp(x) > 0, which go without saying
        self.lines: list[Line] = []
        self.supposed_false: set[Term] = set()  # the denials that this part has said it argues from

    def proof(self, obligation: str) -> WrittenProof:
        *known, denial = self.root.goal or [terms.TRUE]
        domains = set(goal_of([terms.defined(*self.root.goal)]))
        stated = [fact for fact in known if fact not in domains or _is_bound(fact)]
        where = ", wherever its formulas are defined" * (len(stated) < len(known))
        self._promise(_Task(self.root, denial), sorted(stated, key=lambda fact: fact.op == "or"), where)
        parts = []
        task: _Task | None = None
        while self.waiting and self.room > 0:
            (opening, task, self.notation), self.lines = self.waiting.popleft(), []
            self.part += 1
            self.supposed_false.clear()
            self.room -= length_of(opening)
            while task and (not self.lines or length_of(*self.lines) < self.room):
                task = self._step(task)
            parts.append(Part(opening, self.lines))
            self.room -= length_of(*self.lines)
        return WrittenProof(obligation, parts, is_cut_short=bool(task or self.waiting))

    def _math(self, term: Term, is_displayed: bool = False) -> str | Math:
        return shown(self.notation.formula(term), is_displayed)

    def _claim(self, denial: Term) -> str | Math:
        return (
            Math(self.notation.slopes[denial])
            if denial in self.notation.slopes
            else self._math(terms.not_(denial), is_displayed=True)
        )

    def _listed(self, facts: Sequence[Term], is_displayed: bool = False) -> Line:
        return listed(self.notation, facts, is_displayed)

    def _say(self, *pieces: str | Math) -> None:
        self.lines.append(pieces)

    def _promise(self, task: _Task, supposed: Sequence[Term] = (), where: str = "") -> str:
        """Put the task off to a part of its own, and name that part."""
        setting = f"The setting is that of step {len(self.lines) + 1} of part {self.part}. " if self.part else ""
        supposing = ["Suppose that ", *self._listed(supposed), ". "] if supposed else []
        opening = [setting, *supposing, "We show that ", self._claim(task.denial), f"{where}."]
        self.waiting.append(_Promise(opening, task, self.notation.branch()))
        self.parts_promised += 1
        return f"part {self.parts_promised}"

    def _reason(self, task: _Task, supposed: Sequence[Term] = ()) -> str:
        """Nothing if the task is routine, and otherwise the laws that it needs, or where to find it."""
        methods = methods_of(task.node)
        if methods is None:
            return f" ({self._promise(task, supposed)})"
        return f" (by {' and '.join(methods)})" if methods else ""

    def _step(self, task: _Task) -> _Task | None:
        node = task.node.after_drops()
        if node.rule is None:
            self._say("This is immediate.")
            return None
        denial = task.denial if task.denial in node.goal else (node.goal or [terms.TRUE])[-1]
        if node.rule == "derivative" and node.fact is not denial:
            denial = node.fact
            self._say("Suppose not. We contradict a known fact, by showing that ", self._claim(denial), ".")
        elif denial is not task.denial:
            self._say(_SUFFICES, self._claim(denial), ".")
        if denial in self.notation.slopes and node.rule not in ("rewrite", "derivative", "cases"):
            del self.notation.slopes[denial]
            self._say("That is, ", self._claim(denial), ".")
        task = _Task(node, denial)
        if node.rule in CLOSING_RULES:
            known = [fact for fact in node.cited() if fact is not denial and fact not in self.obvious]
            self._say(*ending(node, denial, known, self.notation))
            return None
        rules = {
            "axiom": self._axioms,
            "or": self._or,
            "cases": self._cases,
            "derivative": self._derivative,
            "rewrite": self._rewrite,
            "replace": self._replace,
            "generalize": self._generalize,
            "instance": lambda task: _Task(node.children[0], task.denial),  # it is named where it is used
            "exception": self._exception,
            "add_up": self._add_up,
            "sum_axiom": self._sum_axiom,
            "abstract": self._abstract,
        }
        return rules.get(node.rule, self._other_rule)(task)

    def _axioms(self, task: _Task) -> _Task:
        """A run of axioms is one line, with those instances that the proof goes on to use."""
        node, laws, instances = task.node, [], []
        used = {fact for below in node.descendants() for fact in below.cited()}
        while node.rule == "axiom":
            name = node.step["name"]
            facts = goal_of([axioms.instance(name, list(map(read_any_term, node.step["arguments"])))])
            conclusions = [x.args[-1] if x.op == "or" and name in _GUARDED else x for x in facts]
            if name in OBVIOUS_AXIOMS:
                self.obvious.update(conclusions)
            elif needed := [fact for fact in conclusions if fact in used]:
                laws.append(law_of(name))
                instances += needed
            node = node.children[0].after_drops()
        reasons = joined([[law] for law in dict.fromkeys(laws)])
        if any(map(self.notation.formula, instances)):
            self._say("By ", *reasons, ", ", *self._listed(instances, is_displayed=True), ".")
        elif instances:
            self._say("We use ", *reasons, ".")
        return _Task(node, task.denial)

    def _or(self, task: _Task) -> _Task | None:
        node = task.node
        if node.fact is not task.denial:
            return self._split(task, [_new_facts(node, child) for child in node.children])
        claims = list(_conjuncts(node, ()))
        if len(claims) == 1 and not claims[0].supposed:
            self._say("What needs proof is that ", self._claim(claims[0].task.denial), ".")
            return claims[0].task
        for claim, supposed in claims[:MOST_LISTED]:
            opening = ["If ", *self._listed(supposed), ", then "] if supposed else ["We have "]
            self._say(*opening, self._claim(claim.denial), f"{self._reason(claim, supposed) or ', routinely'}.")
        if len(claims) > MOST_LISTED:
            self._say(f"The certificate has {plural(len(claims) - MOST_LISTED, 'more case')}.")
        if not claims:
            self._say("This is immediate.")
        return None

    def _cases(self, task: _Task) -> _Task | None:
        """If one side does without the claim's denial, that side proves a lemma, and the other uses it."""
        node, condition = task.node, read_any_term(task.node.step["condition"])
        cases = [_Task(node.children[0], condition), _Task(node.children[1], terms.not_(condition))]
        for lemma, use in (cases, cases[::-1]):
            if lemma.node.needs(task.denial) or lemma.denial not in lemma.node.goal:
                continue
            rest = _carried(task, use.node)
            if is_routine(lemma.node) and not (is_routine(use.node) and lemma.node.size() > use.node.size()):
                return rest
            if use.node.size() > lemma.node.size():
                self._say("We have ", self._claim(lemma.denial), f"{self._reason(lemma)}.")
                return rest
            reason = self._reason(rest, [use.denial])
            if not reason and self.lines and (self.lines[-1][0], self.lines[-1][-1]) == (_SUFFICES, "."):
                self.lines.pop()  # a run of routine reductions reads as one
            self._say(_SUFFICES, self._claim(lemma.denial), f"{reason}.")
            return lemma
        return self._split(task, [[case.denial] for case in cases])

    def _split(self, task: _Task, suppositions: Sequence[Sequence[Term]]) -> _Task | None:
        """The longest case continues the line, once the others are out of the way."""

        def weight(child: Node) -> int:
            """0 for a case that plainly cannot arise."""
            is_void = is_routine(child) and not (child.rule and child.needs(_carried(task, child).denial))
            return 0 if is_void else child.size()

        cases = sorted(zip(task.node.children, suppositions, strict=True), key=lambda case: weight(case[0]))
        *others, (main, supposed) = cases
        if len(supposed) == 1 and is_multiple(supposed[0], task.denial) and all(is_routine(x) for x, _ in others):
            return _carried(task, main)  # a second copy of the denial, for a second use
        settled: list[str | Math] = []
        for child, facts in others[:MOST_LISTED]:
            if not weight(child):
                continue
            how = "is routine" if is_routine(child) else f"is {self._promise(_carried(task, child), facts)}"
            settled += ["The case ", *self._listed(facts), f" {how}. "]
        if len(others) > MOST_LISTED:
            settled.append(f"The certificate has {plural(len(others) - MOST_LISTED, 'more case')}. ")
        rest = _carried(task, main)
        changed = [] if rest.denial is task.denial else [". We must show that ", self._claim(rest.denial)]
        if supposed and (settled or changed):
            self._say(*settled, "So let " if settled else "We have ", *self._listed(supposed), *changed, ".")
        return rest

    def _derivative(self, task: _Task, lead_in: Line = ("This",), named: str | None = None) -> _Task | None:
        """The function gets a name, so that its derivative need not be spelled before it is simplified."""
        node, compared = task.node, comparison(task.denial)
        x, anchor = terms.var(node.step["variable"]), read_any_term(node.step["anchor"])
        if naming := self.notation.abbreviate(x):
            self._say("Put ", Math(naming), ".")
        f, formula = named or self.notation.new_function(), self.notation.formula
        is_strict = compared is not None and compared.relation == ">="
        margin = formula(terms.neg(compared.difference)) if compared else None
        value, start = f"{f}({formula(x)})", f"{f}({formula(anchor) or '...'})"
        if named:
            self._say("Suppose not. We then argue from the other end, as for a concave function.")
        else:
            definition = shown(margin and f"{value} == {margin}", is_displayed=True)
            self._say(*lead_in, " reads ", Math(f"{value} {'>' if is_strict else '>='} 0"), ", where ", definition, ".")

        at_anchor = self._reason(_newest(node, node.children[_AT_ANCHOR]))
        has_strict_slope = node.step["strict_slope"]
        line: list[str | Math] = [
            "We have ",
            Math(f"{start} {'>' if is_strict and not has_strict_slope else '>='} 0"),
            at_anchor,
        ]
        slopes, t = [], None
        for side, sign in ((_ON_THE_RIGHT, ">"), (_ON_THE_LEFT, "<")):
            slope = _newest(node, node.children[side])
            between = _new_facts(node, slope.node)[:2]
            if between and (not is_routine(slope.node) or slope.node.needs(slope.denial)):
                if t is None:
                    [t] = set(terms.variables(between)) - set(terms.variables([*node.goal, anchor, x]))
                    self.notation.forget(t)
                self.notation.slopes[slope.denial] = (
                    f"{f}{PRIME}({formula(t)}) {sign}{'' if has_strict_slope else '='} 0"
                )
                slopes.append(_Conjunct(slope, between))
        if not slopes:
            self._say(*line, ", and the sign of its derivative is plain.")
            return None
        *others, main = sorted(slopes, key=lambda slope: slope.task.node.size())
        line += [". By the mean value theorem, it suffices that ", self._claim(main.task.denial)]
        line += [" for ", *self._listed(main.supposed)]
        for other, supposed in others:
            line += [", as we now show, and that ", self._claim(other.denial), " for ", *self._listed(supposed)]
            line.append(self._reason(other, supposed) or ", which is routine")
        self._say(*line, ".")
        again = main.task.node.after_drops()
        if (
            again.rule == "derivative"
            and again.step["variable"] == x.value
            and is_multiple(again.fact, task.denial)
            and not named
        ):
            return self._derivative(_Task(again, again.fact), named=f)
        return main.task

    def _rewrite(self, task: _Task) -> _Task | None:
        node = task.node
        main, *signs = node.children
        factor, new = read_any_term(node.step["factor"]), _newest(node, main)
        hard = [_newest(node, sign) for sign in signs if any(x.rule == "derivative" for x in sign.descendants())]
        reasons = f" ({', '.join(map(self._promise, hard))})" if hard else ""
        how: Line = [f"Simplified{reasons}"]
        if reciprocal := self.notation.reciprocal(factor):
            how = ["Multiplied by the positive ", Math(reciprocal), reasons]
        elif factor.op != "const":
            how = ["Divided by the positive ", self._math(factor), reasons]
        if main.rule is None and read_any_term(node.step["to"]).op == "const":
            self._say(*how, ", this is plain.")
            return None
        if node.fact is not task.denial:
            self._say(*how, ", the fact ", self._math(node.fact), " reads ", self._math(new.denial, True), ".")
            return _Task(main, task.denial)
        if (following := main.after_drops()).rule == "derivative" and following.fact is new.denial:
            return self._derivative(_Task(following, new.denial), [*how, ", this"])
        if self._claim(new.denial) != self._claim(task.denial):
            self._say(*how, ", this reads ", self._claim(new.denial), ".")
        return new

    def _replace(self, task: _Task) -> _Task:
        main, unequal = task.node.children
        equation = terms.eq(read_any_term(task.node.step["term"]), read_any_term(task.node.step["by"]))
        reason, rest = self._reason(_Task(unequal, terms.not_(equation))), _carried(task, main)
        if self._claim(rest.denial) != self._claim(task.denial):
            self._say("Since ", self._math(equation, True), f"{reason}, this reads ", self._claim(rest.denial), ".")
        elif reason:
            self._say("We have ", self._math(equation, True), f"{reason}.")
        return rest

    def _generalize(self, task: _Task) -> _Task:
        step, rest = task.node.step, _carried(task, task.node.children[0])
        naming = self._math(terms.eq(terms.var(step["variable"]), read_any_term(step["term"])))
        changed = [] if rest.denial is task.denial else [" We must show that ", self._claim(rest.denial), "."]
        self._say("Put ", naming, ".", *changed)
        return rest

    def _index_range(self, node: Node) -> str | Math:
        position = read_any_term(node.step["index"])
        return Math(f"{self.notation.formula(position)} < {position.value.size}")

    def _exception(self, task: _Task) -> _Task:
        node, [child] = task.node, task.node.children
        failing = terms.not_(sums.body_at(node.fact.args[0], read_any_term(node.step["index"])))
        if node.fact is not task.denial:
            self._say("Take an index ", self._index_range(node), " with ", self._math(failing, True), ".")
            return _Task(child, task.denial)
        *supposed, denial = goal_of([failing]) or [terms.TRUE]
        supposing = [" with ", *self._listed(supposed)] if supposed else []
        self._say(
            "Fix any index ", self._index_range(node), *supposing, ". We must show that ", self._claim(denial), "."
        )
        return _Task(child, denial)

    def _add_up(self, task: _Task) -> _Task | None:
        node, step = task.node, task.node.step
        with_sum, of_term = node.children
        multiples = [sum_rules.Multiple(*map(read_any_term, pair)) for pair in step["multiples"]]
        position, constant = read_any_term(step["index"]), read_any_term(step["constant"])
        compared = partial(sum_rules.RELATIONS[step["relation"]], terms.ZERO)
        each = _Task(of_term, terms.not_(compared(sum_rules.termwise(constant, multiples))))
        total = compared(sum_rules.summed(position, constant, multiples))
        opening: list[str | Math] = []
        if task.denial not in self.supposed_false and of_term.rule and of_term.needs(task.denial):
            self.supposed_false.add(task.denial)
            opening.append("Suppose that the claim fails. ")
        opening += ["For each ", self._index_range(node), ", we have ", self._claim(each.denial), self._reason(each)]
        self._say(*opening, ", and adding up gives ", self._math(total, True), ".")
        is_the_claim = is_multiple(terms.not_(total), task.denial)
        return _Task(with_sum, task.denial) if with_sum.rule and not is_the_claim else None

    def _sum_axiom(self, task: _Task) -> _Task:
        name, [child] = task.node.step["name"], task.node.children
        if name not in OBVIOUS_AXIOMS and (facts := _new_facts(task.node, child)):
            self._say(f"By {law_of(name)}, ", *self._listed(facts, is_displayed=True), ".")
        return _Task(child, task.denial)

    def _abstract(self, task: _Task) -> _Task:
        """A reader treats a sum as a number without being told."""
        node = task.node
        self.notation.read_as(sum_rules.stand_ins(node.kept))
        return _Task(node.children[0], *node.abstracted([task.denial]))

    def _other_rule(self, task: _Task) -> _Task | None:
        left = [_carried(task, child) for child in task.node.children if child.rule]
        if not left:
            self._say(f"This holds by the rule {task.node.rule}.")
            return None
        *others, main = sorted(left, key=lambda x: x.node.size())
        reasons = "".join(map(self._reason, others))
        self._say(f"By the rule {task.node.rule}{reasons}, it suffices to show that ", self._claim(main.denial), ".")
        return main
