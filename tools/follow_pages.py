"""Follows the README and the tutorials in an empty folder, and compares what is printed with what they show.

With --rewrite, it writes what was printed into the pages instead. The fenced blocks of a page mean:

    ```LANGUAGE title="NAME"   a file to save
    ```sh                      commands, one to a line; `# exit N` ends one that does not exit with 0
    ```python                  a program
    ```text                    all that the commands or the program before it print

A comment on the line above a block may say `<!-- not run -->`, or `<!-- needs PROGRAM -->` to run it only where that
program is installed. Other blocks cannot see that program, so that they print the same everywhere.
"""

import argparse
import difflib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TUTORIALS = {name: Path("docs", "tutorials", f"{name}.md") for name in ("researcher", "auditor", "engineer")}
PAGES = {"readme": Path("README.md"), **TUTORIALS}
SECONDS = 900  # for any one command
WIDTH = 100  # at which `verify` wraps its sentences in a terminal
RELATIVE_TOLERANCE = Decimal("0.001")

BLOCK = re.compile(
    r"^(?:<!-- (?:(?P<not_run>not run)|needs (?P<needs>\w+)) -->\n)?"
    r'```(?P<language>\w*)(?: title="(?P<title>.*?)")?\n(?P<text>.*?)^```$'
    r"(?:\s*^```text\n(?P<shown>.*?)^```$)?",
    re.M | re.S,
)
FLOAT = re.compile(r"(\d+\.\d+(?:e[-+]?\d+)?|\d+e[-+]?\d+)")
DURATION = re.compile(r"\bin \d+\.\d+s\b")


class CommandError(Exception):
    """A command did not end as its page says."""


@dataclass(frozen=True)
class Step:
    """A block that was run, and what it printed."""

    block: re.Match[str]
    printed: str

    @property
    def shown(self) -> str:
        return self.block["shown"] or ""


@dataclass(frozen=True)
class Reader:
    """Someone who follows pages with one Python. With no `checkout`, they use the package that is installed there."""

    python: Path
    checkout: Path | None = None

    def follow(self, page: str, folder: Path) -> Iterator[Step]:
        blocks = [block for block in BLOCK.finditer(page) if not block["not_run"]]
        with programs_except({block["needs"] for block in blocks}) as other_programs:
            for block in blocks:
                if block["needs"] and not shutil.which(block["needs"]):
                    continue
                if block["title"]:
                    (folder / block["title"]).write_text(block["text"], "utf-8")
                    continue
                path = os.environ["PATH"] if block["needs"] else other_programs
                yield Step(block, "".join(self.run(words, folder, code, path) for words, code in commands(block)))

    def run(self, command: list[str], folder: Path, exit_code: int = 0, path: str = os.defpath) -> str:
        """What it prints, warnings and errors included."""
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PYTEST"))}
        environment |= {"PATH": f"{self.python.parent}{os.pathsep}{path}", "PYTHONUTF8": "1"}
        environment |= {"COLUMNS": str(WIDTH), "PY_COLORS": "0"}
        environment |= {"PYTHONPATH": str(self.checkout)} if self.checkout else {}
        done = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=SECONDS,
        )
        if done.returncode != exit_code:
            raise CommandError(f"{shlex.join(command)}\nexited with {done.returncode}, not {exit_code}:\n{done.stdout}")
        return done.stdout


def commands(block: re.Match[str]) -> Iterator[tuple[list[str], int]]:
    """Each command of a block, with the exit code that it should have."""
    if block["language"] == "python":
        yield ["python", "-c", block["text"]], 0
    elif block["language"] == "sh":
        for line in block["text"].replace("\\\n", "").splitlines():
            command, _, exit_code = line.partition("# exit")
            yield shlex.split(command), int(exit_code or 0)
    else:
        raise CommandError(f"this block is not a file, commands, a program or their output:\n{block[0]}")


@contextmanager
def programs_except(hidden: set[str]) -> Iterator[str]:
    """A folder of links to the system's programs, but for those named."""
    programs = {path.name: path for folder in os.defpath.split(os.pathsep) for path in Path(folder).iterdir()}
    with tempfile.TemporaryDirectory(prefix="verify-programs-") as links:
        for name in programs.keys() - hidden:
            Path(links, name).symlink_to(programs[name])
        yield links


def agrees(shown: str, printed: str) -> bool:
    """Whether they differ only in spacing, in durations and in the last digits of floats."""
    first, second = (FLOAT.split(" ".join(DURATION.sub("in a while", text).split())) for text in (shown, printed))
    return first[::2] == second[::2] and all(map(_is_close, map(Decimal, first[1::2]), map(Decimal, second[1::2])))


def _is_close(shown: Decimal, printed: Decimal) -> bool:
    # A number such as 0.5 or 0.05 is a setting or a rough figure, whose last digit matters.
    has_spare_digit = len(shown.as_tuple().digits) > 1 or "E" in str(shown)
    last_digit = Decimal(1).scaleb(int(shown.as_tuple().exponent)) if has_spare_digit else 0
    return abs(shown - printed) <= max(last_digit, RELATIVE_TOLERANCE * shown)


def wrapped(printed: str) -> str:
    """With sentences broken as in a terminal. An indented line is part of a table, and stays whole."""
    lines = (
        line if line.startswith(" ") else textwrap.fill(line, WIDTH, break_long_words=False, break_on_hyphens=False)
        for line in printed.splitlines()
    )
    return "".join(f"{line.rstrip()}\n" for line in lines)


def stale_steps(reader: Reader, page: Path) -> list[Step]:
    """The steps of a page that do not print what it shows."""
    with tempfile.TemporaryDirectory(prefix="verify-page-") as name:
        if page.name == "README.md":  # which is followed in a clone
            reader.run(["verify", "specs", "--out", "specs"], Path(name))
        steps = list(reader.follow(page.read_text("utf-8"), Path(name)))
    if not steps:
        raise CommandError(f"{page} has nothing to run")
    return [step for step in steps if not agrees(step.shown, step.printed)]


def differences(steps: list[Step]) -> str:
    lines = []
    for step in steps:
        shown, printed = step.shown.splitlines(), wrapped(step.printed).splitlines()
        lines += [step.block["text"], *difflib.unified_diff(shown, printed, "shown", "printed", lineterm=""), ""]
    return "\n".join(lines)


def rewrite(page: Path, steps: list[Step]) -> None:
    text = page.read_text("utf-8")
    for step in reversed(steps):
        output = f"\n```text\n{wrapped(step.printed)}```" if step.printed else ""
        text = f"{text[: step.block.end('text')]}```{output}{text[step.block.end() :]}"
    page.write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--page", dest="pages", action="append", choices=PAGES, help="default: all of them")
    parser.add_argument("--rewrite", action="store_true", help="write what is printed into the pages")
    options = parser.parse_args()
    is_stale = False
    for name in options.pages or PAGES:
        try:
            steps = stale_steps(Reader(Path(sys.executable), ROOT), ROOT / PAGES[name])
        except CommandError as error:
            sys.exit(f"{name}: {error}")
        print(f"{name}: outputs that differ: {len(steps)}\n{differences(steps)}".strip(), flush=True)
        if options.rewrite:
            rewrite(ROOT / PAGES[name], steps)
        else:
            is_stale |= bool(steps)
    sys.exit(int(is_stale))


if __name__ == "__main__":
    main()
