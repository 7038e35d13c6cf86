"""`verify export`: a certificate's theorems as Coq files, which Coq checks without the kernel."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from verify.coq import compiling
from verify.coq.certificates import Export, Listed, exported
from verify.coq.compiling import CLASSICAL_REALS, Build, Failure
from verify.coq.folder import folder_files, with_library
from verify.kernel.errors import BadInput, Undecided
from verify.results.page import render
from verify.results.verb_results import ExportResult
from verify.results.wording import plural
from verify.runs.output import REPORT, Folder, staged_output
from verify.runs.request import require_seconds
from verify.verbs.check import ask_solvers, not_valid
from verify.verbs.coq_report import ReadOnce, section_of
from verify.verbs.python_calls import python_verb

_NO_COQ = Failure("coqc is not installed", is_rejection=False)
_MOST_NAMED = 3


@python_verb
def export(certificate: str | os.PathLike[str], *, out: Folder = None, timeout: float = 600) -> ExportResult:
    """Write a certificate's theorems as Coq files, and have `coqc` check them if it is installed.

    Parameters
    ----------
    certificate : path
        Usually one that `prove` made.
    out : path, optional
        The folder for the Coq files. With none, they are checked and not kept.
    timeout : float, default 600
        Seconds for Coq on each file.

    Returns
    -------
    ExportResult
        Its verdict is "exported" if Coq accepts every theorem, "invalid" if it rejects one, and else "unknown".

    Raises
    ------
    BadInput
        If the certificate cannot be read, or the folder cannot be written in.

    Examples
    --------
    >>> made = verify.prove({"kind": "lemma", "variables": ["x"], "claim": "x**2 >= 0"}, out="run")
    >>> result = verify.export(made.certificate, out="coq")
    >>> result.theorems[0]["status"] in ("checked", "unchecked")  # the second, if Coq is not installed
    True
    """
    require_seconds(timeout)
    try:
        with Path(certificate).open("rb") as file:
            found = exported(read := ReadOnce(file, partial(ask_solvers, timeout)))
    except OSError as error:
        raise BadInput(f"{error.filename}: cannot be read: {error.strerror}") from None
    except Undecided as error:
        return ExportResult("unknown", f"{certificate} could not be checked: {error}.", theorems=[], axioms=[])
    except BadInput as error:
        return ExportResult.of(not_valid(str(certificate), error, theorems=[], axioms=[]))
    proofs = found.proofs()
    modules = with_library(found.modules, ["Formulas", *proofs])
    files = folder_files(modules, proofs)
    has_report = read.statement["kind"] == "proofs"
    with staged_output(out, has_report, [certificate], [*files, REPORT]) as output:
        is_checked = compiling.is_installed()
        build = compiling.build(modules, proofs, timeout) if is_checked else Build(dict.fromkeys(modules, _NO_COQ), [])
        result = _result(found, build)
        if has_report:
            has_other_axioms = bool(set(build.axioms) - CLASSICAL_REALS)
            result.section = section_of(read, str(certificate), result.keys["theorems"], has_other_axioms)
            files |= {REPORT: render([result])} if output.folder else {}
        for name, text in files.items():
            with output.open(name) as written:
                written.write(text)
        output.move_into_place(result)
    return result


def _entry(theorem: Listed, build: Build) -> dict[str, Any]:
    failure = build.failures.get(theorem.proved_in or "")
    reason = theorem.why_not or (failure and failure.reason)
    return {
        "name": theorem.name,
        "spec": theorem.spec,
        "file": theorem.stated_in and f"{theorem.stated_in}.v",
        "status": "unsupported" if theorem.why_not else "unchecked" if failure else "checked",
        **({"reason": reason} if reason else {}),
    }


def _result(found: Export, build: Build) -> ExportResult:
    entries = [_entry(theorem, build) for theorem in found.theorems]
    by_status = {word: [x for x in entries if x["status"] == word] for word in ("checked", "unchecked", "unsupported")}
    rejection = next((failure for failure in build.failures.values() if failure.is_rejection), None)
    other_axioms = sorted(set(build.axioms) - CLASSICAL_REALS)
    sentences = [f"Coq rejects the export: {rejection.reason}"] if rejection else []
    if checked := by_status["checked"]:
        count = f"all {len(entries):,}" if len(checked) == len(entries) else f"{len(checked):,} of {len(entries):,}"
        axioms = (
            f"axioms that include {', '.join(other_axioms)}" if other_axioms else "the axioms of its classical reals"
        )
        sentences.append(f"Coq has checked {'the theorem' if len(entries) == 1 else f'{count} theorems'}, on {axioms}.")
    if (unchecked := by_status["unchecked"]) and not rejection:
        sentences.append(f"Written and not checked: {plural(len(unchecked), 'theorem')}, as {unchecked[0]['reason']}.")
    if unsupported := by_status["unsupported"]:
        sentences.append(f"Not exported: {_named(unsupported)}.")
    is_whole = len(checked) == len(entries) and not other_axioms
    word = "invalid" if rejection else "exported" if is_whole else "unknown"
    result = ExportResult(word, " ".join(sentences), theorems=entries, axioms=build.axioms)
    result.details = [f"  {x['status']:12}{x['file'] or x['spec']}: {x['name']}" for x in entries]
    result.details += [f"  {'axiom':12}{axiom}" for axiom in build.axioms]
    return result


def _named(entries: Sequence[dict[str, Any]]) -> str:
    named = [f"{entry['spec']}, {entry['name']} ({entry['reason']})" for entry in entries[:_MOST_NAMED]]
    return "; ".join(named) + (f"; and {len(entries) - _MOST_NAMED:,} more" if len(entries) > _MOST_NAMED else "")
