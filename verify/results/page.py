"""report.html: one file that works offline, with no script."""

import shlex
from collections.abc import Sequence
from functools import cache
from typing import Any, Protocol

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from verify.results import library
from verify.results.charts import layout
from verify.results.pictures import Badge, Bar, Panel, Picture
from verify.results.prose import lines_for_each, punctuated
from verify.results.section import Section
from verify.results.typesetting import typeset
from verify.results.wording import short

_LONGEST_FORMULA = 2_000


class Article(Protocol):
    """A result, as a page reads it."""

    verdict: str
    summary: str
    keys: dict[str, Any]
    details: list[str]
    section: Section | None


def _notes(details: Sequence[str]) -> list[str]:
    """The lines that a brief's tables do not repeat."""
    return [line for line in details if not line.startswith((" ", "- ", "Findings:", "What was tested:"))]


def _typeset_entry(entry: object) -> Markup:
    text = str(entry).replace("'", "") if isinstance(entry, list) else str(entry)
    return typeset(text) if len(text) <= _LONGEST_FORMULA else Markup("too long; see the certificate")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"layout": layout, "library": library}
    environment.globals |= {"lines_for_each": lines_for_each, "punctuated": punctuated}
    environment.tests |= {"bar": lambda cell: isinstance(cell, Bar), "badge": lambda cell: isinstance(cell, Badge)}
    environment.tests |= {"indented": lambda line: line.startswith(" ")}
    environment.filters |= {"typeset": _typeset_entry, "quote": shlex.quote, "short": short, "notes": _notes}
    return environment


def render(results: Sequence[Article]) -> str:
    sections = [(result, result.section or Section()) for result in results]
    return _environment().get_template("report.html").render(sections=sections)


def standalone(picture: Picture, panels: Sequence[Panel]) -> str:
    """Some of a picture's panels side by side, as an SVG file."""
    return _environment().get_template("standalone.svg").render(picture=picture, panels=panels)


def in_a_frame(result: Article) -> str:
    """A notebook's styles and the report's must not reach each other."""
    frame = Markup('<iframe sandbox srcdoc="{}" style="width: 100%; height: 40rem; border: 0"></iframe>')
    return str(frame.format(render([result])))
