"""A test that fails when there is evidence against a model's probabilities."""

from collections.abc import Callable
from inspect import signature
from typing import Any, ParamSpec

from verify.results.verb_results import AuditResult
from verify.verbs.audit import audit

Parameters = ParamSpec("Parameters")


def _called_as(
    verb: Callable[Parameters, AuditResult],
) -> Callable[[Callable[..., AuditResult]], Callable[Parameters, AuditResult]]:
    """A function that passes its arguments on gets the verb's signature, for help and for type checkers."""

    def with_signature(function: Callable[..., AuditResult]) -> Callable[Parameters, AuditResult]:
        vars(function)["__signature__"] = signature(verb)
        return function

    return with_signature


@_called_as(audit)
def assert_no_evidence(spec: Any = None, table: Any = None, **options: Any) -> AuditResult:
    """Fail a test if an audit finds evidence against the forecasts, or has too few rows ever to find any.

    Parameters
    ----------
    spec, table, **options
        As for `verify.audit`.

    Returns
    -------
    AuditResult
        Its verdict is "no-evidence".

    Raises
    ------
    AssertionError
        For any other verdict, with the audit's summary and findings.
    BadInput
        If the table, the spec or an option cannot be used. The message names the place and the cause.

    Examples
    --------
    >>> happened = numpy.random.default_rng(0).random(200) < 0.3
    >>> verify.testing.assert_no_evidence(forecast=[0.3] * 200, outcome=happened).verdict
    'no-evidence'
    >>> verify.testing.assert_no_evidence(forecast=[0.9] * 200, outcome=happened)
    Traceback (most recent call last):
    AssertionError: evidence: ...
    """
    __tracebackhide__ = True  # pytest then points at the caller
    result = audit(spec, table, **options)
    if result.verdict != "no-evidence":
        raise AssertionError("\n".join([repr(result), *result.details]))
    return result
