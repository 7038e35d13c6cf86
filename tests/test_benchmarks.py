import subprocess
import sys

from support import SPECS


def test_a_run_rewrites_its_own_section_and_keeps_the_rest(tmp_path):
    page, root = tmp_path / "page.md", SPECS.parent
    page.write_bytes(before := (root / "docs" / "performance.md").read_bytes())
    command = [sys.executable, root / "benchmarks" / "run.py", "matrix", "--seed", "123456", "--page", page]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    old, new = (text.decode().split("\n## ") for text in (before, page.read_bytes()))
    [changed] = [section for earlier, section in zip(old, new, strict=True) if section != earlier]
    assert changed.startswith("Matrix games") and "--seed 123456" in changed
