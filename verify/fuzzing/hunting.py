"""One seeded run of Hypothesis: generate, steer by `target`, and shrink the first failure."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import NamedTuple

import hypothesis
from hypothesis import Phase
from hypothesis import strategies as st
from hypothesis.errors import Flaky

from verify.fuzzing.findings import Failure, Finding
from verify.fuzzing.repeatability import repeatable

# Draws an example and tries it. Raises Failure, or returns a word for the kind of example that it was.
Trial = Callable[[st.DataObject], str]

_SHRINK_CALLS = 400


class _ShrunkEnough(BaseException):
    """Hypothesis limits shrinking only by the clock, which would make a run unrepeatable."""


class Hunt(NamedTuple):
    tried: Counter[str]  # before any failure
    finding: Finding | None


def hunt(trial: Trial, examples: int, seed: str) -> Hunt:
    tried, findings, shrink_calls = Counter[str](), list[Finding](), count()

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=[Phase.generate, Phase.target, Phase.shrink],
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(st.data())
    def test(data: st.DataObject) -> None:
        if findings and next(shrink_calls) > _SHRINK_CALLS:
            raise _ShrunkEnough
        try:
            kind = trial(data)
        except Failure as failure:
            tried["failing"] = 1
            findings.append(failure.finding)
            raise
        tried[kind] += not findings

    with repeatable(), suppress(Failure, Flaky, _ShrunkEnough):
        test()
    return Hunt(tried, min(reversed(findings), key=lambda finding: len(finding.rows), default=None))
