"""Changes to proof certificates that keep them well formed, so that the rules must judge them."""

import copy
import json
import keyword
import re

from second_checker import mutations

CLAIMING = ("claim", "steps", "assume", "require", "invariant", "guarantee", "move")
NAMING = ("let", "update", "state")
CONSTANT = r"(?<![\w.])\d+(?:\.\d+|/\d+)?(?![\w.])"
SWAPS = [
    ["<=", "<", ">=", ">", "==", "!="],
    ["+", "-"],
    ["*", "/"],
    ["exp", "log", "sqrt", "abs", "floor", "cosh"],
    ["min", "max", "sum"],
    ["all", "any"],
    ["and", "or"],
]


def formulas(body):
    """The container and key of each formula."""
    for container, key in mutations.places(body):
        if isinstance(container, dict) and key in (*CLAIMING, *NAMING):
            inner = [(container, key), *mutations.places(container[key])]
            yield from ((owner, name) for owner, name in inner if isinstance(owner[name], str))


def nearby(rng, text, names):
    """The formula with another constant, operator or name, or with a little added."""
    if not (tokens := list(re.finditer(rf"{CONSTANT}|\*\*|[<>=!]=|\w+|[-+*/<>]", text))):
        return text
    token = rng.choice(tokens)
    old = token.group()
    if (x := mutations.as_number(old)) is not None:
        new = f"({mutations.nudge(rng, x)})"
    elif old in SWAPS[0] and rng.random() < 0.5:
        new = f"{old} {rng.choice(['', '-'])}1e-{rng.choice([0, 1, 2, 6, 30])} +"
    else:
        new = rng.choice(next((group for group in SWAPS if old in group), [*names, f"(-{old})", f"({old} + 1)"]))
    return text[: token.start()] + new + text[token.end() :]


def edit_statement(rng, body, records):
    found = list(formulas(body))
    hypotheses = [owner[key] for owner, key in mutations.places(body) if key in ("assume", "require") and owner[key]]
    choice = rng.random()
    if choice < 0.15 or not found:
        mutations.edit(rng, body, body)
    elif choice < 0.25 and hypotheses and isinstance(chosen := rng.choice(hypotheses), list):
        del chosen[rng.randrange(len(chosen))]
    else:
        owner, key = rng.choice(found)
        old = owner[key]
        names = sorted(
            {name for a, b in found for name in re.findall(r"\b[a-zA-Z]\w*\b(?!\()", a[b])} - set(keyword.kwlist)
        )
        owner[key] = mutations.formula(rng, old) if choice < 0.35 else nearby(rng, old, names)
        follow(records, old, owner[key])
        if rng.random() < 0.3:
            follow_constants(records, old, owner[key])


def follow(records, old, new):
    """Obligations are named after their formulas."""
    for owner, key in mutations.places(records):
        if isinstance(owner[key], str) and owner[key].endswith(f": {old}"):
            owner[key] = owner[key].removesuffix(old) + new


def follow_constants(records, old, new):
    """A constant that changed in a formula changes in the evidence too."""
    pairs = zip(re.findall(CONSTANT, old), re.findall(CONSTANT, new), strict=False)
    if changed := next(((a, b) for a, b in pairs if a != b), None):
        for owner, key in mutations.places(records):
            if owner[key] == ["const", changed[0]]:
                owner[key] = ["const", changed[1]]


def edit_evidence(rng, records):
    record, other = rng.choice(records), rng.choice(records)
    match rng.randrange(10), record, other:
        case 0, {"assuming": list(assuming)}, {"obligation": name}:
            assuming.append(name)
        case 1, {"steps": _}, {"steps": steps}:
            record["steps"] = copy.deepcopy(steps)
        case 2, _, {"obligation": name}:
            other["obligation"], record["obligation"] = record.get("obligation"), name
        case 3, {"steps": list(steps)}, _:
            record["steps"] = mutations.rearranged(rng, steps)
        case 4, {"steps": _}, _:
            record["outright"] = not record.get("outright")
        case _:
            longest = rng.choices(records, [len(json.dumps(x)) for x in records])[0]
            mutations.edit(rng, longest.get("steps") or longest.get("witness") or longest, records)


def certificate(rng, lines):
    """Most change the statement, since no evidence can make a true statement's proof false."""
    header, *records, closing = copy.deepcopy(lines)
    choice = rng.random()
    if choice < 0.75:
        edit_statement(rng, header["statement"]["specs"][0]["body"], records)
    for _ in range(rng.choice([1, 1, 2]) if choice > 0.4 else 0):
        edit_evidence(rng, records)
    return [header, *records, closing]
