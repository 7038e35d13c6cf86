"""An output folder holds one run, and the run before it in `previous/`.

A record in the folder has the digest of each file that a run put there. A file is moved or deleted only while it has
that digest. Every other file is the user's, and a run that needs its place is refused.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from verify.kernel.errors import BadInput
from verify.runs.files import CERTIFICATE, is_run_file_name, unrecorded_run
from verify.system.locks import LockedFile, no_writer, open_or_create

PREVIOUS = "previous"
_REMEDY = "move it away, or choose another --out folder"
Digests = dict[str, str]  # by the file's name within its run, such as smt/1.1-claim.smt2


@dataclass
class _Record:
    """Which files in the folder are ours."""

    current: Digests = field(default_factory=dict)
    previous: Digests = field(default_factory=dict)
    arriving: Digests = field(default_factory=dict)  # a run that is being moved in, or was when its process died


class RunFolder:
    """An output folder, as one run sees it. `inputs` are the files that the run reads; `mode` is for new files."""

    def __init__(self, path: Path, inputs: Collection[Path], mode: int) -> None:
        self.path, self.inputs, self.mode = path, inputs, mode
        self._previous = path / PREVIOUS
        self._record_path, self._lock_path = path / ".verify-runs.json", path / ".verify-lock"

    def require_room(self, names: Collection[str]) -> None:
        """Refuses, before any work is done, what `receive` would refuse after it."""
        if not self._is_in_use():  # a refused run leaves no trace in the user's own folder
            try:
                return self._test_room(names)
            except (BadInput, FileNotFoundError):
                if not self._is_in_use():  # else another run was moving in meanwhile
                    raise
        with self._locked():
            self._test_room(names)

    def _test_room(self, names: Collection[str]) -> None:
        record = self._read_record()
        with self._no_writers(record, names):
            self._require_room(record, names)

    def receive(self, staging: Path, names: Collection[str]) -> None:
        """Moves in these files of a finished run. If that is cut short, the run before is put back."""
        arriving = {name: _digest(staging / name) for name in names}
        with self._locked():
            record = self._read_record()
            with self._no_writers(record, names):
                self._require_room(record, names)
                staying = self._staying(record, names)
                kept = {} if record.current else record.previous  # no run is here to take its place
                for name in record.previous.keys() - kept:
                    _remove(self._previous, name)
                interrupted = _Record(record.current, kept, arriving)
                self._write_record(interrupted)
                try:
                    self._exchange(record.current, staying, staging, names)
                except BaseException:
                    self._put_back(interrupted)
                    raise
                self._write_record(_Record(staying | arriving, record.current or kept))

    def _staying(self, record: _Record, names: Collection[str]) -> Digests:
        """The files of the run before that belong to the new one too: its inputs, or all if it redraws that run."""
        is_redrawn = CERTIFICATE in record.current and self._is_input(self.path / CERTIFICATE)
        return {
            name: digest
            for name, digest in record.current.items()
            if name not in names and (is_redrawn or self._is_input(self.path / name))
        }

    def _exchange(self, leaving: Digests, staying: Digests, staging: Path, names: Collection[str]) -> None:
        """The certificate is the first to leave and the last to arrive, so its run is whole wherever it is seen."""
        for name in sorted(leaving, key=lambda name: name != CERTIFICATE):
            if name in staying:
                copy = Path(shutil.copy2(self.path / name, staging / "copy"))
                _move(copy, self._previous / name)
            else:
                _move(self.path / name, self._previous / name)
                _remove(self.path, name)
        for name in sorted(names, key=lambda name: name == CERTIFICATE):
            _move(staging / name, self.path / name)

    def _put_back(self, record: _Record) -> None:
        """Undoes an exchange, however far it got."""
        for name, digest in _intact(self.path, record.arriving).items():
            if record.current.get(name) != digest:
                _remove(self.path, name)
        for name, digest in _intact(self._previous, record.current).items():
            if not os.path.lexists(self.path / name) or _digest(self.path / name) == digest:
                _move(self._previous / name, self.path / name)
                _remove(self._previous, name)
        self._write_record(_Record(record.current, record.previous))

    # What is refused.

    def _require_room(self, record: _Record, names: Collection[str]) -> None:
        for name in names:
            self._require_not_input(self.path / name)
            _require_free(self.path, name, is_ours=name in record.current)
        for name in record.previous:
            self._require_not_input(self._previous / name)
        for name in record.current:
            _require_free(self.path, f"{PREVIOUS}/{name}", is_ours=name in record.previous)

    def _require_not_input(self, path: Path) -> None:
        if self._is_input(path):
            raise BadInput(f"{path} is an input of this run and would be overwritten; choose another --out folder")

    def _is_input(self, path: Path) -> bool:
        return path.exists() and any(map(path.samefile, self.inputs))

    @contextmanager
    def _no_writers(self, record: _Record, names: Collection[str]) -> Iterator[None]:
        """Of our files, only a certificate can be taken up as a log."""
        with ExitStack() as held:
            if CERTIFICATE in record.current or CERTIFICATE in names:
                held.enter_context(no_writer(self.path / CERTIFICATE))
            if CERTIFICATE in record.previous and not _is_same(self._previous / CERTIFICATE, self.path / CERTIFICATE):
                held.enter_context(no_writer(self._previous / CERTIFICATE))
            yield

    # The record.

    def _locked(self) -> closing[LockedFile]:
        """Runs that finish at once take turns."""
        return closing(LockedFile(self._lock_path, open_or_create(self._lock_path, self.mode), wait=True))

    def _is_in_use(self) -> bool:
        return self._lock_path.exists() or self._record_path.exists()

    def _read_record(self) -> _Record:
        """Without the files that have since been changed or removed."""
        if not self._record_path.exists():
            return _Record({name: _digest(self.path / name) for name in unrecorded_run(self.path)})
        try:
            record = _Record(**json.loads(self._record_path.read_bytes()))
            is_sound = all(map(is_run_file_name, record.current | record.previous | record.arriving))
        except (ValueError, TypeError):
            is_sound = False
        if not is_sound:
            raise BadInput(f"{self._record_path} is damaged; {_REMEDY}")
        if record.arriving:
            self._put_back(record)
        previous = {} if self._previous.is_symlink() else _intact(self._previous, record.previous)
        return _Record(_intact(self.path, record.current), previous)

    def _write_record(self, record: _Record) -> None:
        unfinished = self._record_path.with_suffix(".new")
        unfinished.unlink(missing_ok=True)
        unfinished.touch(self.mode)
        unfinished.write_text(json.dumps(asdict(record), indent=1), "utf-8")
        unfinished.replace(self._record_path)


def _digest(path: Path) -> str:
    """Empty for anything but a plain file."""
    if path.is_symlink() or not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _intact(folder: Path, digests: Digests) -> Digests:
    return {
        name: digest
        for name, digest in digests.items()
        if not any(part.is_symlink() for part in _subfolders(folder, name)) and _digest(folder / name) == digest
    }


def _subfolders(folder: Path, name: str) -> list[Path]:
    """Those between the folder and its file of this name."""
    return [folder / parent for parent in Path(name).parents[:-1]]


def _is_same(path: Path, other: Path) -> bool:
    return path.exists() and other.exists() and path.samefile(other)


def _require_free(folder: Path, name: str, *, is_ours: bool) -> None:
    for subfolder in _subfolders(folder, name):
        if subfolder.is_symlink() or (subfolder.exists() and not subfolder.is_dir()):
            raise BadInput(f"{subfolder} is in the way of a folder that this run needs; {_REMEDY}")
    if (path := folder / name).is_dir():
        raise BadInput(f"{path} is a folder; {_REMEDY}")
    if os.path.lexists(path) and not is_ours:
        raise BadInput(f"{path} is not from an earlier run, or was changed since, and would be overwritten; {_REMEDY}")


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def _remove(folder: Path, name: str) -> None:
    """The file, if it is still there, and a subfolder that it leaves empty."""
    (folder / name).unlink(missing_ok=True)
    for subfolder in _subfolders(folder, name):
        with suppress(OSError):
            subfolder.rmdir()
