"""Chooses which of a spec's proofs to write out, and in what order."""

from collections.abc import Mapping, Sequence
from typing import Any

from verify.games.theorems.writing.narration import narrated
from verify.games.theorems.writing.tree import tree_of
from verify.kernel.errors import BadInput
from verify.kernel.proof.obligations import Obligation
from verify.kernel.referee import Record
from verify.results.prose import WrittenProof, WrittenProofs, length_of

_STEPS_FOR_A_LINE = 20  # the most that are replayed, for each line that there is room for


def written_proofs(
    entries: Sequence[Mapping[str, Any]],
    obligations: Mapping[str, Obligation],
    records: Mapping[str, Record],
    room: int,
) -> WrittenProofs:
    """About `room` lines in all. `records` are those that the kernel accepted, by obligation."""
    proved = [x["name"] for x in entries if x["verdict"] == "proved" and not obligations[x["name"]].is_existence]
    proved = [name for name in proved if not _goes_without_saying(name, records[name])]
    steps_left = room * _STEPS_FOR_A_LINE
    written: list[WrittenProof] = []
    for name in sorted(proved, key=_remoteness):
        steps = records[name].get("steps")
        if not steps or len(steps) > steps_left or room <= 0:
            continue
        steps_left -= len(steps)
        root = tree_of(obligations[name].in_form_of(records[name]).contradiction(records[name]["assuming"]), steps)
        try:
            written.append(narrated(name, root, room))
        except (BadInput, RecursionError):  # it is too large or too deep to read
            continue
        room -= sum(length_of(part.opening, *part.steps) for part in written[-1].parts)
    return WrittenProofs(written, len(proved) - len(written))


def _goes_without_saying(name: str, record: Record) -> bool:
    """A proof with no steps, or one of the signs of denominators and the like."""
    rules = {step["rule"] for step in record.get("steps", ())}
    return record.get("steps") == [] or (name.endswith("defined") and "derivative" not in rules)


def _remoteness(name: str) -> tuple[bool, bool, bool]:
    """The spec's own claims come first, then its steps, and the lemmas that it uses come last."""
    return name.endswith("defined"), "using" in name, "step" in name
