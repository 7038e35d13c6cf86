"""A progress bar for people, never for pipes."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], total: int | None, unit: str) -> Iterable[Item]:
    """The bar appears once a run has lasted a second."""
    if not (sys.stderr and sys.stderr.isatty()):
        return items
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would be running when workers are forked
    bar: Iterator[Item] = iter(tqdm(items, total=total, unit=f" {unit}", delay=1, leave=False, unit_scale=True))
    return bar
