import os
import random
import shutil
from pathlib import Path

import pytest
from junitparser import JUnitXml
from playwright.sync_api import sync_playwright
from support import SPECS, game, lemma, read_records, run, write_records

import verify
from verify.results.typesetting import typeset

MARKUP = "<img src=x onerror=alert(1)>"
THREE = game("sum((1/(w + 2) - p[w] > 0) * (y[w] - p[w]) for w in range(3)) / 50", kind="randomized", outcomes=3)


def table(first="model", second="market"):
    chance = random.Random(0)
    truth = [chance.random() for _ in range(600)]
    columns = {first: [round(0.3 + 0.4 * p, 3) for p in truth], second: [round(p, 3) for p in truth]}
    won = [int(chance.random() < p) for p in truth]
    return columns | {"won": won, "place": ["here", MARKUP] * 300, "day": list(range(600))}


BOTH = {"outcome": "won", "forecast": ["model", "market"]}

# Each kind of page, and a picture or a phrase that it must have.
PAGES = {
    "certify": (lambda out: verify.certify(None, table(), outcome="won", forecast="model", out=out), "before: model"),
    "randomized": (lambda out: verify.certify(THREE, rounds=200, out=out), "KKM sets"),
    "audit": (lambda out: verify.audit(None, table(), **BOTH, group="place", out=out), "Side by side"),
    "audit in time": (lambda out: verify.audit(None, table(), **BOTH, time="day", out=out), "threshold"),
    "compare": (lambda out: verify.compare(table(), **BOTH, out=out), "so far"),
    "approach": (lambda out: verify.certify(SPECS / "games/corner.toml", rounds=100, out=out), "payoff's path"),
    "regret": (lambda out: verify.certify(SPECS / "games/swap-regret.toml", rounds=100, out=out), "its bound"),
    "matrix": (lambda out: verify.certify(SPECS / "games/rock-paper-scissors.toml", out=out), "1/4, 1/2, 1/4"),
    "experts": (lambda out: verify.certify(SPECS / "games/many-experts.toml", out=out), "Ratio"),
    "predictor": (lambda out: verify.certify(SPECS / "games/majority.toml", out=out), "The best circuit"),
    "lemma": (lambda out: verify.prove(lemma("x", ["x == 1/2"], "exp(x) <= 1 + x"), out=out), "is about 1.648721271"),
    "sceptic": (lambda out: verify.prove(SPECS / "sceptics/kelly-overbets.toml", out=out), "From the opening state"),
    "fuzz": (lambda out: verify.fuzz(game("1"), examples=5, out=out), "To replay"),
}


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")) and not os.environ.get("VERIFY_REQUIRE_BROWSER"):
        pytest.skip("no chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """All made before the browser starts: proving forks, which is unsafe beside its threads."""
    made = {name: tmp_path_factory.mktemp(name) for name in [*PAGES, "markup"]}
    for name, (make, _) in PAGES.items():
        make(made[name])
    rows = table(MARKUP)
    rows["won"] = [MARKUP * y or "lost" for y in rows["won"]]
    options = {"outcome": "won", "outcomes": ["lost", MARKUP], "forecast": MARKUP, "group": "place"}
    verify.audit(game(use="standard") | {"title": MARKUP}, rows, **options, out=made["markup"])
    named = shutil.copy(made["markup"] / "certificate.jsonl", made["markup"] / f"{MARKUP}.jsonl")
    verify.report(named, out=made["markup"] / "again")
    return made


@pytest.mark.parametrize("name", PAGES)
def test_in_a_browser(folders, browser, name):
    page, problems, address = browser.new_page(), [], (folders[name] / "report.html").as_uri()
    page.on("console", problems.append)
    page.on("pageerror", problems.append)
    page.on("request", lambda request: request.url == address or problems.append(request.url))
    page.goto(address)
    assert PAGES[name][1] in " ".join(page.inner_text("body").split())
    for media, scheme, ink in [("screen", "light", 0), ("screen", "dark", 255), ("print", "dark", 0)]:
        page.emulate_media(media=media, color_scheme=scheme)
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.evaluate("getComputedStyle(document.body).color") == f"rgb({ink}, {ink}, {ink})"
    assert not problems


@pytest.mark.parametrize("file", ["report.html", "again/report.html"])
def test_markup_stays_text(folders, browser, file):
    page = browser.new_page()
    page.goto((folders["markup"] / file).as_uri())
    assert MARKUP in page.inner_text("body") and not page.query_selector("img, script")


# The others are drawn from rows or examples that no certificate holds.
@pytest.mark.parametrize("name", [name for name in PAGES if not name.startswith(("audit", "compare", "fuzz"))])
def test_a_certificate_alone_gives_the_same_pictures(folders, tmp_path, name):
    def pictures(folder):
        page = (folder / "report.html").read_text(encoding="utf-8")
        assert PAGES[name][1] in " ".join(page.replace("&#39;", "'").split())
        return [part.partition("</figure>")[0] for part in page.split("<figure ")[1:]]

    assert run("report", folders[name] / "certificate.jsonl", "--out", tmp_path)[0] == 0
    assert pictures(tmp_path) == pictures(folders[name])


def test_a_forged_certificate_is_not_drawn(folders, tmp_path):
    records = read_records(folders["certify"] / "certificate.jsonl")
    records[-1]["claims"]["brier"] = "0"
    forged = write_records(tmp_path / "forged.jsonl", records)
    code, result = run("report", folders["audit"] / "certificate.jsonl", forged, "--out", tmp_path)
    assert (code, result["verdict"]) == (1, "invalid") and not Path(tmp_path, "report.html").exists()


def test_the_forecasts_of_a_refuted_game_are_not_called_certified(tmp_path):
    assert verify.certify(game("(n > 5) / 2"), rounds=9, out=tmp_path).verdict == "refuted"
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "played forecasts" in page and "certified forecasts" not in page


def test_the_report_of_a_monitor_states_its_assumption(tmp_path):
    with verify.Monitor(log=tmp_path / "log.jsonl") as monitor:
        monitor.observe(0.7, 1)
    verify.report(tmp_path / "log.jsonl", out=tmp_path)
    assert "outcomes that were logged before it" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_junit(folders, tmp_path):
    false = lemma("x", [], "x > 0")
    run_specs = [lemma("x", [], "x**2 >= 0"), false, false | {"expect": "refuted"}, {"kind": "lemma"}]
    verify.prove(run_specs, out=tmp_path)
    proved, fuzzed = (JUnitXml.fromfile(str(folder / "junit.xml")) for folder in (tmp_path, folders["fuzz"]))
    assert (proved.tests, proved.failures, proved.errors, fuzzed.failures) == (4, 1, 1, 1)


def test_a_result_draws_itself_in_a_notebook():
    assert "&lt;svg" in verify.certify(game(use="k29"), rounds=50)._repr_html_()


@pytest.mark.parametrize(
    ("formula", "brackets"),
    [("a - (b - c)", 1), ("(a - b) - c", 0), ("(-a)**2", 1), ("(a + b) / c", 0), ("(a or b) and c", 1)],
)
def test_typesetting_keeps_the_brackets_that_matter(formula, brackets):
    assert typeset(formula).count(">(<") == brackets


@pytest.mark.parametrize("scale", ["1e-320", "1e-90", "1e90", "1e320"])
def test_numbers_past_any_float_are_no_obstacle(tmp_path, scale):
    target = {"normals": [[1, 0], [0, 1]], "bounds": [scale, scale]}
    steering = {"kind": "approach", "payoff": [[[scale, 0], [0, 0]], [[0, 0], [0, scale]]], "target": target}
    for spec in (game(f"{scale} * (y - 1)"), game(f"{scale} * (y - 1)", kind="randomized"), steering):
        assert verify.certify(spec, rounds=5, out=tmp_path).verdict == "certified"
