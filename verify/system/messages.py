"""What passes between a process and its worker, and how."""

import pickle
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from io import BytesIO
from typing import IO

import cloudpickle  # type: ignore[import-untyped, unused-ignore]

GREETING = b"verify worker\n"  # what comes before it was printed by Python's start-up hooks
_registry_lock = threading.RLock()  # cloudpickle has one list of the modules that it sends whole


@dataclass(frozen=True)
class Request:
    """One job. The work is packed, because it can be loaded only once the import path is set."""

    folder: str
    import_path: Sequence[str]
    imports: Sequence[str]
    work: bytes


@dataclass(frozen=True)
class Started:
    """The worker has loaded the work, and begins it now."""


@dataclass(frozen=True)
class Yielded:
    """One item of the work's."""

    item: bytes


@dataclass(frozen=True)
class Ended:
    """The work is over, and the worker is free."""

    error: bytes | None = None  # what it raised


@dataclass(frozen=True)
class Lost:
    """The worker has died or been killed."""


def send(message: Request | Started | Yielded | Ended, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def pack(value: object) -> bytes:
    """Pickles a value, with the code of any function or class that another process could not import."""
    with _registry_lock, ExitStack() as registered:
        packed = BytesIO()
        _Packer(packed, registered).dump(value)
    return packed.getvalue()


def _is_importable(package: str) -> bool:
    """Whether a fresh import of this name would load the file that this process has."""
    specs = (finder.find_spec(package, None) for finder in sys.meta_path if hasattr(finder, "find_spec"))
    found, loaded = next(filter(None, specs), None), getattr(sys.modules[package], "__spec__", None)
    return found is not None and (loaded is None or found.origin == loaded.origin)


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """cloudpickle sends `__main__` whole. This adds modules that were loaded by their file's path, as tests are."""

    def __init__(self, file: IO[bytes], registered: ExitStack) -> None:
        super().__init__(file)
        self._registered = registered
        self._seen = {"__main__", "verify", *cloudpickle.list_registry_pickle_by_value()}

    def reducer_override(self, value: object) -> object:
        package = str(getattr(value, "__module__", "")).partition(".")[0] if callable(value) else ""
        if package in sys.modules and package not in self._seen:
            self._seen.add(package)
            if not _is_importable(package):
                cloudpickle.register_pickle_by_value(sys.modules[package])
                self._registered.callback(cloudpickle.unregister_pickle_by_value, sys.modules[package])
        return super().reducer_override(value)
