"""A test that fails when there is evidence against a model's probabilities."""

from typing import Any

from verify.games.audit.played.wording import finding_sentence
from verify.results.result import Result
from verify.verbs.audit import audit


def assert_no_evidence(spec: Any = None, table: Any = None, **options: Any) -> Result:
    """Takes what `verify.audit` takes. Too few rows fail too, since such a test could never find anything."""
    __tracebackhide__ = True  # pytest then points at the caller
    result = audit(spec, table, **options)
    if result.verdict != "no-evidence":
        findings = [
            f"- {name}: {finding_sentence(finding, result.outcomes)}"
            for name, figures in result.forecasters.items()
            for finding in figures["findings"]
        ]
        raise AssertionError("\n".join([repr(result), *["Findings:"] * bool(findings), *findings, *result.details]))
    return result
