"""The manual's links lead somewhere, and its list of licences is complete."""

import re
import tomllib
from importlib.metadata import distribution

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import SPECS

ROOT = SPECS.parent
DEVELOPERS_EXTRAS = ("test", "benchmark", "lint")
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def without_blocks(page):
    return re.sub(r"^ *```.*?^ *```$", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", without_blocks(page), re.M)
    names = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {f"{name}-{repeats}" if (repeats := names[:at].count(name)) else name for at, name in enumerate(names)}


def links(page):
    """Each local link as it is written, the file that it names, and its anchor."""
    prose = re.sub(r"`[^`]*`", "", without_blocks(page))
    for link in re.findall(r'(?:\]\(|src=")([^\s)"]+)', prose):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield link, (page.parent / path).resolve() if path else page, anchor


def broken_links(page):
    return [link for link, to, anchor in links(page) if not to.exists() or (anchor and anchor not in anchors(to))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    good = "# `verify.a` b\n# C\n# C\n[1](#verifya-b) [2](page.md#c-1) `x[0](y)`\n```\n# d\n```\n"
    page.write_text(good + '[3](#d) [`4`](other.md) <img src="none.svg">')
    assert broken_links(page) == ["#d", "other.md", "none.svg"]


def test_the_readme_links_to_every_page():
    assert set(PAGES) - {to for _, to, _ in links(ROOT / "README.md")} == {ROOT / "README.md"}


def installed_with(requirements, found):
    """Adds the distributions that these requirements bring in, directly or not."""
    for requirement in map(Requirement, requirements):
        name = canonicalize_name(requirement.name)
        if name not in found and (not requirement.marker or requirement.marker.evaluate({"extra": ""})):
            found[name] = distribution(name)
            installed_with(found[name].requires or [], found)
    return found


def test_every_dependency_is_listed_with_its_licence():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [needs for extra, needs in project["optional-dependencies"].items() if extra not in DEVELOPERS_EXTRAS]
    installed = installed_with([need for needs in [project["dependencies"], *extras] for need in needs], {})
    rows = re.findall(r"^\| (.*?) \|(.*)", (ROOT / "docs" / "licences.md").read_text("utf-8"), re.M)
    listed = {name: licence for licence, names in rows for name in re.findall(r"`([\w-]+)`", names)}
    assert installed.keys() - listed.keys() == set()
    stated = {name: one.metadata.get("License-Expression") for name, one in installed.items()}
    assert {name: licence for name, licence in stated.items() if licence not in (None, listed[name])} == {}
