"""A second checker, written from the format pages. It shares no code with the kernel, and has no limits on size.

README.md beside this file says how closely it judges each kind.
A comment that begins "From the kernel" marks a rule that was taken from it, and so is not checked independently.
"""

import json
from contextlib import contextmanager

from second_checker import oracle
from second_checker.naive_approach import Approach, Matrix
from second_checker.naive_audit_kind import Audit
from second_checker.naive_claims import agree
from second_checker.naive_comparison import Comparison, ComparisonByRows
from second_checker.naive_decisions import Decision
from second_checker.naive_forecasts import Continuous, Randomized
from second_checker.naive_numbers import Invalid, NoOpinion, Undefined, keys, need, whole
from second_checker.naive_solved import Experts, Predictor
from second_checker.naive_tallies import Tallies

KINDS = {
    "continuous": Continuous,
    "randomized": Randomized,
    "audit": Audit,
    "tallies": Tallies,
    "quantiles": Tallies,
    "comparison": Comparison,
    "compare": ComparisonByRows,
    "decision": Decision,
    "matrix": Matrix,
    "approach": Approach,
    "regret": Approach,
    "experts": Experts,
    "predictor": Predictor,
}
NEW_KINDS = {"tallies", "quantiles", "comparison", "decision"}
NEW_KEYS = {
    *("advised", "features", "log_loss", "range", "bets_on_shares"),
    *("max_stake", "max_risk", "layout", "independent", "rounded_to"),
}


@contextmanager
def failures_as_invalid():
    try:
        yield
    except (Undefined, ArithmeticError, ValueError, TypeError, RecursionError, MemoryError) as error:
        if isinstance(error, RecursionError) or "integer string conversion" in str(error):
            raise NoOpinion("a formula is too deep for Python, or a number too long") from error
        raise Invalid(f"no value: {error!r}") from error


def once_each(pairs):
    need(len(dict(pairs)) == len(pairs), "a key twice")
    return dict(pairs)


def read(data):
    """The header, the records and the claims."""
    lines = data.decode("utf-8-sig").rstrip(" \t\r\n").split("\n")
    header, *records, closing = (json.loads(line, object_pairs_hook=once_each) for line in lines)
    keys(header, "format version statement", "table categories"), keys(closing, "claims")
    need(header["format"] == "verify-certificate" and whole(header["version"]) in (1, 2), "format")
    need(isinstance(header["statement"], dict) and header["statement"].get("kind") in [*KINDS, "proofs"], "kind")
    need(all(isinstance(record, dict) for record in records), "a record is an object")
    return header, records, closing["claims"]


def require_format_1(statement, records):
    game = statement.get("game", statement)
    need(statement["kind"] not in NEW_KINDS, "a kind of format 2")
    need(not NEW_KEYS & {*statement, *game, *game.get("sceptic", ())}, "a key of format 2")
    need(not any("restart" in record for record in records), "a record of format 2")


def check(data, *, but_for_its_claims=False):
    """Raises Invalid or NoOpinion, or returns whether every rule and every digit was checked."""
    with failures_as_invalid():
        header, records, claimed = read(data)
        if header["statement"]["kind"] == "proofs":
            oracle.check(header["statement"], records, claimed)
            return False
        game = KINDS[header["statement"]["kind"]](header["statement"])
        if header["version"] == 1:
            require_format_1(header["statement"], records)
        for record in records:
            game.record(record)
        claims = game.claims()
        return but_for_its_claims or agree(claimed, claims)


def objection(data):
    """Why these bytes are not a valid certificate, or None if they are one."""
    try:
        check(data)
    except Invalid as error:
        return str(error)
    return None
