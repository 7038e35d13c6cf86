"""Many theorems as a report sets them out: by their source, each with its reach."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from verify.kernel.formulas.declarations import ANY
from verify.results.section import CoqRun, Theorem

GENERAL, INSTANCE, REFUTED, OPEN = "general", "instance", "refuted", "not settled"
KINDS = {
    GENERAL: "proved for all values of its variables, and at every size. It may be one step of its source's theorem.",
    INSTANCE: "proved only for the sizes, the game or the numbers that it names.",
    REFUTED: "a false claim, with an exact counterexample.",
    OPEN: "undecided, or with hypotheses that nothing meets.",
}
_NO_SOURCE = "With no source given"
# "Vovk (2007), defensive forecasting, Theorem 1" and "Information theory: Gibbs" lose their last parts.
_WORK = re.compile(r"[^:(]*\(\d{4}\), [^,:]+|[^,:]+")
_FIXED_LENGTH = re.compile(r"\[\s*\d+\s*\]")


class Entry(NamedTuple):
    """One theorem's line."""

    anchor: str
    theorem: Theorem
    kind: str
    coq: str | None  # None: Coq has not been run


class Shelf(NamedTuple):
    """The theorems of one source."""

    source: str
    entries: Sequence[Entry]

    def count_of(self, kind: str) -> int:
        return sum(entry.kind == kind for entry in self.entries)

    @property
    def checked_by_coq(self) -> int:
        return sum(entry.coq == "checked" for entry in self.entries)


def kind_of(theorem: Theorem) -> str:
    """A title can make a theorem an instance. It cannot make one general."""
    if theorem.verdict != "proved":
        return REFUTED if theorem.verdict == "refuted" else OPEN
    body = theorem.body
    formulas = body.get("sceptic", body)
    declared = [name for key in ("variables", "parameters", "inputs") for name in formulas.get(key, ())]
    is_instance = (
        any(size != ANY for size in formulas.get("sizes", {}).values())
        or any(_FIXED_LENGTH.search(str(name)) for name in declared)
        or any(isinstance(opening, list) for opening in formulas.get("state", {}).values())
        or isinstance(body.get("outcomes"), list)
        or body["kind"] in ("approach", "regret")
        or (body["kind"] == "lemma" and not declared and not body.get("sizes"))
        or theorem.about.get("title", "").startswith("Instance")
    )
    return INSTANCE if is_instance else GENERAL


def shelves(theorems: Sequence[Theorem], coq: CoqRun | None) -> list[Shelf]:
    """The largest first. On each, general theorems come before instances, and those before false claims."""
    by_source: dict[str, list[Entry]] = {}
    seen = Counter[str]()
    for theorem in theorems:
        seen[theorem.name] += 1
        anchor = theorem.name if seen[theorem.name] == 1 else f"{theorem.name}-{seen[theorem.name]}"
        work = _WORK.match(theorem.about.get("source", ""))
        entry = Entry(anchor, theorem, kind_of(theorem), coq.by_spec.get(theorem.name, "not checked") if coq else None)
        by_source.setdefault(work[0].strip() if work else _NO_SOURCE, []).append(entry)
    order = list(KINDS)
    found = [Shelf(source, sorted(x, key=lambda entry: order.index(entry.kind))) for source, x in by_source.items()]
    return sorted(found, key=lambda shelf: (-len(shelf.entries), shelf.source))
