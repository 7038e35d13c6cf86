"""The Coq file that holds one spec's proofs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from verify.coq.errors import Unsupported
from verify.coq.notation import Unknowns, printed
from verify.kernel.formulas.terms import Term


class Refuted(NamedTuple):
    """A Coq lemma that the facts are contradictory. It takes the binders of their `Unknowns`, then the facts."""

    name: str
    facts: Sequence[Term]

    def applied(self, values: Mapping[str, str] | None = None) -> str:
        """To its unknowns: each to the value given for its name, or else to itself."""
        names = Unknowns(self.facts).binders()
        return "(" + " ".join([self.name, *((values or {}).get(name, name) for name in names)]) + ")"


def hypothesis(position: int) -> str:
    """The name of a goal's fact, inside the proof of its lemma."""
    return f"fact{position}"


class ProofFile:
    def __init__(self) -> None:
        self.modules: dict[str, None] = {"Formulas": None}  # of the library
        self.commands: list[str] = []
        self._lemmas: dict[str, str] = {}  # names, by statement

    def require(self, *modules: str) -> None:
        self.modules |= dict.fromkeys(modules)

    def lemma(self, statement: str, script: str, binders: Mapping[str, str] | None = None) -> str:
        """The name of a lemma with this statement. One that is stated twice is proved once."""
        head = "".join(f" ({name} : {kind})" for name, kind in (binders or {}).items()) + f" :\n  {statement}"
        if head not in self._lemmas:
            self._lemmas[head] = f"lemma{len(self.commands)}"
            self.commands.append(f"Local Lemma {self._lemmas[head]}{head}.\nProof.\n{script}\nQed.")
        return self._lemmas[head]

    def refuted(self, facts: Sequence[Term], script: str) -> Refuted:
        """The script has the unknowns and each `hypothesis` at hand, and must prove `False`."""
        stated = {hypothesis(position): printed(fact) for position, fact in enumerate(facts)}
        return Refuted(self.lemma("False", script, Unknowns(facts).binders() | stated), facts)

    @contextmanager
    def whole_or_not_at_all(self) -> Iterator[None]:
        """What was added for something that turns out to be unsupported is taken out again."""
        before = dict(self.modules), list(self.commands), dict(self._lemmas)
        try:
            yield
        except Unsupported:
            self.modules, self.commands, self._lemmas = before
            raise
