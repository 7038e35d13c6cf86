"""report.html: one file that works offline, with no script."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from verify.games.caveats import caveats
from verify.games.forecasting.sceptics import shipped_name
from verify.results.pictures import Picture
from verify.results.result import Result
from verify.results.section import Section, Theorem
from verify.results.typesetting import typeset
from verify.results.wording import short

_LONGEST_FORMULA = 2_000


def _chart(picture: Picture) -> Markup:
    from verify.results.charts import chart  # proofs need no pygal

    return chart(picture)


def _counterexample(body: Mapping[str, Any], entry: Mapping[str, Any]) -> list[tuple[str, str]]:
    from verify.games.theorems.counterexamples import worked  # forecasts need no FLINT

    return worked(body, entry) if body["kind"] == "lemma" else []


def _conditions(theorem: Theorem) -> list[str]:
    from verify.games.theorems.wording import conditions

    return conditions(theorem)


def _formulas(body: Mapping[str, Any]) -> Iterator[tuple[str, Markup]]:
    """Of a lemma, a game or a Sceptic, each with its role."""
    if body["kind"] in ("approach", "regret"):
        listed = {key: body[key] for key in ("payoff", "loss") if key in body} | body.get("target", {})
        yield from ((role, _typeset_entry(value)) for role, value in listed.items())
    table = body.get("game", body).get("sceptic", body)
    for role in ("inputs", "parameters", "state", "let", "assume", "claim", "move", "update", "invariant", "guarantee"):
        value = table.get(role, [])
        named = (
            value.items()
            if isinstance(value, dict)
            else (("", x) for x in (value if isinstance(value, list) else [value]))
        )
        for name, text in named:
            yield f"{role} {name}".strip(), _typeset_entry(text)


def _typeset_entry(entry: object) -> Markup:
    text = str(entry).replace("'", "") if isinstance(entry, list) else str(entry)
    return typeset(text) if len(text) <= _LONGEST_FORMULA else Markup("too long; see the certificate")


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"chart": _chart, "caveats": caveats, "formulas": _formulas, "worked": _counterexample}
    environment.globals |= {"conditions": _conditions, "shipped_name": shipped_name}
    environment.filters |= {"typeset": typeset, "quote": shlex.quote, "short": short}
    return environment.get_template("report.html")


def render(results: Sequence[Result]) -> str:
    return _template().render(sections=[(result, result.section or Section()) for result in results])


def in_a_frame(result: Result) -> str:
    """A notebook's styles and the report's must not reach each other."""
    frame = Markup('<iframe sandbox srcdoc="{}" style="width: 100%; height: 40rem; border: 0"></iframe>')
    return str(frame.format(render([result])))
