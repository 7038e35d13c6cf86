"""Only the kernel makes a verdict, and only in the process that shows it."""

import ast
import copy
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import verify
from verify.kernel.seal import pronounce
from verify.kernel.theorems.replay import joined
from verify.kernel.verdict import KERNEL_WORDS, Verdict

ROOT = Path(__file__).parents[2]
KERNEL = sorted((ROOT / "verify" / "kernel").rglob("*.py"))
OUTSIDE = sorted(set((ROOT / "verify").rglob("*.py")) - set(KERNEL))


def a_verdict():
    from verify.kernel.solved.matrix import MatrixReplay

    referee = MatrixReplay({"kind": "matrix", "loss": [[0]]})
    referee.read({"row": ["1"], "column": ["1"]})
    return referee.close()


def ways_around_the_seal(source):
    """What would let code outside the kernel make a verdict, or change one."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.ImportFrom(module=str(module), names=names) if module.startswith("verify.kernel"):
                yield from (x.name for x in names if x.name.startswith(("_", "*")) or x.name in ("pronounce", "seal"))
            case ast.Attribute(attr="pronounce" | "_verdict_on" | "__setattr__"):
                yield ast.unparse(node)
            case ast.Call() if "__new__(Verdict" in ast.unparse(node):
                yield ast.unparse(node)
            case ast.Subscript(ctx=ast.Store() | ast.Del()) if ".claims[" in ast.unparse(node):
                yield ast.unparse(node)
            case ast.Constant(value="pronounce" | "verify.kernel.seal"):
                yield node.value


def test_no_code_outside_the_kernel_goes_around_the_seal():
    found = {path.name: list(ways_around_the_seal(path.read_text("utf-8"))) for path in OUTSIDE}
    assert {name: ways for name, ways in found.items() if ways} == {}


@pytest.mark.parametrize(
    "planted",
    [
        "from verify.kernel.matrices import pronounce",
        "from verify.kernel.theorems.replay import _verdict_on",
        "matrices.pronounce({}, {})",
        "object.__new__(Verdict)",
        "object.__setattr__(verdict, 'word', 'proved')",
        "verdict.claims['verdict'] = 'proved'",
        "getattr(matrices, 'pronounce')",
    ],
)
def test_each_way_around_it_is_seen(planted):
    assert list(ways_around_the_seal(planted))


def test_the_kernel_never_checks_with_assert_nor_imports_out_of_sight():
    nodes = [node for path in KERNEL for node in ast.walk(ast.parse(path.read_text("utf-8")))]
    assert not any(isinstance(node, ast.Assert) for node in nodes)
    assert not {node.id for node in nodes if isinstance(node, ast.Name)} & {"__import__", "eval"}


@pytest.mark.parametrize(
    ("folder", "line"),
    [
        ("verify/kernel", "import polars"),
        ("verify/kernel", "import subprocess"),
        ("verify/kernel", "import verify.fuzzing.strategies"),
        ("verify/system", "from verify.kernel.seal import pronounce"),
    ],
)
def test_the_import_contracts_break(folder, line, tmp_path):
    pytest.importorskip("importlinter")
    shutil.copytree(ROOT / "verify", tmp_path / "verify", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / folder / "planted.py").write_text(line + "\n")
    program = "from importlinter.cli import lint_imports_command; lint_imports_command()"
    run = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, "planted" in run.stdout) == (1, True)


@pytest.mark.parametrize(
    "forge",
    [
        lambda: pronounce({}, {"verdict": "proved"}),
        lambda: Verdict({}, {"verdict": "proved"}),
        lambda: type("Mine", (Verdict,), {}),
        lambda: setattr(a_verdict(), "word", "proved"),
        lambda: pickle.dumps(a_verdict()),
        lambda: copy.copy(a_verdict()),
        lambda: joined([type("Mine", (), {"statement": {"specs": [{}]}, "claims": {"specs": [{}]}})()]),
    ],
)
def test_a_verdict_cannot_be_made_changed_or_sent(forge):
    with pytest.raises(TypeError, match="verdict"):
        forge()


@pytest.mark.parametrize("word", sorted(KERNEL_WORDS))
def test_a_result_needs_a_verdict_to_say_what_is_established(word):
    with pytest.raises(TypeError, match="only the kernel"):
        verify.Result(word, "Trust me.")
