"""Measures, and rewrites docs/performance.md. Sections that are not run stay as they are."""

import argparse
import compileall
import os
import platform
import re
import secrets
import tempfile
from importlib import import_module
from pathlib import Path

from timing import Run

import verify

PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
OPENING = """# Performance

`python benchmarks/run.py` times everything and rewrites this page, in about 30 minutes. Name sections to run only
those. It needs `pip install -e ".[test,benchmark]"`. Inputs come from a new seed each time. Peers run in the same
section, so ratios carry over to other machines better than times. The sections from the one on other calibrators
onward measure quality, take about as long again, and run only by name or with `--all`. For the peers of matrix games,
add `--exact-peers PREFIX`, after `micromamba create -p PREFIX -c conda-forge pplpy scip`.
"""
TIMES = {
    "forecasts": ("Certified forecasts", "forecasting.section"),
    "spellings": ("Formula Sceptics, however spelled", "spellings.section"),
    "services": ("Services", "services.section"),
    "verbs": ("Every verb and kind", "verbs.section"),
    "proofs": ("Proofs", "simplex_inequalities.section"),
    "round": ("One round with many outcomes", "one_round.section"),
    "matrix": ("Matrix games", "matrix_games.section"),
    "approach": ("Blackwell's strategy", "approach.section"),
    "audits": ("Audits", "audits.speed"),
    "kernels": ("Kernel Sceptics", "universal.section"),
    "reports": ("Reports and the theorem library", "reports.section"),
    "limits": ("Refusals", "refusals.section"),
}
QUALITY = {
    "calibration": ("Certified forecasts beside other calibrators", "calibration.section"),
    "decisions": ("The regret of decisions", "universal.decisions"),
    "validity": ("False alarms", "audits.validity"),
    "layouts": ("False alarms in awkward tables", "audit_layouts.section"),
    "power": ("The power of audits", "audits.power"),
    "comparisons": ("Wrong winners, and the power of comparisons", "comparisons.section"),
    "quantiles": ("Audits of quantiles", "quantiles.section"),
    "means": ("Forecasts of a mean", "means.section"),
    "lemmas": ("Lemmas of the field", "field_lemmas.section"),
    "claims": ("Generated claims", "generated_claims.section"),
    "exports": ("Exports to Coq", "exports.section"),
    "sums": ("Generated claims about sums", "generated_sums.section"),
    "misses": ("Near misses with exp and log", "near_misses.section"),
    "faults": ("Planted faults", "planted_faults.section"),
}
SECTIONS = TIMES | QUALITY


def machine() -> str:
    cpus = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpus.read_text()) if cpus.exists() else None
    return f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}, CPython {platform.python_version()}"


def measure(name: str, run: Run) -> str:
    title, source = SECTIONS[name]
    module, function = source.split(".")
    command = f"run.py {name} --seed {run.seed}" + f" --scale {run.scale:g}" * (run.scale != 1)
    parts = [*getattr(import_module(module), function)(run), f"Measured by `{command}` on {machine()}."]
    return f"## {title}\n" + "\n\n".join(parts) + "\n"


def rewrite(page: Path, section: str) -> None:
    present = [*re.split(r"\n(?=## )", page.read_text("utf-8") if page.exists() else "")[1:], section]
    by_title = {text.partition("\n")[0].removeprefix("## "): text for text in present}
    kept = [by_title[title] for title, _ in SECTIONS.values() if title in by_title]
    page.write_text("\n".join([OPENING, *kept]), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--all", action="store_true", help="measure quality too")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**4))
    parser.add_argument("--scale", type=float, default=1, help="multiply the sizes by this")
    parser.add_argument("--exact-peers", type=Path, metavar="PREFIX", help="where pplpy and SCIP are installed")
    parser.add_argument("--page", type=Path, default=PAGE)
    options = parser.parse_args()
    if unknown := set(options.sections) - SECTIONS.keys():
        parser.error(f"there is no section {min(unknown)}; choose from {', '.join(SECTIONS)}")
    compileall.compile_dir(Path(verify.__file__).parent, quiet=1)  # as pip does when it installs
    with tempfile.TemporaryDirectory() as folder:
        run = Run(options.seed, Path(folder), options.scale, options.exact_peers)
        for name in options.sections or (SECTIONS if options.all else TIMES):
            section = measure(name, run)
            print(section, flush=True)
            rewrite(options.page, section)


if __name__ == "__main__":
    main()
