"""Installs the last commit outside the checkout, with no extras, and uses it there. Then it follows the tutorials.

With --oldest, the extras come last. Run it from an environment that has the extra `lint`, with the interpreters to try
as arguments.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path
from typing import Any

from follow_pages import TUTORIALS, CommandError, Reader, differences, stale_steps

ROOT = Path(__file__).resolve().parent.parent
SECONDS = 900  # for any one command
DEVELOPERS_EXTRAS = ("test", "benchmark", "lint")
TUTORIALS_NEED = ["pytest"]
SOME_THEOREMS = ["hoeffding", "hoeffding.too-sharp", "kosoy.a5", "vovk.thm1", "blackwell.thm"]


def run(folder: Path, *command: object, is_silent: bool = False) -> str:
    """Its output. A silent command may not even warn."""
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "MYPYPATH")}
    environment |= {"PYTHONWARNINGS": "default"} if is_silent else {}
    words = list(map(str, command))
    done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True, timeout=SECONDS)
    require(not done.returncode and not (is_silent and done.stderr), f"{words}\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout


def require(condition: object, failure: str) -> None:
    if not condition:
        sys.exit(f"failed: {failure}")


def package(source: str, project: Path, folder: Path) -> str:
    """What a user would hand to the installer."""
    if source == "git":
        return f"git+{project.as_uri()}"
    run(folder, sys.executable, "-m", "build", f"--{source}", "--outdir", folder / source, project)
    return str(next((folder / source).iterdir()))


def oldest(project: Path, *, of_extras: bool) -> list[str]:
    """The oldest allowed version of each dependency, or of each extra that users install."""
    declared = tomllib.loads((project / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [needs for extra, needs in declared["optional-dependencies"].items() if extra not in DEVELOPERS_EXTRAS]
    requirements = [requirement for needs in extras for requirement in needs] if of_extras else declared["dependencies"]
    for requirement in requirements:
        require(">=" in requirement, f"{requirement} has no lower bound")
    return [requirement.replace(">=", "==", 1) for requirement in requirements]


def new_environment(interpreter: str, folder: Path) -> Path:
    """Its Python."""
    run(folder, Path(shutil.which(interpreter) or interpreter).absolute(), "-m", "venv", "--without-pip", "venv")
    return folder / "venv" / "bin" / "python"


def install(python: Path, requirements: list[str], folder: Path, *, with_uv: bool) -> None:
    if with_uv:
        run(folder, "uv", "pip", "install", "--python", python, *requirements)
    else:
        run(folder, sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *requirements)


def use(python: Path, project: Path, folder: Path, *, is_quick: bool) -> None:
    def verify(verdict: str, *arguments: object) -> dict[str, Any]:
        result: dict[str, Any] = json.loads(
            run(folder, python.with_name("verify"), *arguments, "--json", is_silent=True)
        )
        require(result["verdict"] == verdict, f"verify {arguments}: {result['summary']}")
        return result

    installed = run(folder, python, "-c", "from importlib.metadata import version; print('verify', version('verify'))")
    require(run(folder, python, "-m", "verify", "--version") == installed, "--version is not the installed version")
    require("lemma" in verify("listed", "schema")["schema"]["properties"]["kind"]["enum"], "the schema lacks a kind")
    require(len(verify("listed", "specs")["specs"]) == len([*project.glob("specs/**/*.toml")]), "specs are missing")

    verify("copied", "specs", "seattle-rain", *SOME_THEOREMS, "--out", ".")
    verify("certified", "certify", "seattle-rain.toml", "--out", "rain")
    verify("valid", "check", "rain/certificate.jsonl", "seattle-rain.toml", "seattle-rain.csv")
    verify("valid", "report", "rain/certificate.jsonl", "--out", "redrawn")
    for name in ("rain", "redrawn"):
        require("<svg" in (folder / name / "report.html").read_text("utf-8"), f"the report in {name} has no picture")

    proved = verify("proved", "prove", *["theorems"] * is_quick, "--jobs", 2, "--out", "proofs")["specs"]
    require(is_quick or len(proved) == len([*project.glob("specs/theorems/*.toml")]), "theorems are missing")
    verify("valid", "check", "proofs/certificate.jsonl")
    verify("passed", "fuzz", "theorems/hoeffding.toml", "--examples", 20, "--out", "fuzzed")

    program = shutil.copy(project / "tests" / "typed_program.py", folder)
    run(folder, python, program, is_silent=True)
    run(folder, sys.executable, "-m", "mypy", "--strict", "--python-executable", python, program)


def follow_tutorials(python: Path, project: Path, *, compares_output: bool) -> None:
    for name, page in TUTORIALS.items():
        try:
            stale = stale_steps(Reader(python), project / page)
        except CommandError as error:
            sys.exit(f"failed: the {name}'s tutorial: {error}")
        if compares_output:
            require(not stale, f"the {name}'s tutorial does not print what it shows\n{differences(stale)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("interpreters", metavar="PYTHON", nargs="*", default=[sys.executable], help="default: this one")
    add("--from", dest="sources", action="append", choices=["wheel", "git", "sdist"], help="default: wheel and git")
    add("--uv", action="store_true", help="install with uv, not pip")
    add("--oldest", action="store_true", help="take the oldest version that is allowed of each dependency and extra")
    add("--quick", action="store_true", help="a wheel of the working tree, and only a few theorems")
    options = parser.parse_args()
    for program in [*options.interpreters, *["uv"] * options.uv]:
        if not shutil.which(program):
            parser.error(f"{program} was not found")
    with tempfile.TemporaryDirectory(prefix="verify-install-") as temporary:
        project = ROOT if options.quick else Path(temporary, "clone")
        if not options.quick:
            run(ROOT, "git", "clone", ROOT, project)
        pins = oldest(project, of_extras=False) if options.oldest else []
        for source in options.sources or (["wheel"] if options.quick else ["wheel", "git"]):
            requirement = package(source, project, Path(temporary))
            for interpreter in options.interpreters:
                with tempfile.TemporaryDirectory(dir=temporary) as name:
                    start, folder = time.monotonic(), Path(name)
                    python = new_environment(interpreter, folder)
                    install(python, [requirement, *pins], folder, with_uv=options.uv)
                    use(python, project, folder, is_quick=options.quick)
                    install(python, TUTORIALS_NEED, folder, with_uv=options.uv)
                    # The pages show what the newest libraries print.
                    follow_tutorials(python, project, compares_output=not options.oldest)
                    if options.oldest:  # only now, since an extra may need more than our oldest dependencies
                        install(python, oldest(project, of_extras=True), folder, with_uv=options.uv)
                        run(folder, python, shutil.copy(project / "tests" / "extras_program.py", folder))
                    version = run(folder, python, "--version").strip()
                    print(f"{source} on {version}: passed in {time.monotonic() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
