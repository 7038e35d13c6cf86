"""Runs mutants through the readers. Mutant number i depends only on i and the original, so it can be made again."""

import contextlib
import json
import os
import random
import signal
from collections import Counter
from dataclasses import dataclass

from second_checker import mutations, naive
from second_checker.naive_numbers import Invalid

import verify

MUTANTS = int(os.environ.get("VERIFY_MUTANTS", "700"))
SECONDS = 5  # of processor time, so that a busy machine does not look like a hang


@dataclass
class Mutant:
    label: str
    data: bytes = b""
    is_judged: bool = False
    is_forged: bool = False  # its claims are the naive checker's
    objection: str | None = None


class Hang(BaseException):
    pass


@contextlib.contextmanager
def deadline(seconds=SECONDS):
    def ring(*_):
        raise Hang(f"no answer after {seconds} s")

    before = signal.signal(signal.SIGPROF, ring)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def answer(reader, *arguments, **options):
    """The verdict and its summary; or `error` for BadInput, `crash` or `hang`."""
    try:
        with deadline():
            result = reader(*arguments, **options)
        is_accepted = "claim" in result.keys  # whether or not the claim establishes anything
        return "valid" if is_accepted else result.verdict, result.summary
    except verify.BadInput as error:
        return "error", str(error)
    except (Hang, Exception) as error:
        return "hang" if isinstance(error, Hang) else "crash", repr(error)


def encode(lines):
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def decode(text):
    return [json.loads(line) for line in text.splitlines()]


def forged(lines, one):
    """The same records, closed by the naive checker's claims. `one` is the kernel's spelling of a starting capital."""
    claims = naive.true_claims(lines[0], lines[1:-1])
    for audit in claims.get("forecasters", []):
        if audit["max_capital"] == naive.binary(1):
            audit["max_capital"] = one
        if audit["capital"] == naive.binary(1) and not audit["rows"] and not audit["times"] and not audit["foul"]:
            audit["capital"] = one
    return [*lines[:-1], {"claims": claims}]


def put(path, data):
    path.unlink(missing_ok=True)  # some file systems flush a file that is overwritten
    path.write_bytes(data)
    return path


def mutants(texts, count, one=None):
    """`count` different mutants, none of them an original. Given `one`, half of them are offered for forging."""
    originals = [(name, decode(text)) for name, text in texts.items()]
    seen, seed = {hash(encode(lines)) for _, lines in originals}, 0
    while len(seen) < len(originals) + count:
        rng, (name, lines) = random.Random(seed), originals[seed % len(originals)]
        mutant = Mutant(f"{name} #{seed}")
        if rng.random() < 0.03:
            mutant.data = mutations.damage(rng, encode(lines))
        else:
            lines = mutations.certificate(rng, lines)
            if one and rng.random() < 0.6:  # about half, once repeats are left out
                mutant.is_judged = True
                try:
                    with deadline(1):
                        lines, mutant.is_forged = forged(lines, one), True
                except (Invalid, Hang) as error:
                    mutant.objection = str(error)
            mutant.data = encode(lines)
        if hash(mutant.data) not in seen:
            seen.add(hash(mutant.data))
            yield mutant
        seed += 1


def judge_twice(texts, count, path):
    """Each mutant with the naive checker's objection filled in, and the kernel's verdict and summary."""
    one = decode(texts["audit, impossible"])[-1]["claims"]["forecasters"][0]["max_capital"]
    for mutant in mutants(texts, count, one):
        if not mutant.is_judged:
            try:
                with deadline(1):
                    mutant.objection = naive.objection(mutant.data)
            except Hang as error:
                mutant.objection = str(error)
        yield mutant, *answer(verify.check, put(path, mutant.data))


def report(title, counts: Counter):
    print(f"\n{title}: " + ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items())), flush=True)
