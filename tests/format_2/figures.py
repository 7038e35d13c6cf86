"""What `verify check` says of a kept certificate, less its wording, which may change."""

import re

from support import run

WORDS = ("verdict", "claim", "grade", "better")


def table_of(certificate):
    return table if (table := certificate.with_suffix(".csv")).exists() else None


def flattened(value, place, levels):
    if isinstance(value, dict | list):
        for key, part in (value.items() if isinstance(value, dict) else enumerate(value)) if levels else ():
            yield from flattened(part, (*place, str(key)), levels - 1)
    elif place[-1] in WORDS or re.fullmatch(r"-?[0-9][-+0-9./e]*", str(value)):
        yield ".".join(place), value


def figures(certificate, table):
    """Place → number or verdict, for the first levels of the JSON."""
    code, result = run("check", certificate, *[table] * bool(table))
    return {"exit code": code} | dict(flattened(result, (), 3))
