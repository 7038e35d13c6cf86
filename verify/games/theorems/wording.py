"""The kernel's claims about a spec's obligations, as JSON and as plain sentences."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from verify.games.approach import wording as approach
from verify.games.theorems.open_goals import open_entries
from verify.games.theorems.sceptic_wording import refuting_law, sceptic_conditions
from verify.kernel.algebraic.numbers import polynomial_text
from verify.kernel.formulas.declarations import ANY
from verify.results.section import Theorem
from verify.results.wording import plural, short

_VACUOUS = "with hypotheses that nothing meets"
_SHOWN_VALUES = 12
_SHOWN_ROUNDS = 6
_LONGEST_GOAL = 160  # in a summary
_FAILURES = {
    "claim": "The claim is false",
    "defined": "A formula is undefined",
    "legal": "The Sceptic is illegal: its expected gain is above 0",
    "lower semicontinuous": "The move is not lower semicontinuous: a gain drops as the forecast moves away",
    "nonnegative": "The capital falls below 0",
}


def _value(value: Any) -> str:
    if isinstance(value, str):
        return value if len(value) <= 60 else short(value)
    if "minpoly" not in value:
        return f"about {value['decimal']:.9g}"
    return f"the root near {value['decimal']:.9g} of {polynomial_text(value['minpoly'])}"


def point_text(point: dict[str, Any]) -> str:
    names = [name for name in point if not (name.startswith("p[") and "p" in point)]
    shown = [f"{name} = {_value(point[name])}" for name in names[:_SHOWN_VALUES]]
    return ", ".join(shown) + ", ..." * (len(names) > _SHOWN_VALUES)


def _refutation(entry: dict[str, Any]) -> str:
    place, _, kind = entry["name"].rpartition(": ")
    sentence = _FAILURES.get(kind, f"{entry['name']!r} fails")
    if "using" in place or kind.startswith("step"):
        sentence = f"Something that the proof relies on is false: {entry['name']!r} fails"
    elif place and kind in _FAILURES:
        sentence += f" ({place})"
    sizes = entry.get("sizes", {})
    point = {name: value for name, value in entry["witness"].items() if name not in sizes}
    sentence += " for " + " and ".join(f"{name} = {size}" for name, size in sizes.items()) if sizes else ""
    sentence += f" at {point_text(point)}" if point else ""
    if "play" in entry:
        sentence += f", after {plural(len(entry['play']), 'round')}" if entry["play"] else ", in the opening state"
    law = refuting_law(entry["witness"]) if kind == "legal" else None
    return f"{sentence}. {law}" if law else f"{sentence}."


def summary(theorem: Theorem) -> str:
    """What every verb says of one spec."""
    sentences = [_outcome(theorem.verdict, theorem.obligations), *_reach(theorem), *theorem.conditions]
    sentences += [theorem.test] if theorem.test else []
    if theorem.expects_refutation and theorem.verdict in ("proved", "refuted"):
        sentences.append("That was expected." if theorem.verdict == "refuted" else "But the spec expects a refutation.")
    return " ".join(sentences)


def _reach(theorem: Theorem) -> list[str]:
    """The sizes and horizons that a proof covers. Listed sizes make it an instance, and it says so."""
    body = theorem.body
    sizes = body.get("sceptic", body).get("sizes", {})
    every = [f"every {name} >= 1" for name, stated in sizes.items() if stated == ANY]
    every += ["every number of outcomes"] * (body.get("outcomes") == ANY)
    every += ["every horizon"] * (body["kind"] == "algorithm" or bool(every and "sceptic" in body))
    listed = [f"{name} = {str(stated).strip('[]')}" for name, stated in sizes.items() if stated != ANY]
    sentences = [f"It holds for {' and '.join(every)}."] * bool(every)
    sentences += [f"It is proved only for {' and '.join(listed)}."] * bool(listed)
    return sentences if theorem.verdict == "proved" else []


def conditions(body: Mapping[str, Any], verdict: str) -> list[str]:
    """What a proof about a Sceptic holds under."""
    if "sceptic" not in body or verdict != "proved":
        return []
    return sceptic_conditions(body)


def summary_of_all(theorems: Sequence[Theorem]) -> str:
    """Of a certificate's specs."""
    if len(theorems) == 1:
        return summary(theorems[0])
    words = Counter(theorem.verdict for theorem in theorems)
    counts = ", ".join(f"{count:,} {_VACUOUS if word == 'error' else word}" for word, count in words.items())
    by_z3 = sum(entry["grade"] == "smt" for theorem in theorems for entry in theorem.obligations)
    grades = [f"For {plural(by_z3, 'obligation')}, that is on z3's word (grade smt)."] if by_z3 else []
    return " ".join([f"Of its {len(theorems):,} specs: {counts}.", *grades, *all_conditions(theorems)])


