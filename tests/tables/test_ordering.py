import pandas
import pytest
from tables.table_helpers import lines, load

from verify.kernel.errors import BadInput
from verify.tables import TableOptions, columns, ordering, sources
from verify.tables.cells import Missing
from verify.tables.rows import Rows


def dated(*times):
    return "t,y\n" + "".join(f'"{time}",1\n' for time in times)


def test_newest_first_is_played_oldest_first_in_stable_batches(read):
    text = "t,y / 2020-01-02,1 / 2020-01-01, / 2020-01-02,0 / 2020-01-01,1 / 2020-01-01,"
    table = read(text)
    assert (lines(table), table.largest_batch, table.batch_count) == ([[3, 5, 6], [2, 4]], 3, 2)
    assert lines(read(text, same_time="independent")) == [[3], [5], [6], [2], [4]]
    assert lines(read(text, time="none")) == [[2], [3], [4], [5], [6]]


@pytest.mark.parametrize(
    ("later", "earlier"),
    [
        ("2020/10/1", "2020/9/30"),
        ("20201001", "20200930"),
        ("2020-01-01 10:00", "2020-01-01 9:00"),
        ("2020-01-01 08:15:10", "2020-01-01 08:15:4"),
        ("2020-01-01 8:10:0", "2020-01-01 8:9:59.5"),
        ("2020-01-01T00:00:00.5", "2020-01-01"),
        ("2020-01-01T10:00Z", "2020-01-01T11:00+02:00"),
        ("2020-01-01 10:00:00 UTC", "2020-01-01 11:00:00 +0200"),
        ("1/2/2020 1:00 PM", "1/2/2020 12:30 AM"),
        ("2/1/20", "1/13/20"),
        ("01.02.2020", "13.01.2020"),
        ("1/1/00", "1/1/99"),
        ("1 Apr 2020", "March 2, 2020"),
        ("01. Okt 20", "02. Mrz 20"),
        ("1-juil.-20", "2-juin-20"),
        ("2020年10月1日", "2020年9月30日"),
        ("2020. 10. 01.", "2020. 09. 30."),
        ("1/13/2020 1:00\u202fPM", "1/13/2020 11:00\u202fAM"),
    ],
)
def test_spellings_of_time(read, later, earlier):
    assert lines(read(dated(later, earlier))) == [[3], [2]]


def test_named_times_may_be_numbers_or_months(read):
    assert lines(read(dated(10, 9, "9.0"), time="t")) == [[3, 4], [2]]
    assert lines(read(dated("2020-10", "2020-09"), time="t")) == [[3], [2]]


def test_dates_that_read_both_ways(read):
    assert lines(read(dated("11/6/18", "11/6/18"))) == [[2, 3]]
    assert lines(read(dated("11/7/18", "11/6/18"))) == [[3], [2]]
    with pytest.raises(BadInput, match=r"order '1/2/18' \(line 2\) and '2/1/18' \(line 3\) differently"):
        read(dated("1/2/18", "2/1/18"))


def test_one_late_date_settles_the_reading(read):
    table = read(dated("1/2/18", *["2/1/18"] * 3000, "13/1/18", *["2/1/18"] * 700))
    assert lines(table)[1:] == [[3003], [2]]
    assert "day first" in table.ordering


@pytest.mark.parametrize("odd", ["", "soon", "2020-02-30", "2020-01-01T10:00Z"])
def test_a_bad_date_does_not_hide_the_column(read, odd):
    text = dated(odd, "2020-01-02", "2020-01-01")
    with pytest.raises(BadInput, match="line 2: column 't'"):
        read(text)
    assert lines(read(text, skip_bad_rows=True)) == [[4], [3]]


def test_two_columns_of_dates(read):
    text = "a,b,y / 2020-01-01,2020-02-02,1 / 2020-01-02,2020-02-01,1"
    with pytest.raises(BadInput, match="'a' and 'b' hold dates"):
        read(text)
    assert lines(read(text, time="b")) == [[3], [2]]


def test_short_years_over_a_century(read):
    with pytest.raises(BadInput, match="centuries"):
        read(dated("1/1/68", "1/1/69"))


def test_serial_dates(read):
    text = "Datum;votes;y / 43832,5;40000;1 / 43832,25;40001;0 / 43830;40002;1"
    assert lines(read(text)) == [[4], [3], [2]]
    assert lines(read(text, where="Datum >= '2020-01-02 12:00'")) == [[2]]
    assert lines(read("date,y / 2020-01-02,1 / 43831,0 / 2019-12-31,1")) == [[4], [3], [2]]


