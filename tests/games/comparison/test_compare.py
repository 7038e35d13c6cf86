from support import run

import verify


def test_noaa_is_better_than_sidc(shared, tmp_path):
    options = ["--forecast", "NOAA", "--forecast", "SIDC", "--outcome", "rlz.C1", "--out", tmp_path]
    code, result = run("compare", shared / "data" / "SF.FC.C1.csv", *options)
    assert (code, result["better"], round(result["difference"], 4)) == (0, "NOAA", -0.0223)


def test_rows_that_share_a_time_widen_the_interval():
    data = {"forecast": {"a": [0.8] * 60, "b": [0.5] * 60}, "outcome": [1] * 60}
    assert verify.compare(**data).better == "a"
    assert verify.compare(**data, time=[i // 30 for i in range(60)]).better is None
