"""The certificate reader: a header, the records of one game, and a closing record of claims.

docs/certificate.md specifies the format.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, BinaryIO

from verify.kernel import fields
from verify.kernel.errors import BadInput, FalseRecord, at, quoted
from verify.kernel.games import referee_class
from verify.kernel.verdict import Verdict

FORMAT = "verify-certificate"
VERSION = 2  # of what is written; every earlier one is read too
MAX_LINE_BYTES = 2**26


class Certificate:
    """Raises BadInput, naming the line, at the first thing that is malformed or false."""

    def __init__(self, file: BinaryIO, ask_solver: Callable[[str], str] | None = None) -> None:
        self._lines: Iterator[bytes] = iter(partial(file.readline, MAX_LINE_BYTES), b"")
        with at("line 1"):
            header = read_record(next(self._lines, b"").removeprefix(b"\xef\xbb\xbf"))
            if header.get("format") != FORMAT:
                raise BadInput("this is not a certificate's header")
            if type(header.get("version")) is not int or not 1 <= header["version"] <= VERSION:
                raise BadInput(f"the format version is {quoted(header.get('version'))}; this reads 1 to {VERSION}")
            self.version: int = header["version"]
            fields.table(header, ["format", "version", "statement"], ["table", "categories"])
            self.statement = fields.mapping(header["statement"])
            self.table = header.get("table")  # how the rows were read; the kernel claims nothing about it
            self.categories = header.get("categories", {})  # nor about what a log's inputs stand for
            kind = fields.text(self.statement.get("kind"))
            self.replay = referee_class(kind)(self.statement, ask_solver)
            if self.version == 1:
                _require_format_1(self.statement, self.replay)

    def check(self, watch: Callable[[dict[str, Any]], None] | None = None) -> Verdict:
        """`watch` is shown each record once the referee has accepted it."""
        number, read = 1, self.replay.read
        try:
            for line in self._lines:
                number += 1
                record = read_record(line)
                if "claims" in record:
                    return self.close(record, self._lines)
                read(record)
                if watch:
                    watch(record)
            raise BadInput("it ends here, without a closing record; it was cut short, or is a log that is still open")
        except BadInput as error:
            raise type(error)(f"line {number}: {error}") from None

    def close(self, closing: dict[str, Any], following: Iterable[bytes]) -> Verdict:
        verdict, claimed = self.replay.close(), fields.table(closing, ["claims"])["claims"]
        for key, value in fields.table(claimed, verdict.claims).items():
            if json.dumps(value, sort_keys=True) != json.dumps(verdict.claims[key], sort_keys=True):
                raise FalseRecord(f"{key} is claimed to be {quoted(value)}, but is {quoted(verdict.claims[key])}")
        if any(line.strip() for line in following):
            raise BadInput("more follows the closing record")
        return verdict


def _require_format_1(statement: dict[str, Any], replay: Any) -> None:
    """Each later rule is switched on by a key of the statement, but for a Monitor's record of a restart."""
    if statement["kind"] in ("tallies", "quantiles"):
        raise BadInput("an audit by tallies is not part of format 1")
    if statement["kind"] == "decision":
        raise BadInput("a decision with outcomes in a range is not part of format 1")
    if statement["kind"] == "comparison":
        raise BadInput("a comparison by sums is not part of format 1")
    if statement["kind"] in ("continuous", "randomized", "audit"):
        for key in statement.get("game", statement).keys() & {"range", "bets_on_shares"}:
            raise BadInput(f"{key} is not part of format 1")
    if statement["kind"] in ("continuous", "randomized"):
        for key in ("advised", "features", "log_loss"):
            if key in statement or key in statement["sceptic"]:
                raise BadInput(f"{key} is not part of format 1")
    if statement["kind"] == "audit":
        if "layout" in statement:
            raise BadInput("an audit's layout is not part of format 1")
        replay.may_restart = False
        for key in ("independent", "rounded_to"):
            if key in statement:
                raise BadInput(f"{key} is not part of format 1")
        for key in ("max_stake", "max_risk"):
            if key in statement["game"]["sceptic"]:
                raise BadInput(f"sceptic: {key} is not part of format 1")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):  # readers disagree on which of the two counts
        raise ValueError("a key occurs twice")
    return record


_decode = json.JSONDecoder(object_pairs_hook=_unique_keys).raw_decode


def read_record(line: bytes) -> dict[str, Any]:
    try:
        text = line.decode().strip()
        record, end = _decode(text)
    except (ValueError, RecursionError) as error:
        cause = f"longer than the limit of {MAX_LINE_BYTES:,} bytes" if len(line) == MAX_LINE_BYTES else error
        raise BadInput(f"not a whole JSON record ({cause})") from None
    if end != len(text) or type(record) is not dict or len(line) == MAX_LINE_BYTES:
        raise BadInput("a line must hold one JSON object")
    return record
