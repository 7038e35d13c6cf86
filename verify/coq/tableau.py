"""Proves in Coq that some conditions contradict one another by logic alone: by `and`, `or`, `not` and `all`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from verify.coq.errors import Unsupported
from verify.coq.notation import natural, printed
from verify.coq.proof_file import ProofFile
from verify.coq.substitution import in_range
from verify.kernel.formulas import sums
from verify.kernel.formulas.terms import FALSE, TRUE, Term

MAX_BRANCHES = 5_000
_NO_PROOF = "a statement could not be put together from the proofs of its parts"


class _Fact(NamedTuple):
    condition: Term
    is_true: bool
    name: str  # of a proof of the condition, or of its negation


class _Line(NamedTuple):
    """A tactic that draws new facts from old ones."""

    tactic: str
    needs: Sequence[str]
    gives: Sequence[str]


class _Proof(NamedTuple):
    script: str
    needs: frozenset[str]

    def after(self, lines: Sequence[_Line]) -> "_Proof":
        """With those of the lines that it needs."""
        needs, tactics = set(self.needs), [self.script]
        for line in reversed(lines):
            if not needs.isdisjoint(line.gives):
                needs.update(line.needs)
                tactics.append(line.tactic)
        return _Proof("\n".join(reversed(tactics)), frozenset(needs))


@dataclass
class _Branch:
    known: dict[Term, _Fact] = field(default_factory=dict)
    choices: list[_Fact] = field(default_factory=list)  # an `or` that is true, or an `and` that is false
    quantified: list[_Fact] = field(default_factory=list)
    indices: list[Term] = field(default_factory=list)
    used: set[tuple[Term, Term | None]] = field(default_factory=set)  # each `all` with an index that it was taken at

    def copy(self) -> "_Branch":
        return _Branch(dict(self.known), list(self.choices), list(self.quantified), list(self.indices), set(self.used))

    def truth(self, condition: Term, cache: dict[Term, bool | None]) -> bool | None:
        if condition in self.known:
            return self.known[condition].is_true
        if condition not in cache:
            cache[condition] = {TRUE: True, FALSE: False}.get(condition)
            if condition.op in ("and", "or", "not"):
                parts, decisive = {self.truth(part, cache) for part in condition.args}, condition.op == "or"
                if decisive in parts or None not in parts:
                    cache[condition] = ((decisive in parts) == decisive) != (condition.op == "not")
        return cache[condition]

    def narrowest(self) -> tuple[int, _Fact] | None:
        """The choice that leaves the fewest cases open, and how many. Of equals, it is the latest."""
        cache: dict[Term, bool | None] = {}
        cases = [(fact, [self.truth(part, cache) for part in fact.condition.args]) for fact in self.choices]
        undecided = [(truths.count(None), fact) for fact, truths in cases if fact.is_true not in truths]
        self.choices = [fact for _, fact in undecided]
        return min(reversed(undecided), key=lambda choice: choice[0], default=None)


def absurdity(proofs: ProofFile, true: Mapping[Term, str], false: Mapping[Term, str]) -> str:
    """A script that proves `False`, from a proof of each true condition and of the negation of each false one."""
    proofs.require("Folding", "Spelling")
    search, lines, facts = _Search(), [], []
    for conditions, is_true in ((true, True), (false, False)):
        for condition, proof in conditions.items():
            facts.append(fact := _Fact(condition, is_true, search.name()))
            stated = printed(condition) if is_true else f"~ {printed(condition)}"
            lines.append(_Line(f"assert ({fact.name} : {stated}) by exact {proof}.", [], [fact.name]))
    try:
        indices = sorted(sums.free_indices(*true, *false), key=natural)
        return search.closed(_Branch(indices=indices), facts).after(lines).script
    except RecursionError:
        raise Unsupported(_NO_PROOF) from None


class _Search:
    def __init__(self) -> None:
        self._numbers, self._branches = count(), count()

    def name(self) -> str:
        return f"known{next(self._numbers)}"

    def closed(self, branch: _Branch, new: list[_Fact]) -> _Proof:
        if next(self._branches) > MAX_BRANCHES:
            raise Unsupported(_NO_PROOF)
        lines: list[_Line] = []
        while True:
            if clash := self._learn(branch, new, lines):
                return clash.after(lines)
            choice = branch.narrowest()
            new = [] if choice and choice[0] <= 1 else list(self._instances(branch, lines))
            if not new:
                break
        if choice is None:
            raise Unsupported(_NO_PROOF)
        return self._by_cases(branch, choice[1]).after(lines)

    def _learn(self, branch: _Branch, facts: list[_Fact], lines: list[_Line]) -> _Proof | None:
        """Adds the facts and what follows from each alone. Gives a proof of `False` if two of them clash."""
        for fact in facts:
            condition, is_true, name = fact
            if condition is (FALSE if is_true else TRUE):
                return _Proof(f"exact {name if is_true else f'({name} I)'}.", frozenset([name]))
            earlier = branch.known.setdefault(condition, fact)
            if earlier.is_true != is_true:
                denial, proof = (earlier.name, name) if is_true else (name, earlier.name)
                return _Proof(f"exact ({denial} {proof}).", frozenset([denial, proof]))
            if earlier is not fact:
                continue
            if condition.op == "all":
                branch.quantified.append(fact)
            elif condition.op == ("or" if is_true else "and"):
                branch.choices.append(fact)
            elif condition.op in ("and", "or", "not"):
                facts += self._parts(fact, lines)
        return None

    def _parts(self, fact: _Fact, lines: list[_Line]) -> list[_Fact]:
        op, names = fact.condition.op, [self.name() for _ in fact.condition.args]
        if op == "not":
            tactic = f"pose proof {fact.name if fact.is_true else f'(NNPP _ {fact.name})'} as {names[0]}."
        elif op == "and":
            tactic = f"pose proof {fact.name} as ({' & '.join(names)})."
        else:
            rest = names[-1]
            splits = (f" apply not_or_and in {rest} as [{name} {rest}]." for name in names[:-1])
            tactic = f"pose proof {fact.name} as {rest}." + "".join(splits)
        lines.append(_Line(tactic, [fact.name], names))
        is_true = fact.is_true != (op == "not")
        return [_Fact(part, is_true, name) for part, name in zip(fact.condition.args, names, strict=True)]

    def _instances(self, branch: _Branch, lines: list[_Line]) -> Iterator[_Fact]:
        """An exception to each `all` that is false, and each that is true at every index so far."""
        for condition, is_true, source in sorted(branch.quantified, key=lambda fact: fact.is_true):
            size = condition.value.index.value.size
            at_hand = [i for i in branch.indices if i.value.size == size] or [sums.index(size, sums.FIRST)]
            for given in at_hand if is_true else [None]:
                if (condition, given) in branch.used:
                    continue
                branch.used.add((condition, given))
                name, index = self.name(), given or sums.unused_index(size, branch.indices)
                i = natural(index)
                if given:
                    lines.append(_Line(f"pose proof ({source} {i} {in_range(index)}) as {name}.", [source, i], [name]))
                else:
                    branch.indices.append(index)
                    tactic = f"apply {source}. intros {i} {i}'inside. apply NNPP. intro {name}."
                    lines.append(_Line(tactic, [source], [name, i]))
                yield _Fact(sums.body_at(condition, index), is_true, name)

    def _by_cases(self, branch: _Branch, choice: _Fact) -> _Proof:
        """Each case of a false `and` may assume the parts before it, so that a shared part is proved once."""
        name, cases, earlier = self.name(), [], list[_Fact]()
        for part in choice.condition.args:
            facts = [_Fact(part, choice.is_true, name), *earlier]
            cases.append(self.closed(branch.copy(), list(facts)))
            if cases[-1].needs.isdisjoint(fact.name for fact in facts):
                return cases[-1]
            if not choice.is_true:
                earlier.append(_Fact(part, True, self.name()))
        scripts, more = [f"{{ {case.script} }}" for case in cases], len(cases) - 1
        if choice.is_true:
            opening = f"pose proof {choice.name} as {f'[{name} | ' * more}{name}{']' * more}."
        else:
            opening = f"pose proof {choice.name} as {name}."
            for k, shown in enumerate(earlier[:-1]):
                split = f"apply (in_turn {name}); clear {name}; [intro {name} | intros {shown.name} {name}]."
                scripts[k] = f"{split} {scripts[k]}"
        return _Proof("\n".join([opening, *scripts]), frozenset([choice.name]).union(*(case.needs for case in cases)))
