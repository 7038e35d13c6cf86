"""A test that fails when there is evidence against a model's probabilities."""

from typing import Any

from verify.results.verb_results import AuditResult
from verify.verbs.audit import audit


def assert_no_evidence(spec: Any = None, table: Any = None, **options: Any) -> AuditResult:
    """Takes what `verify.audit` takes. Too few rows fail too, since such a test could never find anything."""
    __tracebackhide__ = True  # pytest then points at the caller
    result = audit(spec, table, **options)
    if result.verdict != "no-evidence":
        raise AssertionError("\n".join([repr(result), *result.details]))
    return result
