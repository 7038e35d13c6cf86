"""What the package declares and tells users. tools/check_install.py installs it for real."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from support import SPECS

import verify
from verify.cli import main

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


@pytest.mark.slow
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
