"""The README and the tutorials print what they show. `python tools/follow_pages.py --rewrite` updates them."""

import sys
from pathlib import Path

import pytest

from tools.follow_pages import PAGES, ROOT, CommandError, Reader, agrees, differences, rewrite, stale_steps

READER = Reader(Path(sys.executable), ROOT)


@pytest.mark.slow
@pytest.mark.parametrize("name", PAGES)
def test_a_page_prints_what_it_shows(name):
    stale = stale_steps(READER, ROOT / PAGES[name])
    assert not stale, differences(stale)


@pytest.mark.parametrize(
    ("shown", "printed", "is_same"),
    [
        ("Brier 0.195553 in\n1,461 rows", "Brier 0.195561 in 1,461 rows\n", True),
        ("p = 6.7e-48", "p = 6.8e-48", True),
        ("1 failed in 0.52s", "1 failed in 13.07s", True),
        ("Brier 0.195553", "Brier 0.196553", False),
        ("p = 6.7e-48", "p = 6.7e-47", False),
        ("level 0.05", "level 0.06", False),
        ("1,461 rows", "1,462 rows", False),
        ("x = 0.25", "x = -0.25", False),
        ("proved", "refuted", False),
        ("proved", "proved\nWarning", False),
        ("0.25", "0.25 0.25", False),
    ],
)
def test_only_spacing_durations_and_last_digits_may_differ(shown, printed, is_same):
    assert agrees(shown, printed) == is_same


def test_a_stale_page_is_noticed_and_rewritten(tmp_path):
    page = tmp_path / "page.md"
    script = '```python title="a.py"\nprint("new")\n```\nRun it:\n```sh\npython a.py\n```\n```text\n{}\n```\n'
    program = "<!-- not run -->\n```sh\nfalse\n```\n```python\nprint(2)\n```{}\nThe end.\n"
    page.write_text(script.format("old") + program.format(""))
    stale = stale_steps(READER, page)
    assert [step.printed for step in stale] == ["new\n", "2\n"]
    rewrite(page, stale)
    assert page.read_text() == script.format("new") + program.format("\n```text\n2\n```")
    assert stale_steps(READER, page) == []


def test_a_wrong_exit_code_is_an_error(tmp_path):
    with pytest.raises(CommandError, match="exited with 0, not 1"):
        list(READER.follow("```sh\npython -c pass    # exit 1\n```", tmp_path))
