"""Every id that was ever settled, in 20 bytes each, so that a repeat is known however late it comes."""

import struct
from collections import defaultdict
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple
from zlib import crc32

from verify.kernel.betting.protocol import BetId

_KEY_BYTES = 12
_ENTRY = struct.Struct(f"<{_KEY_BYTES}sII")


def digest(value: object) -> int:
    """Of an outcome or a forecast. It only tells a repeat from a mistake, and neither is played."""
    return crc32(str(value).encode())


@lru_cache(maxsize=1)  # a Monitor looks a new id up just before it adds it
def _key(bet: BetId) -> bytes:
    return blake2b(ascii(bet).encode(), digest_size=_KEY_BYTES).digest()


class Digests(NamedTuple):
    """What is remembered of a settled id."""

    outcome: int
    forecast: int


class SettledIds:
    """A hash table of packed entries. `unsaved` has those added since the last snapshot."""

    def __init__(self, entries: bytes = b"") -> None:
        self.buckets: dict[bytes, bytearray] = defaultdict(bytearray)
        self.unsaved = bytearray()
        self.mark()
        for (entry,) in struct.iter_unpack(f"{_ENTRY.size}s", entries):
            self.buckets[entry[:2]] += entry

    def add(self, bet: BetId, outcome: int, forecast: int) -> None:
        entry = _ENTRY.pack(_key(bet), outcome, forecast)
        bucket = self.buckets[entry[:2]]
        self._marked_lengths.setdefault(entry[:2], len(bucket))
        bucket += entry
        self.unsaved += entry

    def mark(self) -> None:
        """Remember this moment, for `go_back`."""
        self._marked_lengths: dict[bytes, int] = {}  # of the buckets that have grown since
        self._marked_unsaved = len(self.unsaved)

    def go_back(self) -> None:
        """Forget the ids that were added since the mark."""
        for prefix, length in self._marked_lengths.items():
            del self.buckets[prefix][length:]
        del self.unsaved[self._marked_unsaved :]

    def find(self, bet: BetId) -> Digests | None:
        """The digests of the last outcome and forecast with this id."""
        bucket = self.buckets.get((key := _key(bet))[:2], b"")
        return None if (start := bucket.rfind(key)) < 0 else Digests(*_ENTRY.unpack_from(bucket, start)[1:])

    def entries(self) -> bytes:
        return b"".join(self.buckets.values())
