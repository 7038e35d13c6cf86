"""Rebuilds the named reports in reports/, or all of them. With --check, fails if one is stale instead.

`theorems` proves the whole library and has Coq check it, which takes minutes. So its page ends with a digest of what
it was made from, and --check compares only that.
"""

import argparse
import hashlib
import re
import sys
import tempfile
from pathlib import Path

import verify
from verify.results.page import standalone

ROOT = Path(__file__).resolve().parent.parent
SPECS, REPORTS = ROOT / "specs", ROOT / "reports"
RUNS = {
    "seattle-rain": lambda out: verify.certify(SPECS / "seattle-rain.toml", out=out),
    "seattle-rain-audit": lambda out: verify.audit(SPECS / "seattle-rain.toml", time="date", out=out),
    "regret": lambda out: verify.certify(
        SPECS / "games" / "swap-regret.toml", rounds=200, reality="adversary", out=out
    ),
    "majority": lambda out: verify.certify(SPECS / "games" / "majority.toml", out=out),
}
THEOREMS_ARE_MADE_FROM = [
    "specs/theorems/*.toml",
    "verify/coq/library/*.v",
    "verify/results/library.py",
    "verify/results/templates/theorem*.html",
    "verify/verbs/coq_report.py",
]


def page_in(folder: Path) -> str:
    """Without the paths of this checkout."""
    page = (folder / "report.html").read_text(encoding="utf-8")
    return page.replace(f"{folder.parent}/", "").replace(f"{ROOT}/", "")


def built(name: str) -> dict[str, str]:
    """The text of each file, by its name."""
    with tempfile.TemporaryDirectory() as place:
        if (result := RUNS[name](Path(place, "verify-out"))).verdict in ("error", "unknown"):
            sys.exit(f"{name}: {result}")
        files = {f"{name}.html": page_in(Path(place, "verify-out"))}
    if name == "seattle-rain-audit":
        reliability = result.section.pictures[0]
        files["reliability.svg"] = standalone(reliability, reliability.panels)
    return files


def built_theorems() -> str:
    with tempfile.TemporaryDirectory() as place:
        if not (proved := verify.prove(jobs=2, out=Path(place, "verify-out"), report=False)):
            sys.exit(f"theorems: {proved}")
        if not (exported := verify.export(proved.certificate, out=Path(place, "verify-coq"))):
            sys.exit(f"theorems: {exported}")
        return page_in(Path(place, "verify-coq")) + digest_line()


def digest_line() -> str:
    digest = hashlib.sha256()
    for path in (path for pattern in THEOREMS_ARE_MADE_FROM for path in sorted(ROOT.glob(pattern))):
        digest.update(f"{path.name}\0{path.read_text(encoding='utf-8')}\0".encode())
    return f"<!-- made from {digest.hexdigest()} -->\n"


def settled(name: str, text: str) -> str:
    """The file without what may differ between machines."""
    if name == "seattle-rain.html":  # the advice is learned in floats, whose last digits depend on the processor
        return re.sub(r"<svg.*?</svg>|[0-9][0-9.,]*", "", text, flags=re.S)
    return text


def is_stale(name: str) -> bool:
    if name == "theorems":
        return not (REPORTS / "theorems.html").read_text(encoding="utf-8").endswith(digest_line())
    return any(
        settled(file, (REPORTS / file).read_text(encoding="utf-8")) != settled(file, text)
        for file, text in built(name).items()
    )


def main() -> None:
    every = [*RUNS, "theorems"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(every))
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.names) - set(every):
        parser.error(f"there is no report called {min(unknown)}")
    names = options.names or every
    if options.check:
        if stale := list(filter(is_stale, names)):
            sys.exit(f"reports/ is stale; run tools/rebuild_reports.py {' '.join(stale)}")
        return
    for name in names:
        for file, text in ({"theorems.html": built_theorems()} if name == "theorems" else built(name)).items():
            (REPORTS / file).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
