"""What the package declares and tells users. tools/check_install.py installs it for real."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from sklearn.naive_bayes import GaussianNB
from support import SPECS, game, lemma

import verify
from verify.cli import main
from verify.results.keys import ResultKeys

ROOT = SPECS.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
# An installer, and then the name with no path before it and no `@ URL` after it.
BY_NAME = re.compile(
    r"""(\b(pipx?3?|uv|poetry|conda)( \w+)? (install|add|inject)|\buvx|\bpipx run)( [^\s&;|`]+)*? ["']?"""
    r"""verify(?![\w/.-])(?!(\[[\w, ]*\])? ?@)"""
)


def distributions(requirements):
    return {re.match(r"[\w.-]+", name)[0].lower().replace("_", "-") for name in requirements}


def imported_modules():
    for path in (ROOT / "verify").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_dependencies_are_what_the_code_imports():
    modules = {name.partition(".")[0] for name in imported_modules()} - {"verify", *sys.stdlib_module_names}
    providers = packages_distributions()
    imported = distributions(providers[module][0] for module in modules)
    extras = [
        requirement
        for extra, requirements in PROJECT["optional-dependencies"].items()
        if extra not in ("test", "benchmark", "lint")
        for requirement in requirements
    ]
    assert imported == distributions([*PROJECT["dependencies"], *extras])


@pytest.mark.parametrize(
    ("command", "is_by_name"),
    [
        ("pip install NAME", True),
        ('python -m pip install -U "NAME[dask]"', True),
        ("uv add NAME==0.1", True),
        ("uv tool install NAME", True),
        ("uvx NAME prove", True),
        ('pip install "NAME[dask] @ git+file:///clone"', False),
        ("pip install ./NAME dist/NAME-0.1.0-py3-none-any.whl", False),
        ("pip install . && NAME prove", False),
    ],
)
def test_an_install_by_name_is_recognised(command, is_by_name):
    assert bool(BY_NAME.search(command.replace("NAME", "verify"))) == is_by_name


def test_nothing_installs_by_name():
    """The name on PyPI is someone else's."""
    folders = ["docs", "verify", "specs", "tools", "benchmarks", "reports", ".ci"]
    paths = [*ROOT.glob("*.md"), *(path for folder in folders for path in (ROOT / folder).rglob("*"))]
    texts = {path: path.read_text("utf-8", "replace") for path in paths if path.is_file() and path.suffix != ".pyc"}
    assert ROOT / "docs" / "install.md" in texts
    assert {path: found[0] for path, text in texts.items() if (found := BY_NAME.search(text))} == {}


def test_the_version_is_printed(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"verify {verify.__version__}\n"


def real_results(folder):
    said, happened = [0.1, 0.2] * 20, [1, 1, 1, 0] * 10
    table = {"p": [*said, 7], "y": [*happened, 1], "team": ["a"] * 41}
    options = {"forecast": "p", "outcome": "y", "group": "team", "skip_bad_rows": True}
    yield verify.certify(table, **options, out=folder)
    yield verify.check(folder / "certificate.jsonl")
    yield verify.check(SPECS / "seattle-rain.csv")
    yield verify.audit(table, **options)
    yield verify.audit(forecast=[0, 0.5], outcome=[1, 1])
    yield verify.compare(forecast={"a": said, "b": said[::-1]}, outcome=happened)
    yield verify.compare(forecast={"a": said, "b": said[::-1]}, outcome=happened, group=["x", "y"] * 20)
    yield verify.certify(forecast=[3, 4], outcome=[2, 5], range=(1, 5))
    yield verify.audit({"low": [1, 2], "high": [5, 6], "y": [3, 4]}, quantile=["0.1=low", "0.9=high"], outcome="y")
    yield verify.certify({"kind": "decision", "outcomes": {"range": [0, 1]}, "loss": "square"}, rounds=2)
    yield verify.prove(game("-m", state={"m": 0}, update={"m": "m + 1"}))
    yield verify.export(verify.prove(lemma("x", [], "x**2 >= 0"), out=folder / "proof").certificate)
    yield verify.certify(game("y"), rounds=1)
    yield verify.certify(SPECS / "sceptics" / "binned.toml", rounds=2)
    yield verify.certify(SPECS / "games" / "umbrella.toml", where="yesterday_high > 33")
    yield verify.certify(SPECS / "games" / "swap-regret.toml", rounds=2)
    yield verify.certify(SPECS / "games" / "rock-paper-scissors.toml")
    yield verify.certify({"kind": "experts", "rounds": 1, "experts": [[1]]})
    yield verify.certify({"kind": "experts", "rounds": 2, "count": 2})
    yield verify.certify({"kind": "predictor", "bits": 1, "language": "x[0] == 1", "size": 0})
    yield verify.prove(SPECS / "sceptics" / "kelly-overbets.toml", SPECS / "games" / "corner-too-tight.toml")
    yield verify.prove(lemma("x", [], "x*(1 - x) <= c") | {"best": {"minimize": "c", "range": [0, 1]}})
    yield verify.sklearn.Calibrated(GaussianNB(), cv=2).fit([[p] for p in range(40)], happened).result()
    defended = verify.sklearn.Defended(GaussianNB()).partial_fit([[0], [1], [2], [4]], [0, 1, 0, 1], classes=[0, 1])
    yield defended.forecaster_.result()
    yield verify.fuzz(lemma("x", [], "x > 0"), examples=20)
    yield verify.Monitor().result()
    yield verify.shipped_specs("kelly", out=folder)


def test_declared_types_fit_every_public_name_and_real_results(tmp_path):
    keys = [item for result in real_results(tmp_path) for item in result.keys.items()]
    declared = [(key, value) for key, value in keys if key in ResultKeys.__annotations__]
    assert {key for key, _ in declared} == set(ResultKeys.__annotations__)
    lines = [
        "import verify",
        *(f"verify.{name}" for name in verify.__all__),
        "def fill(result: verify.Result) -> None:",
    ]
    lines += [f"    result.{key} = {value!r}" for key, value in declared]
    (tmp_path / "program.py").write_text("\n".join(lines), "utf-8")
    command = [sys.executable, "-m", "mypy", tmp_path / "program.py", "tests/typed_program.py"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
