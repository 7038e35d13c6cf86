"""Steps in between a campaign's passes, where its proofs fail at states that no play was found to reach."""

import time

from verify.games.theorems.campaign import Campaign
from verify.games.theorems.invariants.added import Strengthening

_SHARE = 0.6  # of the time left; the rest is kept for a long play that refutes the spec


class Rescue:
    """The search for the invariants that one campaign lacks."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.found: Strengthening | None = None
        self._tried: set[str] = set()

    def succeeds(self) -> bool:
        """It searches only if the campaign is stuck on something new."""
        campaign, proofs = self.campaign, self.campaign.proofs
        stuck = {name for name in campaign.stuck_at if not proofs.proof_of(name)}
        if self.found or stuck <= self._tried or proofs.claims()["verdict"] != "unknown":
            return self.found is not None
        self._tried |= stuck
        from verify.games.theorems.invariants.selection import strengthening  # numpy is slow to import

        now = time.monotonic()
        self.found = strengthening(campaign.body, stuck, now + (campaign.deadline - now) * _SHARE, campaign.solvers)
        return self.found is not None
