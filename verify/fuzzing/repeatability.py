"""Makes a seeded run of Hypothesis depend on its seed alone."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_one_run_at_a_time = threading.RLock()


@contextmanager
def repeatable() -> Iterator[None]:
    """Runs in one process take turns, since each seeds `random` and numpy's generator, which all threads share."""
    with _one_run_at_a_time, _without_constants():
        yield


@contextmanager
def _without_constants() -> Iterator[None]:
    """Hypothesis mixes in constants from whichever modules are loaded, so two workers with one seed would differ.

    It has no setting against that. If this private method goes, runs stay valid and only repeat less exactly.
    """
    try:
        from hypothesis.internal.conjecture.providers import HypothesisProvider

        provider: Any = HypothesisProvider
        draw = provider._maybe_draw_constant
    except (ImportError, AttributeError):
        draw = None
    if draw is None:
        yield
        return
    our_thread = threading.get_ident()  # the caller's own tests, in other threads, are left as they are

    def draw_in_other_threads(*arguments: object, **keywords: object) -> object:
        return None if threading.get_ident() == our_thread else draw(*arguments, **keywords)

    provider._maybe_draw_constant = draw_in_other_threads
    try:
        yield
    finally:
        provider._maybe_draw_constant = draw
