"""The example of docs/adding-a-game.md works when it is added just as that page says."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "adding-a-game.md").read_text("utf-8")


def add_the_example(tree):
    files = re.findall(r"^`(\S+\.py)`\n```python\n(.*?)```", PAGE, re.S | re.M)
    lines = re.findall(r"table in `(\S+)`:\n```text\n(.*?)```", PAGE, re.S)
    assert (len(files), len(lines)) == (2, 2)
    for name, text in files:
        (tree / name).parent.mkdir()
        (tree / name).with_name("__init__.py").write_text('"""An example."""\n')
        (tree / name).write_text(text, "utf-8")
    for name, line in lines:
        table = (tree / name).read_text("utf-8").splitlines(keepends=True)
        last = max(i for i, entry in enumerate(table) if ": from ." in entry)
        (tree / name).write_text("".join([*table[: last + 1], line, *table[last + 1 :]]), "utf-8")


def test_a_new_game_needs_two_folders_and_two_lines(tmp_path):
    shutil.copytree(ROOT / "verify", tmp_path / "verify", ignore=shutil.ignore_patterns("__pycache__"))
    add_the_example(tmp_path)
    (tmp_path / "spec.toml").write_text('kind = "composite"\nnumber = 91')

    def verify(*arguments):
        command, environment = [sys.executable, "-m", "verify", *arguments, "--json"], os.environ | {"PYTHONPATH": "."}
        return json.loads(subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True).stdout)

    made = verify("certify", "spec.toml")
    assert (made["verdict"], made["factor"]) == ("certified", 7)
    assert verify("check", made["certificate"], "spec.toml")["verdict"] == "valid"
    assert verify("report", made["certificate"], "--out", "page")["verdict"] == "valid"
    assert "that the factor is prime" in (tmp_path / "page" / "report.html").read_text("utf-8")
    assert "composite" in verify("schema")["schema"]["properties"]["kind"]["enum"]
    certificate = tmp_path / made["certificate"]
    certificate.write_text(certificate.read_text().replace('"factor":7', '"factor":8'))
    assert verify("check", made["certificate"])["is_false"] is True
