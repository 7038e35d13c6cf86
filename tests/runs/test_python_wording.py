import ast
import re

import pandas
import polars
import pytest
from support import SPECS, game, run

import verify
from verify.runs.python_wording import Rewording
from verify.tables.given_table import GivenTable

BAD = {"p": [0.5, 0.5, -1], "y": [1, 0, 1]}
GIVEN = GivenTable(["issue date", "task", "it's", "--side", "line 4"], rows_in_memory=2_000)


@pytest.mark.parametrize(
    ("command_line", "python"),
    [
        ("say so with --dependence named.", 'say so with dependence="named".'),
        ("with --lag, such as --lag 4, or --event.", "with lag=, such as lag=4, or event=."),
        ("use --time issue date --lag 2)", 'use time="issue date", lag=2)'),
        ("as in --id task --id 'issue date'", 'as in id=["task", "issue date"]'),
        ("""--model 'it'"'"'s', or""", """model="it's", or"""),
        (
            "--time can name it; --time none keeps the file's order",
            'time= can name it; time="none" keeps the file\'s order',
        ),
        ("t.csv: --rounded-to: 'x' is not a step", "t.csv: rounded_to: 'x' is not a step"),
        ("use --rounded-to 0. Or --skip-bad-rows.", "use rounded_to=0. Or skip_bad_rows=True."),
        ("outside --range [-1, 2.5]; use --range 0,1", "outside range=(-1, 2.5); use range=(0, 1)"),
        ("""with --where "type == 'x'\"""", """with where="type == 'x'\""""),
        ("give --forecast twice or more", "give forecast= two or more columns"),
        ("line 2, line 7 and 3 more; Line 1,002; lines 2 to 9", "row 0, row 5 and 3 more; Row 1000; rows 0 to 7"),
        ("line 40 is not line 4", "row 38 is not line 4"),
    ],
)
def test_flags_become_keywords_and_lines_rows(command_line, python):
    assert Rewording(GIVEN).of(command_line) == python


@pytest.mark.parametrize(
    "text",
    [
        "there is no column '--lag' or \"line 3's\" in the file's header",
        "No evidence against --side at level 0.05",
        "/data/--out/a --lag b.csv cannot be read",
        "the claim --x >= y--lag",
        "To replay it: verify certify 'a b/reproducer.toml' --as-given --dependence named",
        "c.jsonl is not valid: line 3: a line must hold one JSON object",
        "Invalid value (at line 3, column 8)",
        "the deadline 3 and line 9999",
    ],
)
def test_the_users_own_text_and_shell_commands_stay(text):
    assert Rewording(GIVEN, ["/data/--out/a --lag b.csv"]).of(text) == text


def test_every_flag_in_a_message_has_a_keyword():
    shared = [path for path in (SPECS.parent / "verify").rglob("*.py") if path.name != "cli.py"]
    texts = [
        node.value
        for source in (path.read_text("utf-8") for path in shared)
        if "--" in source
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    flags = {flag for text in texts for flag in re.findall(r"(?<![^\s(])--[a-z]+(?:-[a-z]+)*", text)}
    assert {"--lag", "--json"} <= flags
    assert {flag for flag in flags if "--" in Rewording(GivenTable()).of(flag)} == set()


@pytest.mark.parametrize(
    ("table", "row"),
    [
        (BAD, "row 2"),
        (polars.DataFrame(BAD), "row 2"),
        (pandas.DataFrame(BAD, index=[30, 20, 10]), "row 10"),
        (pandas.DataFrame(BAD, index=list("abc")), "row 'c'"),
        (pandas.DataFrame(BAD, index=list("aba")), "row 'a' (position 2)"),
        (pandas.DataFrame(BAD, index=pandas.date_range("2024-01-01", periods=3)), "row 2024-01-03"),
        (pandas.DataFrame(BAD, index=[list("aab"), [1, 2, 1]]), "row ('b', 1)"),
    ],
)
def test_an_error_names_the_callers_own_row(table, row):
    with pytest.raises(verify.BadInput) as caught:
        verify.audit(table, forecast="p", outcome="y")
    assert f"{row}: column 'p'" in str(caught.value)
    assert "skip_bad_rows=True" in str(caught.value) and "--" not in str(caught.value)


def test_a_file_keeps_its_lines_and_the_command_its_flags(tmp_path):
    pandas.DataFrame(BAD).to_csv(path := tmp_path / "a --lag 2 line 3.csv", index=False)
    with pytest.raises(verify.BadInput, match=r"(?s)a --lag 2 line 3.csv: .*line 4: .*skip_bad_rows=True"):
        verify.audit(path, forecast="p", outcome="y")
    _, printed = run("audit", path, "--forecast", "p", "--outcome", "y", "--out", tmp_path / "out")
    assert re.search(r"(?s)line 4: .*--skip-bad-rows", printed["message"])


def test_sentences_name_rows_and_keys_keep_lines():
    frame = pandas.DataFrame({"p": [0.5, 0, -1], "y": [1, 1, 1]}, index=list("abc"))
    result = verify.audit(frame, forecast="p", outcome="y", rounded_to=0, skip_bad_rows=True)
    assert "row 'b'" in result.summary and "line" not in result.summary
    assert any("row 'c': column 'p'" in line and "missing=" in line for line in result.details)
    assert result.forecasters["p"]["impossible"] == [3]
    assert result.skipped[0]["line"] == 4 and "missing=" in result.skipped[0]["cause"]


def test_a_notebook_is_answered_in_the_same_terms():
    frame = pandas.DataFrame({"p": 0.1, "y": [1, 1, 0] * 20}, index=range(100, 160))
    result = verify.audit(game(use="portfolio"), frame, forecast="p", outcome="y")
    assert "from row 100 to row 159" in " ".join(result.section.brief.answer)


def test_a_group_may_be_called_line_3():
    frame = pandas.DataFrame({"a": 0.5, "b": 0.6, "y": [0, 1] * 4, "belt": ["line 2"] * 4 + ["line 3"] * 4})
    result = verify.compare(frame, forecast=["a", "b"], outcome="y", group="belt")
    assert "line 3" in "\n".join(result.details)


def test_a_check_tells_the_tables_rows_from_the_certificates_lines(tmp_path):
    made = verify.certify({"y": [1, 0, 1]}, outcome="y", out=tmp_path)
    assert "leaves out row 3 of the table" in verify.check(made.certificate, {"y": [1, 0, 1, 1]}).summary
    differing = verify.check(made.certificate, {"y": [0, 0, 1]})
    assert "is not valid: line 2: " in differing.summary and differing.message.startswith("line 2: ")


def test_a_refutation_names_its_row():
    result = verify.certify(game("y"), pandas.DataFrame({"y": [1]}, index=["first"]), outcome="y")
    assert "At row 'first'" in result.summary and result.witness["line"] == 2


def test_services_name_keywords():
    with pytest.raises(verify.BadInput, match=r"^epsilon: 'x' is not a number"):
        verify.Forecaster(epsilon="x")
    with pytest.raises(verify.BadInput, match="outcomes= names them"):
        verify.Monitor().observe(0.5, "--lag")
