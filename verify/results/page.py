"""report.html: one file that works offline, with no script."""

import shlex
from collections.abc import Sequence
from functools import cache
from typing import Any, Protocol

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from verify.results.pictures import Picture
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


def _chart(picture: Picture) -> Markup:
    from verify.results.charts import chart  # proofs need no pygal

    return chart(picture)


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
    environment.globals |= {"chart": _chart, "lines_for_each": lines_for_each, "punctuated": punctuated}
    environment.filters |= {"typeset": _typeset_entry, "quote": shlex.quote, "short": short}
    return environment.get_template("report.html")


def render(results: Sequence[Article]) -> str:
    return _template().render(sections=[(result, result.section or Section()) for result in results])


def in_a_frame(result: Article) -> str:
    """A notebook's styles and the report's must not reach each other."""
    frame = Markup('<iframe sandbox srcdoc="{}" style="width: 100%; height: 40rem; border: 0"></iframe>')
    return str(frame.format(render([result])))
