"""`verify report`: re-check certificates, and draw them in one page."""

import os
from collections.abc import Sequence

from verify.kernel.errors import BadInput
from verify.results.verb_results import ReportResult
from verify.runs.output import REPORT, Folder, staged_output
from verify.verbs.check import checked
from verify.verbs.python_calls import python_verb

CertificatePath = str | os.PathLike[str]


@python_verb
def report(
    *certificates: CertificatePath | Sequence[CertificatePath], timeout: float = 60, out: Folder = None
) -> ReportResult:
    """Nothing is written unless the kernel accepts every certificate."""
    from verify.results.page import render

    paths = [path for x in certificates for path in ([x] if isinstance(x, str | os.PathLike) else x)]
    if not paths:
        raise BadInput("give one or more certificates")
    results = []
    for path in paths:
        results.append(checked(path, None, None, None, timeout, is_drawn=True))
        if "claim" not in results[-1].keys:
            return ReportResult.of(results[-1])
    listed = [
        {"certificate": str(path), "claim": x.keys["claim"], "summary": x.summary}
        for path, x in zip(paths, results, strict=True)
    ]
    result = ReportResult.of_checks(results, certificates=listed)
    result.parts = results
    with staged_output(out, True, paths, writes=[REPORT]) as output:
        if output.folder:
            with output.open(REPORT) as file:
                file.write(render(results))
            output.move_into_place(result)
    return result