def test_counts_of_days_or_seconds_under_a_name_for_time(read):
    for later, earlier in ((45001.5, 45000), (1700000001, 1700000000), (1700000001000, 1700000000000)):
        assert lines(read(f"day,y / {later},1 / {earlier},0")) == [[3], [2]]
    assert lines(read("time,y / 45001,1 / 31000,0 / 950,1")) == [[2], [3], [4]]


def test_dates_that_cannot_be_read_give_a_warning(read):
    assert "'t' is not mostly dates" in read(dated("Feb-24", "Jan-24")).warnings[0]


def test_what_is_not_a_time(read):
    table = read("version,season,date,y / 1.2.10,2011-12,2020,1 / 1.1.10,2010-11,2019,0")
    assert (table.time_column, lines(table)) == (None, [[2], [3]])
    assert "'date'" in table.warnings[0]


def test_months_are_read_when_they_are_named_as_the_time(read):
    assert lines(read(dated("Feb 2024", "Dec-2023", "2024-01"), time="t")) == [[3], [4], [2]]


@pytest.mark.parametrize("last", ["3", "2.5", "9" * 19])
def test_a_long_table_is_ordered_as_a_short_one(read, monkeypatch, last):
    text = "t,y / " + "7,1 / bad,0 / 0,0 / 5,1 / " * 200 + f"{last},1"
    short = lines(read(text, time="t", skip_bad_rows=True))
    assert short[0] == list(range(4, 802, 4)) and len(short) == 4
    monkeypatch.setattr(columns, "_LONG_ROWS", 0)
    assert lines(read(text, time="t", skip_bad_rows=True)) == short


def test_a_row_with_nothing_to_play_needs_no_time(read):
    text = "made,note,p,y / NA,soon,NA, / 2024-01-15,b,0.4,0 / 2024-01-08,c,0.7,1"
    for time in ("made", None):
        table = read(text, forecast="p", time=time)
        assert (lines(table), table.skipped) == ([[4], [3]], [])
        assert table.warnings == ["Rows left out because they have no time, outcome or forecast: 1."]
    for row in (",a,0.5,", ",a,,1"):
        with pytest.raises(BadInput, match="the time is missing"):
            read(f"{text} / {row}", forecast="p")
    with pytest.raises(BadInput, match="no row has a time"):
        read("made,note,y / ,a,", time="made")


@pytest.mark.parametrize("frequency", ["Y", "Q", "Q-MAR", "M", "2M", "W", "W-WED", "D", "h", "min", "s"])
def test_periods_are_the_time(tmp_path, frequency):
    newest_first = pandas.period_range("1969-09-29 09:58", periods=12, freq=frequency)[::-1]
    indexed = pandas.DataFrame({"y": [1, 0] * 6}, newest_first)
    plain = indexed.reset_index(names="when")
    indexed.to_parquet(tmp_path / "indexed.parquet")
    plain.to_feather(tmp_path / "plain.feather")
    for source in (indexed, indexed.rename_axis("when"), plain, plain.to_dict("records"), *tmp_path.iterdir()):
        assert lines(load(source, outcome="y")) == [[line] for line in range(13, 1, -1)]


def test_dates_come_before_periods():
    days = pandas.to_datetime(["2020-01-02", "2020-01-01"])
    frame = pandas.DataFrame({"month": days.to_period("M"), "day": days, "y": [1, 0]})
    assert lines(load(frame, outcome="y")) == [[3], [2]]
    assert lines(load(frame, outcome="y", time="month")) == [[2, 3]]


def test_any_index_of_dates_is_the_time():
    texts = ["2020-01-02", "2020-01-01"]
    days = pandas.to_datetime(texts)
    stacked = pandas.MultiIndex.from_arrays([["a", "b"], days])
    for index in (texts, days.date, days.tz_localize("Asia/Kolkata"), pandas.CategoricalIndex(days), stacked):
        assert lines(load(pandas.DataFrame({"y": [1, 0]}, index), outcome="y")) == [[3], [2]]
    assert lines(load(pandas.DataFrame({"y": [1, 0]}, [20200102, 20200101]), outcome="y")) == [[2], [3]]


@pytest.mark.parametrize("times", [[45002, 45001], pandas.period_range("2020", periods=2, freq="M")])
def test_format_1_keeps_its_own_choice_of_time(times):
    with sources.loaded({"day": times, "y": [1, 0]}, TableOptions("y")) as loaded:
        rows = Rows(loaded, Missing(), False)
    assert [ordering.default_time_column(rows, format_1) for format_1 in (False, True)] == ["day", None]
