"""VERIFY_KILLS=200 runs the long version."""

import os
import random
import subprocess
import sys
import time
from fractions import Fraction

import pytest
from support import read_records

import verify

SERVICE = """
import os, random, sys, verify
from verify.online import ledger
ledger._SNAPSHOT_LINES = 150  # so that many kills land in a snapshot
kind, log, life = sys.argv[1:]
getattr(verify, kind)  # imported before the clock starts
os.write(1, b"ready\\n")
player, chance = getattr(verify, kind)(log=log, max_open=8), random.Random(life)
for step in range(10**9):
    waiting = list(player.waiting)
    if len(waiting) == 8 or (waiting and chance.random() < 0.5):
        player.observe(y := chance.randrange(2), id=(bet := chance.choice(waiting)))
        os.write(1, f"y {bet} {y}\\n".encode())
    else:
        player.forecast(chance.random(), id=(bet := f"{life}.{step}"))
        os.write(1, f"p {bet} {player.waiting[bet][1]}\\n".encode())
    if chance.random() < 0.003:
        player.close()
"""
KILLS = int(os.environ.get("VERIFY_KILLS", "12"))
LIVES = 4  # of each log


@pytest.mark.parametrize("number", range(KILLS // LIVES))
def test_a_kill_loses_nothing_that_was_returned(number, tmp_path):
    kind, chance = "Monitor" if number % 3 == 2 else "Forecaster", random.Random(number)
    log, told = tmp_path / "run.jsonl", set()
    for life in range(LIVES):
        with subprocess.Popen([sys.executable, "-c", SERVICE, kind, log, str(life)], stdout=subprocess.PIPE) as service:
            assert service.stdout.readline() == b"ready\n"
            if chance.random() < 0.7:  # else it may be killed as it starts
                told.add(tuple(service.stdout.readline().decode().split()))
            time.sleep(chance.random() * chance.choice([0.01, 0.15]))
            service.kill()
            told |= {tuple(line.decode().split()) for line in service.stdout}
            assert service.wait() == -9
        copy = tmp_path / "copy.jsonl"
        for suffix in ("", ".snapshot", ".snapshot-ids"):  # the next life starts from the wreck itself
            source, target = (tmp_path / f"{x.name}{suffix}" for x in (log, copy))
            target.write_bytes(source.read_bytes()) if source.exists() else target.unlink(missing_ok=True)
        with getattr(verify, kind)(log=copy) as resumed:
            waiting = set(resumed.waiting)
            for _, bet, y in [x for x in told if x[0] == "y"][:50]:
                resumed.observe(y, id=bet)
        records = read_records(copy)[1:-1]
        logged = {(key, x["id"], str(Fraction(x[key]))) for x in records for key in x.keys() & {"p", "y"}}
        assert told <= logged
        assert waiting == {x["id"] for x in records} - {x["id"] for x in records if "y" in x}
        is_too_short = resumed.result().verdict == "unknown"
        assert verify.check(copy).verdict == ("unknown" if is_too_short else "valid")
