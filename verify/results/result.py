"""What every verb returns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

from verify.kernel.errors import printable
from verify.kernel.verdict import KERNEL_WORDS, Verdict

if TYPE_CHECKING:
    from verify.results.section import Section

EXIT_CODES = {
    **dict.fromkeys(["certified", "proved", "valid", "no-evidence", "compared", "passed", "listed", "copied"], 0),
    "exported": 0,
    **dict.fromkeys(["refuted", "invalid", "evidence", "failed"], 1),
    "error": 2,
    "unknown": 3,
}
_VALID = "The certificate is valid."


class Result:
    """What every verb returns. Each verb has a subclass, whose attributes are the keys of the command's JSON.

    A result is true if the command would exit with 0. A notebook shows it as its report.

    Attributes
    ----------
    verdict : str
        One word, such as "proved", "evidence" or "unknown".
    summary : str
        What was found, and what that assumes, in plain sentences.
    details : list of str
        The lines that the command prints after the summary.
    keys : dict
        The other keys of the command's JSON.
    exit_code : int
        0 if it holds, 1 if it does not, and 3 if that is undecided.

    Examples
    --------
    >>> result = verify.certify({"kind": "matrix", "loss": [[1, -1], [-1, 1]]})
    >>> isinstance(result, verify.Result), bool(result), result.verdict
    (True, True, 'certified')
    >>> result.row == result.keys["row"] == result.to_dict()["row"] == ["1/2", "1/2"]
    True
    """

    __module__ = "verify"  # so that a pickle has the public name

    def __init__(self, verdict: Verdict | str, summary: str, expects_refutation: bool = False, **keys: Any) -> None:
        """What is established needs the kernel's verdict. A bare word is for the rest, such as `error`."""
        if not isinstance(verdict, Verdict) and verdict in KERNEL_WORDS:
            raise TypeError(f"only the kernel can say {verdict!r}")
        self._open(verdict.word if isinstance(verdict, Verdict) else verdict, summary, keys)
        self.expect(expects_refutation)

    @classmethod
    def of(cls, result: "Result") -> Self:
        """The same result, as this type."""
        typed = cls.__new__(cls)
        vars(typed).update(vars(result))
        return typed

    @classmethod
    def of_check(cls, verdict: Verdict, summary: str, **keys: Any) -> Self:
        """Of a certificate that the kernel has replayed. One that establishes nothing is not called valid."""
        result = cls(verdict, summary)
        if verdict.word in KERNEL_WORDS:
            word, opening = "valid", "This is a valid refutation." if verdict.word == "refuted" else _VALID
        else:
            word, opening = "unknown", "The certificate is well formed, and does not establish a verdict."
        result._open(word, f"{opening} {summary}", {"claim": verdict.word, **keys})
        return result

    @classmethod
    def of_checks(cls, checks: Sequence["Result"], **keys: Any) -> Self:
        """Of several that `of_check` made. The first that is not valid speaks for them all."""
        first = next((check for check in checks if not check), checks[0])
        summary = f"All {len(checks):,} certificates are valid." if first and len(checks) > 1 else first.summary
        result = cls("unknown", summary)
        result._open(first.verdict, summary, keys)
        return result

    def _open(self, word: str, summary: str, keys: dict[str, Any]) -> None:
        self.verdict, self.summary = word, printable(summary)
        self.keys = keys
        self.details: list[str] = []  # lines for a reader, after the summary
        self.section: Section | None = None
        self.exit_code = EXIT_CODES[word]

    def expect(self, refutation: bool) -> None:
        if refutation and self.exit_code < 2:
            self.exit_code = 1 - self.exit_code

    if not TYPE_CHECKING:  # a type checker would take it to mean that any key exists

        def __getattr__(self, name: str) -> Any:
            keys = self.__dict__.get("keys", {})
            if name in keys:
                return keys[name]
            if hasattr(type(self), name):  # a property has raised AttributeError, and its message is the better one
                return object.__getattribute__(self, name)
            raise AttributeError(f"this result has no {name!r}; it has: verdict, summary, {', '.join(keys)}")

    def __dir__(self) -> list[str]:
        return list({*super().__dir__(), *self.keys})

    def __getstate__(self) -> dict[str, Any]:
        """A report's section holds functions and referees, so a pickle leaves it out."""
        return vars(self) | {"section": None}

    def to_dict(self) -> dict[str, Any]:
        """Give the command's JSON object.

        Returns
        -------
        dict
            `verdict`, `summary` and the other keys, as plain values.
        """
        return {"verdict": self.verdict, "summary": self.summary, **self.keys}

    def __bool__(self) -> bool:
        """Whether it holds, so that `assert verify.check(...)` can fail."""
        return self.exit_code == 0

    def _repr_html_(self) -> str:
        from verify.results.page import in_a_frame

        return in_a_frame(self)

    def __repr__(self) -> str:
        return f"{self.verdict}: {printable(self.summary)}"


class Refuted(Exception):
    """The Sceptic turned out to be illegal, undefined or wrong about its invariant. The game is over.

    Attributes
    ----------
    result : Result
        The refutation. Its `witness` has the forecast at which the Sceptic failed.

    Examples
    --------
    >>> try:
    ...     verify.defend(lambda p: [1, 1])  # it gains whatever happens
    ... except verify.Refuted as refuted:
    ...     print(refuted.result.witness["p"])
    ['1/2', '1/2']
    """

    def __init__(self, result: Result) -> None:
        super().__init__(result.summary)
        self.result: Any = result  # its keys are those of the game that ended

    def __reduce__(self) -> tuple[type[Self], tuple[Result]]:
        return type(self), (self.result,)
