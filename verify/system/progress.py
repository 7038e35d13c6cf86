"""A progress bar for people, never for pipes."""

import sys
import threading
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], total: int | None, unit: str) -> Iterable[Item]:
    """The bar appears once a run has lasted a second."""
    if not (sys.stderr and sys.stderr.isatty()):
        return items
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        """tqdm's own class would leave a thread running, and its lock would fix how `multiprocessing` starts."""

        monitor_interval = 0

    Bar.set_lock(threading.RLock())
    bar: Iterator[Item] = iter(Bar(items, total=total, unit=f" {unit}", delay=1, leave=False, unit_scale=True))
    return bar
