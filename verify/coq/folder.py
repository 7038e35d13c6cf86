"""The files of an export: the modules, the parts of the library that they need, and how to build them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from graphlib import TopologicalSorter
from importlib.resources import files

from verify.coq.referee_rules import RULE_MODULES

_REQUIRED = re.compile(r"^From Verify Require(?: Import| Export)? ([\w\s]+)\.", re.MULTILINE)
_COMMENT = re.compile(r"\(\*.*?\*\)", re.DOTALL)
FLAGS = ("-Q", ".", "Verify")
AXIOMS_MODULE = "Axioms"
_README = """# Theorems for Coq

Build with `make`, or run `coqc -Q . Verify FILE` on each file of `_CoqProject` in order. That needs Coq, and for
some proofs its Interval library. The last file prints the axioms on which all the theorems rest.

To know what is proved, read each `*_statements.v`, and the few files that it imports. Each `*_proofs.v` proves
those statements, and need not be read.
"""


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


def axioms_module(theorems: Mapping[str, Sequence[str]]) -> str:
    """It has Coq print all that these theorems, which are by module, take on trust."""
    names = [f"{module}.{name}" for module, listed in theorems.items() for name in listed]
    uses = "".join(f"  let _ := @{name} in\n" for name in names)
    return (
        f"From Verify Require {' '.join(theorems) or 'Formulas'}.\n\n"
        f"Definition every_theorem :=\n{uses}  I.\n\nPrint Assumptions every_theorem.\n"
    )


def folder_files(modules: Mapping[str, str], theorems: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The text of each file, by its name."""
    modules = {**modules, AXIOMS_MODULE: axioms_module({name: x for name, x in theorems.items() if x})}
    flags = " ".join(FLAGS)
    rules = [f"{name}.vo: {' '.join(f'{other}.vo' for other in required_by(x))}".strip() for name, x in modules.items()]
    makefile = [f"all: {' '.join(f'{name}.vo' for name in modules)}", f"%.vo: %.v\n\tcoqc {flags} $<", "\n".join(rules)]
    return {
        **{f"{name}.v": text for name, text in modules.items()},
        "_CoqProject": "\n".join([flags, *(f"{name}.v" for name in modules)]) + "\n",
        "Makefile": "\n\n".join(makefile) + "\n",
        "README.md": _README,
    }
