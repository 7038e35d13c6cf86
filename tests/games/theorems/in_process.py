import time

from verify.games.theorems.campaign import Campaign
from verify.games.theorems.spec import proof_body
from verify.runs.specs import load_spec


def claims_in_this_process(spec, seconds=60):
    """For tests that patch the kernel: beside other threads, `prove` searches in a process that sees no patch."""
    campaign = Campaign(proof_body(load_spec(spec)), time.monotonic() + seconds)
    list(campaign.records())
    return campaign.proofs.claims()
