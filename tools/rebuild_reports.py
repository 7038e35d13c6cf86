"""Rebuilds reports/. With --check, fails if any of them is stale instead."""

import re
import sys
import tempfile
from pathlib import Path

import verify

ROOT = Path(__file__).parent.parent
SPECS = ROOT / "specs"
JOBS = {
    "theorems": lambda out: verify.prove(jobs=2, out=out),
    "seattle-rain": lambda out: verify.certify(SPECS / "seattle-rain.toml", out=out),
    "seattle-rain-audit": lambda out: verify.audit(SPECS / "seattle-rain.toml", out=out),
    "regret": lambda out: verify.certify(
        SPECS / "games" / "swap-regret.toml", rounds=200, reality="adversary", out=out
    ),
    "majority": lambda out: verify.certify(SPECS / "games" / "majority.toml", out=out),
}
# Provers race, so the proof or the counterexample that is found first, and its grade, may differ.
FOUND_BY_A_RACE = [
    r'<div class="counterexample">.*?</div>',
    r'<td><span class="verdict \w+">\w+</span></td>',  # the search ends soon after a spec's first refutation
    r'<td class="grade">.*?</td>',
    r'<details class="proof".*?</details>\s*',
    r'<p class="aside">Proved in the certificate.*?</p>\s*',
]


def built(name: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        if (result := JOBS[name](folder)).verdict in ("error", "unknown") or (name == "theorems" and not result):
            sys.exit(f"{name}: {result}")
        return Path(folder, "report.html").read_text(encoding="utf-8").replace(f"{ROOT}/", "")


def first_picture(page: str) -> str:
    """As a file of its own, for the README."""
    style, svg = (re.findall(f"<{tag}.*?</{tag}>", page, flags=re.S)[0] for tag in ("style", "svg"))
    opening, _, rest = svg.partition(">")
    return f'{opening} xmlns="http://www.w3.org/2000/svg" font-family="sans-serif">{style}{rest}\n'


def settled(name: str, page: str) -> str:
    """The page without what may differ between runs or machines."""
    if name == "seattle-rain.html":  # the advice is learned in floats, whose last digits depend on the processor
        return re.sub(r"<svg.*?</svg>|[0-9][0-9.,]*", "", page, flags=re.S)
    return re.sub("|".join(FOUND_BY_A_RACE), "", page, flags=re.S)


if __name__ == "__main__":
    files = {f"{name}.html": built(name) for name in JOBS}
    files["regret.svg"] = first_picture(files["regret.html"])
    for name, text in files.items():
        path = ROOT / "reports" / name
        if "--check" not in sys.argv:
            path.write_text(text, encoding="utf-8")
        elif settled(name, path.read_text(encoding="utf-8")) != settled(name, text):
            sys.exit(f"reports/{name} is stale; run tools/rebuild_reports.py")
