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

| you want to know | in short | see |
|---|---|---|
| How long will my job take? | Most small jobs take under a second, and time grows in step with the input. | [each job](#how-long-each-job-takes) |
| Can it audit a large table? | A million rows take about as long as a pandas script that certifies nothing. | [audits](#audits) |
| Can it run in a service? | A logged forecast and its label take well under a millisecond. | [services](#services) |
| Will it accuse good forecasts? | Less often than the level that you ask for, in every layout that was tried. | [false alarms](#false-alarms-in-awkward-tables) |
| Will it find a real fault? | It gets most of the evidence that someone who knew the fault would get. | [power](#the-power-of-audits) |
| Are its forecasts any good? | On average they beat the usual calibrators. On small tables they can lose. | [calibrators](#certified-forecasts-beside-other-calibrators) |
| Will it prove my lemma? | Most standard inequalities take under a second. Harder ones can stay `unknown`. | [lemmas](#lemmas-of-the-field), [sums](#generated-claims-about-sums) |

Each section ends with the command that measured it. Peers run in the same section, so ratios carry over to other
machines better than times. To measure again, install `".[test,benchmark]"` and run `python benchmarks/run.py`. It rewrites
the sections on speed in about 30 minutes, on inputs from a new seed. Name sections to run only those, or give `--all` to
measure quality too. For the peers of matrix games, add `--exact-peers PREFIX`, after
`micromamba create -p PREFIX -c conda-forge pplpy scip`.
"""  # noqa: E501
TIMES = {
    "verbs": ("How long each job takes", "verbs.section"),
    "audits": ("Audits", "audits.speed"),
    "services": ("Services", "services.section"),
    "forecasts": ("Certified forecasts", "forecasting.section"),
    "spellings": ("Formula Sceptics, however spelled", "spellings.section"),
    "proofs": ("Proofs", "simplex_inequalities.section"),
    "reports": ("Reports and the theorem library", "reports.section"),
    "limits": ("Refusals", "refusals.section"),
    "kernels": ("Kernel Sceptics", "universal.section"),
    "round": ("One round with many outcomes", "one_round.section"),
    "matrix": ("Matrix games", "matrix_games.section"),
    "approach": ("Blackwell's strategy", "approach.section"),
}
QUALITY = {
    "validity": ("False alarms", "audits.validity"),
    "layouts": ("False alarms in awkward tables", "audit_layouts.section"),
    "power": ("The power of audits", "audits.power"),
    "quantiles": ("Audits of quantiles", "quantiles.section"),
    "comparisons": ("Wrong winners, and the power of comparisons", "comparisons.section"),
    "means": ("Forecasts of a mean", "means.section"),
    "calibration": ("Certified forecasts beside other calibrators", "calibration.section"),
    "decisions": ("The regret of decisions", "universal.decisions"),
    "lemmas": ("Lemmas of the field", "field_lemmas.section"),
    "claims": ("Generated claims", "generated_claims.section"),
    "sums": ("Generated claims about sums", "generated_sums.section"),
    "misses": ("Near misses with exp and log", "near_misses.section"),
    "exports": ("Exports to Coq", "exports.section"),
    "games": ("Generated games", "generated_games.section"),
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
