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
    """Check certificates again, and draw them in one page. Nothing is written unless the kernel accepts them all.

    Parameters
    ----------
    *certificates : path or list of paths
        One or more.
    timeout : float, default 60
        Seconds for each proof step of grade smt.
    out : path, optional
        The folder for report.html. With none, nothing is written, and a notebook shows the page.

    Returns
    -------
    ReportResult
        Its verdict is "valid" if every certificate is.

    Raises
    ------
    BadInput
        If a file cannot be read, or the folder cannot be written in.

    Examples
    --------
    >>> made = verify.certify(outcome=[1, 0, 1], out="run")
    >>> [pathlib.Path(file).name for file in verify.report(made.certificate, out="page").files]
    ['report.html']
    """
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