def all_conditions(theorems: Sequence[Theorem]) -> list[str]:
    found = dict.fromkeys(sentence for theorem in theorems for sentence in theorem.conditions)
    return ["Of the Sceptics:", *found] if found else []


def _outcome(verdict: str, entries: list[dict[str, Any]]) -> str:
    first = min(
        (entry for entry in entries if entry["verdict"] == verdict),
        key=lambda x: "using" in x["name"] or "step" in x["name"],
    )
    if verdict == "error" and first["name"] == "the target is not empty":
        return "target: it is empty, since no point meets all its rows"
    if verdict == "error":
        return f"nothing meets the hypotheses ({first['name']!r} fails), so there is nothing to prove; check `assume`"
    if "separation" in first:
        return approach.separation(first["separation"])
    if verdict == "refuted":
        return _refutation(first)
    if verdict == "unknown":
        return _undecided(entries)
    by_z3 = Counter(entry["grade"] for entry in entries)["smt"]
    grades = f"{by_z3} of them on z3's word (grade smt)" if by_z3 else "each with evidence that the kernel checked"
    opening = f"{approach.APPROACHABLE} " * any(entry["name"] == "approachable" for entry in entries)
    proved = "Its one obligation is" if len(entries) == 1 else f"All {len(entries):,} obligations are"
    return f"{opening}{proved} proved, {grades}."


def _undecided(entries: list[dict[str, Any]]) -> str:
    count = sum(entry["verdict"] == "unknown" for entry in entries)
    first = open_entries(entries)[0]
    sentences = [f"{count} of {plural(len(entries), 'obligation')} stayed undecided, first {first['name']!r}."]
    if "goal" in first and len(first["goal"]["claim"]) <= _LONGEST_GOAL:
        sentences.append(f"Left to prove: {first['goal']['claim']}.")
    return " ".join([*sentences, first["advice"]] if "advice" in first else sentences)


def details(entries: list[dict[str, Any]]) -> list[str]:
    lines = []
    for entry in entries:
        lines.append(f"  {entry['verdict']:8}{entry['grade'] or '':7}{entry['name']}")
        for number, played in enumerate(entry.get("play", [])[:_SHOWN_ROUNDS], 1):
            choice = {name: value for name, value in played.items() if name != "outcome"}
            outcome = f"; outcome {played['outcome']!r}" if "outcome" in played else ""
            lines.append(f"{'':17}round {number}: {point_text(choice) or 'no inputs'}{outcome}")
        if len(entry.get("play", [])) > _SHOWN_ROUNDS:
            lines.append(f"{'':17}and {len(entry['play']) - _SHOWN_ROUNDS:,} more rounds")
        if entry.get("witness"):
            lines.append(f"{'':17}at {point_text(entry['witness'])}")
        if "goal" in entry:
            lines += [f"{'':17}assume {fact}" for fact in entry["goal"]["assume"]]
            lines.append(f"{'':17}show {entry['goal']['claim']}")
    return lines
