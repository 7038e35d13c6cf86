"""Asks the product for an answer, under a limit on processor time."""

import contextlib
import io
import json
import os
import signal
from collections import Counter

import verify
from verify.kernel.certificate import Certificate, read_record

MUTANTS = int(os.environ.get("VERIFY_MUTANTS", "700"))
SECONDS = 5  # of processor time, so that a busy machine does not look like a hang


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


def closed(lines, drops_refused=False):
    """With the kernel's own claims, so that the statement and the records alone decide whether it is valid."""
    referee, kept = Certificate(io.BytesIO(encode(lines[:1]))).replay, []
    for record in lines[1:-1]:
        try:
            referee.read(read_record(encode([record])))
            kept.append(record)
        except verify.BadInput:
            if not drops_refused:
                raise
    return [lines[0], *kept, {"claims": json.loads(json.dumps(referee.close().claims))}]


def write_closed(out, statement, records):
    header = {"format": "verify-certificate", "version": 2, "statement": statement}
    out.mkdir()
    (out / "certificate.jsonl").write_bytes(encode(closed([header, *records, None])))


def put(path, data):
    path.unlink(missing_ok=True)  # some file systems flush a file that is overwritten
    path.write_bytes(data)
    return path


def report(title, counts: Counter):
    print(f"{title}: " + ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items())), flush=True)
