"""What the kernel has established. Anyone may read a verdict; `seal.py` is the only way to make one."""

from typing import Any, NoReturn, final

# The words that only a verdict can put in a result.
KERNEL_WORDS = frozenset({"certified", "proved", "refuted", "evidence", "no-evidence", "compared", "valid"})


@final
class Verdict:
    """A statement, and what the kernel established about it: the first and last records of a certificate."""

    __slots__ = ("claims", "statement", "word")

    statement: dict[str, Any]
    claims: dict[str, Any]
    word: str

    def __init__(self, *_: object) -> None:
        raise TypeError("only the kernel makes a verdict")

    def __init_subclass__(cls) -> None:
        raise TypeError("only the kernel makes a verdict")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise TypeError("a verdict cannot be changed")

    def __reduce__(self) -> NoReturn:
        raise TypeError("a verdict stays in the process that made it; send its records, and replay them")
