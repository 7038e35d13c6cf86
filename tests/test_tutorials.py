"""Follows each tutorial in an empty folder.

A block with a title is a file. Other `sh` and `python` blocks are run. A `text` block is how the output of the one
before starts, with … for anything.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

TUTORIALS = Path(__file__).parent.parent / "docs" / "tutorials"
BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```$', re.M | re.S)


def printed(arguments, exit_code, folder):
    environment = os.environ | {"PYTHONPATH": str(TUTORIALS.parent.parent)}
    run = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True, timeout=300
    )
    assert run.returncode == exit_code, (arguments, run.stdout, run.stderr)
    return run.stdout


@pytest.mark.parametrize("name", ["researcher", "auditor", "engineer"])
def test_it_goes_as_written(name, tmp_path):
    output, shown = "", 0
    for language, title, text in BLOCK.findall((TUTORIALS / f"{name}.md").read_text("utf-8")):
        if title:
            (tmp_path / title).write_text(text)
        elif language == "python":
            output = printed(["-c", text], 0, tmp_path)
        elif language == "sh":
            commands = [line.partition("# exit") for line in text.splitlines()]
            output = "".join(printed(["-m", *shlex.split(x)], int(code or 0), tmp_path) for x, _, code in commands)
        else:
            assert re.match(".*".join(map(re.escape, text.strip().split("…"))), output, re.S), output
            shown += 1
    assert shown >= 4
