"""What every verb returns."""

from typing import TYPE_CHECKING, Any

from verify.result_keys import ResultKeys

if TYPE_CHECKING:
    from verify.reporting.section import Section

EXIT_CODES = {
    **dict.fromkeys(["certified", "proved", "valid", "no-evidence", "compared", "passed", "listed", "copied"], 0),
    **dict.fromkeys(["refuted", "invalid", "evidence", "failed"], 1),
    "error": 2,
    "unknown": 3,
}


class Result(ResultKeys):
    """The keys of the command's JSON are its attributes. `summary` says what was found, in plain words."""

    def __init__(self, verdict: str, summary: str, expects_refutation: bool = False, **keys: Any) -> None:
        self.verdict, self.summary = verdict, summary
        self.keys = keys
        self.details: list[str] = []  # lines for a reader, after the summary
        self.section: Section | None = None
        self.exit_code = EXIT_CODES[verdict]
        self.expect(expects_refutation)

    def expect(self, refutation: bool) -> None:
        if refutation and self.exit_code < 2:
            self.exit_code = 1 - self.exit_code

    def __getattr__(self, name: str) -> Any:
        keys = self.__dict__.get("keys", {})
        if name not in keys:
            raise AttributeError(f"this result has no {name!r}; it has: verdict, summary, {', '.join(keys)}")
        return keys[name]

    def to_dict(self) -> dict[str, Any]:
        return {"verdict": self.verdict, "summary": self.summary, **self.keys}

    def __bool__(self) -> bool:
        """Whether it holds, so that `assert verify.check(...)` can fail."""
        return self.exit_code == 0

    def _repr_html_(self) -> str:
        from verify.reporting.page import in_a_frame

        return in_a_frame(self)

    def __repr__(self) -> str:
        return f"{self.verdict}: {self.summary}"


class Refuted(Exception):
    """The Sceptic turned out to be illegal, undefined or wrong about its invariant. The game is over."""

    def __init__(self, result: Result) -> None:
        super().__init__(result.summary)
        self.result = result
