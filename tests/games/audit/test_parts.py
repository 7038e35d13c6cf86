"""The audit of a folder that is read in parts. The limits are lowered, so that a small folder is a large one."""

import numpy
import polars
import pytest
from distributed import LocalCluster

import verify
from verify.games.audit.parts import reading
from verify.games.audit.parts.reading import Extent

ROWS = 24_000
SEED = 0  # its errors are within two standard deviations, and look like a fault once they are repeated
COLUMNS = {"forecast": "p", "outcome": "y"}


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(reading, "HELD_WHOLE", Extent(1_000, 10**9))
    monkeypatch.setattr(reading, "PART", Extent(7_000, 10**9))
    monkeypatch.setattr(reading, "SAMPLE", Extent(3_000, 10**9))


def drawn(rows=ROWS, shift=0.0, seed=0, **more):
    random = numpy.random.default_rng(seed)
    p = random.uniform(0.2, 0.7, rows)
    return polars.DataFrame({"p": p, "y": (random.random(rows) < p + shift).astype(int), **more})


def saved(folder, frame, files=3):
    (folder := folder / "rows").mkdir(exist_ok=True)
    for number, piece in enumerate(frame.iter_slices(-(-len(frame) // files))):
        piece.write_parquet(folder / f"part-{number}.parquet")
    return folder


@pytest.mark.slow
def test_the_scores_and_evidence_are_those_of_one_table(tmp_path):
    frame = drawn(shift=0.03)
    result = verify.audit(folder := saved(tmp_path, frame), **COLUMNS, out=tmp_path / "out")
    parts, whole = result.forecasters["p"], verify.audit(frame, **COLUMNS).forecasters["p"]
    assert result.verdict == "evidence"
    assert "read in parts" in result.details[-1]
    assert [parts[key] for key in ("rows", "times", "brier")] == [whole[key] for key in ("rows", "times", "brier")]
    assert parts["log_loss"] == pytest.approx(whole["log_loss"])
    assert parts["log10_e"] == pytest.approx(whole["log10_e"], abs=0.3)
    assert verify.check(tmp_path / "out" / "certificate.jsonl", folder).verdict == "valid"
    saved(tmp_path, frame.with_columns(y=frame["y"].scatter(20_000, 1 - frame["y"][20_000])))
    assert verify.check(tmp_path / "out" / "certificate.jsonl", folder).verdict == "invalid"


def test_true_forecasts_give_no_evidence(tmp_path):
    assert verify.audit(saved(tmp_path, drawn()), **COLUMNS).verdict == "no-evidence"


@pytest.mark.slow
def test_a_finding_selects_its_rows(tmp_path):
    site = numpy.array(list("abc"))[numpy.arange(ROWS) % 3].astype(object)
    site[6_990] = "in no sample"
    frame = drawn(shift=0.15 * (site == "b"), site=list(site), day=numpy.arange(ROWS) // 40)
    result = verify.audit(folder := saved(tmp_path, frame), **COLUMNS, feature="site", time="day", out=tmp_path / "out")
    finding = result.forecasters["p"]["findings"][0]
    assert (finding["rule"], finding["rows"], finding["period"]) == ("site == 'b'", ROWS // 3, ["0", "599"])
    assert result.forecasters["p"]["times"] == 600
    assert verify.check(tmp_path / "out" / "certificate.jsonl", folder).verdict == "valid"


def repeated(layout, seed):
    """True forecasts of 2,000 events, each of which has twelve rows."""
    once, noise = drawn(2_000, seed=seed), numpy.random.default_rng(seed).normal(0, 1e-3, ROWS)
    rounded = once.with_columns(polars.col("p").round(2))
    if layout == "files":
        return polars.concat([rounded] * 12), 12
    if layout == "neighbours":
        return once[numpy.arange(ROWS) // 12].with_columns(p=polars.col("p") + noise), 3
    frame = polars.concat([rounded if layout == "rounded copies" else once] * 12)
    names = [f"q{i % 2_000}" for i in range(ROWS)]
    if layout == "questions":
        frame = frame.with_columns(p=polars.col("p") + noise, question=polars.Series(names))
    if layout == "two keys":
        number = numpy.arange(ROWS) % 2_000
        frame = frame.with_columns(p=polars.col("p") + noise, year=number % 40, state=number // 40)
    return frame[numpy.random.default_rng(seed).permutation(ROWS)], 3


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["files", "neighbours", "copies", "rounded copies", "questions", "two keys"])
def test_repeated_events_raise_no_alarm(tmp_path, layout):
    folder = saved(tmp_path, *repeated(layout, seed=SEED))
    assert verify.audit(folder, **COLUMNS, dependence="named", rounded_to=0).verdict == "evidence"
    assert verify.audit(folder, **COLUMNS, rounded_to=0).verdict == "unknown"


@pytest.mark.slow
def test_an_event_spans_parts(tmp_path):
    folder = saved(tmp_path, *repeated("questions", seed=SEED))
    assert verify.audit(folder, **COLUMNS, event="question", dependence="named").verdict == "no-evidence"


@pytest.mark.slow
def test_a_time_spans_parts_in_none_of_which_it_repeats(tmp_path):
    once = drawn(7_000, seed=SEED, day=numpy.arange(7_000))
    folder = saved(tmp_path, polars.concat([once] * 8), files=8)
    options = COLUMNS | {"time": "day", "dependence": "named"}
    assert verify.audit(folder, **options, same_time="independent").verdict == "evidence"
    assert verify.audit(folder, **options).verdict == "no-evidence"


@pytest.mark.slow
def test_where_may_leave_parts_empty(tmp_path):
    folder = saved(tmp_path, drawn(number=numpy.arange(ROWS)))
    for least in (15_000, 23_900):
        assert verify.audit(folder, **COLUMNS, where=f"number >= {least}").forecasters["p"]["rows"] == ROWS - least
    with pytest.raises(verify.BadInput, match="no row to play"):
        verify.audit(folder, **COLUMNS, where="number < 0")


def test_a_bad_row_is_named_by_its_line(tmp_path):
    frame = drawn()
    folder = saved(tmp_path, frame.with_columns(p=frame["p"].scatter(15_000, -1.0)))
    with pytest.raises(verify.BadInput, match=r"(?s)line 15002: .*Line 14002 is row 6001 of part-1.parquet"):
        verify.audit(folder, **COLUMNS)
    assert [row["line"] for row in verify.audit(folder, **COLUMNS, skip_bad_rows=True).skipped] == [15_002]


@pytest.mark.slow
def test_dask_gives_the_same_certificate(tmp_path):
    folder = saved(tmp_path, drawn(shift=0.05, day=numpy.arange(ROWS) % 500))
    verify.audit(folder, **COLUMNS, time="day", out=tmp_path / "here")
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        verify.audit(folder, **COLUMNS, time="day", out=tmp_path / "there", scheduler=cluster.scheduler_address)
    assert len({(tmp_path / x / "certificate.jsonl").read_bytes() for x in ("here", "there")}) == 1
