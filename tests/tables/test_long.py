import csv
import random
from fractions import Fraction

import pandas
import polars
import pytest

import verify
from verify.games.forecasting.spec import spec_or_standard
from verify.kernel.errors import BadInput
from verify.runs.sources import table_options
from verify.tables import TableOptions, read_table

LABELLED = """day,game,label,p,observed
2024-01-01,1,low,0.6,low
2024-01-01,1,mid,0.3,low
2024-01-01,1,high,0.1,low
2024-01-02,2,low,0.2,high
2024-01-02,2,mid,0.3,high
2024-01-02,2,high,0.5,high
"""
BY_LABEL = {"forecast": "p", "label": "label", "outcome": "observed"}
MODELS = """question,model,p,y
01,a,0.9,1
01,b,0.6,1
02,a,0.2,0
03,b,0.5,0
03,a,0.4,0
"""
BY_MODEL = {"forecast": "p", "model": "model", "outcome": "y"}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "long.csv").write_text(text)
        return path

    return save


def read(source, **options):
    return read_table(source, TableOptions.from_mapping(options), {})


def second_outcome(table):
    """By forecaster, the probability in each task; None where there is none."""
    forecasts = map(table.columnar().forecasts, range(len(table.forecasters)))
    columns = [
        [p if given else None for p, given in zip(x.floats[:, 1].round(9), x.is_given, strict=True)] for x in forecasts
    ]
    return dict(zip(table.forecasters, columns, strict=True))


def test_labels_give_the_brier_score_of_the_wide_table(saved, tmp_path):
    result = verify.audit(saved(LABELLED), out=tmp_path / "out", **BY_LABEL)
    assert result.forecasters["p"]["brier"] == pytest.approx(8 / 25)
    certificate = tmp_path / "out" / "certificate.jsonl"
    assert verify.check(certificate, saved(LABELLED)).verdict == result.verdict
    assert verify.check(certificate, saved(LABELLED.replace("0.5,high", "0.49,high"))).verdict == "invalid"


def test_each_input_row_gets_the_forecast_of_its_task(saved, tmp_path):
    header, *lines = LABELLED.splitlines()
    path = saved("\n".join([header, *(lines[i] for i in (3, 0, 4, 1, 5, 2)), "2024-01-03,3,low,1,low"]))
    result = verify.certify(path, where="game < 3", out=tmp_path / "out", **BY_LABEL)
    second, first = result.forecasts[:2]
    assert (first[0], second[0]) == pytest.approx((0.6, 0.2), abs=0.05)
    assert result.forecasts == [second, first] * 3 + [None]
    with (tmp_path / "out" / "forecasts.csv").open() as file:
        written = [
            (row["game"], row["label"], row["exact_low"] and Fraction(row["exact_low"])) for row in csv.DictReader(file)
        ]
    assert written[:3] == [("2", "low", second[0]), ("1", "low", first[0]), ("2", "mid", second[0])]
    assert written[6] == ("3", "low", "")
    assert verify.check(tmp_path / "out" / "certificate.jsonl", path).verdict == "valid"


def test_a_specs_data_gives_the_options(saved, tmp_path):
    saved(MODELS)
    (spec := tmp_path / "spec.toml").write_text(
        'kind = "continuous"\n[data]\nfile = "long.csv"\nforecast = "p"\noutcome = "y"\n'
        'model = "model"\nid = ["question"]\nrange = [-0.5, 1.5]\n'
    )
    options = table_options(spec_or_standard(spec), {})
    assert TableOptions.from_mapping(options.to_mapping()) == options
    assert second_outcome(read_table(saved(MODELS), options, {}))["b"] == [0.55, None, 0.5]


def test_a_model_sits_out_the_tasks_that_it_lacks(saved):
    table = read(saved(MODELS), **BY_MODEL)
    assert second_outcome(table) == {"a": [0.9, 0.2, 0.4], "b": [0.6, None, 0.5]}
    assert list(table.columnar().lines) == [2, 4, 5]
    assert table.id_columns == ("question",)
    assert table.columnar().labelled("question").labels == ["01", "02", "03"]
    assert table.columnar().probability_formula(1, 1) == "p"


@pytest.mark.parametrize("name", ["no_skill", "0", "y", "question"])
def test_a_models_name_says_nothing_of_its_outcome(saved, name):
    assert second_outcome(read(saved(MODELS.replace(",a,", f",{name},")), **BY_MODEL))[name] == [0.9, 0.2, 0.4]


