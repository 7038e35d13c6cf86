"""The files of an export: the modules, the parts of the library that they need, and how to build them."""

import re
from collections.abc import Iterable, Mapping
from graphlib import TopologicalSorter
from importlib.resources import files

from verify.coq.referee_rules import RULE_MODULES

_REQUIRED = re.compile(r"^From Verify Require(?: Import| Export)? ([\w\s]+)\.", re.MULTILINE)
_COMMENT = re.compile(r"\(\*.*?\*\)", re.DOTALL)
FLAGS = ("-Q", ".", "Verify")


def library_module(name: str) -> str:
    if name in RULE_MODULES:
        return RULE_MODULES[name].module()
    return (files("verify.coq") / "library" / f"{name}.v").read_text(encoding="utf-8")


def required_by(text: str) -> list[str]:
    return [name for names in _REQUIRED.findall(_COMMENT.sub("", text)) for name in names.split()]


def with_library(modules: Mapping[str, str], wanted: Iterable[str] = ()) -> dict[str, str]:
    """The text of each module, and of all that it rests on, in an order in which they can be compiled."""
    texts, needs, pending = dict(modules), dict[str, list[str]](), [*modules, *wanted]
    while pending:
        if (name := pending.pop(0)) not in needs:
            texts[name] = texts.get(name) or library_module(name)
            needs[name] = required_by(texts[name])
            pending += needs[name]
    return {name: texts[name] for name in TopologicalSorter(needs).static_order()}
