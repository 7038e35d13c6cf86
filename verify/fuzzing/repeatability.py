"""Hypothesis mixes in constants from whichever modules are loaded, so two workers with one seed would differ.

It has no setting against that. If the private method below goes, runs stay valid and only repeat less exactly.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any

_is_active = ContextVar("is_active", default=False)


@cache
def _intercept_constants() -> None:
    with suppress(ImportError, AttributeError):
        from hypothesis.internal.conjecture.providers import HypothesisProvider

        provider: Any = HypothesisProvider
        draw = provider._maybe_draw_constant
        provider._maybe_draw_constant = lambda *args, **keys: None if _is_active.get() else draw(*args, **keys)


@contextmanager
def without_constants() -> Iterator[None]:
    """In this thread only: the caller's own Hypothesis tests are left as they are."""
    _intercept_constants()
    token = _is_active.set(True)
    try:
        yield
    finally:
        _is_active.reset(token)