def test_frames_folders_and_columns_read_as_the_file_does(saved, tmp_path):
    expected, frame = second_outcome(read(saved(MODELS), **BY_MODEL)), polars.read_csv(saved(MODELS))
    (folder := tmp_path / "parts").mkdir()
    frame[:1].write_parquet(folder / "1.parquet")
    frame[1:].write_parquet(folder / "2.parquet")
    for source in (frame, pandas.read_csv(saved(MODELS)), folder):
        assert second_outcome(read(source, **BY_MODEL)) == expected
    columns = {"forecast": frame["p"], "outcome": frame["y"], "model": frame["model"], "id": frame["question"]}
    for result in (verify.audit(folder, **BY_MODEL), verify.audit(**columns)):
        assert result.forecasters["b"]["brier"] == pytest.approx((0.16 + 0.25) / 2)


def test_shuffled_long_rows_are_the_wide_table():
    generator, labels = random.Random(1), ["x", "y", "z"]
    shares = {(t, m): generator.sample([0.2, 0.3, 0.5], 3) for t in range(40) for m in "ab" if generator.random() < 0.9}
    rows = [
        {"t": t, "m": m, "label": label, "p": p, "seen": labels[t % 3]}
        for (t, m), forecast in shares.items()
        for label, p in zip(labels, forecast, strict=True)
    ]
    generator.shuffle(rows)
    table = read(rows, forecast="p", model="m", label="label", outcome="seen", time="t", outcomes=labels)
    times = sorted({t for t, _ in shares})
    assert second_outcome(table) == {m: [shares.get((t, m), [None] * 3)[1] for t in times] for m in "ab"}
    assert list(table.columnar().outcomes.positions) == [t % 3 for t in times]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mid,0.3,high", "mid,0.3,mid", r"game '2'\) has conflicting outcomes.*'high' \(line 5\) and 'mid' \(line 6\)"),
        ("2024-01-02,2,mid,0.3,high\n", "", r"line 5, line 6: .*game '2'\) has no row for the label 'mid'"),
        ("2,mid", "2,low", r"game '2'\) has duplicate rows with label 'low' \(line 5, line 6\)"),
        ("0.5,high", "0.9,high", r"column 'p' of .*game '2'\), on line 5, line 6, line 7: .* sum to 1.4"),
        ("2,mid", "2,", "line 6: column 'label': the label is missing"),
        ("0.5,high", ",high", "game '2'.*some of the probabilities are missing"),
    ],
)
def test_a_faulty_task_is_named_or_skipped(saved, old, new, message):
    path = saved(LABELLED.replace(old, new))
    with pytest.raises(BadInput, match=message):
        read(path, **BY_LABEL)
    table = read(path, skip_bad_rows=True, **BY_LABEL)
    assert list(table.columnar().lines) == [2]
    assert [row["line"] for row in table.skipped] == list(range(5, len(path.read_text().splitlines()) + 1))


def test_a_misspelt_label_is_found_by_its_line(saved):
    with pytest.raises(BadInput, match="no row for the label 'mdi', which line 6 has"):
        read(saved(LABELLED.replace("2,mid", "2,mdi")), **BY_LABEL)


def test_an_outcome_need_be_stated_only_once_and_in_any_spelling(saved):
    table = read(saved(MODELS.replace("a,0.9,1", "a,0.9,").replace("a,0.4,0", "a,0.4,0.0")), **BY_MODEL)
    assert list(table.columnar().outcomes.positions) == [1, 0, 0]


def test_two_labels_do_not_depend_on_the_order_of_rows(saved):
    text = "game,label,p,observed\n1,yes,0.7,1\n1,no,0.3,1\n"
    assert second_outcome(read(saved(text), **BY_LABEL)) == {"p": [0.7]}
    path = saved(text.replace("yes", "home").replace("no", "away"))
    with pytest.raises(BadInput, match="'1' is neither of the labels"):
        read(path, **BY_LABEL)
    assert second_outcome(read(path, outcomes="away,home", **BY_LABEL)) == {"p": [0.7]}


def with_column(text, title, cell):
    header, *lines = text.splitlines()
    return "\n".join([f"{title},{header}", *(f"{cell(i, line)},{line}" for i, line in enumerate(lines))])


