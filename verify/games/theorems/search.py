"""The search for one spec's proofs, in another process. It only proposes: nothing that it says is believed."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from verify.games.theorems.entries import shown_point
from verify.games.theorems.invariants.added import with_invariants
from verify.kernel.errors import BadInput
from verify.runs.recording import record_line
from verify.system.time_limit import within

_GRACE_SECONDS = 0.15  # for the search to test what it found at the last moment


class Progress(NamedTuple):
    """One piece of news from the search. The first says only that the spec could be read in time."""

    line: str | None = None  # a record, as the certificate would hold it
    stuck_at: dict[str, Any] | None = None  # states that break an induction, by obligation
    refusal: str | None = None  # why the spec cannot be read
    invariants: Sequence[str] = ()  # found for the spec; all starts afresh, on the body with these added


def search(body: dict[str, Any], seconds: float) -> Iterator[Progress]:
    try:
        yield from within(
            seconds + _GRACE_SECONDS, partial(_searching, body, seconds), ["verify.games.theorems.campaign"]
        )
    except BadInput as error:
        yield Progress(refusal=str(error))


def finished_search(body: dict[str, Any], seconds: float) -> list[Progress]:
    return list(search(body, seconds))


def _searching(body: dict[str, Any], seconds: float) -> Iterator[Progress]:
    from verify.games.theorems.campaign import Campaign  # the caller never needs the provers
    from verify.games.theorems.invariants.rescue import Rescue

    campaign = Campaign(body, time.monotonic() + seconds)

    def stuck_at() -> dict[str, Any]:
        return {name: shown_point(point, body) for name, point in campaign.stuck_at.items()}

    yield Progress()
    rescue = Rescue(campaign)
    for record in campaign.records(rescue.succeeds):
        yield Progress(record_line(record), stuck_at())
    if rescue.succeeds() and (found := rescue.found):  # the thorough pass may be the first to get stuck
        campaign = Campaign(with_invariants(body, found.invariants), campaign.deadline)
        campaign.solvers.z3_answers |= rescue.campaign.solvers.z3_answers
        yield Progress(invariants=found.invariants)
        for record in found.records:
            campaign.proofs.read(record)
            yield Progress(record_line(record))
        for record in campaign.records():
            yield Progress(record_line(record), stuck_at())
    yield Progress(None, stuck_at())
