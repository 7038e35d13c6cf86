"""A step's facts as the polynomial literals that the checker in Combination.v works on."""

from collections.abc import Iterable
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from verify.coq.notation import printed, whole
from verify.coq.proof_file import hypothesis
from verify.coq.steps.evidence import listed, monomials, weighted
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import Goal
from verify.kernel.proof.polynomials import Literal, System, unknowns_of
from verify.kernel.referee import Record


class Elimination(NamedTuple):
    """One of a step's eliminations, with the literals as it finds and leaves them."""

    equality: int
    unknown: int
    nonzero: int | None
    before: list[Literal]
    after: list[Literal]

    def changes(self, position: int) -> bool:
        return self.before[position] is not self.after[position]


class Literals:
    """The wanted literals of a step, after its eliminations. Facts and atoms that they do not need are left out."""

    def __init__(self, goal: Goal, step: Record, wanted: Iterable[int]) -> None:
        self.system = System([goal[position] for position in step["facts"]])
        self._numbers: dict[Term, int] = {}  # of atoms, from 1
        eliminations = [self._eliminate(*elimination) for elimination in step["eliminate"]]
        needed = [set(wanted)]  # before each elimination, and at the end
        for elimination in reversed(eliminations):
            uses = [elimination.equality, elimination.nonzero] if any(map(elimination.changes, needed[0])) else []
            needed.insert(0, needed[0] | {position for position in uses if position is not None})
        self._facts = {step["facts"][position]: goal[step["facts"][position]] for position in sorted(needed[0])}
        in_order = {fact: place for place, fact in enumerate(self._facts)}
        self.places = {position: in_order[step["facts"][position]] for position in needed[0]}  # in Coq's list
        self.count = len(self._facts)  # the length of that list
        self._rewritings: list[str] = []
        for elimination, positions in zip(eliminations, needed[1:], strict=True):
            changed = sorted(filter(elimination.changes, positions))
            self._rewritings += [self._rewriting(elimination, position) for position in changed]
            self.places |= {position: self.count + offset for offset, position in enumerate(changed)}
            self.count += len(changed)

    def written(self, polynomial: fmpq_mpoly) -> str:
        return monomials(polynomial, lambda unknown: self._number(self.system.atoms[unknown]))

    def script(self, evidence: str) -> str:
        """The script that closes the goal, given evidence against the literals."""
        facts = listed(map(self._fact, self._facts.values()))
        merges = listed(self._merges())
        atoms = listed(map(printed, self._numbers))
        revert = f"revert {' '.join(map(hypothesis, self._facts))}. " if self._facts else ""
        rewritten = "".join(f"({rewriting}\n  " for rewriting in self._rewritings) + evidence
        rewritten += ")" * len(self._rewritings)
        arguments = [f"({atoms} : list R)", f"({facts} : list Literals.fact)", f"({merges} : list Literals.merge)"]
        return f"{revert}check_combination\n  " + "\n  ".join([*(f"constr:{x}" for x in arguments), rewritten]) + "."

    def _eliminate(self, equality: int, unknown: int, nonzero: int | None) -> Elimination:
        before = self.system.literals
        self.system.eliminate(equality, unknown, nonzero)
        return Elimination(equality, unknown, nonzero, before, self.system.literals)

    def _rewriting(self, elimination: Elimination, position: int) -> str:
        """The new literal is a positive power of the divisor times the old one, plus a multiple of the equality."""
        old, factors = elimination.before[position].polynomial, []
        if elimination.nonzero is not None:
            divisor, degree = elimination.before[elimination.nonzero], int(old.degrees()[elimination.unknown])
            power = 1 if divisor.relation == ">" else 2  # as a factor, a literal that is not 0 stands for its square
            factors = [self.places[elimination.nonzero]] * -(-degree // power)
            old = old * divisor.polynomial ** (power * len(factors))
        quotient = (elimination.after[position].polynomial - old) / elimination.before[elimination.equality].polynomial
        scale, equality = weighted(fmpq(1), factors), self.places[elimination.equality]
        return f"Eliminating {self.places[position]} ({scale}) {equality} {self.written(quotient)}"

    def _number(self, atom: Term) -> int:
        return self._numbers.setdefault(atom, len(self._numbers) + 1)

    def _fact(self, fact: Term) -> str:
        negation, test = ("Not", fact.args[0]) if fact.op == "not" else ("", fact)
        return f"Fact{negation}{test.op.title()} {' '.join(map(self._term, test.args))}"

    def _term(self, root: Term) -> str:
        """What unfolds to `printed(root)`."""
        texts: dict[Term, str] = {}
        for term in terms.walk([root], _operands):
            if term.op == "const":
                top, bottom = whole(int(term.value.numerator)), whole(int(term.value.denominator))
                texts[term] = f"(TWhole {top})" if term.value.denominator == 1 else f"(TRatio {top} {bottom})"
            elif _operands(term):
                first, *rest = (texts[arg] for arg in term.args)
                texts[term] = f"(T{term.op.title()} " * len(rest) + first + "".join(f" {text})" for text in rest)
            else:
                texts[term] = f"(TAtom {self._number(term)})"
        return texts[root]

    def _merges(self) -> list[str]:
        """Why atoms in use are not unknowns of their own. Outer ones are met first, and bring inner ones into use."""
        system, merges = self.system, []
        for position, atom in reversed(list(enumerate(system.atoms))):
            image = system.polynomials[atom]
            if atom not in self._numbers or image == system.ring.gen(position):
                continue
            twins = (system.atoms[unknown] for unknown in unknowns_of(image))
            twin = next((other for other in twins if self._are_twins(atom, other)), None)
            call = f"Call{atom.op.title()} {self._call(atom)}"
            merges.append(f"TwinAtoms {call} {self._call(twin)}" if twin else f"KnownAtom {call}")
        return merges[::-1]

    def _are_twins(self, one: Term, other: Term) -> bool:
        values = self.system.polynomials
        return one.op == other.op and all(values[a] == values[b] for a, b in zip(one.args, other.args, strict=True))

    def _call(self, atom: Term) -> str:
        first, second, *_ = *atom.args, terms.ZERO
        return f"{self._number(atom)} {self._term(first)} {self._term(second)}"


def _operands(term: Term) -> tuple[Term, ...]:
    return term.args if term.op in ("add", "mul") else ()