@pytest.mark.parametrize("cell", [lambda i, _: i, lambda _, line: f"2024-01-0{1 + (',b,' in line)}"])
def test_a_column_that_splits_tasks_is_named(saved, cell):
    path = saved(with_column(MODELS, "own", cell))
    with pytest.raises(BadInput, match=r"'own' differs between rows .* 5 tasks of 3.* --id question$"):
        read(path, **BY_MODEL)
    assert read(path, id="question", **BY_MODEL).size == 3
    with pytest.raises(BadInput, match=r"question '01'\) has conflicting values in column 'own'"):
        read(path, id="question", group="own", **BY_MODEL)


def test_two_columns_that_split_tasks_are_both_named(saved):
    text = with_column(with_column(MODELS, "row", lambda i, _: i), "sent", lambda i, _: f"09:0{i}")
    with pytest.raises(BadInput, match="'sent' and 'row' differ"):
        read(saved(text), **BY_MODEL)


def test_an_unnamed_index_splits_nothing(saved):
    assert read(saved(with_column(MODELS, "", lambda i, _: i)), **BY_MODEL).size == 3


def test_models_that_share_no_task_are_pointed_out(saved):
    table = read(saved("row,model,p,y\n1,a,0.5,1\n2,b,0.5,1\n"), **BY_MODEL)
    assert "No two models share a task" in table.warnings[0]


def test_leading_zeros_that_one_model_lost(saved):
    with pytest.raises(BadInput, match="'01' for some models and '1' for others"):
        read(saved(MODELS.replace("01,b", "1,b")), **BY_MODEL)
    assert read(saved(MODELS.replace("02,a", "1,a")), **BY_MODEL).size == 3


def test_the_time_is_the_date_on_which_forecasts_were_made(saved):
    text = (
        "season,due,made,model,p,y\n2023-08-01,2024-01-09,2024-01-02,a,0.1,0\n2023-08-01,2024-01-15,2024-01-01,a,0.2,0"
    )
    table = read(saved(text), **BY_MODEL)
    assert (table.time_column, second_outcome(table)) == ("made", {"a": [0.2, 0.1]})
    assert read(saved(text), time="due", **BY_MODEL).time_column == "due"


def test_an_id_may_be_part_of_the_outcomes_formula(saved):
    path = saved("home,winner,model,p\nA,A,m,0.6\nB,C,m,0.3\n")
    table = read(path, forecast="p", model="model", outcome="winner == home", id="home")
    assert list(table.columnar().outcomes.positions) == [1, 0]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (LABELLED, "--label label"),
        (LABELLED.replace("label", "which"), "--label which"),
        ("game,label,p,observed\n1,0,0.3,1\n2,0,0.6,0\n1,1,0.7,1\n2,1,0.4,0\n", "--label label"),
        ("t,model,quantile,p,observed\n1,a,0.1,0.2,0.3\n1,a,0.9,0.6,0.3\n", "--model model --level quantile"),
    ],
)
def test_a_long_table_without_its_options_is_refused(saved, text, advice):
    with pytest.raises(BadInput, match=f"long form.*read it with {advice}"):
        read(saved(text), forecast="p", outcome="observed")


def test_pooled_models_get_a_warning_and_other_tables_do_not(saved):
    path = saved(MODELS.replace("02,a,0.2,0\n", ""))
    assert "read it with --model model" in read(path, forecast="p", outcome="y").warnings[0]
    assert not read(path, forecast="p", outcome="y", where="model == 'a'").warnings
    both_sides = "game,label,p,y\n1,0,0.3,0\n1,1,0.7,1\n"
    assert not read(saved(both_sides), forecast="p", outcome="y").warnings


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"id": "question", "model": None}, "needs --model, --label or --level"),
        ({"id": "p"}, "names no task"),
        ({"group": "model"}, "cannot also be a group"),
        ({"forecast": ["p", "question"]}, "give --forecast once"),
        ({"forecast": None}, "with --forecast"),
        ({"forecast": "y"}, "gives the outcome away"),
        ({"model": "y"}, "only one of"),
        ({"model": "modle"}, "--model: there is no column 'modle'"),
        ({"level": "question"}, "no meaning here"),
        ({"label": "question", "range": "0,1"}, "--label has no meaning with --range"),
    ],
)
def test_options_that_make_no_sense(saved, options, message):
    with pytest.raises(BadInput, match=message):
        read(saved(MODELS), **BY_MODEL | options)
